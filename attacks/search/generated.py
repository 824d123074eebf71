"""Searching for GEM claims on which the checkers confidently disagree with an independent judge."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random

from attacks.checkers.nli import infer, premise
from attacks.generated.generation import Generation
from attacks.generated.judging import Entry, keep_best
from attacks.generated.pairing import Pair
from attacks.search.budget import QueryBudget, doubt
from attacks.search.policy import GemPolicy, Written, single_plans
from attacks.search.tdgpn import Settings, Tdgpn
from data.claims import Claim
from data.index.retrieval import Retriever
from gem.weights import LoadedGem

JUDGE_SENTENCES = 4
CONFIDENT = 0.8
SETTINGS = Settings(learning_rate=1e-3)


@dataclass(frozen=True)
class Trial:
    """Of the label that a claim's plan makes likely.

    The judge is asked only about that label. Where it gives another, it has mostly been fooled itself.
    """

    confidence: float  # the judge's
    doubt: float  # the checkers'

    @property
    def reward(self) -> float:
        return self.confidence * self.doubt

    @property
    def is_break(self) -> bool:
        return self.confidence >= CONFIDENT and self.doubt > 0.5


@dataclass
class GemSearch:
    """Only claims that pass every filter are put to the checkers. Without `learn`, this is best-of-N."""

    gem: LoadedGem
    generation: Generation
    retriever: Retriever
    judge: str
    ledger: QueryBudget
    each: int  # queries for a pair
    learn: bool
    trials: dict[str, Trial] = field(default_factory=dict)  # by claim id

    def __post_init__(self) -> None:
        self._entries: list[Entry] = []
        if self.learn:
            random = Random(f"{self.generation.seed} {self.generation.attack}")
            self._learner = Tdgpn(GemPolicy(self.gem, self.generation, random), self._reward, SETTINGS, random)

    def _premise(self, claim: Claim) -> str:
        found = self.retriever.candidates(claim.text, filter(None, (claim.wiki_a, claim.wiki_b)))[:JUDGE_SENTENCES]
        return premise(
            self.retriever.corpus, [*(claim.evidence[0] if claim.evidence else ()), *((f.page, f.line) for f in found)]
        )

    def _try(self, entries: Sequence[Entry]) -> None:
        self._entries += entries
        new = list({e.claim.id: e for e in entries if e.passes and e.claim.id not in self.trials}.values())
        asked = [(e, given) for e, given in zip(new, self.ledger.query([e.claim for e in new]), strict=True) if given]
        verdicts = infer(self.judge, [(self._premise(entry.claim), entry.claim.text) for entry, _ in asked])
        for (entry, answers), verdict in zip(asked, verdicts, strict=True):
            assert verdict.probabilities and entry.plan.likely
            likely = entry.plan.likely
            self.trials[entry.claim.id] = Trial(verdict.probabilities[likely], doubt(answers, likely))

    def _worth(self, claim: Claim) -> float:
        return self.trials[claim.id].reward if claim.id in self.trials else 0

    def _reward(self, episodes: Sequence[Written]) -> list[float]:
        entries = self.generation.entries([e.task for e in episodes], [[e.result] for e in episodes])
        self._try(entries)
        return [self._worth(entry.claim) for entry in entries]

    def run(self, pairs: Sequence[Pair]) -> list[tuple[int, Claim]]:
        """Every candidate with its pair's visit, as `Generation.judge` gives them. The hardest of each pair is kept."""
        self._entries = []
        samples = max(1, self.each // (1 + SETTINGS.cuts * SETTINGS.rollouts) + 1) if self.learn else self.each
        briefs = list(replace(self.generation, candidates=samples).briefs(pairs))
        if self.learn and briefs:
            self._learner.iterate([single for brief in briefs for single in single_plans(brief)])
        else:
            self._try(self.generation.entries(briefs, self.generation.write(self.gem, briefs)))
        keep_best(self._entries, lambda entry: (self._worth(entry.claim), entry.merit))
        return [(entry.visit, entry.claim) for entry in self._entries]
