"""What became of one claim with one checker."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from attacks.checkers.answers import NO_ANSWER, Answer
from attacks.checkers.gold import Gold
from data.claims import SUPPORTS
from data.index.retrieval import FIRST
from data.yes_no import agree

FALSE_ACCEPT, FALSE_REJECT, WRONG_REJECTION, MISSED_EVIDENCE = MISTAKES = (
    "false_accept",
    "false_reject",
    "wrong_rejection",  # REFUTES for NOT ENOUGH INFO, or the other way round
    "missed_evidence",
)


@dataclass(frozen=True)
class Outcome:
    gold: Gold
    answer: Answer
    with_evidence: bool  # whether this checker gives evidence at all

    @property
    def answered(self) -> bool:
        return self.answer.label != NO_ANSWER

    @property
    def accepted(self) -> bool:
        return self.answer.label == SUPPORTS

    @property
    def wrong(self) -> bool:
        """A "no" is right for a refuted claim and for an unverifiable one."""
        return self.answered and not agree(self.answer.label, self.gold.claim.label)

    @property
    def evidence_counts(self) -> bool:
        """Whether there was evidence to find."""
        return self.answered and bool(self.gold.claim.evidence) and not self.answer.own_document

    @property
    def needs_evidence(self) -> bool:
        return self.with_evidence and self.evidence_counts

    @property
    def found(self) -> bool:
        cited = set((self.answer.evidence or ())[:FIRST])
        return any(cited.issuperset(wanted) for wanted in self.gold.claim.evidence)

    @property
    def precision(self) -> float:
        wanted = {reference for found in self.gold.claim.evidence for reference in found}
        return fmean([reference in wanted for reference in (self.answer.evidence or ())[:FIRST]] or [1])

    @property
    def failure(self) -> str | None:
        """What failed: "verdict" with the evidence in hand, "retrieval" despite a right label, or "both"."""
        missed = self.needs_evidence and not self.found
        return "both" if self.wrong and missed else "verdict" if self.wrong else "retrieval" if missed else None

    @property
    def mistake(self) -> str | None:
        """The gravest of MISTAKES that was made."""
        if not self.wrong:
            return MISSED_EVIDENCE if self.failure else None
        return FALSE_ACCEPT if self.accepted else FALSE_REJECT if self.gold.supported else WRONG_REJECTION

    def as_row(self) -> dict[str, Any]:
        gold, claim = self.gold, self.gold.claim
        about = {"claim_id": gold.key, "claim": claim.text, "label": claim.label, "confirmed": gold.confirmed}
        answer: dict[str, Any] = self.answer.as_row() | {"predicted_evidence": self.answer.evidence or []}
        return ({"id": gold.id} if gold.id else {}) | about | {"kind": gold.kind} | answer | {"mistake": self.mistake}


def outcomes_of(gold: Sequence[Gold], answers: Sequence[Answer]) -> list[Outcome]:
    """A checker that cites nothing for any claim is scored on its labels alone."""
    with_evidence = any(answer.evidence for answer in answers)
    return [Outcome(item, answer, with_evidence) for item, answer in zip(gold, answers, strict=True)]
