"""Runs that were labelled under release 0.2.0, whose stored files have no receipts."""

import pytest

from annotation.received import digest_of
from tests.annotation.desk import BIRTH, A, B, C, D, L, N, R, S


@pytest.fixture
def inbox(desk):
    files = [
        desk.sheet("in/batch-001-ann.csv", "", (A, S, "Marie Curie:1", "sure"), (B, N), (C, N), (D, N)),
        desk.sheet("in/bob.csv", "", (A, S), (B, L), (C, L)),
        desk.sheet("in/ann_v2.csv", "", (A, S), (B, N), (C, ""), (D, L)),
        desk.sheet("in/both.csv", "Ann and Bob", (B, L)),
        desk.sheet("in/eve.csv", "Eve (R&D)", (D, L)),
    ]
    for number, path in enumerate(files, 1):
        desk.put(desk.run / "received" / f"{number:06}-{digest_of(path.read_bytes())}" / path.name, path.read_bytes())
    return desk.folder / "in"


def test_their_results_stay_when_the_same_inbox_is_collected_again(desk, inbox):
    for labels in ([], [inbox]):
        assert [claim.id for claim in desk.collect(*labels).disputed] == [C]
        assert desk.settled() == {A: S, B: L, D: L}
        assert desk.settled("settled_by") == {A: "agreement", B: "joint_decision", D: "joint_decision"}
        assert desk.settled("annotators")[D] == ["ann", "eve (r&d)"]
        assert (desk.settled("evidence")[A], desk.settled("notes")[A]) == ([[BIRTH]], ["ann: sure"])


def test_new_votes_replace_the_same_peoples_old_ones(desk, inbox):
    desk.collect(desk.page_file("1.jsonl", "Bob", 1, (C, N)), desk.page_file("2.jsonl", "Bob + Ann", 1, (B, R, BIRTH)))
    desk.collect(latest=[inbox / "batch-001-ann.csv"])
    assert desk.settled() == {A: S, B: R, C: N, D: L}
    assert desk.settled("annotators")[C] == ["ann", "bob"]
