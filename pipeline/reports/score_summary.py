"""What `ScoreClaims` prints."""

from collections.abc import Iterator
from pathlib import Path

from attacks.checkers.checker import tokens_used
from attacks.checkers.scoring import Figures
from data.runs import Run
from data.shell import command
from data.text.words import counted
from pipeline.reports.glossary import amount

_ANSWER = ("balanced_accuracy", "false_accept_rate", "false_reject_rate")


def _percent(figures: Figures, name: str) -> str:
    if figures[name] is None:
        return "–"
    low, high = figures["intervals"][name]
    return f"{figures[name]:.2%} ({low:.0%}–{high:.0%})"


def _listed(name: str, figures: Figures, *measures: str) -> str:
    return f"{name}: " + ", ".join(f"{measure} {_percent(figures, measure)}" for measure in measures)


def _checker(name: str, figures: Figures, fever: bool) -> Iterator[str]:
    unconfirmed = figures["unconfirmed"]
    yield _listed(name, figures, *_ANSWER) if figures["claims"] else f"{name}:"
    if unconfirmed:
        yield _listed("  Unconfirmed", unconfirmed, *_ANSWER)
    if figures["together"]:
        yield _listed("  Both together", figures["together"], *_ANSWER)
    if figures["yes_no"]:
        yield "  It answers yes or no, so a no is right for refuted and unverifiable claims alike."
    if fever and figures["claims"]:
        yield _listed("  As FEVER scores it", figures, "fever_score", "label_accuracy")
        if figures["labels_only"]:
            yield "  It gives no evidence, so it is scored on labels alone."
        else:
            yield f"  Failed on: {counted(figures['failures'])}."
    if count := figures["misspelled_pages"]:
        yield f"  {count:,} answers name a gold page in another Unicode form: a miss, as in the official scorer."
    if count := len(figures["unanswered"]) + len(unconfirmed["unanswered"] if unconfirmed else ()):
        yield f"  It gave no label for {amount(count, 'claim')}, which its scores leave out."
    if count := figures.get("resumed"):
        yield f"  {amount(count, 'answer')} came from the scoring that was cut short."
    if tokens := figures.get("tokens"):
        yield f"  {tokens_used(tokens)}"


def summarise_scores(scores: Figures, out: Path) -> Iterator[str]:
    overall, unconfirmed = scores["overall"], scores["unconfirmed_claims"]
    apart = f", and apart from them {unconfirmed:,} unconfirmed, whose label a model proposed" if unconfirmed else ""
    yield f"Scored {amount(overall['claims'], 'claim')}{apart}. Left out: {counted(scores['left_out'])}."
    yield "In brackets: 95% intervals."
    yield from scores["notes"]
    for name, figures in scores["checkers"].items():
        yield from _checker(name, figures, scores["fever"])
    if scores["fever"] and overall["claims"]:
        for name, figures in {"All": overall, **overall["by_split"]}.items():
            yield _listed(name, figures, "raw_potency", "correct_rate", "potency")
    yield f"Scores: {out / 'scores.json'}\nEach break: {out / 'report.html'}"


def summarise_review(count: int, page: Path | None, run: Run | None) -> Iterator[str]:
    yield f"A checker and the proposed label disagree on {amount(count, 'claim')}."
    if not page or not run:
        yield "For a batch in which to confirm them, score their run's folder, with its corpus at hand."
        return
    yield f"To confirm them, label {page}, save the labels, and then:"
    yield f"  {command('CollectLabels', run_dir=run.folder, labels='SAVED_FILE')}"
    yield f"Then score again with --claims {run.folder}."
