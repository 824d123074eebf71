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
from data.text.cleaning import detokenise, fill_holes

_ROW = re.compile(r"^ *(\d{1,9})(?:\t|\r?$)", re.M)
_ROW_TEXT = re.compile(r"^ *\d+\t([^\t\n]+)", re.M)
_ESCAPE = re.compile(r"-[LR][RSC]B-")


class Layout(IntEnum):
    FEVER = 0  # numbered rows of tokens, each followed by its links
    PROSE = 1  # a paragraph a line, links as WikiExtractor writes them
    DOCUMENT = 2  # a `Document` as JSON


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
        return "a href=" in self.body

    def _document(self) -> Document:
        return msgspec.json.decode(self.body, type=Document)

    def bare_text(self) -> str:
        """The page's words without its link targets: much quicker than parsing, where sentences do not matter."""
        if self.layout == Layout.FEVER:
            return _ESCAPE.sub("", " ".join(_ROW_TEXT.findall(self.body)))
        if self.layout == Layout.DOCUMENT:
            return without_links("\n".join(text for b in self._document().blocks for text in (b.text, *b.cells)))
        return without_links(self.body)

    def parse(self) -> Article:
        if self.layout == Layout.DOCUMENT:
            document = self._document()
            return Article(self.id, tuple(document_sentences(document)), document.source, document.title)
        sentences = _fever_rows(self.body) if self.layout == Layout.FEVER else _prose_rows(self.body)
        return Article(self.id, tuple(sentence for sentence in sentences if is_prose(sentence.text)))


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


def _prose_rows(body: str) -> Iterator[Sentence]:
    line = 0
    for paragraph, markup in enumerate(body.splitlines()):
        for text, links in linked_sentences(markup):
            yield Sentence(line, fill_holes(text), links, paragraph=paragraph)
            line += 1
