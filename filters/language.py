"""Rules that the paper lacked, for faults of language that waste an annotator's time."""

import re
from collections import Counter
from itertools import pairwise

from data.articles import is_prose
from data.claims import Claim
from data.text.cleaning import MONTH, without_brackets
from data.text.sentences import split_sentences
from data.text.subjects import LEANS_ON_CONTEXT, statements, subject_of
from data.text.words import AUXILIARIES, CONJUNCTIONS, FUNCTION_WORDS, folded, words
from filters.paper import distance
from filters.rule import Rule, Source

COPY_DISTANCE = 0.2
SUBJECT_CHARACTERS = 40

URL = r"https?:|www\."

_UNREMARKABLE = FUNCTION_WORDS | {"one"}
_URL_OR_MARKUP = re.compile(URL + r"|\w@\w|&#?\w+;|[\n\t<>{}\[\]\\^~`_*=]|-[LR][RSC]B-|\.\.|\s[,.;:]|[,;:]\s*[,.;:]")
_PERSONAL = re.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er|[Hh]im|himself|herself)\b")
_SPEAKER = re.compile(r"\b(?:we|our|us|you|your|my|me)\b")
_DANGLING = re.compile(
    rf"\b(?:a|an|the|of|its|his|their|at|by|including|{'|'.join(sorted(CONJUNCTIONS - {'so', 'yet'}))})[.,]"
    r"|\b(?:a|an|the|its|his|their) "
    rf"(?:a|an|the|and|or|of|in|to|{'|'.join(sorted(AUXILIARIES - {'will', 'may', 'can'}))}) "
)
_WRONG_JOINT = re.compile(
    rf"\bon {MONTH} \d{{4}}|\bin {MONTH} \d\d?, |\b(?:by|for|with) and \w+ed\b|\bthe \d{{4}}(?:\.| and\b)"
)
_WRONG_ARTICLE = re.compile(r"\ba (?!one|once|[Ee]u|ewe|[Oo]ne)[aeioAEIO][a-z]|\ban (?![Hh])[b-df-hj-np-tv-z][a-z]")


def after_subject(text: str, source: Source) -> str:
    """A title may itself repeat a word, or hold "He" or a bracket. Only what follows it is GEM's."""
    openings = (subject_of(source.wiki_a).phrase, source.wiki_a.name)
    return next((text[len(opening) :] for opening in openings if text.startswith(opening)), text)


def is_balanced(text: str) -> bool:
    bare = without_brackets(text)
    return not re.search(r"[()]", bare) and text.count('"') % 2 == 0 and text.count("“") == text.count("”")


def repeats(text: str) -> bool:
    """A doubled word, a common noun or verb used twice, or any phrase of two words used twice."""
    written = words(text)
    neighbours = list(pairwise(folded(text)))
    common = Counter(word for word in written if word.islower() and word not in _UNREMARKABLE)
    phrases = Counter(pair for pair in neighbours if not _UNREMARKABLE.issuperset(pair))
    return (
        any(one == other for one, other in neighbours)
        or any(count > 1 for count in (*common.values(), *phrases.values()))
        or bool(re.search(r"\b([A-Z]\w+),? (?:and|or) \1\b(?! [A-Z])", text))
    )


def repetition(claim: Claim, source: Source) -> str | None:
    rest = after_subject(claim.text, source)
    name = re.escape(source.wiki_a.name)
    named_again = rest != claim.text and re.search(
        rf"(?<![A-Z\w] )\b{name}\b(?! [A-Z])|\b(?:the|of|and|with|by|in|to) {name}\b(?! [A-Z])", rest
    )
    return "repetition" if repeats(rest) or named_again else None


def markup(claim: Claim, source: Source) -> str | None:
    rest = after_subject(claim.text, source)
    return "markup" if _URL_OR_MARKUP.search(rest) or not is_prose(f"It{rest}") else None


def unbalanced(claim: Claim, source: Source) -> str | None:
    return None if is_balanced(after_subject(claim.text, source)) else "unbalanced"


def broken_grammar(claim: Claim, source: Source) -> str | None:
    rest = after_subject(claim.text, source)
    return "broken_grammar" if any(fault.search(rest) for fault in (_DANGLING, _WRONG_JOINT, _WRONG_ARTICLE)) else None


def not_standalone(claim: Claim, source: Source) -> str | None:
    """Words that point at text which the annotator will not see: "also", "that year", a "he" who is nobody."""
    rest = re.sub(r'"[^"]*"', "", after_subject(claim.text, source))
    pronoun = _PERSONAL.search(rest)
    named = pronoun and re.search(r"[A-Z]\w+ [A-Z]\w+", rest[: pronoun.start()])
    stray = pronoun and not named and not subject_of(source.wiki_a).is_person
    return "not_standalone" if stray or LEANS_ON_CONTEXT.search(rest) or _SPEAKER.search(rest) else None


def copied_sentence(claim: Claim, source: Source) -> str | None:
    """A sentence of the context or of either article, whether or not its subject has been changed."""
    rest, originals = after_subject(claim.text, source), split_sentences(claim.context)
    for article in (source.wiki_a, source.wiki_b):
        originals += [without_brackets(sentence.text) for sentence in article.sentences]
    endings = [text[-len(rest) :] for text in originals if len(text) - len(rest) <= SUBJECT_CHARACTERS]
    copies = (distance(rest, text) < COPY_DISTANCE for text in (*endings, *statements(source.wiki_a).values()))
    return "copied_sentence" if any(copies) else None


LANGUAGE_RULES: tuple[Rule, ...] = (markup, repetition, unbalanced, broken_grammar, not_standalone, copied_sentence)
