"""Constructed claims in shards. Each shard draws on one slice of the corpus's pages."""

from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from attacks.constructed.claims import triples
from attacks.constructed.quantities import gather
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
VISITS = 1000  # room for a shard's triples, each of which is one visit


def page_order(corpus: Corpus, seed: int) -> NDArray[np.int32]:
    return np.random.default_rng(seed).permutation(corpus.subjects)


def shards_in_round(corpus: Corpus) -> int:
    return max(1, round(len(corpus.subjects) / PAGES))


def screen(
    made: Sequence[list[Claim]], corpus: Corpus, vocabulary: Vocabulary
) -> tuple[list[list[Claim]], list[Claim]]:
    """The triples that pass, and the claims of the others. A triple falls as one, or labels would be unbalanced."""

    def reason(claim: Claim) -> str | None:
        source = Source(corpus[claim.wiki_a or ""], corpus[claim.wiki_b or claim.wiki_a or ""], vocabulary)
        return first_reason((length, markup, sensitive_matter), claim, source)

    claims = [claim for triple in made for claim in triple]
    reasons = {claim: reason(claim) or rude for claim, rude in zip(claims, toxic(claims), strict=True)}
    failing = [triple for triple in made if any(reasons[claim] for claim in triple)]
    rejected = [claim.rejected(reasons[claim] or "twin_rejected") for triple in failing for claim in triple]
    return [triple for triple in made if triple not in failing], rejected


def construct_shard(
    retriever: Retriever, vocabulary: Vocabulary, attacks: Sequence[str], seed: int, shard: int
) -> Shard:
    """A later round goes over the same pages, and draws other claims from them."""
    corpus = retriever.corpus
    slices = shards_in_round(corpus)
    pool = gather(map(corpus.at, page_order(corpus, seed)[shard % slices :: slices]), retriever)
    passing, rejected = screen(list(triples(pool, attacks, Random(f"{seed} {shard}")))[:VISITS], corpus, vocabulary)
    claims = [(visit, claim) for visit, triple in enumerate(passing) for claim in triple]
    return Shard(claims + [(0, claim) for claim in rejected], VISITS, 0, {})
