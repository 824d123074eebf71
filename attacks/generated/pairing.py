"""The paper's preset: choosing wiki-A and wiki-B, and their context, as in its section 4."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from random import Random

import numpy as np
from numpy.typing import NDArray

from data.articles import Article, Sentence
from data.errors import UserError
from data.index.corpus import Corpus
from data.text.words import counted, folded

LINKED_SENTENCES = 5
CONTEXT_CHARACTERS = 900
SURVEYED = 20_000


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


LINK_RULES = (list_page, no_second_sentence, shared_title_word, anchor_is_title)  # each rules out a wiki-B


@dataclass(frozen=True)
class Pair:
    visit: int  # its index in the sequence of pairs
    wiki_a: str
    wiki_b: str


def linked_articles(corpus: Corpus, wiki_a: Article, lost: Counter[str]) -> list[Article]:
    """The paper's set B. Each link that gives no pair is counted in `lost`, under the first rule that it breaks."""
    anchors: dict[Article, list[str]] = {}
    missing = set()
    for link in (link for sentence in wiki_a.sentences[:LINKED_SENTENCES] for link in sentence.links):
        target = corpus.follow(link)
        if target is None or not target.sentences:
            missing.add(link.target)
        elif target.id != wiki_a.id:
            anchors.setdefault(target, []).append(link.anchor)
    lost.update(["page_not_in_corpus"] * len(missing))
    kept = []
    for target, texts in anchors.items():
        linked = Linked(wiki_a, target, tuple(texts))
        if broken := next((check for check in LINK_RULES if check(linked)), None):
            lost[broken.__name__] += 1
        else:
            kept.append(target)
    return kept


@dataclass(frozen=True)
class PairSequence:
    """An endless, lazy sequence of pairs that visits each wiki-A once before any twice."""

    corpus: Corpus
    seed: int

    @cached_property
    def _order(self) -> NDArray[np.int32]:
        return np.random.default_rng(self.seed).permutation(self.corpus.linked)

    def pair(self, visit: int, lost: Counter[str]) -> Pair | None:
        """None where the visit's article has no wiki-B. Losses count on the first round only, so each counts once."""
        round_, index = divmod(visit, len(self._order))
        wiki_a, lost = self.corpus.at(self._order[index]), Counter() if round_ else lost
        if wiki_a.is_list:
            lost["wiki_a_is_list_page"] += 1
            return None
        options = linked_articles(self.corpus, wiki_a, lost)
        Random(f"{self.seed} {wiki_a.id}").shuffle(options)
        return Pair(visit, wiki_a.id, options[round_ % len(options)].id) if options else None


def check_pairs_exist(name: str, corpus: Corpus) -> None:
    """Refuse a corpus in which the paper's rules find no pair, among the first articles that a run would visit."""
    cure = "Leave out --preset paper: the default preset needs no links."
    if not len(corpus.linked):
        raise UserError(f"{name}: no article has a link, and the paper pairs linked articles. {cure}")
    lost: Counter[str] = Counter()
    sequence = PairSequence(corpus, 0)
    if not any(sequence.pair(visit, lost) for visit in range(min(len(corpus.linked), SURVEYED))):
        raise UserError(f"{name}: the paper's rules leave no pairs (lost: {counted(lost)}). {cure}")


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
