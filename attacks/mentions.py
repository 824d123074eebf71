"""The names and terms in a text, and which of wiki-B's can stand in for wiki-A's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from data.articles import Article
from data.cleaning import without_brackets
from data.words import FUNCTION_WORDS, folded, words
from filters.safety import sensitive_terms

if TYPE_CHECKING:
    from gem.pretrained import NameTagger, SentenceEncoder

TERM = "TERM"
WIKI_B_SENTENCES = 7
SYNONYMS = 0.85
# The least cosine for a swap. People are alike enough; "MISC" holds nationalities, titles and events.
LEAST_LIKENESS = {"PER": 0.1, "LOC": 0.4, "ORG": 0.35, "MISC": 0.5, TERM: 0.4}

_JOINED_BEFORE = re.compile(r"(?:[A-Z][\w.]*(?: of| of the| for| de)? |\w[-–/])$")
_JOINED_AFTER = re.compile(r"[-–/]\w|(?: of| of the| for| de)? [A-Z0-9]")


@dataclass(frozen=True)
class Mention:
    text: str
    start: int
    kind: str  # PER, LOC, ORG, MISC or TERM
    before: str  # the word before it

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def form(self) -> tuple[object, ...]:
        """What must match for one mention to fit the grammar around another."""
        plural = self.text.endswith("s") and self.kind in ("MISC", TERM)
        counted = self.before in ("a", "an") and self.kind == TERM
        return self.kind, plural, counted, self.kind != TERM and self.before == "the" and self.kind != "MISC"


def _mention(text: str, start: int, end: int, kind: str) -> Mention | None:
    """None for a piece of something longer, such as "Tokyo" in "Tokyo Disney Resort"."""
    found = text[start:end]
    if _JOINED_BEFORE.search(text[max(0, start - 30) : start]) and kind != "PER" or _JOINED_AFTER.match(text, end):
        return None
    if len(found) < 3 or re.search(r"[\d\"(,]", found) or found.split()[0].lower() in FUNCTION_WORDS:
        return None
    if text[end : end + 1].isalnum() or sensitive_terms(found):
        return None
    return Mention(found, start, kind, "".join(words(text[max(0, start - 30) : start])[-1:]).lower())


def find_mentions(texts: Sequence[str], article: Article, tagger: "NameTagger") -> list[list[Mention]]:
    """For each text, the names that the tagger finds, and the terms that the article's authors thought worth a link."""
    terms = {link.anchor for sentence in article.sentences for link in sentence.links if link.anchor.islower()}
    found = []
    for text, names in zip(texts, tagger.names(texts), strict=True):
        spans = [span for span in names if text[span[0]].isupper()]
        for term in sorted(terms):
            # A term ends its noun phrase: "rock" is none in "rock band".
            ends = rf"(?<= ){re.escape(term)}(?=$|[,.;]| (?:and|or|of|in|to|for|with|by|from|that|which|who)\b)"
            if (match := re.search(ends, text)) and not re.search(r"(?:ed|ly|al|ous|ive)$", term):
                spans.append((*match.span(), TERM))
        found.append([mention for span in spans if (mention := _mention(text, *span))])
    return found


def new_mentions(wiki_a: Article, wiki_b: Article, tagger: "NameTagger") -> list[Mention]:
    """The names and terms of wiki-B that wiki-A does not have."""
    known = set(folded(f"{wiki_a.title} {wiki_a.text}"))
    texts = [without_brackets(sentence.text)[:400] for sentence in wiki_b.sentences[:WIKI_B_SENTENCES]]
    every = [mention for found in find_mentions(texts, wiki_b, tagger) for mention in found]
    fresh = [m for m in every if not known.issuperset(folded(m.text)) and (m.kind != "PER" or " " in m.text)]
    return list({mention.text: mention for mention in reversed(fresh)}.values())[::-1]


def stand_ins(
    ours: Sequence[Mention], theirs: Sequence[Mention], encoder: "SentenceEncoder"
) -> dict[Mention, list[tuple[float, Mention]]]:
    """For each of our mentions, the two of theirs that fit its place best, and by how much."""
    if not ours or not theirs:
        return {}
    vectors = encoder.encode([mention.text for mention in (*ours, *theirs)])
    best = {}
    for old, cosines in zip(ours, (vectors[: len(ours)] @ vectors[len(ours) :].T).tolist(), strict=True):
        fits = [
            (cosine - LEAST_LIKENESS[old.kind], new)
            for new, cosine in zip(theirs, cosines, strict=True)
            if old.form == new.form and LEAST_LIKENESS[old.kind] <= cosine < SYNONYMS
            if set(folded(old.text)[-1:]) != set(folded(new.text)) and old.text not in new.text and new.text not in old.text
        ]
        best[old] = sorted(fits, key=lambda fit: -fit[0])[:2]
    return best
