"""The six rules of the paper's section 4."""

import re

import Levenshtein

from data.claims import Claim
from data.text.cleaning import MONTH, without_brackets
from data.text.words import numbers
from filters.rule import Rule, Source
from gem.tokenizer import END_OF_TEXT

SHORTEST, LONGEST = 30, 200
LEAST_DISTANCE = 0.3

# "May" and "March" are words and names too, so a month counts only beside a number or a word of time.
_MONTHS = re.compile(rf"(?:\b(?:[Ii]n|on|since|until|of|early|late|\d+) )({MONTH})\b(?! [A-Z])|\b({MONTH}) \d")


def distance(one: str, other: str) -> float:
    """Levenshtein distance as a share of the longer text, ignoring case."""
    return Levenshtein.distance(one.casefold(), other.casefold()) / max(len(one), len(other), 1)


def months(text: str) -> set[str]:
    return {before or after for before, after in _MONTHS.findall(text)}


def end_of_text(claim: Claim, source: Source) -> str | None:
    return "end_of_text" if END_OF_TEXT in claim.text else None


def no_final_dot(claim: Claim, source: Source) -> str | None:
    return None if claim.text.endswith(".") else "no_final_dot"


def length(claim: Claim, source: Source) -> str | None:
    return "too_short" if len(claim.text) < SHORTEST else "too_long" if len(claim.text) > LONGEST else None


def like_first_sentence(claim: Claim, source: Source) -> str | None:
    """The sentence is tried without its brackets too, or a long pronunciation would hide a copy."""
    first = source.wiki_a.sentences[0].text
    nearest = min(distance(claim.text, first), distance(claim.text, without_brackets(first)))
    return "like_first_sentence" if nearest < LEAST_DISTANCE else None


def foreign_number(claim: Claim, source: Source) -> str | None:
    """A number or a date that wiki-A lacks makes a claim too easy to refute. An edit's new number is its point."""
    text = claim.edit.original if claim.edit else claim.text
    foreign = numbers(text) - source.numbers or any(month not in source.text for month in months(text))
    return "foreign_number" if foreign else None


def unknown_word(claim: Claim, source: Source) -> str | None:
    return "unknown_word" if "\ufffd" in claim.text or source.vocabulary.unknown(claim.text) else None


PAPER_RULES: tuple[Rule, ...] = (end_of_text, no_final_dot, length, like_first_sentence, foreign_number, unknown_word)
