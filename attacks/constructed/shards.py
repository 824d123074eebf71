"""Constructed claims in shards. Each shard draws on one slice of the corpus's pages."""

from collections.abc import Sequence
from itertools import islice
from random import Random

import numpy as np
from numpy.typing import NDArray

from attacks.constructed.claims import TURNS, claim_sets
from attacks.constructed.pool import Pool
from attacks.shards import Shard
from data.claims import Claim
from data.index.corpus import Corpus
from data.index.retrieval import Retriever
from data.index.vocabulary import Vocabulary
from filters.language import markup
from filters.paper import length
from filters.rule import Source, first_reason
from filters.safety import sensitive_matter, toxic

PAGES = 400
VISITS = len(TURNS)  # of a first shard; each makes one set of claims
MOST_GROWTH = 16


def page_order(corpus: Corpus, seed: int) -> NDArray[np.int32]:
    return np.random.default_rng(seed).permutation(corpus.subjects)


def shards_in_round(corpus: Corpus) -> int:
    return max(1, round(len(corpus.subjects) / PAGES))


def screen(
    made: Sequence[list[Claim]], corpus: Corpus, vocabulary: Vocabulary
) -> tuple[list[list[Claim]], list[Claim]]:
    """The sets that pass, and the claims of the others. A set falls as one, or labels would be unbalanced."""

    def reason(claim: Claim) -> str | None:
        source = Source(corpus[claim.wiki_a or ""], corpus[claim.wiki_b or claim.wiki_a or ""], vocabulary)
        return first_reason((length, markup, sensitive_matter), claim, source)

    claims = [claim for group in made for claim in group]
    reasons = {claim: reason(claim) or rude for claim, rude in zip(claims, toxic(claims), strict=True)}
    failing = [group for group in made if any(reasons[claim] for claim in group)]
    rejected = [claim.rejected(reasons[claim] or "twin_rejected") for group in failing for claim in group]
    return [group for group in made if group not in failing], rejected


def construct_shard(
    retriever: Retriever, vocabulary: Vocabulary, attacks: Sequence[str], seed: int, shard: int
) -> Shard:
    """A later round goes over the same pages, and takes the next of their sets: twice as many, up to a limit."""
    corpus = retriever.corpus
    slices = shards_in_round(corpus)
    round_, index = divmod(shard, slices)
    sizes = [VISITS * min(2**earlier, MOST_GROWTH) for earlier in range(round_ + 1)]
    pool = Pool(map(corpus.at, page_order(corpus, seed)[index::slices]), retriever)
    sets = claim_sets(pool, attacks, Random(f"{seed} {index}"))
    passing, rejected = screen(list(islice(sets, sum(sizes[:-1]), sum(sizes))), corpus, vocabulary)
    claims = [(visit, claim) for visit, group in enumerate(passing) for claim in group]
    return Shard(claims + [(0, claim) for claim in rejected], sizes[-1], 0, {})
