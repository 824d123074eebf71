"""Taking in the files that one command is given. Nothing is stored until the command is sure to go through."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from annotation.legacy import name_from_file
from annotation.names import UNSIGNED, normal_name, true_name
from annotation.received import (
    RECEIVED,
    HandIn,
    Receipt,
    digest_of,
    store_aliases,
    stored_aliases,
    stored_hand_ins,
)
from annotation.votes import COMPANIONS, Vote, read_votes
from data.errors import UserError
from data.files.fingerprints import key
from data.files.io import is_hidden
from data.files.tables import read_bytes
from data.runs import Run


@dataclass(frozen=True)
class Given:
    """A file that was named on the command line, with what was said of it there."""

    path: Path
    annotator: str = ""  # from `Ann=FILE`
    latest: bool = False


def _expand(entry: Path) -> Iterator[Given]:
    name, sign, rest = str(entry).partition("=")
    annotator, location = (normal_name(name), Path(rest).expanduser()) if sign and not entry.exists() else ("", entry)
    if not location.exists() or (annotator and not rest):
        raise UserError(f"{location if rest else entry}: no such file or folder.")
    if location.is_file():
        yield Given(location, annotator)
        return
    inside = [path for path in sorted(location.rglob("*")) if not is_hidden(path.relative_to(location).as_posix())]
    if not (files := [path for path in inside if path.is_file() and path.suffix.lower() not in COMPANIONS]):
        raise UserError(f"{location}: no files of labels in this folder.")
    yield from (Given(path, annotator) for path in files)


def given_files(labels: Sequence[Path], latest: Sequence[Path] = ()) -> list[Given]:
    """Each file once, from files, folders and `NAME=` either. The `latest` come last, in the order given."""
    files: dict[Path, Given] = {}
    for entries, is_latest in ((labels, False), (latest, True)):
        for entry in entries:
            found = list(_expand(entry))
            if is_latest and len(found) > 1:
                raise UserError(f"--latest {entry}: this folder holds several files. Name the one that is the latest.")
            for given in found:
                before = files.pop(given.path.resolve(), given)
                files[given.path.resolve()] = Given(given.path, given.annotator or before.annotator, is_latest)
    return list(files.values())


def _repeats(votes: Sequence[Vote], earlier: Sequence[Vote]) -> bool:
    by_claim = {vote.claim_id: vote for vote in votes}
    return all(old.claim_id in by_claim and by_claim[old.claim_id].extends(old) for old in earlier if old.label)


class Intake:
    """The runs' stored files, followed by this command's."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._run = runs[-1]
        self.hand_ins, self.aliases = stored_hand_ins(runs), stored_aliases(runs)
        self.notices: list[str] = []
        self.refused: list[str] = []
        # Never earlier than the last command, even where the clock has been put back.
        before = [h.received + timedelta(microseconds=1) for h in self.hand_ins if h.received]
        self.now = max([datetime.now(UTC), *before])

    def add_aliases(self, aliases: Mapping[str, str]) -> None:
        """The name to keep stops being another's alias, so `Annie=Annie` undoes `Annie=Ann`."""
        for other, name in aliases.items():
            if name == other or true_name(name, self.aliases) == other:
                self.aliases.pop(name, None)
            if name != other:
                self.aliases[other] = name

    def take(self, given: Given) -> None:
        try:
            content = read_bytes(given.path)
            votes = read_votes(content, given.path.name, str(given.path))
            self._check_names(given, votes)
        except UserError as error:
            self.refused.append(str(error))
            return
        known = self._known(given, content, votes)
        if known and not given.latest:
            known.given_as, known.votes = given.path, votes if known.path.name == given.path.name else known.votes
            self.notices.append(f"{given.path}: handed in before, so it counts once.")
        elif not self._previous(given) and not any(vote.label or vote.annotator for vote in votes):
            self.refused += [f"{vote.location}: {vote.problem}" for vote in votes if vote.problem]
            self.notices.append(f"{given.path}: nothing in it is labelled.")
            return
        unsigned_as = self._stand_in(given, votes, known)
        if given.annotator and unsigned_as:
            self.add_aliases({unsigned_as: given.annotator})
        if given.latest or not known:
            self.keep(given, content, unsigned_as).votes = votes

    def keep(
        self, given: Given, content: bytes, unsigned_as: str = "", edits: list[dict[str, Any]] | None = None
    ) -> HandIn:
        number = 1 + max((hand_in.number for hand_in in self.hand_ins), default=0)
        path = self._run.folder / RECEIVED / f"{number:06}-{digest_of(content)}" / given.path.name.lstrip(".~$")
        origin, saved = str(given.path.resolve()), given.path.stat().st_mtime_ns
        receipt = Receipt(origin, saved, self.now.isoformat(timespec="microseconds"), unsigned_as, given.latest, edits)
        self.hand_ins.append(HandIn(path, receipt, given_as=given.path, unstored=content))
        return self.hand_ins[-1]

    def store(self) -> None:
        store_aliases(self._run, self.aliases)
        for hand_in in self.hand_ins:
            hand_in.store()

    def _check_names(self, given: Given, votes: Sequence[Vote]) -> None:
        if len({vote.file for vote in votes if vote.label and not vote.annotator}) > 1:
            raise UserError(
                f"{given.path}: several files in it name no annotator. Unpack it, and give each as NAME=FILE."
            )
        named = {true_name(vote.annotator, self.aliases) for vote in votes if vote.annotator}
        if given.annotator and (others := sorted(named - {true_name(given.annotator, self.aliases)})):
            raise UserError(
                f"{given.path}: it is signed {others[0]!r}, not {given.annotator!r}. Give it without a name, and if "
                f'those are one person add --same-person "{others[0]}={given.annotator}".'
            )

    def _previous(self, given: Given) -> HandIn | None:
        """The last file that came from the same path."""
        origin = str(given.path.resolve())
        return next((h for h in reversed(self.hand_ins) if h.receipt and h.receipt.origin == origin), None)

    def _known(self, given: Given, content: bytes, votes: Sequence[Vote]) -> HandIn | None:
        """The hand-in that this very file already is.

        Equal bytes are not enough where rows lack a name or a time: they may be a second person's same answers, or a
        return to an earlier answer.
        """
        digest, saved, previous = digest_of(content), given.path.stat().st_mtime_ns, self._previous(given)
        complete = all(vote.annotator and vote.time for vote in votes if vote.label or vote.blank)
        for hand_in in reversed(self.hand_ins):
            if hand_in.digest != digest:
                continue
            if complete or not hand_in.receipt or hand_in.path.resolve() == given.path.resolve():
                return hand_in
            moved = previous is None and not Path(hand_in.receipt.origin).exists()
            if hand_in.receipt.saved_ns == saved and (hand_in is previous or moved):
                return hand_in
        return None

    def _stand_in(self, given: Given, votes: Sequence[Vote], known: HandIn | None) -> str:
        """A name for the rows that have none. A file that has only been filled in further keeps the one it had."""
        unsigned = any((vote.label or vote.blank) and not vote.annotator for vote in votes)
        if known:
            return known.receipt.unsigned_as if known.receipt else name_from_file(known.path.name) if unsigned else ""
        previous = self._previous(given)
        before = (
            previous.receipt.unsigned_as if previous and previous.receipt and _repeats(votes, previous.votes) else ""
        )
        signed = {vote.annotator for vote in votes} - {""}
        if before and len(signed) == 1:  # the name has been filled in, as was asked
            self.aliases.setdefault(before, *signed)
        if not unsigned:
            return ""
        if before and (not given.annotator or self.aliases.get(before, given.annotator) == given.annotator):
            return before
        return UNSIGNED + key(str(given.path.resolve()), self.now.isoformat())[:6]
