from collections import Counter
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from annotation.ordering import in_batches, shuffled
from data.claims import Claim


def contrast_sets(sizes):
    return [
        Claim(f"Claim {number}, version {version}.", "gem-edit" if version else "gem-support", set_id=f"set {number}")
        for number, size in enumerate(sizes)
        for version in range(size)
    ]


def neighbours(claims):
    return sum(one.set_id == other.set_id for one, other in pairwise(claims))


@given(st.lists(st.integers(1, 5), min_size=1, max_size=12))
def test_claims_of_a_set_are_neighbours_only_where_nothing_can_part_them(sizes):
    claims = contrast_sets(sizes)
    ordered = shuffled(claims)
    assert Counter(ordered) == Counter(claims)
    assert neighbours(ordered) == max(0, 2 * max(sizes) - len(claims) - 1)
    assert shuffled(claims[::-1]) == ordered


@given(st.lists(st.integers(1, 4), min_size=8, max_size=30), st.integers(12, 20))
def test_a_short_last_batch_is_parted_too(sizes, size):
    claims = contrast_sets(sizes)
    batches = list(in_batches(claims, size))
    assert Counter(claim for batch in batches for claim in batch) == Counter(claims)
    assert all(len(batch) <= size and not neighbours(batch) for batch in batches)


def test_the_order_does_not_tell_a_true_claim_from_its_edit():
    first = {}
    for batch in in_batches(contrast_sets([2] * 500), 50):
        for claim in batch:
            first.setdefault(claim.set_id, claim.attack)
    assert 210 < Counter(first.values())["gem-support"] < 290


def test_a_larger_run_repeats_the_full_batches():
    claims = contrast_sets([1, 2, 3] * 20)
    assert list(in_batches(claims[:70], 20))[:3] == list(in_batches(claims, 20))[:3]
