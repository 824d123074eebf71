"""The last lines that each command prints: counts, the result's place, and the next command."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from annotation.agreement import Agreement
from annotation.collection import Collection
from annotation.submission import Submission
from attacks.catalogue import ATTACKS
from data.errors import UserError
from data.labels import ANNOTATOR_LABELS
from data.runs import Run
from data.shell import command
from data.text.words import counted
from pipeline.base import default_cache
from pipeline.reports.funnel import split_reasons
from pipeline.reports.glossary import amount, plain

SHOWN_CLAIMS = SHOWN_REASONS = 3


def _folders(runs: Sequence[Run]) -> str:
    return ",".join(str(run.folder) for run in runs)


def _smaller_runs(run: Run) -> list[Run]:
    """The runs beside this one that it tops up."""
    smaller = []
    for other in (Run(path.parent) for path in run.folder.parent.glob("[!.]*/run.json")):
        try:
            alike = other.record.corpus.fingerprint == run.record.corpus.fingerprint
            fewer = 0 < other.record.counts["claims"] < len(run.claims)
            if alike and fewer and other.claims == run.claims[: len(other.claims)]:
                smaller.append(other)
        except UserError:
            continue  # another run's fault is no reason to fail this one
    return sorted(smaller, key=lambda other: len(other.claims))


def summarise_run(run: Run) -> str:
    record, counts, smaller = run.record, run.record.counts, _smaller_runs(run)
    rejected, spare = split_reasons(run)
    lines = [
        f"Kept {amount(counts['claims'], 'claim')} ({counted(counts['by_attack'])}) about "
        f"{amount(counts['wiki_a_articles'], 'article')}.",
        f"Of {amount(counts['candidates'], 'candidate')}, {spare.total():,} were not needed and filters rejected "
        f"{rejected.total():,}{', most often for this:' if rejected else '.'}",
        *(f"  {count:,}: {plain('rejected', name)} ({name})" for name, count in rejected.most_common(SHOWN_REASONS)),
        *(f"{plain('search', name)}: {count:,}." for name, count in counts.get("search", {}).items()),
        *record.notes,
        *["Some of the claims, which are synthetic and may be false:"] * bool(run.claims),
        *(f"  {claim.text}" for claim in run.claims[:SHOWN_CLAIMS]),
        f"Report: {run.folder / 'report.html'}",
        f"Run folder: {run.folder}",
    ]
    if any(claim.label for claim in run.claims):
        lines.append(f"To test a checker on them now: {command('ScoreClaims', claims=run.folder, checker='CHECKER')}")
    folders = _folders([*smaller, run])
    if not run.batches:
        return "\n".join(
            [*lines, f"These claims need no annotator. Next: {command('BuildSubmission', run_dir=folders)}"]
        )
    if smaller:
        old = {path.read_bytes() for other in smaller for path in other.batches}
        new = ", ".join(path.stem for path in run.batches if path.read_bytes() not in old)
        lines.append(f"It tops up {smaller[-1].folder}. The batches that are new or have grown: {new or 'none'}.")
    lines += [
        f"Next: give annotators the pages in {run.folder / 'batches'}, gather the files that they save, and run",
        f"  {command('CollectLabels', run_dir=folders, labels='FOLDER')}",
    ]
    return "\n".join(lines)


def _agreement_lines(agreement: Agreement) -> Iterator[str]:
    if not agreement.claims:
        yield "No claim has two votes, so there is no agreement to measure."
        return
    measures = {"Cohen's kappa": agreement.cohens_kappa, "Krippendorff's alpha": agreement.krippendorffs_alpha}
    chance = "".join(f", {name} {value:.2f}" for name, value in measures.items() if value is not None)
    yield f"Agreement on the {agreement.claims:,} claims with two votes: {agreement.percent}%{chance}."
    yield " " * 17 + "".join(f"{label:>17}" for label in ANNOTATOR_LABELS)
    for label, row in agreement.confusion.items():
        yield f"{label:>17}" + "".join(f"{count:>17}" for count in row.values())


def summarise_collection(collection: Collection, runs: Sequence[Run]) -> str:
    figures, fresh = collection.figures(), set(collection.problems(fresh_only=True))
    lines = [
        *collection.notices(),
        *(f"Still unusable: {problem}" for problem in collection.problems() if problem not in fresh),
        f"Votes: {counted(figures['votes'])}.",
        *_agreement_lines(collection.agreement),
        f"Settled {len(collection.settled):,} claims ({counted(figures['settled_by'])}): {counted(figures['labels'])}.",
        f"Disputed: {figures['disputed']:,}. Settled but lacking evidence: {figures['lacking_evidence']:,}. "
        f"Not yet labelled: {figures['unlabelled']:,}.",
        f"Labels: {runs[-1].folder / 'labels.jsonl'}",
    ]
    if collection.second_look:
        lines.append(f"For a third annotator, or for both together: {collection.second_look}")
    return "\n".join([*lines, f"Next: {command('BuildSubmission', run_dir=_folders(runs))}"])


def _top_up(run: Run, short: dict[str, int], collection: Collection) -> str:
    """A larger run of the same settings, sized by the label mix so far."""
    labels, settings = Counter(settled.claim.label for settled in collection.settled), run.record.settings
    mix = {label: (labels[label] + 1) / (labels.total() + 3) for label in short}
    constructed = sum(claim.is_constructed for claim in run.claims) / max(1, len(run.claims))
    more = max(
        (count - collection.unlabelled * mix[label]) / (constructed / 3 + (1 - constructed) * mix[label])
        for label, count in short.items()
    )
    if more <= 0:
        return f"Labelling the {collection.unlabelled:,} claims that have no vote yet should fill it."
    options = {name: settings[name] for name in ("seed", "preset", "attacks", "model", "batch_size", "checker")}
    options["articles"] = settings.get("articles", "")
    options |= {"out": run.folder.parent, "cache": "" if settings["cache"] == default_cache() else settings["cache"]}
    options["attacks"] = "" if settings["attacks"] == ",".join(ATTACKS) else settings["attacks"]
    options["seed"] += bool(settings["checker"])  # a larger aimed run would not repeat this one
    count = math.ceil(more) + (0 if settings["checker"] else len(run.claims))
    generate = command("GenerateClaims", corpus=run.record.corpus.path, count=count, **options)
    return f"To fill it, write claims for --manual, or run this and have its new batches labelled:\n  {generate}"


def summarise_submission(
    submission: Submission,
    collection: Collection,
    runs: Sequence[Run],
    size: int,
    files: dict[Path, int],
    notices: Sequence[str],
) -> str:
    left_out = submission.left_out + Counter(disputed=len(collection.disputed), not_labelled=collection.unlabelled)
    left_out += Counter(removed_by_edit=len(collection.removed))
    lines = [
        *collection.notices(),
        *(f"Still unusable: {problem}" for problem in collection.problems()),
        f"Usable claims: {', '.join(f'{label} {count:,}' for label, count in submission.available.items())}.",
        f"Left out: {counted(left_out)}.",
    ]
    if short := {label: size // 3 - count for label, count in submission.available.items() if count < size // 3}:
        lines += [f"Short of {size // 3:,} a label by: {counted(short)}.", _top_up(runs[-1], short, collection)]
    lines += filter(None, [runs[-1].record.corpus.caveat, *notices])
    return "\n".join(lines + [f"Wrote {count:,} claims to {path}" for path, count in files.items()])
