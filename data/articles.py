"""Articles, their sentences and links, and FEVER's page ids."""

import re
import unicodedata
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Sentence:
    """Ordinary text, with the corpus's own line number."""

    line: int
    text: str
    links: tuple[Link, ...] = ()
    heading: str = ""  # the nearest one above it
    paragraph: int = 0  # shared by the sentences of one paragraph, one list or one table


@dataclass(frozen=True)
class Article:
    """A page. Blank rows and leftover markup are not among its sentences, so line numbers have gaps."""

    id: str
    sentences: tuple[Sentence, ...]

    @property
    def title(self) -> str:
        return page_title(self.id)

    @property
    def name(self) -> str:
        """The title without its bracketed qualifier."""
        return _QUALIFIER.sub("", self.title)

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    def line(self, number: int) -> str | None:
        return next((sentence.text for sentence in self.sentences if sentence.line == number), None)

    @property
    def is_list(self) -> bool:
        """Lists and disambiguation pages have no one subject to make a claim about."""
        opening = [sentence.text for sentence in self.sentences[:3]]
        return bool(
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
