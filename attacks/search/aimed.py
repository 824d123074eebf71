"""A whole run aimed at checkers: it stands in for the cached shards, and makes each as selection asks for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import ceil, inf
from random import Random

from attacks.catalogue import CONSTRUCTED, GEM_EDIT, GEM_SUPPORT, GUIDED, round_robin, streams
from attacks.constructed.pool import Pool
from attacks.constructed.shards import construct_shard, page_order, screen
from attacks.generated.generation import CANDIDATES, Generation
from attacks.search.budget import QueryBudget, doubt
from attacks.search.constructed import best_sets, search_constructed
from attacks.search.generated import GemSearch
from attacks.search.shortlist import Shortlist
from attacks.shards import VISITS, Shard, visits
from data.claims import Claim
from data.index.retrieval import Retriever
from data.index.vocabulary import Vocabulary
from gem.weights import LoadedGem

POOL_PAGES = 6000
MOST_FOR_A_VISIT = 32


@dataclass
class AimedRun:
    retriever: Retriever
    vocabulary: Vocabulary
    load_gem: Callable[[], LoadedGem]
    attacks: Sequence[str]
    count: int
    seed: int
    budget: QueryBudget
    learn: bool  # by TDGPN; without it, the search is best-of-N
    _searches: dict[str, GemSearch] = field(default_factory=dict)
    _shortlists: dict[str, Shortlist] = field(default_factory=dict)
    _shards: dict[tuple[str, int], Shard] = field(default_factory=dict)

    def _first_constructed(self) -> Shard:
        corpus, kinds = self.retriever.corpus, streams(self.attacks)[CONSTRUCTED]
        turns = round_robin(self.attacks)
        share = turns.count(CONSTRUCTED) / len(turns)
        pool = Pool(map(corpus.at, islice(page_order(corpus, self.seed), POOL_PAGES)), self.retriever)
        scores = search_constructed(
            pool,
            kinds,
            lambda sets: screen(sets, corpus, self.vocabulary)[0],
            self.budget,
            round(share * self.budget.size),
            self.learn,
            Random(self.seed),
        )
        chosen = best_sets(scores, ceil(share * self.count))
        kept = [
            (index, claim) for index, claims in enumerate(chosen) for claim in Random(index).sample(claims, len(claims))
        ]
        others = scores.keys() - {claim for _, claim in kept}
        spare = [(0, claim.rejected("not_best")) for claim in scores if claim in others]
        return Shard(kept + spare, max(1, len(chosen)), 0, {})

    def _generated(self, attack: str, number: int) -> Shard:
        if (attack, number) not in self._shards:
            generation = Generation(self.load_gem(), self.retriever, self.vocabulary, GUIDED, attack, self.seed)
            each = min(MOST_FOR_A_VISIT, max(CANDIDATES[attack], self.budget.size // self.count))
            made = visits(number)
            true_claims = self._generated(GEM_SUPPORT, number).kept(made.start) if attack == GEM_EDIT else {}
            if attack in self.attacks and attack not in self._searches:
                self._searches[attack] = GemSearch(generation, self.budget, each, self.learn)
            self._shards[attack, number] = self._searches.get(attack, generation).shard(made, true_claims)
        return self._shards[attack, number]

    def _shortlisted(self, attack: str, number: int) -> Shard:
        shortlist = self._shortlists.setdefault(attack, Shortlist(lambda c: self._searches[attack].trials.get(c.id)))
        is_spent = self.budget.spent == self.budget.size
        shard = Shard([], VISITS, 0, {}) if is_spent and shortlist.held else self._generated(attack, number)
        queries = len(self._searches[attack].trials)
        return shortlist.admit(shard, inf if is_spent else queries * self.count / self.budget.size)

    def passed_over(self) -> list[Claim]:
        return [claim.rejected("not_best") for shortlist in self._shortlists.values() for claim in shortlist.held]

    def shard(self, stream: str, shard: int) -> Shard:
        """Once the searched claims run out, or the budget does, claims are made as they are without a checker."""
        if stream != CONSTRUCTED:
            return self._shortlisted(stream, shard)
        if shard == 0:
            return self._first_constructed()
        return construct_shard(
            self.retriever, self.vocabulary, streams(self.attacks)[CONSTRUCTED], self.seed, shard - 1
        )

    def figures(self, kept: Sequence[Claim]) -> dict[str, int]:
        trials = {claim: trial for search in self._searches.values() for claim, trial in search.trials.items()}
        asked = [(claim, self.budget.answers[claim.id]) for claim in kept if claim.id in self.budget.answers]
        return {
            "queries": self.budget.spent,
            "kept_claims_queried": len(asked),
            "constructed_breaks": sum(c.is_constructed and doubt(answers, c.label or "") > 0.5 for c, answers in asked),
            "likely_gem_breaks": sum(claim.id in trials and trials[claim.id].is_break for claim in kept),
        }
