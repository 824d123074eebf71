"""What `ScoreClaims` writes and prints."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from annotation.tools.pages import render
from attacks.checkers.gold import Gold
from attacks.checkers.scoring import Figures, Outcome
from data.files.io import write_json, write_text
from data.index.corpus import Corpus
from data.labels import cite
from data.text.words import counted


def _percent(figures: Figures, name: str) -> str:
    if figures[name] is None:
        return "–"
    low, high = figures["intervals"][name]
    return f"{figures[name]:.2%} ({low:.0%}–{high:.0%})"


def _listed(name: str, figures: Figures, *measures: str) -> str:
    return f"{name}: " + ", ".join(f"{measure} {_percent(figures, measure)}" for measure in measures)


def summarise_scores(scores: Figures, out: Path) -> Iterator[str]:
    overall = scores["overall"]
    yield f"Scored {overall['claims']:,} claims. Left out: {counted(scores['left_out'])}. In brackets: 95% intervals."
    for name, figures in scores["checkers"].items():
        yield _listed(name, figures, "fever_score", "label_accuracy")
        if figures["labels_only"]:
            yield "  It gives no evidence, so it is scored on labels alone."
        else:
            yield f"  Failed on: {counted(figures['failures'])}."
        if count := figures["misspelled_pages"]:
            yield f"  {count:,} answers name a gold page in another Unicode form: a miss, as in the official scorer."
    for name, figures in {"All": overall, **overall["by_split"]}.items():
        yield _listed(name, figures, "raw_potency", "correct_rate", "potency")
    yield f"Scores: {out / 'scores.json'}\nEach break: {out / 'report.html'}"


def write_scores(
    out: Path, scores: Figures, gold: Sequence[Gold], outcomes: Mapping[str, Sequence[Outcome]], corpus: Corpus | None
) -> None:
    def sentence(page: str, line: int) -> str:
        article = corpus.get(page) if corpus else None
        return cite(page, line, article and article.line(line) or "")

    values = {"scores": scores, "gold": gold, "outcomes": outcomes, "percent": _percent, "sentence": sentence}
    write_text(out / "report.html", render("pipeline.reports", "scores.html", **values))
    write_json(out / "scores.json", scores)
