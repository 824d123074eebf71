"""A run's `received/` folder: an unchanged copy of every file of labels, each with a receipt.

Each copy lies in a folder of its own, `NUMBER-HASH`. Deleting that folder takes the file back.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from annotation.votes import Vote, read_votes
from data.errors import UserError
from data.files.io import is_hidden, publishing, read_json, write_json
from data.runs import Run

RECEIVED = "received"
_RECEIPT, _ALIASES = ".receipt.json", "same-person.json"


@dataclass(frozen=True)
class Receipt:
    """What was known of a file when it was handed in."""

    origin: str  # the path that it came from
    saved_ns: int  # its date there, which may raise a doubt but never decides between two answers
    received: str  # ISO 8601; the files of one command share it
    unsigned_as: str = ""  # the stand-in name for its rows that name nobody
    latest: bool = False  # it was given to --latest
    edits: list[dict[str, Any]] | None = None  # for an edited labels.jsonl, the rows that were changed


@dataclass(eq=False)
class HandIn:
    """One file, handed in once."""

    path: Path  # of its copy
    receipt: Receipt | None  # None for what release 0.2.0 stored
    votes: list[Vote] = field(default_factory=list)
    given_as: Path | None = None  # its path in this command, if this command was given it
    unstored: bytes | None = None  # its content, until the command is sure to go through

    @property
    def digest(self) -> str:
        return self.path.parent.name.partition("-")[2]

    @property
    def number(self) -> int:
        return int(self.path.parent.name.partition("-")[0])

    @property
    def shown(self) -> Path:
        return self.given_as or self.path

    @property
    def received(self) -> datetime | None:
        return datetime.fromisoformat(self.receipt.received) if self.receipt else None

    def replaces(self, earlier: "HandIn") -> bool:
        """Whether this is a newer version of the same file: it was saved over that one, and handed in again."""
        new, old = self.receipt, earlier.receipt
        return bool(new and old and self is not earlier and new.origin == old.origin and new.saved_ns >= old.saved_ns)

    def store(self) -> None:
        if self.unstored is not None and self.receipt:
            with publishing(self.path.parent) as partial:
                write_json(partial / _RECEIPT, asdict(self.receipt))
                with publishing(partial / self.path.name) as copy:
                    copy.write_bytes(self.unstored)


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def stored_files(runs: Sequence[Run]) -> list[Path]:
    every = (path for run in runs for path in (run.folder / RECEIVED).glob("[0-9]*-*/*") if not is_hidden(path.name))
    return sorted(every, key=lambda path: path.parent.name)


def _stored(path: Path) -> HandIn:
    try:
        stored = path.with_name(_RECEIPT)
        hand_in = HandIn(path, Receipt(**read_json(stored)) if stored.is_file() else None)
    except TypeError as error:
        raise UserError(f"{stored}: not as fever-gem wrote it ({error}).") from None
    if not hand_in.receipt or hand_in.receipt.edits is None:
        hand_in.votes = read_votes(path.read_bytes(), path.name, str(path))
    return hand_in


def stored_hand_ins(runs: Sequence[Run]) -> list[HandIn]:
    """In the order in which they came, whichever run they went into. Release 0.2.0 counted equal files once."""
    every = [_stored(path) for path in stored_files(runs)]
    old: dict[str, HandIn] = {}
    for hand_in in every:
        if not hand_in.receipt:
            old.setdefault(hand_in.digest, hand_in)
    receipts = {hand_in: hand_in.receipt.received for hand_in in every if hand_in.receipt}
    return [*old.values(), *sorted(receipts, key=lambda hand_in: receipts[hand_in])]


def stored_aliases(runs: Sequence[Run]) -> dict[str, str]:
    """For each other name or stand-in name, whose it is."""
    paths = [run.folder / RECEIVED / _ALIASES for run in runs]
    return {other: name for path in paths if path.is_file() for other, name in read_json(path).items()}


def store_aliases(run: Run, aliases: Mapping[str, str]) -> None:
    if aliases or (run.folder / RECEIVED / _ALIASES).exists():
        write_json(run.folder / RECEIVED / _ALIASES, aliases)
