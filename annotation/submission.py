"""A Breakers submission: equal numbers of the three labels, with evidence that the corpus has."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from annotation.collection import Collection
from annotation.received import digest_of
from annotation.settling import WAYS
from annotation.submission_record import HALVES, SUBMISSION, SubmissionRecord
from data.claims import LABELS, REFUTES, SUPPORTS, Claim
from data.errors import UserError
from data.files.io import publishing, write_jsonl
from data.files.labelled import raise_problems, read_labelled
from data.files.tables import read_rows
from data.index.corpus import Corpus
from data.labels import Unreadable, check_evidence
from data.runs import Run


@dataclass(frozen=True)
class Submission:
    claims: list[Claim]
    available: dict[str, int]  # usable claims, by label
    left_out: Counter[str]


def read_given(path: Path, corpus: Corpus) -> list[Claim]:
    """Claims that people wrote, or a `labels.jsonl`. Each page and line must be in the corpus."""
    claims, problems = [], []
    for given in read_labelled(path, "manual"):
        try:
            evidence = check_evidence(given.claim.evidence, corpus)
            if not evidence and given.claim.label in (SUPPORTS, REFUTES) and not given.claim.label_source:
                raise Unreadable(f"{given.claim.label} needs evidence, such as Paris:0.")
            wiki_a = given.row.text("wiki_a") or (evidence[0][0][0] if evidence else None)
            claims.append(replace(given.claim, evidence=evidence, wiki_a=wiki_a))
        except Unreadable as error:
            problems.append(f"{given.row.place}: {error}")
    raise_problems(problems)
    return claims


def _constructed(run: Run, corpus: Corpus) -> list[Claim]:
    try:
        return [replace(c, evidence=check_evidence(c.evidence, corpus)) for c in run.claims if c.is_constructed]
    except Unreadable as error:
        raise UserError(f"{run.folder / 'claims.jsonl'}: {error}") from None


def candidates(collection: Collection, manual: Sequence[Claim], runs: Sequence[Run], corpus: Corpus) -> list[Claim]:
    """Best first: claims that several people stand behind, then those with one vote, manual ones, and constructed ones.

    Where people have had their word on a run's claim, no earlier label of it is offered.
    """
    annotated = [s.claim for s in sorted(collection.settled, key=lambda settled: WAYS.index(settled.settled_by))]
    judged = {claim.id for claim in (*annotated, *collection.disputed, *collection.removed)}
    constructed = {claim.id: claim for run in runs for claim in _constructed(run, corpus)}
    return annotated + [c for c in (*manual, *constructed.values()) if not (c.label_source and c.id in judged)]


def balance(claims: Sequence[Claim], size: int, breaks: Mapping[str, int] | None = None) -> Submission:
    """The largest balanced set within `size`. A label takes claims with most `breaks` first, then the earlier."""
    labels: defaultdict[str, set[str | None]] = defaultdict(set)
    for claim in claims:
        labels[claim.text.casefold()] |= {claim.label} if claim.label and claim.label_source != "model" else set()
    left_out: Counter[str] = Counter()
    usable: dict[str, Claim] = {}
    for claim in claims:
        text = claim.text.casefold()
        torn = "given_two_labels" if len(labels[text]) > 1 else None
        if reason := claim.unusable or torn or ("duplicate" if text in usable else None):
            left_out[reason] += 1
        else:
            usable[text] = claim
    ranked = sorted(usable.values(), key=lambda claim: -(breaks or {}).get(claim.id, 0))
    by_label = {label: [claim for claim in ranked if claim.label == label] for label in LABELS}
    each = min(size // 3, *map(len, by_label.values()))
    left_out["over_size" if each == size // 3 else "to_balance_labels"] += len(usable) - 3 * each
    chosen = [claim for found in by_label.values() for claim in found[:each]]
    return Submission(chosen, {label: len(found) for label, found in by_label.items()}, +left_out)


def halves(claims: Sequence[Claim]) -> tuple[list[Claim], list[Claim]]:
    """Dev and test, with no wiki-A in both, and each label shared as evenly as that allows."""
    groups: defaultdict[str, list[Claim]] = defaultdict(list)
    for claim in claims:
        groups[claim.wiki_a or claim.id].append(claim)
    lead: Counter[str | None] = Counter()  # of dev over test, by label
    in_dev: set[str] = set()
    for group in sorted(groups.values(), key=len, reverse=True):
        to_dev = (sum(lead[claim.label] for claim in group), lead.total()) <= (0, 0)
        for claim in group:
            lead[claim.label] += 1 if to_dev else -1
            in_dev |= {claim.id} if to_dev else set()
    return [claim for claim in claims if claim.id in in_dev], [claim for claim in claims if claim.id not in in_dev]


def _row(number: int, claim: Claim) -> dict[str, Any]:
    """The official scorer compares page ids exactly, and FEVER's evidence writes their accents decomposed."""
    cited = [
        [[None, None, unicodedata.normalize("NFD", page), line] for page, line in found] for found in claim.evidence
    ]
    evidence = cited or [[[None] * 4]]
    return {"id": number, "label": claim.label, "claim": claim.text, "evidence": evidence, "attack": claim.attack}


def _keep_earlier(folder: Path, rows: Sequence[dict[str, Any]]) -> Iterator[str]:
    """A submission that is about to change may have been sent off or predicted on, so a copy stays."""
    path = folder / SUBMISSION
    content = path.read_bytes() if path.is_file() else b""
    earlier = [dict(row.cells) for row in read_rows(content, str(path), ("claim",))]
    if earlier and earlier != rows:
        with publishing(copy := folder / "earlier-submissions" / f"submission-{digest_of(content)}.jsonl") as partial:
            partial.write_bytes(content)
        old, new = ({str(row.get("id")) for row in found} for found in (earlier, rows))
        yield (
            f"Since the last submission, {len(new - old):,} claims have come in and {len(old - new):,} have gone. "
            f"The others keep their ids. That submission is kept as {copy}."
        )


def write_submission(
    folder: Path, claims: Sequence[Claim], record: SubmissionRecord
) -> tuple[dict[Path, int], list[str]]:
    """The files written, with their sizes, and notices. A claim has the same id in a half as in the whole."""
    claims = record.number(claims)
    parts = {SUBMISSION: claims} | (dict(zip(HALVES, halves(claims), strict=True)) if record.split else {})
    files = {folder / name: [_row(record.ids[claim.id], claim) for claim in part] for name, part in parts.items()}
    notices = list(_keep_earlier(folder, files[folder / SUBMISSION]))
    record.store(folder)
    for name in HALVES:
        (folder / name).unlink(missing_ok=True)  # halves of an earlier submission would no longer match
    for path, rows in files.items():
        write_jsonl(path, rows)
    return {path: len(rows) for path, rows in files.items()}, notices
