"""A run's `received/` folder: an unchanged copy of every file of labels, in the order in which they came."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from annotation.votes import COMPANIONS, Vote, read_votes
from data.errors import UserError
from data.files.io import is_hidden, publishing, read_json, write_json
from data.files.tables import read_bytes
from data.runs import Run

RECEIVED = "received"
_JOINED = "runs.json"


@dataclass
class Receipt:
    """What came of handing files in."""

    shown: dict[Path, str] = field(default_factory=dict)  # each stored copy, and the path that it was handed in by
    notices: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)


def joined_runs(folders: Sequence[Path]) -> list[Run]:
    """The runs named, after those that were collected together with them before."""
    earlier = [
        folder / name
        for folder in folders
        if (folder / RECEIVED / _JOINED).is_file()
        for name in read_json(folder / RECEIVED / _JOINED)
    ]
    if missing := [
        folder for folder in earlier if not folder.is_dir() and folder.name not in {f.name for f in folders}
    ]:
        raise UserError(
            f"{missing[0].resolve()}: this run holds earlier labels but has gone. Add its new place to --run-dir."
        )
    every = [*(folder for folder in earlier if folder.is_dir()), *folders]
    runs = [Run(folder) for folder in reversed({f.resolve(): f for f in reversed(every)}.values())]
    for run in runs:
        if run.record.corpus.fingerprint != runs[-1].record.corpus.fingerprint:
            raise UserError(
                f"{run.folder} and {runs[-1].folder} are from different corpora, so their evidence cannot mix."
            )
    return runs


def remember_joined(runs: Sequence[Run]) -> None:
    *others, last = (run.folder.resolve() for run in runs)
    if others:
        names = [f"../{folder.name}" if folder.parent == last.parent else str(folder) for folder in others]
        write_json(last / RECEIVED / _JOINED, names)


def stored_files(runs: Sequence[Run]) -> list[Path]:
    """Oldest first. Each lies in a folder of its own, `NUMBER-HASH`, since its name may say whose it is."""
    every = [path for run in runs for path in (run.folder / RECEIVED).glob("[0-9]*-*/*") if not is_hidden(path.name)]
    every.sort(key=lambda path: path.parent.name)
    return list(reversed({_digest(path): path for path in reversed(every)}.values()))


def _digest(stored: Path) -> str:
    return stored.parent.name.partition("-")[2]


def _handed_in(locations: Sequence[Path]) -> Iterator[Path]:
    for location in locations:
        if not location.exists():
            raise UserError(f"{location}: no such file or folder.")
        if location.is_file():
            yield location
            continue
        inside = [path for path in location.rglob("*") if not is_hidden(path.relative_to(location).as_posix())]
        if not (files := [path for path in inside if path.is_file() and path.suffix.lower() not in COMPANIONS]):
            raise UserError(f"{location}: no files of labels in this folder.")
        yield from files


def receive(runs: Sequence[Run], locations: Sequence[Path]) -> Receipt:
    """Copy new files into the last run. Of files handed in together, the one saved last counts as the later."""
    receipt, stored = Receipt(), stored_files(runs)
    known = {_digest(path): path for path in stored}
    number = max((int(path.parent.name.partition("-")[0]) for path in stored), default=0)
    for path in sorted(_handed_in(locations), key=lambda path: (path.stat().st_mtime_ns, path.stem, path)):
        try:
            content = read_bytes(path)
            votes = read_votes(content, path.name, str(path))
        except UserError as error:
            receipt.refused.append(str(error))
            continue
        digest = hashlib.sha256(content).hexdigest()[:12]
        if not any(vote.label or vote.problem for vote in votes):
            receipt.notices.append(f"{path}: nothing in it is labelled.")
        elif not any(vote.label for vote in votes):
            # It adds no vote, and a stored copy would keep the same file from being handed in under a better name.
            receipt.refused += [f"{vote.place}: {vote.problem}" for vote in votes if vote.problem]
        elif digest in known:
            receipt.shown.setdefault(known[digest], str(path))
            receipt.notices.append(f"{path}: the same as {known[digest].name}, handed in before, so it counts once.")
        else:
            number += 1
            known[digest] = runs[-1].folder / RECEIVED / f"{number:06}-{digest}" / path.name
            with publishing(known[digest]) as partial:
                partial.write_bytes(content)
            receipt.shown[known[digest]] = str(path)
    return receipt


def stored_votes(runs: Sequence[Run], receipt: Receipt) -> Iterator[tuple[Vote, bool]]:
    """Every stored row, oldest first, and whether its file was handed in just now."""
    for path in stored_files(runs):
        for vote in read_votes(path.read_bytes(), path.name, receipt.shown.get(path, str(path))):
            yield vote, path in receipt.shown
