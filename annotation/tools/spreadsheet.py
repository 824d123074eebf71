"""A batch as a spreadsheet. Annotators give evidence by its column's letter, since "1-3" would become a date.

Excel splits a CSV at its locale's own separator, so people get a workbook, and the CSV is there for programs.
"""

import csv
import io
import re
from collections.abc import Sequence
from datetime import datetime
from string import ascii_uppercase
from typing import Any

from annotation.rows import BatchRow
from data.files.tables import Row, spreadsheet_text
from data.index.retrieval import CANDIDATES
from data.labels import ANNOTATOR_LABELS

ID_PREFIX = "id-"  # or an id such as 123456789e12 would become a number
_COLUMNS = {"claim_id": 16, "claim": 48, "label": 19, "evidence": 11, "annotator": 11, "note": 16}  # with their widths
_CANDIDATE_COLUMNS = [f"candidate {letter}" for letter in ascii_uppercase[:CANDIDATES]]


def _table(rows: Sequence[BatchRow]) -> list[list[str]]:
    table = [[*_COLUMNS, *_CANDIDATE_COLUMNS, *(["sent_out"] if any(row.sent_out for row in rows) else [])]]
    for row in rows:
        cited = [candidate.cited for candidate in row.candidates] + [""] * (CANDIDATES - len(row.candidates))
        table.append([ID_PREFIX + row.claim_id, row.text, "", "", "", "", *cited, *filter(None, [row.sent_out])])
    return table


def sheet(rows: Sequence[BatchRow]) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # Excel reads UTF-8 only after this mark
    csv.writer(text).writerows(map(spreadsheet_text, cells) for cells in _table(rows))
    return text.getvalue()


def workbook(rows: Sequence[BatchRow]) -> bytes:
    """The claim stays in view, labels are picked from a list, and every cell is text."""
    import xlsxwriter  # type: ignore[import-untyped]

    content, table = io.BytesIO(), _table(rows)
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # so that equal batches have equal bytes
        page, text = book.add_worksheet("Claims"), book.add_format({"text_wrap": True, "valign": "top"})
        heading = book.add_format({"bold": True, "bottom": 1})
        for column, name in enumerate(table[0]):
            page.set_column(column, column, _COLUMNS.get(name, 44), text)
        for number, cells in enumerate(table):
            for column, cell in enumerate(cells):
                if cell:
                    page.write_string(number, column, cell, text if number else heading)
        page.freeze_panes(1, 2)
        page.data_validation(
            1, 2, len(rows), 2, {"validate": "list", "source": list(ANNOTATOR_LABELS), "show_error": False}
        )
    return content.getvalue()


def evidence_cell(row: Row, faults: list[str]) -> Any:
    """The row's evidence, with each letter replaced by the candidate in the same row. Others are added to `faults`."""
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
            if candidate := row.text(f"candidate_{letter.lower()}"):
                parts.append(candidate)
            else:
                faults.append(f"evidence {letter}: this row has no column 'candidate {letter}' with a sentence in it.")
    return parts
