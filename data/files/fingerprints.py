"""Short keys that follow from content and settings."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from data.files.io import is_hidden, write_text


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
