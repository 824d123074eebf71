"""Reading and writing files: text as people save it, JSON lines, and writes that are whole or absent."""

import functools
import io
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

import jsonlines
import msgspec
from bs4 import UnicodeDammit

from data.errors import UserError

MAX_LINE_BYTES = 16 * 2**20


def decode(content: bytes, name: str) -> str:
    """The text of a file that a person saved, as UTF-8, UTF-16 or Windows-1252."""
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup if content else ""
    if text is None or "\0" in text[:8]:
        raise UserError(f"{name}: this is not text. Save it as UTF-8.")
    return text


def printable(name: str) -> str:
    """A file's name without the bytes that are not UTF-8, which Python keeps as half characters."""
    return name.encode(errors="replace").decode()


def is_hidden(name: str) -> bool:
    """True for what systems and editors leave in folders and archives."""
    parts = PurePosixPath(name).parts
    return any(
        part.startswith((".", "__MACOSX", "~$")) or part.lower() in ("thumbs.db", "desktop.ini") for part in parts
    )


def parse_json(text: str | bytes, place: str) -> Any:
    """Parse JSON, naming `place` ("FILE, line 3") if it is broken."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise UserError(f"{place}: not valid JSON ({error.msg}, character {error.pos + 1}).") from None
    except UnicodeDecodeError:
        raise UserError(f"{place}: not UTF-8 text. Save the file as UTF-8.") from None
    except (RecursionError, ValueError):
        raise UserError(f"{place}: the JSON is nested too deeply, or holds an endless number.") from None


def as_text(stream: io.BufferedReader) -> IO[str]:
    """UTF-8 or UTF-16, with any line ends. `read_lines` finds the bytes that are neither."""
    return io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]), "surrogateescape")


def as_table_text(stream: io.BufferedReader) -> IO[str]:
    """A spreadsheet's export, which may be in Windows-1252. Its first megabyte decides."""
    opening = stream.peek()
    whole_lines = opening[: opening.rfind(b"\n") + 1] or opening
    if json.detect_encoding(opening[:4]) == "utf-8" and "\ufffd" in whole_lines.decode(errors="replace"):
        return io.TextIOWrapper(stream, "windows-1252")
    return io.TextIOWrapper(stream, json.detect_encoding(opening[:4]))


def read_lines(stream: IO[str], name: str) -> Iterator[tuple[str, str]]:
    """Each line of a stream with its place, in bounded memory. Blank lines are skipped."""
    for number, line in enumerate(iter(functools.partial(stream.readline, MAX_LINE_BYTES + 1), ""), 1):
        place = f"{name}, line {number}"
        if len(line) > MAX_LINE_BYTES:
            raise UserError(f"{place}: longer than {MAX_LINE_BYTES >> 20} MB. Put one record on each line.")
        if not line.isascii():
            line = line.lstrip("\ufeff")  # files that were joined keep theirs
            try:
                line.encode()
            except UnicodeEncodeError:
                raise UserError(f"{place}: not UTF-8 text. Save the file as UTF-8.") from None
        if line and not line.isspace():
            yield place, line


def read_objects(stream: IO[str], name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for place, line in read_lines(stream, name):
        try:
            record = msgspec.json.decode(line)  # three times as quick as `json`, which a dump's millions of lines need
        except (msgspec.DecodeError, RecursionError):
            record = parse_json(line, place)  # it explains faults better, and allows the NaN that pandas writes
            if re.search("[\ud800-\udfff]", json.dumps(record, ensure_ascii=False)):
                raise UserError(f"{place}: the text holds half of a surrogate pair, which is no character.") from None
        if not isinstance(record, dict):
            raise UserError(f"{place}: expected one JSON object on each line.")
        yield place, record


def read_jsonl(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    with path.open("rb") as stream:
        yield from read_objects(as_text(stream), str(path))


def read_json(path: Path) -> Any:
    return parse_json(path.read_bytes(), str(path))


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


@contextmanager
def publishing(path: Path) -> Iterator[Path]:
    """A hidden file or folder to write, which takes the name `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield partial
        if partial.is_file():
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
        partial.replace(path)
    finally:
        _remove(partial)


def discard_partials(path: Path) -> None:
    """Remove what killed writers of `path` left. Call it only while no one else can be writing `path`."""
    for partial in path.parent.glob(f".{path.name}.*.partial*"):
        _remove(partial)


def write_text(path: Path, text: str) -> None:
    with publishing(path) as partial:
        partial.write_bytes(text.encode())


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def write_jsonl(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    with publishing(path) as partial, partial.open("wb") as stream:
        jsonlines.Writer(stream, dumps=json.JSONEncoder(ensure_ascii=False).encode).write_all(rows)
