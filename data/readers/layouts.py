"""The layouts in which the index stores a page, and how each becomes sentences when the page is read."""

import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import msgspec

from data.articles import Article, Link, Sentence, is_prose, page_id
from data.readers.documents.blocks import Document
from data.readers.documents.links import document_names
from data.readers.documents.prose import document_sentences
from data.readers.markup import linked_sentences, without_links
from data.readers.wikitext import Wiki, bare_words
from data.text.cleaning import detokenise, fill_holes
from data.text.holes import has_hole
from data.text.words import AUXILIARIES

_ROW = re.compile(r"^ *(\d{1,9})(?:\t|\r?$)", re.M)
_ROW_TEXT = re.compile(r"^ *\d+\t([^\t\n]+)", re.M)
_ESCAPE = re.compile(r"-[LR][RSC]B-")
_OF_A_CLAUSE = AUXILIARIES | {"he", "she", "it", "they", "we"}


class Layout(IntEnum):
    FEVER = 0  # numbered rows of tokens, each followed by its links
    PROSE = 1  # a paragraph a line, links as WikiExtractor writes them
    DOCUMENT = 2  # a `Document` as JSON
    WIKITEXT = 3  # the top of a MediaWiki page


class RawPage(NamedTuple):
    id: str  # the index changes a document's, if it is taken
    layout: Layout
    body: str
    aliases: tuple[str, ...] = ()
    source: str = ""

    @staticmethod
    def of(title: str, layout: Layout, body: str) -> "RawPage":
        return RawPage(page_id(title), layout, unicodedata.normalize("NFC", body))

    @staticmethod
    def of_document(document: Document, has_path: bool) -> "RawPage":
        """Links to a file's path lead to the one document of that file which `has_path`."""
        page = RawPage.of(document.title, Layout.DOCUMENT, msgspec.json.encode(document).decode())
        return page._replace(aliases=tuple(document_names(document, has_path)), source=document.source)

    @property
    def has_links(self) -> bool:
        if self.layout == Layout.FEVER:
            return self.body.count("\t") > self.body.count("\n") + 1
        return ("[[" if self.layout == Layout.WIKITEXT else "a href=") in self.body

    def _document(self) -> Document:
        return msgspec.json.decode(self.body, type=Document)

    def bare_text(self) -> str:
        """The page's words without its link targets: much quicker than parsing, where sentences do not matter."""
        if self.layout == Layout.FEVER:
            return _ESCAPE.sub("", " ".join(_ROW_TEXT.findall(self.body)))
        if self.layout == Layout.DOCUMENT:
            return without_links("\n".join(text for b in self._document().blocks for text in (b.text, *b.cells)))
        return bare_words(self.body) if self.layout == Layout.WIKITEXT else without_links(self.body)

    def parse(self) -> Article:
        if self.layout == Layout.DOCUMENT:
            document = self._document()
            return Article(self.id, tuple(document_sentences(document)), document.source, document.title)
        body = Wiki().lead(self.body) if self.layout == Layout.WIKITEXT else self.body
        used, unused = list[Sentence](), list[Sentence]()
        for sentence in _fever_rows(body) if self.layout == Layout.FEVER else _prose_rows(body):
            if is_prose(sentence.text):
                is_heading = sentence.heading and sentence.heading == _heading(sentence.text)
                (unused if is_heading or has_hole(sentence.text) else used).append(sentence)
        return Article(self.id, tuple(used), unused=tuple(unused))


def _fever_rows(body: str) -> Iterator[Sentence]:
    """A row runs to the next numbered row, since a newline inside a link leaves a row with no number."""
    _, *parts = _ROW.split(body)
    paragraph = 0
    for number, row in zip(parts[::2], parts[1::2], strict=True):
        tokens, *fields = (" ".join(field.split()) for field in row.split("\t"))
        pairs = zip(fields[::2], fields[1::2], strict=False)
        links = tuple(Link(anchor, target) for anchor, target in pairs if anchor and target)
        yield Sentence(int(number), detokenise(tokens), links, paragraph=paragraph)
        paragraph += not tokens


def _heading(text: str) -> str:
    return text.removeprefix("Section::::").strip("#=. ").rpartition(".:")[2]


def _is_heading(markup: str) -> bool:
    """WikiExtractor writes a heading as a line of its own with a full stop: "Early life."."""
    words = markup.split()
    if markup.startswith(("Section::::", "## ")):
        return True
    is_clause = any(word.lower().rstrip(".") in _OF_A_CLAUSE or re.search(r"[a-z]ed\b", word) for word in words[1:])
    return 0 < len(words) <= 4 and markup[0].isalnum() and not is_clause and words[0].lower() not in _OF_A_CLAUSE


def _prose_rows(body: str) -> Iterator[Sentence]:
    line, heading, paragraphs = 0, "", [markup for markup in body.splitlines() if markup.strip()]
    for paragraph, markup in enumerate(paragraphs):
        if 0 < paragraph < len(paragraphs) - 1 and len(markup) < 200 and _is_heading(markup):
            heading = _heading(fill_holes(without_links(markup)))
        for text, links in linked_sentences(markup):
            yield Sentence(line, fill_holes(text), links, heading, paragraph)
            line += 1
