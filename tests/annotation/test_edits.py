import shutil

import pytest

from data.errors import UserError
from tests.annotation.desk import BIRTH, A, B, C, D, L, N, R
from tests.support import jsonl, rows


@pytest.fixture
def labels(desk):
    desk.collect(desk.page_file("ann.jsonl", "Ann", 1, (A, N), (B, N), (C, N)))
    return desk.run / "labels.jsonl"


def edit(source, target, **first_row):
    one, two, _ = rows(source)
    target.write_text(jsonl(one | first_row, two))
    return target


@pytest.mark.parametrize("in_place", [True, False])
def test_edited_and_deleted_rows_count_and_stay(desk, labels, in_place):
    edited = edit(labels, labels if in_place else desk.folder / "mine.jsonl", label="refutes", evidence="Marie Curie:1")
    assert "rows edited: 1, deleted: 1" in desk.collect(edited).notices()[0]
    later = desk.collect(desk.page_file("bob.jsonl", "Bob", 2, (A, N), (B, N), (C, N)), edited)
    assert "overruled by an edit" in later.notices()[-1]
    assert (desk.settled(), desk.settled("settled_by")) == ({A: R, B: N}, {A: "edited", B: "agreement"})
    assert desk.settled("evidence")[A] == [[BIRTH]]
    shutil.rmtree(next(desk.run.glob("received/000002-*")))
    desk.collect()
    assert desk.settled() == {A: N, B: N, C: N}


def test_edits_that_were_not_handed_in_are_not_written_over(desk, labels):
    before = edit(labels, labels, label=L).read_bytes()
    with pytest.raises(UserError, match="has been edited.*add --labels"):
        desk.collect(desk.page_file("bob.jsonl", "Bob", 2, (D, N)))
    assert labels.read_bytes() == before


def test_a_copy_that_is_out_of_date_overrules_only_where_it_was_edited(desk, labels):
    copy = desk.put("copy.jsonl", labels.read_bytes())
    desk.collect(desk.page_file("ann.jsonl", "Ann", 2, (B, L), (D, N)))
    with pytest.raises(UserError, match="an earlier labels.jsonl"):
        desk.collect(copy)
    desk.collect(edit(copy, copy, label=L))
    assert desk.settled() == {A: L, B: L, D: N}


def test_another_change_to_the_file_is_kept_in_a_copy(desk, labels):
    labels.write_text(jsonl(*(row | {"checked": True} for row in rows(labels))))
    (notice,) = desk.collect().notices()
    assert all(row["checked"] for row in rows(notice.split("kept as ")[1].removesuffix(".")))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": "maybe"}, "unknown label"),
        ({"claim": "Another."}, "new claim"),
        ({"label": R, "evidence": "X:1"}, "no page"),
    ],
)
def test_a_faulty_edit_is_named(desk, labels, change, message):
    with pytest.raises(UserError, match=f"line 1: .*{message}"):
        desk.collect(edit(labels, labels, **change))


def test_a_note_cannot_make_a_vote_an_edit(desk):
    note = ', "settled_by": "edited"'
    desk.collect(desk.page_file("a.jsonl", "Ann", 1, (A, N), note=note), desk.sheet("b.csv", "Bob", (B, N, "", note)))
    assert desk.settled("settled_by") == {A: "single_vote", B: "single_vote"}
