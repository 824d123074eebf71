"""Finding the sentences that bear on a claim."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from data.articles import Article
from data.index.corpus import Corpus
from data.index.search import Search, stems
from data.text.words import FUNCTION_WORDS

CANDIDATES = 10
FIRST = 5  # FEVER scores the first five sentences
SEARCHED_PAGES = 10
TITLE_WORDS = 12
CLAIM_WORDS = 120

# What a page adds to the score of its sentences, beside the share of the claim that a sentence covers.
NAMED, NAMESAKE, MENTIONED, GIVEN = 0.45, 0.3, 0.05, 0.3
OPENING = 0.08


@dataclass(frozen=True)
class Found:
    page: str
    line: int
    text: str


@lru_cache(maxsize=512)
def _stemmed(article: Article) -> tuple[frozenset[str], list[frozenset[str]]]:
    return frozenset(stems(article.name)), [frozenset(stems(sentence.text)) for sentence in article.sentences]


def _spellings(span: str) -> list[str]:
    """A span of a claim as it stands, and without the punctuation or possessive at its ends."""
    bare = re.sub(r"""^["“'(]+|(?:['’]s?)?["”,;:.]*$""", "", span)
    return list(dict.fromkeys([span, span.rstrip(",;:."), bare, bare.rstrip(")!?")]))


class Retriever:
    def __init__(self, corpus: Corpus, search: Search) -> None:
        self.corpus, self.search = corpus, search

    def named(self, claim: str) -> list[dict[Article, float]]:
        """For each title in a claim, from left to right, the pages that it may mean and how surely."""
        tokens, named, covered = claim.split()[:CLAIM_WORDS], [], 0
        for start in range(len(tokens)):
            for end in range(min(len(tokens), start + TITLE_WORDS), max(start, covered), -1):
                if pages := self._meanings(" ".join(tokens[start:end]), opens=start == 0):
                    named.append(pages)
                    covered = end if max(pages.values()) > MENTIONED else covered
                    break
        return named

    def _meanings(self, span: str, opens: bool) -> dict[Article, float]:
        if (
            all(word in FUNCTION_WORDS for word in re.findall(r"\w+", span if " " in span else span.lower()))
            and not opens
        ):
            return {}
        for spelling in filter(None, _spellings(span)):
            if articles := [a for a in self.corpus.called(spelling) if a.sentences]:
                if spelling.islower() or spelling.lower() in FUNCTION_WORDS or spelling.isdigit():
                    return dict.fromkeys(articles[:1], MENTIONED)
                return {
                    a: NAMED if a.title.casefold() == spelling.casefold() or len(articles) == 1 else NAMESAKE
                    for a in articles
                }
        return {}

    def _scored(self, article: Article, weights: dict[str, float], bonus: float) -> list[tuple[float, Found]]:
        title, sentences = _stemmed(article)
        # A page's sentences are all about its title, so they are told apart by the rest of the claim.
        rest = {term: weight for term, weight in weights.items() if term not in title}
        on_title, total = sum(weights.values()) - sum(rest.values()), sum(weights.values())
        page = bonus + 0.5 * on_title / total * len(title & weights.keys()) / max(1, len(title))
        opening = OPENING if article.encyclopedic else 0
        scale = sum(rest.values()) * 0.5 + total * 0.5
        return [
            (
                page + sum(weight for term, weight in rest.items() if term in terms) / scale + opening / (1 + index),
                Found(article.id, sentence.line, sentence.text),
            )
            for index, (sentence, terms) in enumerate(zip(article.sentences, sentences, strict=True))
        ]

    def candidates(self, claim: str, pages: Iterable[str] = (), limit: int = CANDIDATES) -> list[Found]:
        """The best sentences of `pages`, of the pages that the claim names, and of those that a search finds.

        Each title in the claim has a sentence among the first five, and each of `pages` among them all.
        """
        weights = {term: self.search.rarity(term) for term in stems(claim)} or {"": 1.0}
        named = self.named(claim)
        given = [{article: GIVEN} for page in pages if (article := self.corpus.get(page))]
        bonuses = {self.corpus.at(number): 0.0 for number in self.search.pages(weights, SEARCHED_PAGES)}
        for article, bonus in (item for group in named + given for item in group.items()):
            bonuses[article] = max(bonus, bonuses.get(article, 0))
        scored = [item for article, bonus in bonuses.items() for item in self._scored(article, weights, bonus)]
        ranked = [found for _, found in sorted(scored, key=lambda item: -item[0])]
        sure = [group for group in named if max(group.values()) > MENTIONED]
        return _with_each(_with_each(ranked, sure, FIRST), sure[: FIRST - 1] + given, limit, keep=FIRST)[:limit]


def _with_each(ranked: list[Found], groups: list[dict[Article, float]], slots: int, keep: int = 1) -> list[Found]:
    """Move up the best sentence of each group of pages, so that it is within the first `slots`."""
    pages = [{article.id for article in group} for group in groups]
    best = [found for ids in pages if (found := next((f for f in ranked if f.page in ids), None))]
    head = set(list(dict.fromkeys([*ranked[:keep], *sorted(best, key=ranked.index), *ranked[:slots]]))[:slots])
    return sorted(ranked, key=lambda found: found not in head)
