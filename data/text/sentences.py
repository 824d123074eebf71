"""Where sentences end: at a stop that is no abbreviation's, or where spaCy's sentencizer finds a full-width one."""

import re
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, cast

import numpy as np

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# These stand before a name or a number, so they never end a sentence.
_LEADING = frozenset(
    (
        "adm approx brig c ca capt cf ch cmdr col cpl dr e.g fig fl fr ft gen gov hon i.e lit lt maj messrs mr mrs ms "
        "mt op pp pres prof pvt rep rev rt sen sgt ste v viz vol vs"
    ).split()
)
# These end a sentence only if what follows plainly opens another.
_AMBIGUOUS = re.compile(
    r"(?:[A-Za-z]{1,2}\.)*[A-Za-z]|Ph\.D|St|Jr|Sr|Inc|Ltd|Co|Corp|Bros|[Nn]os?|Ave|Blvd|Rd|Dept|etc|al|pt"
    r"|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec"
)
_OPENERS = frozenset(
    (
        "A After Although An As At Before Both But By During For From He Her His However I In It Its Many Most On She "
        "Since Some The Their There These They This Those Today We When While With"
    ).split()
)
_STOP = re.compile(r"(?<!\S)(\S*?)([.!?]+)[\"'”’)\]]*\s+(?=[\"'“‘(\[]*(\w+\.?|\S))")
_OPEN_BRACKET = re.compile(r"\([^()]*$")
_WIDE = "。！？"


def _opens_sentence(stop: re.Match[str]) -> bool:
    word, mark, following = re.split(r"[-–(\"“]", stop[1])[-1], stop[2], stop[3]
    if following[0].islower() and following[1:].islower() or following.islower():
        return False
    if mark == "." and word.lower() in _LEADING and not word.isupper():
        return False
    if mark != "." or _AMBIGUOUS.fullmatch(word):
        return following in _OPENERS or (mark == "?" and stop.string[stop.end()] != "(")
    return True


def _starts(text: str) -> list[int]:
    """Where each sentence but the first opens. A stop inside brackets ends none."""
    return [
        stop.end()
        for stop in _STOP.finditer(text)
        if _opens_sentence(stop) and not _OPEN_BRACKET.search(text, max(0, stop.end() - 80), stop.end())
    ]


def _mark_starts(doc: "Doc") -> "Doc":
    """Rule on every token that follows no full-width stop. The sentencizer keeps these rulings, and makes the rest."""
    text = doc.text
    starts = set(_starts(text))
    # All are set in one call: setting one token's ruling makes spaCy look through the whole text.
    rulings = [
        1 if token.idx in starts or not token.i else -1 if token.is_ascii or text[token.idx - 1] not in _WIDE else 0
        for token in doc
    ]
    return doc.from_array(["SENT_START"], cast(Any, np.array(rulings, "i8").view("u8"))) if rulings else doc


@cache
def _english() -> "Language":
    import spacy

    english = spacy.blank("en")
    english.add_pipe("sentencizer")
    english.max_length = 2**25
    return english


def _spans_by_tokens(text: str) -> list[tuple[int, int]]:
    english = _english()
    doc = english(_mark_starts(english.make_doc(text)))
    return [(span.start_char, span.end_char) for span in doc.sents if span.text.strip()]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence of a paragraph. A single space after a sentence is no part of it."""
    if any(mark in text for mark in _WIDE):
        return _spans_by_tokens(text)  # ten times as slow
    edges = [0, *_starts(text), len(text)] if text.strip() else []
    return [(start, end - (text[end - 1] == " " and not text[end - 2].isspace())) for start, end in pairwise(edges)]


def split_sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in sentence_spans(text)]


def finished_sentence(text: str) -> str | None:
    """The first sentence of a text that is still being written, once its end is certain."""
    if "\n" in text:
        text = text.partition("\n")[0]
        return (split_sentences(text) or [""])[0]
    # The last word may be unfinished: "A" after "U.S." can still become "Attorney".
    whole_words = re.sub(r"(?<=\s)\w+$", "", text)
    if not _STOP.search(whole_words):
        return None
    first, *rest = split_sentences(whole_words)
    return first if rest else None
