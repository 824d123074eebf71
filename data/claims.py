"""Claims and their labels."""

import hashlib
import unicodedata
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from data.errors import UserError
from data.files.io import read_jsonl, write_jsonl

SUPPORTS, REFUTES, NOT_ENOUGH_INFO = LABELS = ("SUPPORTS", "REFUTES", "NOT ENOUGH INFO")

Reference = tuple[str, int]  # a page id and one of its line numbers
Evidence = tuple[tuple[Reference, ...], ...]  # alternative sets, each enough by itself

_OPTIONAL = ("wording", "reason", "set_id", "edit")  # a row has these only where they are set


def claim_id(text: str) -> str:
    return hashlib.sha256(" ".join(unicodedata.normalize("NFC", text).split()).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Edit:
    """The one change that turns a true claim into another."""

    old: str  # empty where words were only added
    new: str
    kind: str
    original: str  # the true claim


@dataclass(frozen=True)
class Claim:
    text: str
    attack: str
    wiki_a: str | None = None
    wiki_b: str | None = None
    context: str = ""
    target_words: tuple[str, ...] = ()
    label: str | None = None
    label_source: str | None = None  # "annotators", "construction", or "model" for a mere proposal
    evidence: Evidence = ()
    wording: str | None = None  # the pattern of a constructed claim
    reason: str | None = None  # why it was rejected
    set_id: str | None = None  # shared by a true claim and its edits
    edit: Edit | None = None

    @property
    def id(self) -> str:
        return claim_id(self.text)

    @property
    def is_constructed(self) -> bool:
        return self.label_source == "construction"

    @property
    def unusable(self) -> str | None:
        """Why this claim can enter neither a submission nor a score."""
        if self.label not in LABELS:
            return "language_error" if self.label else "not_labelled"
        if self.label_source == "model":
            return "label_only_proposed"
        return "no_evidence" if self.label != NOT_ENOUGH_INFO and not self.evidence else None

    def rejected(self, reason: str) -> "Claim":
        return replace(self, reason=reason)

    def as_row(self) -> dict[str, Any]:
        fields = dict(vars(self))
        row = {"claim_id": self.id, "claim": fields.pop("text")} | fields
        row["edit"] = self.edit and asdict(self.edit)
        return {name: value for name, value in row.items() if value is not None or name not in _OPTIONAL}

    @staticmethod
    def from_row(row: dict[str, Any]) -> "Claim":
        named = {key: row.get(key) for key in ("wiki_a", "wiki_b", "label", "label_source", "wording", "reason")}
        return Claim(
            row["claim"],
            row["attack"],
            context=row.get("context", ""),
            target_words=tuple(row.get("target_words", ())),
            evidence=tuple(tuple((page, line) for page, line in found) for found in row.get("evidence", ())),
            set_id=row.get("set_id"),
            edit=Edit(**row["edit"]) if row.get("edit") else None,
            **named,
        )


def write_claims(path: Path, claims: Iterable[Claim]) -> None:
    write_jsonl(path, (claim.as_row() for claim in claims))


def read_claims(path: Path) -> list[Claim]:
    """A file of claims that fever-gem wrote."""
    claims = []
    for place, row in read_jsonl(path):
        try:
            claims.append(Claim.from_row(row))
        except (KeyError, TypeError, ValueError) as error:
            raise UserError(f"{place}: not a claim as fever-gem writes them ({error!r}).") from None
    return claims
