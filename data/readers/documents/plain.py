"""Plain text, whose structure shows only in its blank lines, indents and bullets."""

import html
import re
from collections.abc import Iterator

from data.readers.documents.blocks import Block, Document, Kind, titled

BULLET = re.compile(r"(?:[-*+–o§](?=\s|$)|[•◦▪▫■□●○‣⁃·∙∗☐☒\ue000-\uf8ff])\s*")
NUMBER = re.compile(r"(?:\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})\)|(?:\d{1,2}|[a-z]|[ivx]{2,4})\.)(?:\s+|$)")
CLOSED = re.compile(r"""[.!?:]["'”’)\]]*$""")
CONTENTS_LINE = re.compile(r"(?:\. ?){5}\s*\d+$")

_RULE = re.compile(r"([-=~_*#+|])[-=~_*#+| ]{2,}")
_HEADING_WORDS = 10
_WIDEST_WRAP = 120  # where lines are longer, each is a paragraph


class Indents:
    """How deep in lists a line is, from how far it is indented."""

    def __init__(self, tolerance: float) -> None:
        self._open: list[float] = []
        self._tolerance = tolerance

    def item(self, indent: float) -> int:
        self.paragraph(indent)
        self._open.append(indent)
        return len(self._open)

    def paragraph(self, indent: float) -> int:
        while self._open and indent <= self._open[-1] + self._tolerance:
            self._open.pop()
        return len(self._open)


def _continues(before: str, line: str, width: int) -> bool:
    """Whether `line` goes on from the one before, which was wrapped at about `width`."""
    text = line.strip()
    if not before.strip() or BULLET.match(text) or _RULE.fullmatch(text) or _RULE.fullmatch(before.strip()):
        return False
    is_full = width <= _WIDEST_WRAP and len(before) + len(text.split()[0]) >= 0.85 * width and len(before) > 30
    if NUMBER.match(text):
        return is_full and not CLOSED.search(before) and not NUMBER.match(before.strip()) and line == text
    return is_full or (text[0].islower() and not CLOSED.search(before))


def _paragraphs(page: str) -> Iterator[list[str]]:
    lines = [line.rstrip() for line in page.expandtabs(4).splitlines()]
    lengths = sorted(len(line) for line in lines if line) or [0]
    paragraph, before = list[str](), ""
    for line in lines:
        if line and not _continues(before, line, lengths[len(lengths) * 9 // 10]):
            yield from [paragraph] if paragraph else []
            paragraph = []
        paragraph += [line] if line else []
        before = line
    yield from [paragraph] if paragraph else []


def _is_heading(text: str) -> bool:
    is_label = ": " in text or text[-1] in ",;" or not (text[0].isupper() or text[0].isdigit())
    return len(text.split()) <= _HEADING_WORDS and not CLOSED.search(text) and not is_label


def plain_blocks(text: str) -> list[Block]:
    """A form feed starts a page."""
    blocks, indents, pages = list[Block](), Indents(1), text.split("\f")
    for number, page in enumerate(pages, len(pages) > 1):
        for lines in _paragraphs(page):
            words, indent = " ".join(" ".join(lines).split()), len(lines[0]) - len(lines[0].lstrip())
            marker = BULLET.match(words) or NUMBER.match(words)
            if _RULE.fullmatch(words) or CONTENTS_LINE.search(words):
                continue
            if marker and not (NUMBER.match(words) and words.isupper()):
                kind, level, words = Kind.ITEM, indents.item(indent), words[marker.end() :]
            elif not (level := indents.paragraph(indent)) and _is_heading(words):
                kind, level = Kind.HEADING, 2 if blocks else 1
            else:
                kind = Kind.PARAGRAPH
            blocks.append(Block(kind, html.escape(words, quote=False), level, page=number))
    return blocks


def read_plain(text: str) -> Document:
    return titled(plain_blocks(text))
