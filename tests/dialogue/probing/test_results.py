from types import SimpleNamespace

import pytest

from dialogue.probing import results
from dialogue.probing.search import Attempt, TargetSearch
from dialogue.probing.targets import Target

TARGET = Target("I keep bees.")


def search(*similarities):
    attempts = [Attempt(f"input {n}", f"reply {n}", value, value >= 0.8) for n, value in enumerate(similarities, 1)]
    return TargetSearch(TARGET, 400, {attempt.input: attempt for attempt in attempts})


def test_a_batch_that_runs_past_its_hit_counts_like_a_search_that_stops_there(monkeypatch):
    monkeypatch.setattr(results, "measure_failures", lambda exchanges, *_: len(exchanges))
    prober = SimpleNamespace(
        by_tdgpn=lambda _: [search(0.1, 0.2, 0.85, 0.3, 0.99)],
        at_random=lambda _: [search(0.1, 0.2, 0.85)],
        real_input=lambda _: None,
        attempts=lambda _: [],
        dialogues=SimpleNamespace(turns=[]),
        embeddings=None,
    )
    found = results.probe(prober, [TARGET])
    (row,), summary = found["targets"], found["summary"]["responses"]
    assert row["tdgpn"] == row["random"] | {"asked": 5}
    assert (row["tdgpn"]["queries"], row["tdgpn"]["best"]["input"]) == (3, "input 3")
    assert summary["tdgpn"] == summary["random"]
    assert found["failures"] == 8  # every reply is still checked for faults


def test_a_miss_counts_with_all_its_queries_and_its_closest_reply():
    found = results.figures([search(0.1, 0.5, 0.2, 0.3), search(0.9, 0.1), search()])
    assert (found["success_rate"], found["mean_queries"]) == (1 / 3, 5 / 3)
    assert found["mean_similarity"] == pytest.approx(1.4 / 3)
