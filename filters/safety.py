"""Most claims are false, and many are about real people. They must not defame anyone."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from data.claims import Claim
from data.text.subjects import statements
from data.text.words import FUNCTION_WORDS, folded, words
from filters.language import after_subject
from filters.names import TOXICITY
from filters.rule import Source

MOST_TOXICITY = 0.1

_SUBJECT = "_subject_"


@cache
def _sensitive() -> re.Pattern[str]:
    lines = (Path(__file__).parent / "sensitive.txt").read_text(encoding="utf-8").splitlines()
    patterns = [pattern for line in lines if line and not line.startswith("#") for pattern in line.split(", ")]
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.I)


def sensitive_terms(text: str) -> set[str]:
    """Mentions of crime, sexual matters and illness, and slurs."""
    return {term.casefold() for term in _sensitive().findall(text)}


def sensitive_matter(claim: Claim, source: Source) -> str | None:
    """A sensitive term passes only where one sentence of wiki-A has it beside every name in the claim.

    Having the word somewhere is not enough: an article on a victim would then allow any claim of murder.
    For the same reason the words on each side of the term must be wiki-A's.
    """
    rest = after_subject(claim.text, source)
    if not sensitive_terms(rest):
        return None
    names = {word.casefold() for word in words(rest) if word[0].isupper()} - FUNCTION_WORDS
    settings = [
        " ".join([[_SUBJECT, *folded(rest[: term.start()])][-1], *folded(term[0]), *folded(rest[term.end() :])[:1]])
        for term in _sensitive().finditer(rest)
    ]
    said = [f"{_SUBJECT} {predicate}" for predicate in statements(source.wiki_a).values()]
    for written in map(folded, said + [sentence.text for sentence in source.wiki_a.sentences]):
        if names <= set(written) and all(f" {setting} " in f" {' '.join(written)} " for setting in settings):
            return None
    return "sensitive_matter"


def toxic(claims: Sequence[Claim]) -> list[str | None]:
    from filters.classifiers import classifier

    scores = classifier(TOXICITY).toxicity([claim.text for claim in claims]) if claims else []
    return ["toxic" if score > MOST_TOXICITY else None for score in scores]
