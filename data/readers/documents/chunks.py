"""Chunks for retrieval, as LangChain, LlamaIndex and spreadsheets export them. Each is a document of its own."""

import csv
import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import IO, Any

from data.errors import UserError
from data.files.io import MAX_LINE_BYTES, parse_json, read_objects
from data.readers.documents.blocks import Document, Kind, file_title
from data.readers.documents.markdown import markdown_blocks
from data.readers.documents.plain import plain_blocks
from data.readers.documents.prose import label

MAX_ARRAY_BYTES = 200 * 2**20  # a file that is one JSON value is read whole; lines and rows are streamed
HEADER_WITHIN = 30  # lines

# Fields by their names in lower case, without spaces or underscores. The first that holds something counts.
TEXT = ("text", "pagecontent", "content", "chunktext", "chunk", "contents", "body", "passage", "document", "doc")
_TITLE = ("title", "documenttitle", "doctitle", "header1", "h1")
_SOURCE = ("source", "filepath", "filename", "path", "url", "file")
_ID = ("chunkid", "id", "nodeid", "docid")
_PAGE = ("pagelabel", "pagenumber", "page")
_HEADING = ("header3", "header2", "heading", "section", "sectiontitle")
_NESTED = ("kwargs", "data", "textresource", "metadata", "extrainfo", "meta")

_MARKDOWN = re.compile(r"^#{1,6} |\]\(|\*\*\w|^```|^\|.*\|$|\[\[|</\w+>", re.M)
_NO_TEXT = 'a page needs a "text" (or "page_content" or "content"), or FEVER\'s "id" and "lines".'


def _key(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name).lower())


def _fields(record: Mapping[str, Any], depth: int = 3) -> dict[str, str]:
    """A record's fields, and those of its metadata, as text."""
    found: dict[str, str] = {}
    for name, value in record.items():
        if _key(name) in _NESTED and depth:
            if isinstance(value, str):  # a table's cell holds JSON, or a dict as Python prints it
                value = {m[1]: m[3] or m[4] for m in re.finditer(r"""["'](\w+)["']: (?:(["'])(.*?)\2|(\d+))""", value)}
            found = _fields(value, depth - 1) | found if isinstance(value, dict) else found
        elif isinstance(value, str | int) and (str(value).strip() or _key(name) in TEXT):
            found[_key(name)] = str(value)
    return found


def _chunk(record: Any, name: str, location: str, shown: str) -> Document:
    fields = _fields(record) if isinstance(record, dict) else {}
    if not fields.keys() & TEXT and not (isinstance(record, dict) and record.get("text", "") is None):
        raise UserError(f"{shown}, {location}: {_NO_TEXT}")

    def first(names: tuple[str, ...]) -> str:
        return next((value for name in names if (value := fields.get(name, "").strip())), "")

    text, source, chunk_id = re.sub(r"\r\n?", "\n", first(TEXT)), first(_SOURCE), first(_ID)
    try:
        blocks = markdown_blocks(text) if _MARKDOWN.search(text) else plain_blocks(text)
    except UserError as error:
        raise UserError(f"{shown}, {location}: {error}.") from None
    page = first(_PAGE)
    if "page" in fields and not fields.keys() & _PAGE[:2] and page.isdecimal() and "pagecontent" in fields:
        page = str(int(page[:9]) + 1)  # LangChain counts from 0
    where = [source or name, f"page {page}" * bool(page), f"chunk {chunk_id}" if chunk_id else f"{location} of {name}"]
    opening = blocks[0].text if blocks and blocks[0].kind == Kind.HEADING and text.startswith("# ") else ""
    title = " ".join(first(_TITLE).split()) or label(opening) or file_title(source.replace("\\", "/"))
    where = where if source or chunk_id else [name, where[1], location]
    return Document(
        title or file_title(name), blocks, ", ".join(filter(None, where)), (chunk_id,), True, first(_HEADING)
    )


def read_chunk_lines(stream: IO[str], name: str, shown: str) -> Iterator[Document]:
    for location, record in read_objects(stream, shown):
        yield _chunk(record, name, location.removeprefix(f"{shown}, "), shown)


def read_chunk_array(stream: IO[str], name: str, shown: str) -> Iterator[Document]:
    """A JSON array of chunks, an object that holds one, or LlamaIndex's `docstore.json`."""
    if len(text := stream.read(MAX_ARRAY_BYTES + 1)) > MAX_ARRAY_BYTES:
        raise UserError(f"{shown}: larger than {MAX_ARRAY_BYTES >> 20} MB. Save it as JSON lines.")
    records = parse_json(text.encode(), shown)
    if isinstance(records, dict):
        lists = (
            value for value in records.values() if value and isinstance(value, list) and isinstance(value[0], dict)
        )
        stored = records.get("docstore/data")
        records = [*stored.values()] if isinstance(stored, dict) else next(lists, [records])
    for number, record in enumerate(records if isinstance(records, list) else [records], 1):
        yield _chunk(record, name, f"item {number}", shown)


def _header(lines: list[str], shown: str) -> tuple[int, str]:
    for number, line in enumerate(lines):
        splits = {separator: line.split(separator) for separator in ",;\t|"}
        if fits := [separator for separator, cells in splits.items() if any(_key(cell) in TEXT for cell in cells)]:
            return number, max(fits, key=lambda separator: len(splits[separator]))
    raise UserError(f'{shown}: no column is named "text", "page_content" or "content".')


def read_chunk_table(stream: IO[str], name: str, shown: str) -> Iterator[Document]:
    csv.field_size_limit(MAX_LINE_BYTES)
    lines = iter(lambda: stream.readline(MAX_LINE_BYTES), "")
    opening = list(islice(lines, HEADER_WITHIN))
    above, separator = _header(opening, shown)
    rows = csv.reader(
        chain(opening[above:], lines), delimiter=separator, skipinitialspace=separator != "\t", strict=True
    )
    location = f"line {above + 1}"
    try:
        columns = next(rows)
        while location := f"line {above + rows.line_num + 1}":
            if (cells := next(rows, None)) is None:
                return
            if len(columns) == 1:
                cells = [f"{separator} ".join(cells)]
            if any(cells[len(columns) :]):
                raise UserError(f"{shown}, {location}: more cells than columns. Put quotation marks around the text.")
            if cells != columns:
                yield _chunk(dict(zip(columns, chain(cells, [""] * len(columns)), strict=False)), name, location, shown)
    except csv.Error as error:
        raise UserError(f"{shown}, {location}: the quotation marks here are broken ({error}).") from None
