"""From a document's blocks to sentences that can be read alone.

A list item is joined to the sentence that introduces it, and a table's row to the names of its columns.
Stored runs cite these sentences by number: a change to what is kept or joined needs a new edition (`editions.py`).
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from data.articles import Link, Sentence, is_prose
from data.readers.documents.blocks import GAP, Block, Document, Kind
from data.readers.documents.lists import MOST_WORDS, RUNS_ON, with_lists
from data.readers.markup import linked_sentences, without_links
from data.text.cleaning import fill_holes

FEWEST_WORDS = 5  # in text that has no full stop; fewer are a label, a caption or a button

_STOP = re.compile(r"""[.!?…。！？]["'”’)\]]*$""")
_POINTS_AHEAD = re.compile(r"\b(?:the following|as follows)\b", re.I)
_NEEDS_SEQUEL = re.compile(
    r"\b(?:following|follows|below|this|these|here|example|like|such as|includes?|are|is)\b", re.I
)
_ASIDE_WITH_GAP = re.compile(rf" ?\((?=[^()]{{0,200}}{GAP})[^()]*\)")
_NUMBERING = re.compile(
    r"^(?:\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})\)|(?:\d{1,2}(?:\.\d{1,2})*|[a-z]|[ivx]{2,4})\."
    r"|\d{1,2}(?:\.\d{1,2})+(?= [A-Z][a-z]))(?: |$)"
)
_NOTE_MARKS = re.compile(
    r"(?<=[\w.,)])\*+(?![\w*])|(?<!\S)\*+(?=[A-Z])|(?:^|(?<=[^\W\d]{3})|(?<=[.,;:!?\"”)]))[⁰¹²³⁴⁵⁶⁷⁸⁹]+|^\[![A-Z]+\]"
)
_SEQUEL = re.compile(r"(?:with|by|and|or|but|to|for|then|which|that|in|on|at|from|as|if|is|are) ")
_PLAIN_SENTENCE = re.compile(r"[A-Z](?=[^.]* [a-z]{4})[\w ,'’-]{20,400}[a-z]{4}\.(?:$| [A-Z])")
_IN_TITLES = frozenset("a an and by for from in of on or that the this to with".split())
_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1b\x7f]|(?<=[.!?])\ufffd")  # with a terminal's colour codes
_SYMBOLS = re.compile("[\U0001f000-\U0001faff\u2600-\u2712\u2719-\u27bf\u2b50\ufe0f\u200b\u200d\u2060\ufeff\xad]")


class _Text(NamedTuple):
    """A sentence, or a part of one."""

    words: str
    links: tuple[Link, ...] = ()

    def then(self, separator: str, other: "_Text") -> "_Text":
        return _Text(self.words.rstrip(":;,. ") + separator + other.words, self.links + other.links)


def _unmarked(markup: str) -> str:
    """Without emoji, control characters, and the marks that point to footnotes."""
    return _NOTE_MARKS.sub("", _SYMBOLS.sub("", _CONTROLS.sub("", markup)))


def _tidy(text: str) -> str:
    text = text.strip()
    if whole := re.fullmatch(r"\(([A-Z][^()]*?)(?:([.!?])\)|\)(\.)|(\.))", text):  # a sentence in brackets
        text = "".join(filter(None, whole.groups()))
    elif text.endswith(".)") and "(" not in text:  # the last of several
        text = text[:-1]
    return fill_holes(_NUMBERING.sub("", _ASIDE_WITH_GAP.sub("", text).strip()))


def _is_title(text: str) -> bool:
    """Whether a would-be sentence is a heading that runs into its paragraph ("Governing Law."), or a page's name."""
    words = [word for word in text.split() if word not in _IN_TITLES and word[0].isalpha()]
    is_short = len(text.split()) <= 8 or not (_STOP.search(text) or text.isupper())
    return is_short and bool(words) and all(word[0].isupper() for word in words)


def _split(markup: str) -> list[_Text]:
    return [_Text(words, links) for text, links in linked_sentences(_unmarked(markup)) if (words := _tidy(text))]


def label(markup: str) -> str:
    """A title, a heading or a column's name as plain text."""
    return " ".join(without_links(_unmarked(markup)).replace(GAP, "").split()).rstrip(":* ")


def _finished(text: str) -> str | None:
    """The text with a full stop, or None if it is no sentence."""
    if GAP in text or not is_prose(text):
        return None
    if _STOP.search(text):
        return text if " " in text or not text.isascii() else None
    if text.endswith(":") and _NEEDS_SEQUEL.search(" ".join(text.split()[-4:])):
        return None  # it introduced code or a picture
    text = RUNS_ON.sub("", text).rstrip(":-–— ")
    return f"{text}." if len(text.split()) >= (3 if ": " in text else FEWEST_WORDS) else None


def _row(columns: list[str], cells: tuple[str, ...]) -> list[_Text]:
    """One sentence that names each cell's column. What a cell says after its first sentence follows."""
    row, rest, filled = None, [], 0
    for column, cell in zip_longest(columns[: len(cells)], cells, fillvalue=""):
        first, *others = _split(cell) or [_Text("")]
        rest += others
        if first.words.strip(f"-–— {GAP}"):
            named = _Text(f"{column}{'' if column.endswith('?') else ':'} {first.words}", first.links)
            part = named if column else first
            row = row.then("; " if columns or filled > 1 else ": ", part) if row else part
            filled += 1
    if not row or filled < 2:
        return rest
    return [row if _STOP.search(row.words) else row.then(".", _Text("")), *rest]


def _introduces(text: str) -> bool:
    is_open = not _STOP.search(text) or bool(_POINTS_AHEAD.search(text))
    return is_open and len(text.split()) <= MOST_WORDS


def _texts(blocks: list[Block]) -> Iterator[tuple[Block, bool, list[_Text]]]:
    """Each block, whether it starts a new paragraph, and its sentences."""
    introductions: dict[int, _Text] = {}  # by the level of the items that they introduce
    columns: list[str] = []
    continues = False
    for block, following in zip_longest(blocks, blocks[1:], fillvalue=Block(Kind.HEADING)):
        if block.kind in (Kind.HEADING, Kind.COLUMNS):
            introductions, columns, continues = {}, [label(cell) for cell in block.cells], False
            is_open = following.text[:1].islower() or (block.text.endswith(":") and len(block.text.split()) > 3)
            if following.kind == Kind.ITEM and is_open and block.text and not _STOP.search(block.text):
                introductions[following.level] = _Text(label(block.text))  # the items finish the heading's sentence
            yield block, True, []
            continue
        if block.kind == Kind.ROW:
            yield block, False, _row(columns, block.cells)
            continue
        texts = _split(block.text)
        if is_joined := block.kind == Kind.ITEM and bool(texts) and block.level in introductions:
            texts[0] = introductions[block.level].then(": ", texts[0])
        introductions = {level: text for level, text in introductions.items() if level <= block.level}
        opens_list = following.kind == Kind.ITEM and following.level > block.level
        if opens_list and texts and _introduces(texts[-1].words):
            introductions[following.level] = texts.pop()
        if texts and (_SEQUEL.match(texts[0].words) or _is_title(texts[0].words)) and not is_joined:
            del texts[0]
        yield block, not (continues and block.level), texts
        continues = opens_list or block.level > 0


def document_sentences(document: Document) -> Iterator[Sentence]:
    line, paragraph, heading, blocks = 0, -1, document.heading, with_lists(document.blocks)
    for block, is_new, texts in _texts(blocks):
        paragraph += is_new
        if block.kind == Kind.HEADING:
            heading = "" if label(block.text) == document.title else label(block.text)
        if document.excerpt and texts and block.kind == Kind.PARAGRAPH:
            cut_start = block is blocks[0] and not texts[0].words[0].isupper()
            cut_end = block is blocks[-1] and not _STOP.search(texts[-1].words)
            texts = texts[cut_start : len(texts) - cut_end]
        for text in texts:
            if words := _finished(text.words):
                links = tuple(replace(link, origin=document.source) for link in text.links)
                yield Sentence(line, words, links, heading, paragraph, block.page)
                line += 1


def has_text(document: Document) -> bool:
    """Whether a document gives a sentence. Most have a plain one, which saves splitting them all while indexing."""
    texts = (block.text for block in document.blocks if block.kind == Kind.PARAGRAPH)
    return any(map(_PLAIN_SENTENCE.match, texts)) or any(document_sentences(document))
