"""Articles, their sentences and links, and FEVER's page ids."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import chain

ESCAPES = {"(": "-LRB-", ")": "-RRB-", "[": "-LSB-", "]": "-RSB-", ":": "-COLON-"}

_QUALIFIER = re.compile(r"(?<=\S) \([^()]*\)$")
_LIST_TITLE = re.compile(r"(?:lists?|index|outline|glossary|timeline) of |.*\(disambiguation\)$", re.I)
_LIST_OPENING = re.compile(
    r"\b(?:may|can|might|could)(?: also)? (?:refer to|stand for)\b|\b(?:refers? to|may be|may mean) ?:"
    r"|^(?:This|The following|Below|Here)\b.{0,30}\b(?:lists?|are)\b|\bis the name of\b.*:$",
)
_NAME_LIST = re.compile(r"\b(?:people|persons) with (?:the|this|that) (?:\w+ )?(?:sur)?name\b", re.I)
_MARKUP = re.compile(
    r"\||\[\[|\]\]|\{\{|\}\}|^[{}!*#=]\s|^[{}]|</?[a-z]+\b[^<>]*>|\\[a-z]{2,}\b|\b\d+ ?px\b|\b[a-z]+ ?= ?\""
    r"|^(?i:category|file|image|template) ?:|^#?REDIRECT\b|__ ?[A-Z]+ ?__|^(?:rect|poly|circle) \d+ \d+"
)


@dataclass(frozen=True)
class Link:
    anchor: str
    target: str
    origin: str = ""  # the file that a document's link stands in, since its target may be relative


@dataclass(frozen=True)
class Sentence:
    """Ordinary text, with the corpus's own line number."""

    line: int
    text: str
    links: tuple[Link, ...] = ()
    heading: str = ""  # the nearest one above it
    paragraph: int = 0  # shared by the sentences of one paragraph, one list or one table
    page: int = 0  # of a PDF, from 1


@dataclass(frozen=True)
class Article:
    """An encyclopedia's page, or anyone's document.

    Its sentences are in reading order. Blank rows and leftover markup are not among them, so line numbers have gaps.
    """

    id: str  # unique in its corpus, which a document's title need not be
    sentences: tuple[Sentence, ...]
    source: str = ""  # a document's file; an encyclopedia's page has none
    stated_title: str = ""
    unused: tuple[Sentence, ...] = ()  # headings, and sentences with words missing: only `line` finds them

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def encyclopedic(self) -> bool:
        """Whether it can be trusted to be about its title, and to open with a definition."""
        return not self.source

    @property
    def title(self) -> str:
        return self.stated_title or page_title(self.id)

    @property
    def name(self) -> str:
        """The title without its bracketed qualifier."""
        return _QUALIFIER.sub("", self.title)

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    def line(self, number: int) -> str | None:
        return sentence.text if (sentence := self._sentence(number)) else None

    def _sentence(self, line: int) -> Sentence | None:
        return next((sentence for sentence in chain(self.sentences, self.unused) if sentence.line == line), None)

    def where(self, line: int) -> str:
        """Where a person finds a sentence: `hr/leave.pdf, page 3, under "Sick leave"`."""
        sentence = self._sentence(line) or Sentence(line, "")
        page = f", page {sentence.page}" if sentence.page else ""
        return (self.source or self.title) + page + (f', under "{sentence.heading}"' if sentence.heading else "")

    @property
    def is_list(self) -> bool:
        """Lists and disambiguation pages have no one subject to make a claim about."""
        opening = [sentence.text for sentence in self.sentences[:3]]
        return self.encyclopedic and bool(
            _LIST_TITLE.match(self.title)
            or (opening and _LIST_OPENING.search(opening[0]))
            or any(_NAME_LIST.search(text) for text in opening)
        )


def page_id(title: str) -> str:
    """FEVER's id for a title. An id is returned as it is, in NFC."""
    return escape(unicodedata.normalize("NFC", title))


def escape(title: str) -> str:
    title = "_".join(title.split())
    for character, code in ESCAPES.items():
        title = title.replace(character, code)
    return title


def unescape(text: str) -> str:
    for character, code in ESCAPES.items():
        text = text.replace(code, character)
    return text


def page_title(page: str) -> str:
    return unescape(page).replace("_", " ")


def is_prose(text: str) -> bool:
    """False for what is left of tables, templates, images and categories."""
    return any(map(str.isalpha, text)) and not _MARKUP.search(text)
