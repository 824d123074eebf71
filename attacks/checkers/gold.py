"""The claims that checkers are scored on, and files of predictions for them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from attacks.checkers.answers import Answer, read_answer
from data.articles import page_id
from data.claims import Claim
from data.errors import UserError
from data.files.labelled import raise_problems, read_labelled
from data.files.tables import read_bytes, read_rows


@dataclass(frozen=True)
class Gold:
    claim: Claim
    id: str  # as the file gives it, or ""
    correct: bool | None = None  # the organisers' verdict on the claim itself
    split: str = ""


def _verdict(annotation: str) -> bool | None:
    """Real files also hold "N/A", nothing, and stray text. None of those is a verdict."""
    code = re.match(r"(OK|GR|UN|NS)\b", annotation, re.I)
    return code and code[1].upper() == "OK"


def respelled(gold: Gold, answer: Answer) -> Answer:
    """The answer with its pages in the gold evidence's Unicode form: FEVER's own files mix NFC and NFD."""
    forms = {page_id(page): page for found in gold.claim.evidence for page, _ in found}
    return replace(
        answer, evidence=answer.evidence and tuple((forms.get(page_id(p), p), n) for p, n in answer.evidence)
    )


def read_gold(path: Path) -> list[Gold]:
    """A submission, a run's `labels.jsonl`, or its `claims.jsonl`."""
    return [
        Gold(found.claim, row.text("id", "claim_id"), _verdict(row.text("annotation")), row.text("split"))
        for found in read_labelled(path, "unnamed")
        for row in [found.row]
    ]


def read_predictions(path: Path, gold: Sequence[Gold]) -> list[Answer | None]:
    """For each claim, joined by id where both files have ids, and else by position. None for one that is not scored."""
    rows = read_rows(read_bytes(path), str(path), ("id",))
    raise_problems([f"{row.place}: {row.problem}" for row in rows if row.problem])
    answers, ids = [read_answer(row.cells, row.place) for row in rows], [row.text("id", "claim_id") for row in rows]
    if not any(ids) or not all(item.id for item in gold):
        if len(rows) != len(gold):
            raise UserError(f"{path}: {len(rows):,} predictions for {len(gold):,} claims, and no ids to join them by.")
        return list(answers)
    counts, known = Counter(ids), Counter(item.id for item in gold)
    problems = [
        f"The claims have id {name} {count} times, so {path} cannot be joined."
        for name, count in known.items()
        if count > 1
    ]
    problems += [
        f"{row.place}: {'no id' if not name else f'id {name} again'}."
        for row, name in zip(rows, ids, strict=True)
        if counts[name] > 1 or not name
    ]
    problems += [
        f"{row.place}: no claim has id {name}."
        for row, name in zip(rows, ids, strict=True)
        if name and name not in known
    ]
    problems += [
        f"{path}: no prediction for id {item.id}." for item in gold if item.id not in counts and not item.claim.unusable
    ]
    raise_problems(problems)
    by_id = dict(zip(ids, answers, strict=True))
    return [by_id.get(item.id) for item in gold]
