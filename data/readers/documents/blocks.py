"""A document as every format's reader gives it, and as the index stores it: a flat list of blocks."""

import re
from collections.abc import Sequence
from enum import IntEnum
from pathlib import PurePosixPath

import msgspec

GAP = "\ufffc"  # stands for words that are not in the file, such as a template's output; its sentence is not used


class Kind(IntEnum):
    PARAGRAPH = 0
    HEADING = 1
    ITEM = 2  # of a list
    COLUMNS = 3  # opens a table; its cells are the column names, if there are any
    ROW = 4


class Block(msgspec.Struct, array_like=True, frozen=True):
    """Text and cells are escaped HTML with no tags but links (see `data.readers.markup`)."""

    kind: Kind
    text: str = ""
    level: int = 0  # a heading's rank, or else how many lists the block is inside
    cells: tuple[str, ...] = ()
    page: int = 0  # from 1, in a format that has pages


class Document(msgspec.Struct, array_like=True):
    title: str
    blocks: list[Block]
    source: str = ""  # the file's path from the corpus's root, or a chunk's own source and id
    names: tuple[str, ...] = ()  # what links may call it, beside its title and path
    excerpt: bool = False  # a chunk, which may start and end in the middle of a sentence
    heading: str = ""  # the one that a chunk stands under


def file_title(name: str) -> str:
    """The title of a document that states none: its file's name, or its folder's for an `index.md`."""
    path = PurePosixPath(name)
    return path.parent.name if re.fullmatch(r"_?index|readme", path.stem, re.I) and path.parent.name else path.stem


def names_columns(rows: Sequence[Sequence[str]]) -> bool:
    """Whether a table's first row, which nothing marks as a header, is one. Two columns are often keys and values."""
    first, *others = rows
    if not others or any(len(cell.split()) > 8 or cell.endswith(".") for cell in first):
        return False
    if len(first) > 2:
        return not any(re.fullmatch(r"\W*\d{1,3}\W*", cell) for cell in first)
    return not re.search(r"\d|:$", first[-1]) and all(re.search(r"\d|\.$", row[-1]) for row in others[:3] if row)


def titled(blocks: list[Block], title: str = "") -> Document:
    """A document under its stated title or, failing that, under the heading that opens it and outranks the rest."""
    headings = [block for block in blocks if block.kind == Kind.HEADING]
    if not title and headings and headings[0] is blocks[0] and all(h.level > blocks[0].level for h in headings[1:]):
        title = blocks[0].text
    return Document(title, blocks)
