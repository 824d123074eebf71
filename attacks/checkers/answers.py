"""A checker's answer to one claim. An answer that cannot be read is an error, and never a break."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from data.claims import LABELS, Reference
from data.errors import UserError
from data.labels import Unreadable, read_label, read_reference


@dataclass(frozen=True)
class Answer:
    label: str
    evidence: tuple[Reference, ...] | None = None  # None from a checker that gives no evidence
    probabilities: Mapping[str, float] | None = None

    def doubt(self, label: str) -> float:
        """How far the checker is from giving `label`: over 0.5 where it gives another, at most 0.5 where not."""
        unsure = 1 - self.probabilities[label] if self.probabilities else float(self.label != label)
        return (float(self.label != label) + unsure) / 2

    def as_row(self) -> dict[str, Any]:
        return {"predicted_label": self.label, "predicted_evidence": self.evidence, "probabilities": self.probabilities}


@dataclass(frozen=True)
class Checker:
    name: str  # safe to print: it holds no password or token
    ask: Callable[[Sequence[str]], list[Answer]]


def read_answer(value: Any, place: str) -> Answer:
    """FEVER's prediction record, or a bare label."""
    record = value if isinstance(value, Mapping) else {"predicted_label": value}
    written, cited, odds = record.get("predicted_label"), record.get("predicted_evidence"), record.get("probabilities")
    try:
        if (label := read_label(written)) not in LABELS:
            raise Unreadable(f'"predicted_label" is {str(written)[:60]!r}, and must be one of {", ".join(LABELS)}.')
        if not isinstance(cited, list | tuple | None):
            raise Unreadable('"predicted_evidence" must be a list of [page, line].')
        if odds is not None and not (
            isinstance(odds, Mapping)
            and all(isinstance(odds.get(k), int | float) and 0 <= odds[k] <= 1 for k in LABELS)
        ):
            raise Unreadable('"probabilities" must give each of the three labels a number from 0 to 1.')
        references = [read_reference(list(item) if isinstance(item, tuple) else item) for item in cited or ()]
    except Unreadable as error:
        raise UserError(f"{place}: {error}") from None
    assert label
    return Answer(label, None if cited is None else tuple(filter(None, references)), odds)


def read_answers(values: Any, claims: Sequence[str], name: str) -> list[Answer]:
    if not isinstance(values, list | tuple) or len(values) != len(claims):
        got = f"{len(values)} answers" if isinstance(values, list | tuple) else f"a {type(values).__name__}"
        raise UserError(f"{name}: gave {got} for {len(claims)} claims. It must give a list with one answer for each.")
    return [
        read_answer(value, f"{name}, on the claim {claim[:80]!r}") for value, claim in zip(values, claims, strict=True)
    ]
