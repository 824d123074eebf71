import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.claims import Claim
from pipeline.reports.marking import mark_targets


@pytest.mark.parametrize(
    ("marked", "targets", "unused"),
    [
        ("The mayor of Lyon went to the [University of Paris].", ["University of Paris"], []),
        ("Oslo is a port, and it is cold.", ["cold port"], ["cold port"]),
        ("Oslo is [the] capital and the largest city.", ["the"], []),
        ("Oslo is [the] capital and [the] largest city.", ["the", "...", "the"], []),
        ("Oslo is the capital, on [the] [fjord].", ["the", "fjord"], []),
        ("Oslo lies on the fjord of [Oslo].", ["Oslo"], []),
        ("[Oslo] lies on a fjord.", ["Oslo"], []),
        ("The [University of Paris] is in [Paris].", ["Paris", "University of Paris"], []),
        ("It has 1,500 cold-blooded artists.", ["500", "cold", "art"], ["500", "cold", "art"]),
        ("[Straße] and [O’Neill] ([Kraków])", ["STRASSE", "o'neill", "kraków"], []),
    ],
)
def test_only_the_targets_themselves_are_marked(marked, targets, unused):
    text = marked.replace("[", "").replace("]", "")
    found = mark_targets(Claim(text, "gem", target_words=tuple(targets)), "Oslo")
    assert "".join(f"[{part}]" if is_target else part for part, is_target in found.parts) == marked
    assert found.unused == unused


@given(st.text("ab ,.'’ß1-", max_size=30), st.lists(st.text("ab ß1", min_size=1, max_size=4).filter(str.strip)))
def test_marking_keeps_the_text_and_accounts_for_each_target_once(text, targets):
    found = mark_targets(Claim(text, "gem", target_words=tuple(targets)), "a")
    assert "".join(part for part, _ in found.parts) == text
    assert sum(is_target for _, is_target in found.parts) + len(found.unused) == len(targets)
