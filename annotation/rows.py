"""A claim as annotators see it."""

from dataclasses import dataclass

from data.index.retrieval import Found


@dataclass(frozen=True)
class BatchRow:
    """It has no label, attack, context or edit, so that annotators stay independent."""

    claim_id: str
    text: str
    candidates: list[Found]
