"""Choosing what a claim is written from: a passage of wiki-A and, for `gem`, one of wiki-B that bears on it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from random import Random

import numpy as np
from numpy.typing import NDArray

from data.articles import Article, Sentence
from data.index.retrieval import Retriever
from data.index.search import stems
from data.passages import LONGEST_PASSAGE, Passage, is_statement, passages_of
from data.text.words import numbers

MOST_USES = 3  # of one passage, by one attack
LINKED_SENTENCES = 12
MOST_SENTENCES = 40
QUERY_TERMS = 8
SEARCHED_PAGES = 4
SAME_TEXT = 0.7  # passages that share more of their terms than this have nothing to tell each other

# What people check in documents: amounts, dates, and who may or must do what.
_MATTERS = re.compile(r"\d|\b(?:must|may|shall|cannot|only|unless|within|requir\w+|eligible|responsible)\b", re.I)


@lru_cache(maxsize=2**14)
def _terms(passage: Passage) -> frozenset[str]:
    return frozenset(stems(passage.text))


def _two_sentences(article: Article, first: Sentence, second: Sentence) -> Passage:
    fits = is_statement(first) and len(first.text) + len(second.text) <= LONGEST_PASSAGE
    return Passage.of(article, [first, second] if fits else [second])


def _around(article: Article, sentence: Sentence) -> Passage | None:
    """A sentence with what explains it: an encyclopedia's definition, or else its neighbours."""
    if article.encyclopedic and sentence != article.sentences[0]:
        return _two_sentences(article, article.sentences[0], sentence)
    return next((passage for passage in passages_of(article) if sentence in passage.sentences), None)


def _choices(article: Article) -> Sequence[Passage]:
    """A document's passages. An encyclopedia's sentences each go with its definition, which says what "it" is."""
    later = filter(is_statement, article.sentences[1:MOST_SENTENCES]) if article.encyclopedic else ()
    defined = [_two_sentences(article, article.sentences[0], sentence) for sentence in later]
    return [passage for passage in defined if len(passage.sentences) > 1] or passages_of(article)


@dataclass(frozen=True)
class PassageSequence:
    """An endless sequence of visits, in rounds. A round visits every article, and takes another of its passages."""

    retriever: Retriever
    seed: str

    @cached_property
    def _order(self) -> NDArray[np.int32]:
        return np.random.default_rng(Random(self.seed).getrandbits(63)).permutation(self.retriever.corpus.subjects)

    def _visit(self, visit: int, lost: Counter[str]) -> tuple[Article, int, list[Passage]]:
        """The article, the round, and the article's passages in the order of their turns."""
        round_, index = divmod(visit, len(self._order))
        article = self.retriever.corpus.at(self._order[index])
        random = Random(f"{self.seed} {article.id}")

        def turn(passage: Passage) -> float:
            """Passages that matter tend to come first, and those pieced together from lists and tables last."""
            weight = (1 + min(2, len(_MATTERS.findall(passage.text)))) / (1 + passage.text.count(": "))
            return random.expovariate(weight ** (1 if article.encyclopedic else 3))

        passages = [] if article.is_list else sorted(_choices(article), key=turn)
        if not passages and not round_:
            lost["wiki_a_is_list_page" if article.is_list else "no_prose"] += 1
        return article, round_, passages if round_ < MOST_USES * len(passages) else []

    def single(self, visit: int, lost: Counter[str]) -> tuple[Passage, ...]:
        """One passage, or none where the article has no prose left."""
        _, round_, passages = self._visit(visit, lost)
        return (passages[round_ % len(passages)],) if passages else ()

    def pair(self, visit: int, lost: Counter[str]) -> tuple[Passage, ...]:
        """A passage of wiki-A and one of wiki-B: by a link if there is one, or else by a search. Or none."""
        article, round_, passages = self._visit(visit, lost)
        if not passages:
            return ()
        links = list(dict(self._links(article)).items())
        Random(f"{self.seed} {article.id}").shuffle(links)
        random = Random(f"{self.seed} {visit}")
        if round_ < len(links):
            wiki_b, own = links[round_]
            other = self._introduction(wiki_b, random) if wiki_b.encyclopedic else self._nearest(own, [wiki_b])
            if other:
                return own, other
        own = passages[round_ % len(passages)]
        other = self._nearest(own, [*self._found(own), article])
        lost["no_related_passage"] += not other
        return (own, other) if other else ()

    def _links(self, article: Article) -> Iterator[tuple[Article, Passage]]:
        """Each article that this one links to, with the passage that has the link."""
        linking = [sentence for sentence in article.sentences if sentence.links and is_statement(sentence)]
        for sentence in reversed(linking[:LINKED_SENTENCES]):
            for target in filter(None, map(self.retriever.corpus.follow, sentence.links)):
                if target.id != article.id and not target.is_list and (own := _around(article, sentence)):
                    yield target, own

    @staticmethod
    def _introduction(article: Article, random: Random) -> Passage | None:
        """An encyclopedia's definition, and a sentence soon after it: without numbers, since wiki-A would lack them."""
        early = [sentence for sentence in article.sentences[1:5] if is_statement(sentence)]
        early = [sentence for sentence in early if not numbers(sentence.text)] or early
        return _around(article, random.choice(early)) if early else next(iter(passages_of(article)), None)

    def _found(self, passage: Passage) -> list[Article]:
        search, corpus = self.retriever.search, self.retriever.corpus
        rarest = sorted(_terms(passage), key=lambda term: (-search.rarity(term), term))
        found = map(corpus.at, search.pages(rarest[: 2 * QUERY_TERMS], SEARCHED_PAGES))
        return [article for article in found if article.id != passage.page and not article.is_list]

    def _nearest(self, own: Passage, articles: list[Article]) -> Passage | None:
        """The passage that shares the rarest terms with this one. Another article's is preferred."""
        ours, rarity = _terms(own), self.retriever.search.rarity

        def nearness(other: Passage) -> float:
            theirs = _terms(other)
            shared = ours & (theirs | set(stems(other.title)) if other.page != own.page else theirs)
            if len(ours & theirs) > SAME_TEXT * min(len(ours), len(theirs)):
                return 0
            return sum(sorted(map(rarity, shared))[-QUERY_TERMS:]) * (0.5 if other.page == own.page else 1)

        best = max((p for article in articles for p in passages_of(article)), key=nearness, default=None)
        return best if best and nearness(best) else None
