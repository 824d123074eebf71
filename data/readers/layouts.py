"""The two layouts in which the index stores a page's raw text, and how each becomes sentences."""

import html
import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple
from urllib.parse import quote, unquote

from data.articles import Article, Link, Sentence, is_prose, page_id
from data.text.cleaning import detokenise, fill_holes
from data.text.sentences import sentence_spans

_ROW = re.compile(r"^ *(\d{1,9})(?:\t|\r?$)", re.M)
_ROW_TEXT = re.compile(r"^ *\d+\t([^\t\n]+)", re.M)
_ESCAPE = re.compile(r"-[LR][RSC]B-")
_LINK = re.compile(
    r'(?:&lt;|<)a href=(?:"|&quot;)([^"\n]{0,2000}?)(?:"|&quot;)(?:&gt;|>)(.{0,2000}?)(?:&lt;|<)/a(?:&gt;|>)'
)


class Layout(IntEnum):
    FEVER = 0  # numbered rows of tokens, each followed by its links
    PROSE = 1  # a paragraph a line, links as WikiExtractor writes them


class RawPage(NamedTuple):
    id: str
    layout: Layout
    body: str
    aliases: tuple[str, ...] = ()

    @staticmethod
    def of(title: str, layout: Layout, body: str) -> "RawPage":
        return RawPage(page_id(title), layout, unicodedata.normalize("NFC", body))

    @property
    def has_links(self) -> bool:
        if self.layout == Layout.PROSE:
            return "a href=" in self.body
        return self.body.count("\t") > self.body.count("\n") + 1

    def bare_text(self) -> str:
        """The page's words without its link targets: much quicker than parsing, where sentences do not matter."""
        if self.layout == Layout.PROSE:
            return html.unescape(_LINK.sub(r"\2", self.body))
        return _ESCAPE.sub("", " ".join(_ROW_TEXT.findall(self.body)))

    def parse(self) -> Article:
        sentences = _fever_rows(self.body) if self.layout == Layout.FEVER else _prose_rows(self.body)
        return Article(self.id, tuple(sentence for sentence in sentences if is_prose(sentence.text)))


def link_markup(link: Link) -> str:
    """A link as the prose layout writes it."""
    return f'<a href="{quote(link.target)}">{html.escape(link.anchor)}</a>'


def _fever_rows(body: str) -> Iterator[Sentence]:
    """A row runs to the next numbered row, since a newline inside a link leaves a row with no number."""
    _, *parts = _ROW.split(body)
    for number, row in zip(parts[::2], parts[1::2], strict=True):
        tokens, *fields = (" ".join(field.split()) for field in row.split("\t"))
        pairs = zip(fields[::2], fields[1::2], strict=False)
        links = tuple(Link(anchor, target) for anchor, target in pairs if anchor and target)
        yield Sentence(int(number), detokenise(tokens), links)


def _plain(paragraph: str) -> tuple[str, list[tuple[int, Link]]]:
    """A paragraph's text, and each link with its offset in that text."""
    first, *parts = _LINK.split(paragraph)
    text, links = html.unescape(first), []
    for target, anchor, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        link = Link(html.unescape(anchor), html.unescape(unquote(target)))
        links.append((len(text), link))
        text += link.anchor + html.unescape(after)
    return text, links


def _prose_rows(body: str) -> Iterator[Sentence]:
    line = 0
    for paragraph in body.splitlines():
        text, links = _plain(paragraph)
        links.reverse()
        for start, end in sentence_spans(text):
            inside = []
            while links and links[-1][0] < end:
                inside.append(links.pop()[1])
            yield Sentence(line, fill_holes(text[start:end]), tuple(inside))
            line += 1
