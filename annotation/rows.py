"""A claim as annotators see it."""

from dataclasses import dataclass
from typing import Any

from data.labels import cite


@dataclass(frozen=True)
class Candidate:
    """A sentence that may be a claim's evidence."""

    page: str
    line: int
    text: str
    source: str = ""  # a document's file, and the heading or page; an encyclopedia's sentence has none

    @property
    def cited(self) -> str:
        return cite(self.page, self.line, f"{self.text} ({self.source})" if self.source else self.text)


@dataclass(frozen=True)
class BatchRow:
    """It has no proposed label, attack, context or edit, so that annotators stay independent."""

    claim_id: str
    text: str
    candidates: list[Candidate]
    sent_out: str = ""  # when a batch for a second look was made; its answers are later than those that led to it

    def as_row(self) -> dict[str, Any]:
        """doccano wants a `label` in each row that it imports, and gives the other keys back."""
        candidates = [{name: value for name, value in vars(found).items() if value != ""} for found in self.candidates]
        row = {"claim_id": self.claim_id, "text": self.text, "label": [], "candidates": candidates}
        return row | ({"sent_out": self.sent_out} if self.sent_out else {})
