"""A Breakers submission: equal numbers of the three labels, with evidence that the corpus has."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from annotation.settling import WAYS, Settled
from data.claims import LABELS, REFUTES, SUPPORTS, Claim
from data.errors import UserError
from data.files.io import write_jsonl
from data.files.labelled import raise_problems, read_labelled
from data.index.corpus import Corpus
from data.labels import Unreadable, check_evidence
from data.runs import Run

MOST_CLAIMS = 1000


@dataclass(frozen=True)
class Submission:
    claims: list[Claim]
    available: dict[str, int]  # usable claims, by label
    left_out: Counter[str]


def best_first(settled: Iterable[Settled]) -> list[Claim]:
    """Claims that more than one person stands behind come first."""
    return [verdict.claim for verdict in sorted(settled, key=lambda verdict: WAYS.index(verdict.settled_by))]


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


def constructed_claims(run: Run, corpus: Corpus) -> list[Claim]:
    try:
        return [replace(c, evidence=check_evidence(c.evidence, corpus)) for c in run.claims if c.is_constructed]
    except Unreadable as error:
        raise UserError(f"{run.folder / 'claims.jsonl'}: {error}") from None


def balance(claims: Sequence[Claim], size: int) -> Submission:
    """The largest balanced set within `size`. Within a label, earlier claims are taken first."""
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
    by_label = {label: [claim for claim in usable.values() if claim.label == label] for label in LABELS}
    each = min(size // 3, *map(len, by_label.values()))
    left_out["over_size" if each == size // 3 else "to_balance_labels"] += len(usable) - 3 * each
    # In the order of their ids, so that a claim's place says nothing of its label.
    chosen = sorted((claim for found in by_label.values() for claim in found[:each]), key=lambda claim: claim.id)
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
    evidence = [[[None, None, page, line] for page, line in found] for found in claim.evidence] or [[[None] * 4]]
    return {"id": number, "label": claim.label, "claim": claim.text, "evidence": evidence, "attack": claim.attack}


def write_submission(folder: Path, claims: Sequence[Claim], split: bool) -> dict[Path, int]:
    """The files written, with their sizes. A claim has the same id in a half as in the whole."""
    numbers = {claim.id: number for number, claim in enumerate(claims, 1)}
    parts = dict(zip(("submission-dev.jsonl", "submission-test.jsonl"), halves(claims), strict=True))
    for name in parts:
        (folder / name).unlink(missing_ok=True)  # halves of an earlier submission would no longer match
    files = {"submission.jsonl": claims, **(parts if split else {})}
    for name, part in files.items():
        write_jsonl(folder / name, (_row(numbers[claim.id], claim) for claim in part))
    return {folder / name: len(part) for name, part in files.items()}
