import pytest
from hypothesis import given
from hypothesis import strategies as st

from attacks.generated.edits import find_edit

TRUE = "In May 1901, Ada Marsh sold 1,200 odes to Tom, who must print them."


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("1901", "1910", ("1901", "1910", "date")),
        ("1,200", "1,250", ("1,200", "1,250", "number")),
        ("Marsh", "Cole", ("Marsh", "Cole", "name")),
        ("must", "may", ("must", "may", "wording")),
        ("odes", "signed odes", ("", "signed", "addition")),
        ("Marsh sold 1,200 odes to Tom", "Tom sold 1,200 odes to Marsh", (..., ..., "swap")),
    ],
)
def test_an_edit_names_its_old_words_its_new_ones_and_its_kind(old, new, expected):
    edit = find_edit(TRUE, TRUE.replace(old, new))
    assert (edit.old, edit.new, edit.kind) == ((old, new, "swap") if ... in expected else expected)
    assert edit.original == TRUE


@given(*[st.lists(st.sampled_from(["a", "b", "cc"]), max_size=6)] * 2)
def test_putting_the_new_words_for_the_old_gives_the_edited_claim(one, other):
    edit = find_edit(" ".join(one), " ".join(other))
    old, new = edit.old.split(), edit.new.split()
    starts = (start for start in range(len(one) + 1) if one[start : start + len(old)] == old)
    assert other in [one[:start] + new + one[start + len(old) :] for start in starts]
    assert not (old and new and (old[0] == new[0] or old[-1] == new[-1]))
