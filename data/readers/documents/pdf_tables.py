"""A PDF's tables: boxes of text that stand side by side, row after row. They need no ruled lines."""

from collections.abc import Iterable, Iterator

from data.readers.documents.blocks import Block, Kind, names_columns
from data.readers.documents.pdf_type import Box, Typesetting
from data.readers.documents.plain import CLOSED

Row = list[Box]  # most boxes are alone in theirs
Table = list[Row]


def _is_beside(row: Row, box: Box) -> bool:
    first, top, bottom = box[0], min(cell[0].y for cell in row), max(cell[-1].y for cell in row)
    is_level = first.y < bottom + 0.8 * first.size and box[-1].y > top - 0.8 * first.size
    return is_level and first.page == row[-1][0].page and first.left > row[-1][-1].right


def _rows(boxes: Iterable[Box]) -> Iterator[Row]:
    row: Row = []
    for box in boxes:
        if row and not _is_beside(row, box):
            yield row
            row = []
        row.append(box)
    yield from [row] if row else []


def _column(box: Box, columns: Row) -> int:
    return min(range(len(columns)), key=lambda index: abs(columns[index][0].left - box[0].left))


def _goes_on(above: Row, row: Row) -> bool:
    """Whether boxes are the rest of the cells above: their second paragraphs, or what a page break cut off."""
    cells = [above[_column(box, above)] for box in row]
    if any(abs(cell[0].left - box[0].left) > 2 for cell, box in zip(cells, row, strict=True)):
        return False
    is_turned = row[0][0].page != max(cell[-1].page for cell in above)
    if cells[0] is not above[0]:
        return len(row) == 1 or is_turned
    pairs = zip(cells, row, strict=True)
    return is_turned and all(box[0].text[0].islower() and not CLOSED.search(cell[-1].text) for cell, box in pairs)


def tables(boxes: Iterable[Box], usual: Typesetting) -> Iterator[Table]:
    """Every box, in tables. Ordinary text comes as tables of one row."""
    table: Table = []
    for row in _rows(boxes):
        if table and len(table[0]) > 1:
            if list(map(usual.text, row)) == list(map(usual.text, table[0])):
                continue  # each page may repeat the names of the columns
            if len(table) > 1 and _goes_on(table[-1], row):
                for box in row:
                    table[-1][_column(box, table[-1])] += box
                continue
            if len(row) > 1:
                table.append(row)
                continue
        yield from [table] if table else []
        table = [row]
    yield from [table] if table else []


def _cells(row: Row, columns: Row, usual: Typesetting) -> tuple[str, ...]:
    """A row's text by column: an empty cell has no box."""
    cells: list[Box] = [[] for _ in columns]
    for index, box in enumerate(row):
        cells[index if len(row) == len(columns) else _column(box, columns)] += box
    return tuple(usual.text(box) if box else "" for box in cells)


def table_blocks(table: Table, usual: Typesetting) -> Iterator[Block]:
    first = table[0]
    widest = first if 2 * sum(len(row) > len(first) for row in table) < len(table) else max(table, key=len)
    texts = [_cells(row, widest, usual) for row in table]
    is_named = all(box[0].bold for box in first) or names_columns(texts)
    yield Block(Kind.COLUMNS, cells=texts[0] if is_named else (), page=first[0][0].page)
    for row, cells in zip(table[is_named:], texts[is_named:], strict=True):
        yield Block(Kind.ROW, cells=cells, page=row[0][0].page)
