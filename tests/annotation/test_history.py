"""Whose word counts, and which of a person's answers is the latest."""

import json
import os
import shutil
import zipfile
from itertools import permutations

import pytest

from data.errors import UserError
from tests.annotation.desk import BIRTH, CLAIMS, LIFE, A, B, C, L, N, R, S
from tests.support import jsonl, make_run, rows


def asks(desk, question, *labels, **options):
    before = desk.stored()
    with pytest.raises(UserError, match=question) as error:
        desk.collect(*labels, **options)
    assert desk.stored() == before
    return str(error.value)


@pytest.mark.parametrize("order", list(permutations(range(3))))
@pytest.mark.parametrize("together", [False, True])
def test_the_latest_time_counts_in_any_order(desk, order, together):
    saves = [[(A, S, BIRTH), (B, N)], [(A, R, BIRTH), (B, L)], [(A, S, BIRTH), (B, None)]]
    files = [desk.page_file(f"in/{n}.jsonl", "Ann", n, *saves[n]) for n in order]
    for some in [files] if together else [[file] for file in files]:
        desk.collect(*some)
    assert desk.settled() == {A: S}


def test_a_sheet_that_is_changed_in_place_counts_each_time(desk):
    for label, note in [(S, "sure"), (R, ""), (S, "sure"), (S, ""), ("", "")]:
        assert desk.collect(desk.sheet("ann.csv", "Ann", (A, label, "Marie Curie:1", note))).problems() == []
        assert desk.settled() == ({A: label} if label else {})
        assert desk.settled("notes").get(A, []) == (["ann: sure"] if note else [])
    assert not list(desk.run.glob("labels-earlier*"))


def test_an_older_sheet_that_is_copied_over_the_newer_is_doubted(desk):
    desk.collect(desk.sheet("ann.csv", "Ann", (A, N)))
    os.utime(older := desk.sheet("ann.csv", "Ann", (A, L)), (1000, 1000))
    asks(desk, "Which is ann's latest word", older)


@pytest.mark.parametrize("second", [(A, L), (A, ""), (A, N, "", "another note")])
def test_two_sheets_that_differ_are_asked_about(desk, second):
    first, other = desk.sheet("one.csv", "Ann", (A, N, "", "note")), desk.sheet("two.csv", "ANN", second)
    asks(desk, "Add --latest FILE", first, other)
    desk.collect(first)
    assert "two.csv, line 2" in asks(desk, "Add --latest FILE", other)
    desk.collect(other, latest=[first])
    assert desk.settled("notes") == {A: ["ann: note"]}
    desk.collect(first, other)
    desk.collect(latest=[other])
    assert desk.settled() == ({A: second[1]} if second[1] else {})


def test_a_sheet_that_is_only_filled_in_further_needs_no_time(desk):
    desk.collect(desk.sheet("in/half.csv", "Ann", (A, R), (B, "")))
    desk.sheet("in/whole.csv", "Ann", (A, R, "Marie Curie:1"), (B, N))
    desk.collect(desk.folder / "in")
    assert desk.settled("evidence") == {A: [[BIRTH]], B: []}


def test_a_withdrawn_label_does_not_come_back_with_an_old_sheet(desk):
    old = desk.sheet("ann.csv", "Ann", (A, N))
    content = old.read_bytes()
    desk.collect(old)
    desk.collect(desk.sheet("ann.csv", "Ann", (A, "")))
    asks(desk, "latest word", desk.put("downloads/ann.csv", content))


def test_a_row_that_is_gone_from_a_file_is_asked_about_unless_it_is_another_batch(desk):
    desk.collect(desk.sheet("ann.csv", "Ann", (A, N), (B, N)))
    asks(desk, "no row", shorter := desk.sheet("ann.csv", "Ann", (A, N)))
    desk.collect(latest=[shorter])
    desk.collect(desk.sheet("ann.csv", "Ann", (C, L)))
    assert desk.settled() == {A: N, C: L}


def test_a_moved_inbox_is_not_a_new_one(desk):
    desk.collect(desk.sheet("in/sheet.csv", "", (A, N)))
    desk.collect((desk.folder / "in").rename(desk.folder / "moved"))
    assert desk.settled("settled_by") == {A: "single_vote"}


def test_files_that_went_into_different_runs(desk):
    other = make_run(desk.folder / "runs" / "two", CLAIMS).folder
    desk.collect(desk.page_file("new.jsonl", "Ann", 9, (A, N)))
    desk.collect(desk.page_file("old.jsonl", "Ann", 1, (A, L)), runs=[other])
    desk.collect(runs=[desk.run, other])
    assert desk.settled(run=other) == {A: N}


@pytest.mark.parametrize("resent_as", ["ann.csv", "again/ann.csv"])
@pytest.mark.parametrize("on_the_page", [False, True])
def test_sending_a_batch_again_does_not_undo_a_second_look(desk, resent_as, on_the_page):
    page = desk.collect(desk.sheet("ann.csv", "Ann", (A, N), (B, "")), desk.sheet("bob.csv", "Bob", (A, L))).second_look
    sent_out = rows(page.with_suffix(".jsonl"))[0]["sent_out"]
    if on_the_page:
        desk.collect(desk.page_file("second.jsonl", "Ann", 0, (A, L), sent_out=sent_out, time="2999-01-01T00:00Z"))
    else:
        desk.collect(desk.sheet("second.csv", "Ann", (A, L), sent_out=sent_out))
    desk.collect(desk.sheet(resent_as, "Ann", (A, N), (B, N)))
    assert desk.settled("settled_by") == {A: "agreement", B: "single_vote"}


def test_an_empty_row_of_a_dispute_sheet_withdraws_nothing(desk):
    desk.collect(desk.sheet("ann.csv", "Ann", (A, N)))
    desk.collect(desk.sheet("second.csv", "Ann", (A, ""), sent_out="2999-01-01T00:00Z"))
    assert desk.settled() == {A: N}


@pytest.mark.parametrize("name", ["Eve (R&D)", "Eve (R + D)", "eve+work@example.org", "C++ Eve", "Eve and sons", "R+D"])
def test_punctuation_makes_no_joint_decision(desk, name):
    desk.collect(
        *(desk.sheet(f"{n}.csv", who, (A, g)) for n, (who, g) in enumerate([("Ann", N), ("Bob", N), (name, L)]))
    )
    assert (desk.settled(), desk.settled("settled_by")) == ({A: N}, {A: "majority"})


def test_a_joint_decision_is_one_voter_in_any_order_and_can_be_withdrawn(desk):
    desk.collect(desk.page_file("a.jsonl", "Ann", 0, (A, N)), desk.page_file("b.jsonl", "Bob", 0, (A, L)))
    for minute, (name, label) in enumerate([("Ann + Bob", N), ("bob + ann", L), ("Bob+Ann", N)], 1):
        desk.collect(desk.page_file(f"{minute}.jsonl", name, minute, (A, label)))
        assert (desk.settled(), desk.settled("settled_by")) == ({A: label}, {A: "joint_decision"})
    assert "overruled by a joint decision" in desk.collect(desk.page_file("a.jsonl", "Ann", 8, (A, L))).notices()[-1]
    desk.collect(desk.page_file("9.jsonl", "Ann + Bob", 9, (A, None)))
    assert desk.settled("settled_by") == {A: "agreement"}


def test_two_voters_joined_by_another_word_are_asked_about(desk):
    desk.collect(desk.sheet("a.csv", "Ann", (A, N)), desk.sheet("b.csv", "Bob", (A, L)))
    asks(desk, "a joint decision", both := desk.sheet("c.csv", "Ann & Bob", (A, L)))
    desk.collect(both, same_person="Ann & Bob=Ann + Bob")
    assert desk.settled("settled_by") == {A: "joint_decision"}


@pytest.mark.parametrize(
    ("names", "whose", "label", "settled_by"),
    [
        (["ann.csv", "ann-corrected.csv"], ["Ann", "Ann"], N, {A: "single_vote"}),
        (["ann/Sheet1.csv", "bob/Sheet1.csv"], ["Ann", "Bob"], L, {}),
        (["ann/Sheet1.csv", "bob/Sheet1.csv"], ["Ann", "Bob"], N, {A: "agreement"}),
    ],
)
def test_unsigned_files_on_the_same_claims_need_names(desk, names, whose, label, settled_by):
    one, other = desk.sheet(names[0], "", (A, N)), desk.sheet(names[1], "", (A, label))
    assert f'--labels "NAME={other}"' in asks(desk, "Whose is", one, other)
    desk.collect(f"{whose[0]}={one}", f"{whose[1]}={other}")
    assert desk.settled("settled_by") == settled_by
    desk.collect(one, other)
    assert desk.settled("settled_by") == settled_by


def test_an_unsigned_file_is_taken_while_nothing_depends_on_its_name(desk):
    desk.collect(desk.sheet("Sheet1.csv", "", (A, N), (B, "")), desk.sheet("other.csv", "", (C, N)))
    desk.collect(desk.sheet("Sheet1.csv", "", (A, N), (B, N)))
    assert desk.settled("settled_by") == dict.fromkeys([A, B, C], "single_vote")
    asks(desk, "Whose is", desk.sheet("Sheet1.csv", "", (A, L), (B, N)))
    asks(desk, "Whose is", desk.sheet("Sheet1.csv", "", (A, ""), (B, "")))
    asks(desk, "Whose is", bob := desk.sheet("bob.csv", "Bob", (A, N), (C, N)))
    (stored,) = desk.run.glob("received/*/other.csv")
    desk.collect(bob, desk.sheet("Sheet1.csv", "Ann", (A, N), (B, N)), f"Cy={stored}")
    assert desk.settled("annotators") == {A: ["ann", "bob"], B: ["ann"], C: ["cy", "bob"]}


def test_a_name_that_contradicts_the_file_is_refused(desk):
    (problem,) = desk.collect(f"Bob={desk.sheet('a.csv', 'Ann', (A, N))}").problems()
    assert "signed 'ann', not 'bob'" in problem


def test_two_names_can_be_made_one_person_and_parted_again(desk):
    desk.collect(desk.page_file("a.jsonl", "Ann", 1, (A, N)), desk.page_file("b.jsonl", "Annie", 2, (A, L)))
    desk.collect(same_person="Annie=Ann")
    desk.collect()
    assert (desk.settled(), desk.settled("annotators")) == ({A: L}, {A: ["ann"]})
    assert len(desk.collect(same_person="Annie=Annie").disputed) == 1


def studio_export(desk, name, minute, *annotations):
    """Each annotation is its id, its user, its label and the minute when it was last changed."""
    time = "2026-01-01T10:{:02}:00.000000Z".format
    finished = [
        {
            "id": n,
            "completed_by": user,
            "updated_at": time(at),
            "result": [{"from_name": "label", "value": {"choices": [g]}}],
        }
        for n, user, g, at in annotations
    ]
    task = {"id": 7, "updated_at": time(minute), "data": {"claim_id": A}, "annotations": finished}
    return desk.put(name, json.dumps([task]))


def test_a_label_studio_user_counts_once_in_all_its_exports(desk):
    desk.collect(studio_export(desk, "new.json", 5, (1, 3, L, 5)))
    brief = {"id": 7, "annotation_id": 1, "annotator": "ann@example.org", "claim_id": A, "label": N}
    desk.collect(desk.put("min.json", json.dumps([brief | {"updated_at": "2026-01-01T10:01:00Z"}])))
    assert (desk.settled(), desk.settled("annotators")) == ({A: L}, {A: ["ann@example.org"]})
    desk.collect(studio_export(desk, "old.json", 2, (2, {"id": 3, "email": "Ann@example.org"}, N, 2), (1, 3, N, 1)))
    desk.collect(desk.page_file("page.jsonl", "Ann", 3, (A, N)), same_person="user 3=Ann")
    assert (desk.settled(), desk.settled("annotators")) == ({A: L}, {A: ["ann"]})


@pytest.mark.parametrize("order", [1, -1])
def test_an_annotation_that_was_deleted_in_label_studio_is_withdrawn(desk, order):
    exports = [
        studio_export(desk, "1.json", 2, (1, 3, L, 1), (2, 4, N, 2)),
        studio_export(desk, "2.json", 5, (2, 4, N, 2)),
    ]
    for export in exports[::order]:
        desk.collect(export)
    assert (desk.settled(), desk.settled("annotators")) == ({A: N}, {A: ["user 4"]})


def test_doccanos_users_are_named_by_its_zip(desk):
    with zipfile.ZipFile(path := desk.folder / "export.zip", "w") as archive:
        for user in ("ann", "bob"):
            archive.writestr(f"{user}.jsonl", jsonl({"claim_id": A, "text": CLAIMS[0].text, "label": [N]}))
    desk.collect(path)
    assert desk.settled("annotators") == {A: ["ann", "bob"]}


def test_one_mistyped_page_costs_only_itself(desk):
    desk.collect(desk.page_file("1.jsonl", "Ann", 1, (A, S, BIRTH), (B, S, BIRTH)))
    typo = ["Marie Curry", 1]
    problems = desk.collect(desk.page_file("2.jsonl", "Ann", 2, (A, S, typo, LIFE), (B, S, typo))).problems()
    assert desk.settled("evidence") == {A: [[LIFE]], B: []}
    assert ["no page 'Marie Curry'" in problem for problem in problems] == [True, True]
    assert desk.collect(desk.page_file("2.jsonl", "Ann", 2, (A, S, BIRTH, LIFE), (B, S, LIFE))).problems() == []
    assert desk.settled("evidence") == {A: [[LIFE, BIRTH]], B: [[LIFE]]}


@pytest.mark.parametrize("recorded_ids", [True, False])
def test_a_joined_run_can_be_renamed_and_moved(desk, recorded_ids):
    other = make_run(desk.folder / "runs" / "two", CLAIMS).folder
    desk.collect(desk.sheet("ann.csv", "Ann", (A, N)))
    desk.collect(runs=[desk.run, other])
    if recorded_ids:
        desk.run = desk.run.rename(desk.run.with_name("renamed"))
        assert len(desk.collect(runs=[other]).settled) == 1
    else:
        (other / "received" / "run-ids.json").unlink()
    moved = shutil.move(desk.run, desk.folder / "elsewhere")
    with pytest.raises(UserError, match="--run-dir NEW_FOLDER,"):
        desk.collect(runs=[other])
    desk.collect(runs=[desk.folder / moved, other])
    assert len(desk.collect(runs=[other]).settled) == 1
