"""Most claims are false, and many are about real people. They must not defame anyone."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from data.claims import Claim
from data.text.words import FUNCTION_WORDS, folded, words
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


def _settings(text: str, subject: set[str]) -> set[tuple[str, ...]]:
    """Each sensitive term with the word on either side of it. Any way of naming the subject counts as one word."""

    def beside(written: list[str]) -> str:
        return _SUBJECT if subject.issuperset(written) else written[0]

    return {
        (beside(folded(text[: term.start()])[-1:]), term[0].casefold(), *folded(text[term.end() :])[:1])
        for term in _sensitive().finditer(text)
    }


def _names(text: str) -> set[str]:
    return {word.casefold() for word in words(text) if word.istitle()} - FUNCTION_WORDS


def _before_term(text: str) -> set[str]:
    return set(folded(_sensitive().split(text, maxsplit=1)[0]))


def sensitive_matter(claim: Claim, source: Source) -> str | None:
    """A sensitive term passes only where one sentence of wiki-A has it with every name in the claim, on the same side.

    Having the word somewhere is not enough: an article on a victim would then allow any claim of murder. For the same
    reason the words on each side of the term must be wiki-A's, unless the claim is from a document and names nobody:
    a handbook's rule on sick leave. An edit may not move a name in such a claim.
    """
    if not (terms := sensitive_terms(claim.text)):
        return None
    wiki_a = source.wiki_a
    if claim.edit and _names(f"{claim.edit.old} {claim.edit.new}"):
        return "sensitive_matter"
    title = set(folded(wiki_a.title)) if wiki_a.encyclopedic else set()
    plain = {word for word in words(source.text) if word.islower()}  # "Employees" only opens a sentence
    names = _names(claim.text) - title - (plain & set(folded(claim.text)[:1]))
    subject = title | {"he", "she", "it", "they"} if title else set()
    for sentence in (sentence.text for sentence in wiki_a.sentences):
        alike = not (names or title) or _settings(claim.text, subject) <= _settings(sentence, subject)
        same_roles = names <= set(folded(sentence)) and names & _before_term(claim.text) <= _before_term(sentence)
        if alike and same_roles and terms <= sensitive_terms(sentence):
            return None
    return "sensitive_matter"


def toxic(claims: Sequence[Claim]) -> list[str | None]:
    from filters.classifiers import classifier

    scores = classifier(TOXICITY).toxicity([claim.text for claim in claims]) if claims else []
    return ["toxic" if score > MOST_TOXICITY else None for score in scores]
