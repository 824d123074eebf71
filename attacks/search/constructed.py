"""Searching among wordings and facts that keep the label.

Left free, a search would pair each wording with the one label that it fails on, and the wording would give the
label away. So claims are tried, and kept, in triples: one of each label in the same wording.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle, islice
from random import Random
from statistics import fmean

import torch
from torch import Tensor

from attacks.constructed.claims import FAR, NEAR, triple
from attacks.constructed.quantities import Pool
from attacks.constructed.templates import TEMPLATES
from attacks.search.budget import QueryBudget, doubt
from attacks.search.tdgpn import Episode, Settings, Tdgpn
from data.claims import LABELS, Claim
from filters.variety import MOST_USES, facts_used

KIND_SHARE, WORDING_SHARE = 0.25, 0.06
SETTINGS = Settings(learning_rate=0.08, rollouts=1, pacesetters=4)
STALE_ROUNDS = 25

Tried = Episode[str, list[Claim]]
Screen = Callable[[list[list[Claim]]], list[list[Claim]]]  # drops the triples that fail a filter


class WordingPolicy:
    """For an attack, chooses a wording, and then whether wrong numbers are near or far. It starts uniform."""

    def __init__(self, pool: Pool, attacks: Sequence[str], random: Random) -> None:
        self._pool, self._random = pool, random
        self._logits = {
            attack: (
                torch.zeros(len(TEMPLATES[attack]), requires_grad=True),
                torch.zeros(len(TEMPLATES[attack]), 2, requires_grad=True),
            )
            for attack in attacks
        }

    def parameters(self) -> Iterable[Tensor]:
        return [table for tables in self._logits.values() for table in tables]

    def _options(self, attack: str, actions: Sequence[int]) -> Tensor:
        wordings, strays = self._logits[attack]
        return (strays[actions[0]] if actions else wordings).log_softmax(0)

    def _complete(self, attack: str, actions: tuple[int, ...]) -> Tried:
        while len(actions) < 2:
            odds = self._options(attack, actions).exp().tolist()
            actions += tuple(self._random.choices(range(len(odds)), odds))
        wording, strays = TEMPLATES[attack][actions[0]], (NEAR, FAR)[actions[1]]
        return Episode(attack, actions, (0, 1), triple(self._pool, attack, wording, strays, self._random, Counter(), 1))

    def complete(self, starts: Sequence[tuple[str, tuple[int, ...]]]) -> list[Tried]:
        return [self._complete(*start) for start in starts]

    def log_probabilities(self, episodes: Sequence[Tried]) -> list[Tensor]:
        return [
            torch.stack([self._options(e.task, e.actions[:step])[e.actions[step]] for step in e.choices])
            for e in episodes
        ]


def _best_triple(ranked: dict[str | None, list[Claim]], used: Counter[object]) -> list[Claim]:
    claims: list[Claim] = []
    for label in LABELS:
        load = used + Counter(fact for claim in claims for fact in facts_used(claim))
        claims += islice((c for c in ranked[label] if all(load[fact] < MOST_USES for fact in facts_used(c))), 1)
    return claims if len(claims) == len(LABELS) else []


def best_triples(scores: dict[Claim, float], count: int) -> list[list[Claim]]:
    """The `count` hardest triples, regrouped within each wording, with no kind or wording taking over."""
    ranked: defaultdict[str | None, dict[str | None, list[Claim]]] = defaultdict(lambda: defaultdict(list))
    for claim in sorted(scores, key=lambda claim: -scores[claim]):
        ranked[claim.wording][claim.label].append(claim)
    kind_room = max(int(KIND_SHARE * count), math.ceil(count / max(1, len({claim.attack for claim in scores}))))
    wording_room = max(math.ceil(WORDING_SHARE * count), math.ceil(count / max(1, len(ranked))))
    used: Counter[object] = Counter()
    chosen: list[list[Claim]] = []
    while len(chosen) < count:
        offers = filter(None, (_best_triple(by_label, used) for by_label in ranked.values()))
        open_ones = [
            o for o in offers if used[o[0].attack, "kind"] < kind_room and used[o[0].wording, "wording"] < wording_room
        ]
        if not open_ones:
            break
        chosen.append(best := max(open_ones, key=lambda offer: sum(scores[claim] for claim in offer)))
        used.update([(best[0].attack, "kind"), (best[0].wording, "wording"), *(f for c in best for f in facts_used(c))])
        for claim in best:
            ranked[claim.wording][claim.label].remove(claim)
    return chosen


def search_constructed(
    pool: Pool, attacks: Sequence[str], screen: Screen, budget: QueryBudget, queries: int, learn: bool, random: Random
) -> dict[Claim, float]:
    """Every claim tried within `queries`, and how far it broke the checkers. Without `learn`, this is best-of-N."""
    scores: dict[Claim, float] = {}
    limit, policy = min(budget.size, budget.spent + queries), WordingPolicy(pool, attacks, random)

    def reward(episodes: Sequence[Tried]) -> list[float]:
        claims = [claim for passing in screen([e.result for e in episodes if e.result]) for claim in passing]
        for claim, answers in zip(claims, budget.query(claims, limit), strict=True):
            if answers and claim.label:
                scores[claim] = doubt(answers, claim.label)
        return [fmean([scores.get(claim, 0) for claim in episode.result] or [0]) for episode in episodes]

    # Attacks differ in how hard they are, and all must appear, so each one's wordings compete among themselves.
    learner, turns, stale = Tdgpn(policy, reward, SETTINGS, random), cycle(attacks), 0
    while budget.spent < limit and stale < STALE_ROUNDS:
        before, tasks = budget.spent, [next(turns)] * 4
        if learn:
            learner.iterate(tasks)
        else:
            reward(policy.complete([(task, ()) for task in tasks]))
        stale = 0 if budget.spent > before else stale + 1
    return scores
