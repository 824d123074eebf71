"""A checker's answer to one claim. An answer that cannot be read is never counted as a break."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

from data.claims import LABELS, SUPPORTS, Reference, claim_id
from data.errors import UserError
from data.labels import Unreadable, read_evidence, read_reference
from data.yes_no import CHECKER_LABELS, NOT_SUPPORTED, agree, read_any_label

NO_ANSWER = "NO ANSWER"  # a chat model refused, or named no label
THRESHOLD = 0.5  # the least probability that counts as "supported"


@dataclass(frozen=True)
class Answer:
    label: str  # one of FEVER's three, NOT_SUPPORTED from a yes/no checker, or NO_ANSWER
    evidence: tuple[Reference, ...] | None = None  # None from a checker that gives no evidence
    probabilities: Mapping[str, float] | None = None
    own_document: bool = False  # it was handed the claim's own document, so it had no evidence to find

    def doubt(self, label: str) -> float:
        """How far the checker is from giving `label`: over 0.5 where it gives another, at most 0.5 where not."""
        if self.label == NO_ANSWER:
            return 0.0
        wrong = float(not agree(self.label, label))
        if not self.probabilities:
            return wrong
        return (wrong + 1 - sum(share for name, share in self.probabilities.items() if agree(name, label))) / 2

    def as_row(self) -> dict[str, Any]:
        return {"predicted_label": self.label, "predicted_evidence": self.evidence, "probabilities": self.probabilities}

    @staticmethod
    def of(probabilities: Mapping[str, float]) -> "Answer":
        """The likeliest label. A tie goes to SUPPORTS."""
        return Answer(max(probabilities, key=lambda name: (probabilities[name], name == SUPPORTS)), None, probabilities)


def _probability(value: Any) -> float:
    if not isinstance(value, Real) or not 0 <= round(float(value), 6) <= 1:  # a sum in float32 can pass 1
        raise Unreadable(f"{str(value)[:60]!r} is not a probability from 0 to 1.")
    return min(1.0, max(0.0, float(value)))


def _probabilities(given: Any) -> dict[str, float]:
    named = given.items() if isinstance(given, Mapping) else ()
    found = {read_any_label(name) or "": _probability(share) for name, share in named}
    if set(found) not in (set(LABELS), {SUPPORTS, NOT_SUPPORTED}):
        raise Unreadable('"probabilities" must give each of the three labels, or yes and no, a number from 0 to 1.')
    return found


def _bare_answer(value: Any) -> Answer:
    """A label, a boolean, or the probability that the claim is supported."""
    if isinstance(value, list | tuple) and len(value) == 1:  # a column of an array
        value = value[0]
    with suppress(ValueError):
        value = float(value) if isinstance(value, str) else value  # a number in a CSV
    if isinstance(value, Real) and not isinstance(value, bool):
        return Answer.of({SUPPORTS: _probability(value), NOT_SUPPORTED: 1 - _probability(value)})
    if value == NO_ANSWER:
        return Answer(NO_ANSWER)
    if not isinstance(value, str | bool) or (label := read_any_label(value)) not in CHECKER_LABELS:
        raise Unreadable(
            f"the answer is {str(value)[:60]!r}, and must be one of {', '.join(LABELS)}; True or False; "
            "or the one probability that the claim is supported."
        )
    assert label
    return Answer(label)


def _cited(cited: Any) -> tuple[Reference, ...] | None:
    """Repeats are kept, since the official scorer counts them among the first five."""
    if isinstance(cited, str):
        return tuple(reference for found in read_evidence(cited.strip() or None) for reference in found)
    if not isinstance(cited, list | tuple | None):
        raise Unreadable('"predicted_evidence" must be a list of [page, line].')
    references = (read_reference(list(item) if isinstance(item, tuple) else item) for item in cited or ())
    return None if cited is None else tuple(filter(None, references))


def read_answer(value: Any, where: str) -> Answer:
    """FEVER's prediction record, or a bare label, boolean or probability."""
    record = value if isinstance(value, Mapping) else {"predicted_label": value}
    written, given = record.get("predicted_label", record.get("label")), record.get("probabilities")
    try:
        if given is None and not {"predicted_label", "label"} & record.keys():
            raise Unreadable(f'its answer {str(record)[:60]} has no "predicted_label".')
        probabilities = None if given in (None, "") else _probabilities(given)
        bare = Answer.of(probabilities) if probabilities and written is None else _bare_answer(written)
        return Answer(bare.label, _cited(record.get("predicted_evidence")), probabilities or bare.probabilities)
    except Unreadable as error:
        raise UserError(f"{where}: {error}") from None


def check_same_claim(record: Any, claim: str, where: str) -> None:
    """An answer that repeats its claim must repeat the right one."""
    repeated = record.get("claim") if isinstance(record, Mapping) else None
    if isinstance(repeated, str) and repeated.strip() and claim_id(repeated) != claim_id(claim):
        raise UserError(f"{where}: this is an answer to {repeated[:80]!r}, but the claim is {claim[:80]!r}.")


def _in_order(values: Sequence[Any], name: str) -> Sequence[Any]:
    """A claim's id is its index in the request."""
    ids = [str(value["id"]) for value in values if isinstance(value, Mapping) and value.get("id") is not None]
    if not ids:
        return values
    if sorted(ids) != sorted(map(str, range(len(values)))):
        raise UserError(
            f"{name}: its answers have the ids {', '.join(ids)[:80]}, not 0 to {len(values) - 1} once each."
        )
    return sorted(values, key=lambda value: int(value["id"]))


def read_answers(values: Any, claims: Sequence[str], name: str, by_id: bool = False) -> list[Answer]:
    """The answers to one call. `by_id` is for a checker that was sent ids, and may answer in any order."""
    if not isinstance(values, list | tuple) or len(values) != len(claims):
        got = f"{len(values)} answers" if isinstance(values, list | tuple) else f"a {type(values).__name__}"
        raise UserError(f"{name}: gave {got} for {len(claims)} claims. It must give a list with one answer for each.")
    answers = []
    for value, claim in zip(_in_order(values, name) if by_id else values, claims, strict=True):
        check_same_claim(value, claim, name)
        answers.append(read_answer(value, f"{name}, on the claim {claim[:80]!r}"))
    return answers
