"""A PDF's lines as blocks. A PDF has no paragraphs, lists or tables: they are told from where its lines stand."""

import re
from collections.abc import Iterator

from data.readers.documents.blocks import Block, Document, Kind, titled
from data.readers.documents.pdf_lines import Line, read_lines
from data.readers.documents.pdf_tables import table_blocks, tables
from data.readers.documents.pdf_type import Box, Typesetting
from data.readers.documents.plain import BULLET, CLOSED, NUMBER, Indents

_SENTENCE_END = re.compile(r"""(?<=\w{3}[.!?])["”’)]? (?=[A-Z])""")


def _is_item(line: Line, before: Line | None, usual: Typesetting) -> bool:
    """A wrapped line may start with a dash or a number too, but then it is flush with a full line above."""
    if not (marker := BULLET.match(line.text) or NUMBER.match(line.text)):
        return False
    if before is None or marker[0][0] not in "-–+*o§(" and not marker[0][0].isalnum():
        return True
    is_flush = line.left > before.left - 1 and not (BULLET.match(before.text) or NUMBER.match(before.text))
    is_hanging = line.left - before.left > 1
    return not ((is_flush or is_hanging) and usual.is_full(before, line) and not CLOSED.search(before.text))


def _is_alike(before: Line, line: Line, usual: Typesetting) -> bool:
    """Whether two lines have the type of one paragraph."""
    if abs(line.size - before.size) > 0.07 * before.size and not (line.monospaced or before.monospaced):
        return False
    return usual.is_full(before, line) or line.text[0].islower() or before.bold == line.bold


def _boxes(lines: list[Line], usual: Typesetting) -> Iterator[Box]:
    box: Box = []
    for line in lines:
        if box:
            last = box[-1]
            step = (line.y - last.y) / max(line.size, last.size)
            is_below = line.page == last.page and 0.6 < step < usual.leading + 0.17
            overlaps = line.left < last.right and last.left < line.right
            is_closed = bool(CLOSED.search(last.text))
            is_indented = len(box) > 1 and line.left > last.left + 0.5 * line.size and is_closed
            is_beside = box[0].left > lines[0].left + 8 * line.size  # a cell or a column, whose margin is not known
            ends = is_indented or (
                is_closed and not is_beside and last.right < line.right - 6 * line.size - line.first_word
            )
            if not (is_below and overlaps and _is_alike(last, line, usual)) or ends or _is_item(line, last, usual):
                yield box
                box = []
        box.append(line)
    yield from [box] if box else []


def _runs_on(before: Box, box: Box, usual: Typesetting) -> bool:
    """Whether a paragraph goes on in the next column, on the next page, or after a wide space."""
    last, line = before[-1], box[0]
    is_closed = CLOSED.search(last.text) and not re.search(r"\b[A-Z]\.[A-Z]\.$", last.text)
    if is_closed or _is_item(line, last, usual) or not _is_alike(last, line, usual):
        return False
    if all(line.monospaced for line in before) != all(line.monospaced for line in box):
        return False
    has_jumped = line.page != last.page or line.y < last.y + 0.5 * line.size
    return (line.text[0].islower() or (has_jumped and usual.is_full(last, line))) and not usual.heading_level(before)


def _paragraph(box: Box, usual: Typesetting, indents: Indents) -> Iterator[Block]:
    first, text = box[0], usual.text(box)
    if level := usual.heading_level(box):
        indents.paragraph(-1e9)
        yield Block(Kind.HEADING, text, level, page=first.page)
        return
    if all(line.monospaced for line in box) and not usual.typewritten:
        return
    marker = BULLET.match(text) or NUMBER.match(text)
    kind, level = (Kind.ITEM, indents.item(first.left)) if marker else (Kind.PARAGRAPH, indents.paragraph(first.left))
    start, page = marker.end() if marker else 0, first.page
    for index in (index for index in range(1, len(box)) if box[index].page != box[index - 1].page):
        # A sentence is on the page where it starts.
        if end := _SENTENCE_END.search(text, max(start, len(usual.text(box[:index])) - 1)):
            yield Block(kind, text[start : end.end() - 1], level, page=page)
            kind, start, page = Kind.PARAGRAPH, end.end(), box[index].page
    yield Block(kind, text[start:], level, page=page)


def _blocks(lines: list[Line]) -> Iterator[Block]:
    usual, indents, box = Typesetting(lines), Indents(3), Box()
    for table in tables(_boxes(lines, usual), usual):
        following = [line for cell in table[0] for line in cell] if len(table) == 1 else []
        if box and not (following and _runs_on(box, following, usual)):
            yield from _paragraph(box, usual, indents)
            box = []
        box += following
        yield from () if following else table_blocks(table, usual)
    yield from _paragraph(box, usual, indents) if box else ()


def read_pdf(content: bytes) -> Document:
    return titled(list(_blocks(read_lines(content))))
