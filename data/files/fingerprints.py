"""Short keys that follow from content and settings."""

import functools
import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from data.files.io import is_hidden, write_text

ROOT = Path(__file__).parents[2]  # the folder that holds our packages

_PACKAGES = ("annotation", "attacks", "data", "dialogue", "filters", "gem", "pipeline")
# Ten times as quick as parsing each module, which every command would wait for.
_IMPORT = re.compile(r"^[ \t]*(?:from ([\w.]+) )?import (\([^)]*\)|.+)", re.M)


def key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def _file_hash(path: Path, cache: Path) -> str:
    """Remembered by path, size and times, so that a rerun does not read a large file again."""
    status = path.stat()
    note = cache / "hashes" / key(str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    if note.is_file():
        return note.read_text()
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    if status.st_size > 2**20:
        write_text(note, digest)
    return digest


def fingerprint(files: Mapping[str, Path], cache: Path) -> str:
    """A key for named files, wherever they lie."""
    with ThreadPoolExecutor(4) as threads:
        return key(dict(zip(files, threads.map(lambda path: _file_hash(path, cache), files.values()), strict=True)))


def contents(locations: Iterable[Path], cache: Path) -> str:
    """A key for files and all that is in folders. What is missing counts as empty: its reader reports that."""
    files = {
        f"{number}/{name}": path
        for number, location in enumerate(locations)
        for path in (location.rglob("*") if location.is_dir() else [location])
        if path.is_file() and not is_hidden(name := path.relative_to(location).as_posix())
    }
    return fingerprint(files, cache)


def source_files(*modules: str) -> set[Path]:
    """The files of these modules, of all of ours that they import at any depth, and the data files beside those."""
    found: set[Path] = set()
    waiting = list(modules)
    while waiting:
        parts = waiting.pop().split(".")
        if parts[0] in _PACKAGES and (path := ROOT.joinpath(*parts).with_suffix(".py")) not in found and path.is_file():
            found.add(path)
            for origin, listed in _IMPORT.findall(path.read_text(encoding="utf-8")):
                names = re.findall(r"\w[\w.]*", listed)
                waiting += [origin, *(f"{origin}.{name}" for name in names)] if origin else names
    folders = {path.parent for path in found}
    beside = (path for folder in folders for pattern in ("*.*", "templates/*") for path in folder.glob(pattern))
    return found | {path for path in beside if path.is_file() and path.suffix != ".py" and not is_hidden(path.name)}


@functools.cache
def source_key(*modules: str) -> str:
    """A key for `source_files`, so that an edited filter or word list never gives a result from before the edit."""
    texts = {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in source_files(*modules)}
    return key({name: hashlib.sha256(text.replace(b"\r\n", b"\n")).hexdigest() for name, text in texts.items()})
