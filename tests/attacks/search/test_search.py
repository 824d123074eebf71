from collections import Counter
from random import Random
from statistics import fmean

import pytest
import torch

from attacks.checkers.answers import Answer
from attacks.constructed.pool import Pool
from attacks.constructed.templates import TEMPLATES
from attacks.generated import judging
from attacks.generated.generation import Generation
from attacks.search import policy as policies
from attacks.search.budget import QueryBudget
from attacks.search.constructed import best_sets, search_constructed
from attacks.search.generated import GemSearch
from attacks.search.tdgpn import Episode, Settings, Tdgpn
from data.claims import LABELS, Claim
from filters.variety import facts_used
from gem.checkpoints import SHIPPED
from gem.decoding import Sampling
from gem.weights import load_gem


class Speller:
    """A policy that writes four digits, each from a table of its own."""

    def __init__(self):
        self.logits, self.random, self.starts = torch.zeros(4, 6, requires_grad=True), Random(0), []

    def parameters(self):
        return [self.logits]

    def complete(self, starts):
        self.starts += starts
        odds = self.logits.softmax(1).tolist()
        whole = [done + tuple(self.random.choices(range(6), row)[0] for row in odds[len(done) :]) for _, done in starts]
        return [Episode(None, actions, (0, 1, 2, 3), None) for actions in whole]

    def log_probabilities(self, episodes):
        return [self.logits.log_softmax(1)[range(4), episode.actions] for episode in episodes]


@pytest.mark.parametrize("pacesetters", [0, 3])
def test_tdgpn_learns_a_hidden_sequence(pacesetters):
    def reward(episodes):
        return [fmean(a == b for a, b in zip(episode.actions, (3, 1, 4, 1), strict=True)) for episode in episodes]

    policy = Speller()
    learner = Tdgpn(policy, reward, Settings(0.1, cuts=2, pacesetters=pacesetters), Random(0))
    for _ in range(40):
        tried = learner.iterate([None] * 3)
    assert policy.logits.argmax(1).tolist() == [3, 1, 4, 1]
    assert len(tried) == 3 * (1 + 2 * 2)
    assert {len(done) for _, done in policy.starts} == {0, 1, 2, 3}


def test_gem_learns_to_write_what_is_rewarded(tiny_gem, retriever, vocabulary, monkeypatch):
    monkeypatch.setattr(policies, "SAMPLING", Sampling(temperature=1, top_k=5, max_tokens=2))
    generation = Generation(tiny_gem, retriever, vocabulary, "guided", "gem", 0)
    (brief,) = generation.briefs(range(1), {}, 1, Counter())
    policy, task = policies.GemPolicy(generation, Random(0)), policies.Task(brief, brief.prompt.candidates[0])
    before = Counter(episode.actions[0] for episode in policy.complete([(task, ())] * 40))
    wanted = before.most_common(2)[1][0]
    learner = Tdgpn(policy, lambda tried: [float(e.actions[0] == wanted) for e in tried], Settings(0.1), Random(0))
    for _ in range(12):
        learner.iterate([task] * 8)
    assert sum(episode.actions[0] == wanted for episode in policy.complete([(task, ())] * 40)) > before[wanted] + 10


@pytest.mark.slow
@pytest.mark.parametrize("learn", [True, False])
def test_a_search_keeps_the_candidate_that_the_checker_accepts(retriever, vocabulary, learn, monkeypatch):
    monkeypatch.setattr(judging, "LEAST_HARDNESS", 0)  # so that each visit has several candidates to choose among
    monkeypatch.setitem(judging.LEAST_NATURAL, "gem", 0)

    def ask(claims):
        return [[Answer("SUPPORTS" if len(claim.text) % 2 else "REFUTES")] for claim in claims]

    budget = QueryBudget(ask, 99)
    search = GemSearch(Generation(load_gem(SHIPPED), retriever, vocabulary, "guided", "gem", 0), budget, 7, learn)
    shard = search.shard(range(4), {})
    accepted = {visit for visit, claim in shard.claims if claim.id in budget.answers and len(claim.text) % 2}
    assert accepted
    assert all(len(shard.kept(0)[visit].text) % 2 for visit in accepted)
    assert {claim.reason for _, claim in shard.claims if claim.id in budget.answers} <= {None, "not_best", "duplicate"}


def test_the_query_budget_is_kept_and_pays_for_nothing_twice(tmp_path):
    asked, claims, path = [], [Claim(str(n), "gem") for n in range(6)], tmp_path / "answers.jsonl"

    def ask(some):
        asked.extend(claim.text for claim in some)
        return [[Answer("REFUTES", (("A", 1),))] for _ in some]

    QueryBudget(ask, 4, path).query([*claims[:2], claims[0]])
    path.write_text(path.read_text() + '{"claim_id": "cut sh')
    answers = QueryBudget(ask, 4, path).query(claims)
    assert answers == [[Answer("REFUTES", (("A", 1),))]] * 4 + [None] * 2
    assert asked == ["0", "1", "2", "3"]


@pytest.mark.parametrize("learn", [True, False])
def test_search_finds_a_checkers_weakness_and_keeps_labels_balanced(retriever, learn):
    def ask(claims):
        """Fooled by short claims, and by any false one: the second must not unbalance the labels."""
        return [
            [Answer(LABELS[c.label == LABELS[0]] if len(c.text) < 60 or c.label == "REFUTES" else c.label)]
            for c in claims
        ]

    budget = QueryBudget(ask, 500)
    pool = Pool(retriever.corpus, retriever, entails=lambda premise, statement: True)
    scores = search_constructed(pool, list(TEMPLATES), lambda sets: sets, budget, 500, learn, Random(0))
    chosen = [claim for claims in best_sets(scores, 48) for claim in claims]
    assert budget.spent == 500
    assert 48 <= len(set(chosen)) == len(chosen) <= 50
    assert fmean(scores[claim] for claim in chosen) > fmean(scores.values()) + 0.15
    counts = Counter((claim.wording, claim.label) for claim in chosen)
    assert all(counts[w, LABELS[0]] == counts[w, LABELS[1]] >= counts[w, LABELS[2]] for w, _ in counts)
    assert max(Counter(claim.attack for claim in chosen).values()) <= 12
    assert max(Counter(fact for claim in chosen for fact in facts_used(claim)).values()) <= 8
