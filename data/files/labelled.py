"""Reading labelled claims: those that people wrote, a submission, or `labels.jsonl`."""

import csv
import gzip
import io
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from data.claims import NOT_ENOUGH_INFO, Claim
from data.errors import UserError
from data.files.io import MAX_LINE_BYTES
from data.files.tables import MAX_FILE_BYTES, Row, read_bytes, read_rows
from data.labels import Unreadable, read_evidence, read_label

Record = TypeVar("Record")


@dataclass(frozen=True)
class Labelled:
    claim: Claim
    row: Row


def read_claim(row: Row, attack: str, label_of: Callable[[Any], str | None]) -> Claim:
    if row.problem:
        raise Unreadable(row.problem)
    text, label = " ".join(row.text("claim", "text").split()), label_of(row.cells.get("label"))
    if not text or not (label or "label_source" in row.cells):  # a run's own claims may be waiting for theirs
        raise Unreadable(f"no {'label' if text else 'claim'}.")
    evidence = () if label == NOT_ENOUGH_INFO else read_evidence(row.cells.get("evidence"))
    wiki_a = row.text("wiki_a") or (evidence[0][0][0] if evidence else None)
    source = row.text("label_source") or None
    return Claim(text, row.text("attack") or attack, wiki_a, label=label, label_source=source, evidence=evidence)


def raise_problems(problems: list[str], shown: int = 20) -> None:
    if problems:
        more = [f"... and {len(problems) - shown:,} more."] if len(problems) > shown else []
        raise UserError("\n".join([*problems[:shown], *more]))


def read_table(path: Path, keys: tuple[str, ...], needed: str = "label") -> list[Row]:
    """The rows of a file of claims or answers, which may be gzipped and may hold long documents."""
    content = read_bytes(path)
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_FILE_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise UserError(f"{path}: cannot be unpacked ({error}).") from None
        if len(content) > MAX_FILE_BYTES:
            raise UserError(f"{path}: unpacks to over {MAX_FILE_BYTES >> 20} MB. Split it into several files.")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    return read_rows(content, str(path), keys, needed)


def read_each(path: Path, read: Callable[[Row], Record]) -> list[Record]:
    """What `read` makes of each row of a file of claims. Every faulty row is named in one error."""
    found, problems = [], []
    for row in read_table(path, ("claim", "text")):
        try:
            found.append(read(row))
        except Unreadable as error:
            problems.append(f"{row.place}: {error}")
    raise_problems(problems if found or problems else [f"{path}: no claims in this file."])
    return found


def read_labelled(path: Path, attack: str) -> list[Labelled]:
    """Claims with one of FEVER's labels. A row that names no attack gets `attack`."""
    return read_each(path, lambda row: Labelled(read_claim(row, attack, read_label), row))
