"""When votes settle a claim's label, and the file `labels.jsonl` that keeps the settled claims."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from annotation.votes import Vote
from data.claims import REFUTES, SUPPORTS, Claim
from data.index.corpus import Corpus
from data.labels import as_evidence

EDITED, JOINT, AGREEMENT, MAJORITY, SINGLE = WAYS = ("edited", "joint_decision", "agreement", "majority", "single_vote")


@dataclass(frozen=True)
class Settled:
    claim: Claim  # with its label and evidence
    settled_by: str
    annotators: tuple[str, ...] = ()  # those who gave the label
    notes: tuple[str, ...] = ()

    @property
    def lacks_evidence(self) -> bool:
        return self.claim.label in (SUPPORTS, REFUTES) and not self.claim.evidence

    def as_row(self, corpus: Corpus) -> dict[str, Any]:
        texts = [[corpus[page].line(line) for page, line in found] for found in self.claim.evidence]
        how: dict[str, Any] = {
            "evidence_text": texts,
            "settled_by": self.settled_by,
            "annotators": self.annotators,
            "notes": self.notes,
        }
        if not all(corpus[page].encyclopedic for found in self.claim.evidence for page, _ in found):
            how["evidence_source"] = [[corpus.where(*cited) for cited in found] for found in self.claim.evidence]
        return self.claim.as_row() | how


def _verdict(votes: Sequence[Vote]) -> tuple[str | None, str] | None:
    if joint := {vote.label for vote in votes if vote.joint}:
        return (joint.pop(), JOINT) if len(joint) == 1 else None
    (label, most), *others = Counter(vote.label for vote in votes).most_common()
    if not others:
        return label, SINGLE if most == 1 else AGREEMENT
    return (label, MAJORITY) if most > others[0][1] else None


def settle(claim: Claim, votes: Sequence[Vote]) -> Settled | None:
    """None while the claim is disputed. A label or evidence that a model proposed plays no part."""
    if (verdict := _verdict(votes)) is None:
        return None
    return _settled(claim, votes, *verdict)


def settle_by_edit(claim: Claim, votes: Sequence[Vote], edit: Mapping[str, Any]) -> Settled | None:
    """By a row that the organiser changed in `labels.jsonl`. None where its label or the whole row was deleted."""
    if not edit["label"]:
        return None
    settled = _settled(claim, votes, edit["label"], EDITED)
    evidence = as_evidence(edit["evidence"]) or settled.claim.evidence
    return replace(settled, claim=replace(settled.claim, evidence=evidence), notes=tuple(edit["notes"]))


def _settled(claim: Claim, votes: Sequence[Vote], label: str | None, way: str) -> Settled:
    agreeing = [vote for vote in votes if vote.label == label]
    evidence = tuple(dict.fromkeys(tuple(sorted(found)) for vote in agreeing for found in vote.evidence))
    return Settled(
        replace(claim, label=label, label_source="annotators", evidence=evidence),
        way,
        tuple(vote.annotator for vote in agreeing),
        tuple(f"{vote.annotator}: {vote.note}" for vote in votes if vote.note),
    )
