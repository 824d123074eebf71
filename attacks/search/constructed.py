"""Searching among templates and facts that keep the label.

Left free, a search would pair each template with the one label that it fails on, and the template would give the
label away. So claims are tried, and kept, in sets: one of each label that the template has.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle, islice
from random import Random
from statistics import fmean

import torch
from torch import Tensor

from attacks.constructed.claims import Taken, claim_set
from attacks.constructed.pool import Pool
from attacks.constructed.templates import TEMPLATES
from attacks.search.budget import QueryBudget, doubt
from attacks.search.tdgpn import Episode, Settings, Tdgpn
from data.claims import LABELS, REFUTES, SUPPORTS, Claim
from filters.variety import MOST_USES, facts_used

ATTACK_SHARE, TEMPLATE_SHARE = 0.25, 0.08
SETTINGS = Settings(learning_rate=0.08, rollouts=1, pacesetters=4)
STALE_ROUNDS = 25
HARD_LOGIT, NEAR_LOGIT = 3.0, 1.5  # before any learning

Tried = Episode[str, list[Claim]]
Screen = Callable[[list[list[Claim]]], list[list[Claim]]]  # drops the sets that fail a filter


class TemplatePolicy:
    """For an attack, chooses a template, and then whether its numbers are near the truth.

    It starts with the templates that are hard for NLI models, since a budget is too small to find them all anew.
    """

    def __init__(self, pool: Pool, attacks: Sequence[str], random: Random) -> None:
        self._pool, self._random, self._tried = pool, random, set[str]()
        usable = {attack: [one for one in TEMPLATES[attack] if pool.by_page(one.source)] for attack in attacks}
        self.templates = {attack: templates for attack, templates in usable.items() if templates}
        self._logits = {
            attack: (
                torch.tensor([HARD_LOGIT * one.hard for one in templates], requires_grad=True),
                torch.tensor([[NEAR_LOGIT, 0.0]] * len(templates), requires_grad=True),
            )
            for attack, templates in self.templates.items()
        }

    def parameters(self) -> Iterable[Tensor]:
        return [table for tables in self._logits.values() for table in tables]

    def _options(self, attack: str, actions: Sequence[int]) -> Tensor:
        templates, nearness = self._logits[attack]
        return (nearness[actions[0]] if actions else templates).log_softmax(0)

    def _complete(self, attack: str, actions: tuple[int, ...]) -> Tried:
        while len(actions) < 2:
            odds = self._options(attack, actions).exp().tolist()
            actions += tuple(self._random.choices(range(len(odds)), odds))
        template, near = self.templates[attack][actions[0]], not actions[1]
        made = claim_set(self._pool, attack, template, near, self._random, Taken(texts=self._tried))
        return Episode(attack, actions, (0, 1), made)

    def complete(self, starts: Sequence[tuple[str, tuple[int, ...]]]) -> list[Tried]:
        return [self._complete(*start) for start in starts]

    def log_probabilities(self, episodes: Sequence[Tried]) -> list[Tensor]:
        return [
            torch.stack([self._options(e.task, e.actions[:step])[e.actions[step]] for step in e.choices])
            for e in episodes
        ]


def _best_set(ranked: dict[str | None, list[Claim]], used: Counter[object]) -> list[Claim]:
    claims: list[Claim] = []
    for label in LABELS:
        load = used + Counter(fact for claim in claims for fact in facts_used(claim))
        claims += islice((c for c in ranked[label] if all(load[fact] < MOST_USES for fact in facts_used(c))), 1)
    return claims if {SUPPORTS, REFUTES} <= {claim.label for claim in claims} else []


def best_sets(scores: dict[Claim, float], count: int) -> list[list[Claim]]:
    """The hardest sets, until they hold `count` claims. They are regrouped within each template.

    No attack or template takes over while another has a set to offer.
    """
    ranked: defaultdict[str | None, dict[str | None, list[Claim]]] = defaultdict(lambda: defaultdict(list))
    for claim in sorted(scores, key=lambda claim: -scores[claim]):
        ranked[claim.wording][claim.label].append(claim)
    used: Counter[object] = Counter()
    chosen: list[list[Claim]] = []

    def rank(offer: list[Claim]) -> tuple[bool, float]:
        attack, template = used[offer[0].attack, "attack"] + len(offer), used[offer[0].wording, "template"]
        has_room = attack <= ATTACK_SHARE * count and template < TEMPLATE_SHARE * count
        return has_room, fmean(scores[claim] for claim in offer) if has_room else -template

    while sum(map(len, chosen)) < count:
        offers = list(filter(None, (_best_set(by_label, used) for by_label in ranked.values())))
        if not offers:
            break
        chosen.append(best := max(offers, key=rank))
        for claim in best:
            used.update([(claim.attack, "attack"), (claim.wording, "template"), *facts_used(claim)])
            ranked[claim.wording][claim.label].remove(claim)
    return chosen


def search_constructed(
    pool: Pool, attacks: Sequence[str], screen: Screen, budget: QueryBudget, queries: int, learn: bool, random: Random
) -> dict[Claim, float]:
    """Every claim tried within `queries`, and how far it broke the checkers. Without `learn`, this is best-of-N."""
    scores: dict[Claim, float] = {}
    limit, policy = min(budget.size, budget.spent + queries), TemplatePolicy(pool, attacks, random)
    if not policy.templates:
        return scores

    def reward(episodes: Sequence[Tried]) -> list[float]:
        claims = [claim for passing in screen([e.result for e in episodes if e.result]) for claim in passing]
        for claim, answers in zip(claims, budget.query(claims, limit), strict=True):
            if answers and claim.label:
                scores[claim] = doubt(answers, claim.label)
        return [fmean([scores.get(claim, 0) for claim in episode.result] or [0]) for episode in episodes]

    # Attacks differ in how hard they are, and all must appear, so each one's templates compete among themselves.
    learner, turns, stale = Tdgpn(policy, reward, SETTINGS, random), cycle(policy.templates), 0
    while budget.spent < limit and stale < STALE_ROUNDS:
        before, tasks = budget.spent, [next(turns)] * 4
        if learn:
            learner.iterate(tasks)
        else:
            reward(policy.complete([(task, ()) for task in tasks]))
        stale = 0 if budget.spent > before else stale + 1
    return scores
