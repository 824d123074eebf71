"""A batch as a spreadsheet. Annotators give evidence by its column's letter, since "1-3" would become a date."""

import csv
import io
import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from annotation.rows import BatchRow
from data.files.tables import Row, spreadsheet_text
from data.index.retrieval import CANDIDATES
from data.labels import Unreadable, cite

ID_PREFIX = "id-"  # or an id such as 123456789e12 would become a number
_LETTERS = ascii_uppercase[:CANDIDATES]


def sheet(rows: Sequence[BatchRow]) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # Excel reads UTF-8 only after this mark
    writer = csv.writer(text)
    writer.writerow(
        ["claim_id", "claim", "label", "evidence", "annotator", "note", *(f"candidate {c}" for c in _LETTERS)]
    )
    for row in rows:
        cited = [cite(found.page, found.line, found.text) for found in row.candidates]
        cells = [ID_PREFIX + row.claim_id, row.text, "", "", "", "", *cited, *[""] * (CANDIDATES - len(cited))]
        writer.writerow(map(spreadsheet_text, cells))
    return text.getvalue()


def evidence_cell(row: Row) -> Any:
    """The row's evidence, with each letter replaced by the candidate in the same row."""
    cell = row.cells.get("evidence")
    if not isinstance(cell, str) or cell.lstrip().startswith("["):
        return cell
    parts: list[str] = []
    for part in re.split(r"[;\n]", row.text("evidence")):
        lettered = re.fullmatch(r"\s*((?:[A-Z](?:\s*[,+&/]\s*|\s+and\s+|\s+|$))+|[A-J]{2,5}$)", part, re.I)
        if not lettered:
            parts += [part] if part.strip() not in ("", "-", "–") else []
            continue
        for letter in re.findall(r"[A-Z]", re.sub(r"\band\b", "", part, flags=re.I).upper()):
            if not (candidate := row.text(f"candidate_{letter.lower()}")):
                raise Unreadable(
                    f"evidence {letter}: this row has no column 'candidate {letter}' with a sentence in it."
                )
            parts.append(candidate)
    return parts
