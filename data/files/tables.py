"""Rows from a file that a person saved: JSON lines, a JSON array, a CSV, or an Excel workbook."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from data.errors import UserError
from data.files.io import decode, parse_json
from data.files.workbooks import is_workbook, read_sheets

MAX_FILE_BYTES = 200 * 2**20
HEADER_WITHIN = 30  # lines; a title and notes may stand above it
_SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Row:
    place: str
    cells: Mapping[str, Any]  # by column name, in lower case with underscores
    problem: str | None = None  # why the row could not be read

    def text(self, *columns: str) -> str:
        """The first of the columns that holds something, without the apostrophe that kept it from being a formula."""
        values = (self.cells.get(column) for column in columns)
        value = next((text for value in values if value is not None and (text := str(value).strip())), "")
        return re.sub(r"^'(?=[=+\-@])", "", value)


def column_name(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).strip().lower())


def spreadsheet_text(text: str) -> str:
    """A cell that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise UserError(f"{path}: no such file.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"{path}: larger than {MAX_FILE_BYTES >> 20} MB. Split it into several files.")
    return path.read_bytes()


def text_of(content: bytes, name: str) -> str:
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise UserError(f'{name}: this is a workbook or an archive. Save the sheet as "CSV UTF-8".')
    return decode(content, name)


def _only_cell(line: str) -> str:
    """A spreadsheet adds empty cells, and quotes a cell that has a comma."""
    cell = line.strip().strip(_SEPARATORS + " ")
    return cell[1:-1].replace('""', '"').strip() if re.fullmatch(r'"(?:[^"]|"")*"', cell) else cell


def read_list(path: Path, headings: tuple[str, ...]) -> list[tuple[str, str]]:
    """The place and text of each item of a list, one a line.

    A first line that is one of `headings` is no item. Nor is a title above it, where a blank line parts the two.
    """
    cells = [_only_cell(line) for line in text_of(read_bytes(path), str(path)).splitlines()]
    for number, cell in enumerate(cells[:HEADER_WITHIN]):
        if column_name(cell).removesuffix("s") in headings and (not number or not cells[number - 1]):
            cells[: number + 1] = [""] * (number + 1)
            break
    if not any(cells):
        raise UserError(f"{path}: the list is empty. Put one {headings[0]} on each line.")
    return [(f"{path}, line {number}", cell) for number, cell in enumerate(cells, 1) if cell]


def _json_row(value: Any, place: str) -> Row:
    if not isinstance(value, dict):
        return Row(place, {}, "expected a JSON object.")
    return Row(place, {column_name(name): cell for name, cell in value.items()})


def _json_rows(text: str, name: str) -> Iterator[Row]:
    lines = re.split(r"\r\n?|\n", text)
    if text.lstrip().startswith("[") or re.match(r"\s*\{ *[\r\n]", text):
        whole = parse_json(text, name)
        for number, value in enumerate(whole if isinstance(whole, list) else [whole], 1):
            yield _json_row(value, f"{name}, item {number}")
        return
    for number, line in enumerate(lines, 1):
        place = f"{name}, line {number}"
        if line.strip("\ufeff \t\r"):
            try:
                yield _json_row(parse_json(line.lstrip("\ufeff"), place), place)
            except UserError as error:
                yield Row(place, {}, str(error).removeprefix(f"{place}: "))


def _columns(cells: list[str], place: str, keys: tuple[str, ...], needed: str) -> list[str] | None:
    """The columns' names, if these cells are the header."""
    columns = [column_name(cell) for cell in cells]
    if needed not in columns or not any(key in columns for key in keys):
        return None
    if twice := [column for column in columns if column and columns.count(column) > 1]:
        raise UserError(f"{place}: two columns are named {twice[0]}. Rename one.")
    return columns


def _is_record(cells: list[str], columns: list[str]) -> bool:
    """False for an empty row, and for the header again."""
    return any(cell.strip() for cell in cells) and [column_name(cell) for cell in cells] != columns


def _workbook_rows(content: bytes, name: str, keys: tuple[str, ...], needed: str) -> list[Row]:
    tables = {}
    for title, rows in read_sheets(content, name).items():
        for index, (header, cells) in enumerate(rows[:HEADER_WITHIN]):
            if columns := _columns(cells, f"{name}, row {header}", keys, needed):
                tables[title] = [
                    Row(f"{name}, row {number}", dict(zip(columns, cells, strict=False)))
                    for number, cells in rows[index + 1 :]
                    if _is_record(cells, columns)
                ]
                break
    if not tables:
        raise UserError(f'{name}: no sheet has a header row with the columns "{keys[0]}" and "{needed}".')
    if len(tables) > 1:
        raise UserError(f"{name}: several sheets could be meant ({', '.join(tables)}). Save each in a file of its own.")
    return tables.popitem()[1]


def _header(lines: list[str], name: str, keys: tuple[str, ...], needed: str) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:HEADER_WITHIN]):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            if columns := _columns(cells, f"{name}, line {number + 1}", keys, needed):
                return number, separator, columns
    raise UserError(f'{name}: found neither JSON nor a header row with the columns "{keys[0]}" and "{needed}".')


def _csv_rows(text: str, name: str, keys: tuple[str, ...], needed: str) -> Iterator[Row]:
    lines = io.StringIO(text, newline="").readlines()
    header, separator, columns = _header(lines, name, keys, needed)
    reader = csv.reader(lines[header + 1 :], delimiter=separator, skipinitialspace=separator != "\t", strict=True)
    while True:
        place = f"{name}, line {header + 2 + reader.line_num}"
        try:
            cells = next(reader, None)
        except csv.Error as error:
            raise UserError(f"{place}: the quotation marks here are broken ({error}).") from None
        if cells is None:
            return
        if any(cell.strip() for cell in cells[len(columns) :]):
            yield Row(
                place,
                {},
                f"more cells than the header has columns. Put quotation marks around text with {separator!r}.",
            )
        elif _is_record(cells, columns):
            yield Row(place, dict(zip(columns, cells, strict=False)))


def read_rows(content: bytes, name: str, keys: tuple[str, ...], needed: str = "label") -> list[Row]:
    """A sheet's header is the first line that has the `needed` column and one of `keys`."""
    if is_workbook(content):
        return _workbook_rows(content, name, keys, needed)
    text = text_of(content, name)
    if not text.strip():
        return []
    try:
        return list(
            _json_rows(text, name) if re.match(r"\s*(?:\{|\[\s*[{\[\]])", text) else _csv_rows(text, name, keys, needed)
        )
    except csv.Error as error:
        raise UserError(f"{name}: cannot be read as CSV ({error}).") from None
