import pytest

from data.text.holes import has_hole


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("It has an area of and a population of 7,412.", True),
        ("At, it is the highest town in the county.", True),
        ("It has about houses.", True),
        ("Its mill is worth £.", True),
        ("It lies about north of Leeds.", True),
        ("The bridge is long and wide.", True),
        ("The wingspan is about 18 to.", True),
        ("It has a population of at least 2,000.", False),
        ("It has about six houses, and hundreds of sheep.", False),
        ("She was a member of, and wrote for, the club.", False),
        ("It is one of the measures of wealth that Harby is known for.", False),
        ("Some, such as vitamin A, are stored.", False),
    ],
)
def test_holes(sentence, expected):
    assert has_hole(sentence) == expected
