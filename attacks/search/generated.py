"""Searching among what GEM writes and edits, for claims on which the checkers are wrong."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from attacks.checkers.answers import Answer
from attacks.generated.drafts import Draft, keep_best
from attacks.generated.generation import Generation, as_shard
from attacks.generated.judging import judge
from attacks.search.budget import QueryBudget, doubt
from attacks.search.policy import Attempt, GemPolicy, Task
from attacks.search.tdgpn import Settings, Tdgpn
from attacks.shards import Shard
from data.claims import SUPPORTS, Claim

SURE = 0.8
SETTINGS = Settings(learning_rate=0.01, cuts=3, rollouts=1, pacesetters=6)


@dataclass(frozen=True)
class Trial:
    """What came of putting a claim to the checkers."""

    confidence: float  # that the claim is what it is meant to be: unsupported, or as proposed
    doubt: float  # how far the checkers are from saying so
    natural: float

    @property
    def reward(self) -> float:
        return self.natural * self.confidence * self.doubt

    @property
    def is_break(self) -> bool:
        return self.confidence >= SURE and self.doubt > 0.5


def _confidence(draft: Draft) -> float:
    assert draft.verdict
    if draft.claim.edit:
        return draft.verdict.stock[draft.claim.label or ""]
    return draft.verdict.supported if draft.claim.label else 1 - draft.verdict.supported


def _doubt(claim: Claim, answers: Sequence[Answer]) -> float:
    """A `gem` claim has no proposed label, so only its acceptance is known to be wrong."""
    return doubt(answers, claim.label) if claim.label else 1 - doubt(answers, SUPPORTS)


class GemSearch:
    """Only claims that pass every filter, and that the verifier takes to be as meant, are put to the checkers.

    Best-of-N writes `each` candidates for a visit. TDGPN writes three fewer, and then learns from the best of them by
    writing other endings for it; a visit that gave nothing worth a query gets no more.
    """

    def __init__(self, generation: Generation, budget: QueryBudget, each: int, learn: bool) -> None:
        self._generation, self._budget, self._each, self._learn = generation, budget, each, learn
        random = Random(f"{generation.seed} {generation.attack}")
        self._policy = GemPolicy(generation, random)
        self._learner = Tdgpn(self._policy, self._rewards, SETTINGS, random)
        self._drafts: list[Draft] = []
        self.trials: dict[str, Trial] = {}  # by claim id

    def _reward(self, draft: Draft) -> float:
        trial = self.trials.get(draft.claim.id)
        return trial.reward if trial else 0

    def _rewards(self, attempts: Sequence[Attempt]) -> list[float]:
        known, earlier = set(map(id, self._drafts)), {draft.claim.id for draft in self._drafts}
        drafts = [attempt.result for attempt in attempts if id(attempt.result) not in known]
        for draft in drafts:
            draft.reject("duplicate" if draft.claim.id in earlier else None)
        judge(drafts)
        self._drafts += drafts
        worthwhile = [draft for draft in drafts if draft.passes and _confidence(draft) > 0.5]
        for draft, answers in zip(worthwhile, self._budget.query([d.claim for d in worthwhile]), strict=True):
            if answers and draft.verdict:
                trial = Trial(_confidence(draft), _doubt(draft.claim, answers), draft.verdict.natural)
                self.trials[draft.claim.id] = trial
        return [self._reward(attempt.result) for attempt in attempts]

    def shard(self, visits: range, true_claims: Mapping[int, Claim]) -> Shard:
        """As `Generation.shard`, but the hardest candidate of each visit is kept."""
        lost: Counter[str] = Counter()
        self._drafts = []
        learns = self._learn and self._each > 3 and self._budget.spent < self._budget.size
        briefs = self._generation.briefs(visits, true_claims, self._each - 3 * learns, lost)
        attempts = self._policy.complete([(Task(b, c), ()) for b in briefs for c in b.prompt.candidates])
        ranked = sorted(zip(attempts, self._rewards(attempts), strict=True), key=lambda tried: tried[1])
        if learns and (best := {attempt.result.visit: attempt for attempt, reward in ranked if reward}):
            self._learner.improve(list(best.values()))
        keep_best(self._drafts, lambda draft: (self._reward(draft), draft.score))
        return as_shard(self._drafts, visits, lost)
