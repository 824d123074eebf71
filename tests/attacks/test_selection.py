from collections import Counter
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from attacks.catalogue import ATTACKS, round_robin
from attacks.selection import select
from attacks.shards import Shard, visits
from data.claims import Claim
from filters.variety import Variety

ROTA = ["gem", "gem-support", "gem"]


def world(articles, passing, distinct=10**9):
    """Shards in which each visit's candidate passes by chance."""

    def read(attack, shard):
        claims = []
        for visit in visits(shard):
            random, page = Random(f"{attack}{visit}"), visit % articles
            reason = None if random.random() < passing else "too_short"
            page = page if attack == "gem" else articles - 1 - page
            claims.append(
                (
                    visit - visits(shard).start,
                    Claim(f"{attack} {page} {random.randrange(distinct)}", attack, str(page), reason=reason),
                )
            )
        return Shard(claims, len(claims), len(claims), {})

    return read


def chosen(read, count, articles, round_robin=ROTA):
    return select(read, round_robin, count, dict.fromkeys(round_robin, articles), Variety(strict=False))


@given(st.integers(1, 90), st.integers(1, 90), st.integers(1, 60))
def test_counts_are_exact_and_a_smaller_run_is_a_prefix(articles, count, more):
    read = world(articles, passing=0.6)
    small, large = chosen(read, count, articles), chosen(read, count + more, articles)
    assert len({claim.text for claim in small.kept}) == count
    assert large.kept[:count] == small.kept
    decoded = [
        claim.text
        for attack, shards in small.shards.items()
        for k in range(shards)
        for _, claim in read(attack, k).claims
    ]
    assert Counter(claim.text for claim in small.kept + small.rejected) == Counter(decoded)
    assert all(claim.reason for claim in small.rejected)


def test_attacks_take_turns():
    assert [claim.attack for claim in chosen(world(100, 0.6), 9, 100).kept] == ROTA * 3


def test_claims_are_spread_over_articles_though_most_candidates_fail():
    for turns in (ROTA, ["gem"]):
        assert len({(claim.attack, claim.wiki_a) for claim in chosen(world(200, 0.3), 120, 200, turns).kept}) == 120


def test_a_corpus_that_runs_dry_gives_all_that_it_has():
    selection = chosen(world(3, passing=0.5, distinct=2), 1000, 3)
    assert len(selection.kept) == 12
    assert chosen(world(3, passing=0), 5, 3).kept == []


def test_missing_shards_are_asked_for_and_few_are_wasted():
    made, read = set(), world(5000, passing=0.5)

    progress = []

    def make_all(ready, wanted):
        assert wanted[0] not in made
        progress.append(ready)
        made.update(wanted)

    rounds = dict.fromkeys(ROTA, 5000)
    selection = select(lambda *s: read(*s) if s in made else None, ROTA, 600, rounds, Variety(False), make_all)
    assert selection.kept == chosen(read, 600, 5000).kept
    assert progress[0] is None  # no estimate before there is a rate to go by
    assert 0 < progress[-1] < 600
    assert len(made) <= sum(selection.shards.values()) + 2


def test_gems_claims_are_at_least_half_of_any_run():
    turns = round_robin(ATTACKS) * 3
    assert all(2 * turns[:count].count("constructed") <= count for count in range(1, len(turns)))


def test_twins_are_kept_together_and_no_fact_is_used_more_than_eight_times():
    def read(stream, shard):
        shared = ((("Paris", 0),),)
        made = [
            (
                visit,
                Claim(
                    f"{shard} {visit} {n}",
                    "kind",
                    f"{shard} {visit}",
                    label_source="construction",
                    evidence=shared * (n < 2),
                ),
            )
            for visit in range(9)
            for n in range(3)
        ]
        return Shard(made, 9, 0, {})

    selection = chosen(read, 100, 9, ["constructed"])
    assert len(selection.kept) == 12
    assert {claim.reason for claim in selection.rejected} >= {"overused_fact", "twin_rejected"}
