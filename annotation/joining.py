"""Runs that are collected together. The last one remembers the others, and finds them again if they are renamed."""

import os
import uuid
from collections.abc import Sequence
from pathlib import Path

from annotation.received import RECEIVED
from data.errors import UserError
from data.files.io import read_json, write_json, write_text
from data.runs import Run

_JOINED = "runs.json"  # the other runs' folders
_IDS = "run-ids.json"  # the id of each of those; release 0.2.0 kept none
_ID = "run-id.txt"  # a run's own id, given when it is first joined


def _id_of(folder: Path) -> str | None:
    path = folder / RECEIVED / _ID
    return path.read_text(encoding="utf-8").strip() if path.is_file() else None


def _find(expected: Path, run_id: str, given: Sequence[Path], beside: Path) -> Path | None:
    """Where it was, else among the folders given, else the one run beside it or beside its rememberer with its id."""
    if found := [folder for folder in (*given, expected) if _id_of(folder) == run_id]:
        return found[0]
    nearby = {path.parent.resolve() for parent in (expected.parent, beside) for path in parent.glob("*/run.json")}
    found = [folder for folder in nearby if _id_of(folder) == run_id]
    return found[0] if len(found) == 1 else None


def _remembered(folder: Path, given: Sequence[Path]) -> list[Path]:
    record, ids_path = folder / RECEIVED / _JOINED, folder / RECEIVED / _IDS
    names = read_json(record) if record.is_file() else []
    ids = read_json(ids_path) if ids_path.is_file() else {}
    expected = {name: (folder.resolve() / name).resolve() for name in names}
    # With no id to go by, each folder that is given and was not remembered stands for one that has gone.
    newcomers = [other for other in given if other.resolve() not in (folder.resolve(), *expected.values())]
    found = []
    for name, path in expected.items():
        if name in ids:
            now = _find(path, ids[name], given, folder.resolve().parent)
        else:
            now = path if path.is_dir() else newcomers.pop(0) if newcomers else None
        if now is None:
            raise UserError(
                f"{path}: this run was collected together with {folder}, and is no longer there. Give its new folder "
                f"too, as --run-dir NEW_FOLDER,{folder}. To go on without its labels, remove it from {record}."
            )
        found.append(now)
    return found


def joined_runs(folders: Sequence[Path]) -> list[Run]:
    """The runs named, after those that were collected together with them before."""
    every = [*(earlier for folder in folders for earlier in _remembered(folder, folders)), *folders]
    last_mention = {folder.resolve(): index for index, folder in enumerate(every)}
    runs = [Run(every[index]) for index in sorted(last_mention.values())]
    for run in runs:
        if run.record.corpus.fingerprint != runs[-1].record.corpus.fingerprint:
            raise UserError(
                f"{run.folder} and {runs[-1].folder} are from different corpora, so their evidence cannot mix."
            )
    return runs


def remember_joined(runs: Sequence[Run]) -> None:
    *others, last = (run.folder.resolve() for run in runs)
    if not others:
        return
    for folder in others:
        if _id_of(folder) is None:
            write_text(folder / RECEIVED / _ID, uuid.uuid4().hex + "\n")
    ids = {
        f"../{folder.name}" if folder.parent == last.parent else os.fspath(folder): _id_of(folder) for folder in others
    }
    write_json(last / RECEIVED / _IDS, ids)
    write_json(last / RECEIVED / _JOINED, list(ids))
