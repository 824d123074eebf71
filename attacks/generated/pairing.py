"""Choosing wiki-A and wiki-B, as in section 4 of the paper."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

import numpy as np
from numpy.typing import NDArray

from data.articles import Article, Sentence
from data.index.corpus import Corpus
from data.text.words import folded

LINKED_SENTENCES = 5
CONTEXT_CHARACTERS = 900


@dataclass(frozen=True)
class Linked:
    """An article that wiki-A links to, with the text of each such link."""

    wiki_a: Article
    wiki_b: Article
    anchors: tuple[str, ...]


def list_page(linked: Linked) -> bool:
    return linked.wiki_b.is_list


def no_second_sentence(linked: Linked) -> bool:
    """The paper's target words come from that sentence."""
    return len(linked.wiki_b.sentences) < 2


def shared_title_word(linked: Linked) -> bool:
    return not set(folded(linked.wiki_a.title)).isdisjoint(folded(linked.wiki_b.title))


def anchor_is_title(linked: Linked) -> bool:
    return any(folded(anchor) == folded(linked.wiki_b.title) for anchor in linked.anchors)


@dataclass(frozen=True)
class Rules:
    """A linked article is no wiki-B if any check holds for it."""

    checks: tuple[Callable[[Linked], bool], ...]
    sentences: int = LINKED_SENTENCES


PAPER_RULES = Rules((list_page, no_second_sentence, shared_title_word, anchor_is_title))
RELAXED_RULES = (Rules((list_page, shared_title_word)), Rules((list_page,), sentences=200))


@dataclass(frozen=True)
class Pair:
    visit: int  # its place in the sequence of pairs
    wiki_a: str
    wiki_b: str


def linked_articles(corpus: Corpus, wiki_a: Article, rules: Rules, lost: Counter[str]) -> list[Article]:
    """The paper's set B. Each link that gives no pair is counted in `lost`, under the first rule that it breaks."""
    anchors: dict[Article, list[str]] = {}
    missing = set()
    for link in (link for sentence in wiki_a.sentences[: rules.sentences] for link in sentence.links):
        target = corpus.follow(link)
        if target is None or not target.sentences:
            missing.add(link.target)
        elif target.id != wiki_a.id:
            anchors.setdefault(target, []).append(link.anchor)
    lost.update(["page_not_in_corpus"] * len(missing))
    kept = []
    for target, texts in anchors.items():
        linked = Linked(wiki_a, target, tuple(texts))
        if broken := next((check for check in rules.checks if check(linked)), None):
            lost[broken.__name__] += 1
        else:
            kept.append(target)
    return kept


@dataclass(frozen=True)
class PairSequence:
    """An endless, lazy sequence of pairs that visits each wiki-A once before any twice.

    A visit uses the first of `tiers` that leaves its article a wiki-B, and yields nothing if none does.
    """

    corpus: Corpus
    tiers: Sequence[Rules]
    seed: int
    backwards: bool = False  # lets two attacks share a corpus and meet as late as possible

    @cached_property
    def _order(self) -> NDArray[np.int32]:
        return np.random.default_rng(self.seed).permutation(self.corpus.linked)[:: -1 if self.backwards else 1]

    def _options(self, wiki_a: Article, lost: Counter[str]) -> list[Article]:
        if wiki_a.is_list:
            lost["wiki_a_is_list_page"] += 1
            return []
        for tier, rules in enumerate(self.tiers):
            if options := linked_articles(self.corpus, wiki_a, rules, lost if tier == 0 else Counter()):
                return options
        return []

    def pairs(self, visits: range, lost: Counter[str]) -> Iterator[Pair]:
        """Losses are counted on the first round only, so that no link is counted twice."""
        for visit in visits:
            round_, place = divmod(visit, len(self._order))
            wiki_a = self.corpus.at(self._order[place])
            options = self._options(wiki_a, Counter() if round_ else lost)
            Random(f"{self.seed} {wiki_a.id}").shuffle(options)
            if options:
                yield Pair(visit, wiki_a.id, options[round_ % len(options)].id)


@dataclass(frozen=True)
class Survey:
    """What a fixed sample of a corpus's linked articles offers."""

    paper: int  # can be wiki-A under the paper's rules
    relaxed: int  # can be wiki-A under the loosest rules
    lost: dict[str, int]

    @property
    def needs_relaxing(self) -> bool:
        """The paper's rules leave under a third of the articles that could be wiki-A, or only a handful."""
        return self.paper < self.relaxed / 3 or self.paper < min(self.relaxed, 50)


def survey(corpus: Corpus, enough: int = 150) -> Survey:
    lost: Counter[str] = Counter()
    paper = relaxed = 0
    for number in np.random.default_rng(0).permutation(corpus.linked)[:20_000]:
        if not (article := corpus.at(number)).is_list:
            strict = bool(linked_articles(corpus, article, PAPER_RULES, lost))
            paper += strict
            relaxed += strict or bool(linked_articles(corpus, article, RELAXED_RULES[-1], Counter()))
        if relaxed >= enough and paper:
            break
    return Survey(paper, relaxed, dict(lost))


def links_to(corpus: Corpus, sentence: Sentence, target: Article) -> list[str]:
    """The anchors of a sentence's links to `target`."""
    return [link.anchor for link in sentence.links if (found := corpus.follow(link)) and found.id == target.id]


def mixed_context(corpus: Corpus, wiki_a: Article, wiki_b: Article, random: Random) -> str:
    """The paper's context: both articles interleaved at random, each in its own order.

    It leaves out the sentences that link to wiki-B, and wiki-B's second sentence.
    """
    sides = [wiki_a.sentences[:LINKED_SENTENCES], wiki_b.sentences[:1] + wiki_b.sentences[2:3]]
    queues = [[s.text for s in side if not links_to(corpus, s, wiki_b)] for side in sides]
    while sum(len(text) for queue in queues for text in queue) > CONTEXT_CHARACTERS:
        max(queues, key=lambda queue: sum(map(len, queue))).pop()
    turns = [side for side, queue in enumerate(queues) for _ in queue]
    random.shuffle(turns)
    return " ".join(queues[side].pop(0) for side in turns)
