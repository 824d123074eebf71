import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.articles import page_id
from data.labels import Unreadable, check_evidence, cite, read_evidence, read_label


@pytest.mark.parametrize(
    ("written", "label"),
    [
        (" supports ", "SUPPORTS"),
        ("Not Enough Info", "NOT ENOUGH INFO"),
        ("not_enough_info", "NOT ENOUGH INFO"),
        ("NEI", "NOT ENOUGH INFO"),
        (["REFUTES", "REFUTES"], "REFUTES"),
        ("Language\xa0error", "LANGUAGE ERROR"),
        ([], None),
        (" ", None),
        (None, None),
    ],
)
def test_labels_as_people_write_them(written, label):
    assert read_label(written) == label


@pytest.mark.parametrize("written", ["maybe", "N/A", "SUPPORTS?", 1, True, ["SUPPORTS", "REFUTES"], "supports/refutes"])
def test_doubtful_labels_are_refused(written):
    with pytest.raises(Unreadable):
        read_label(written)


ONE, OTHER = ("Paris", 0), ("Star_Wars-COLON-_A_-LRB-film-RRB-", 12)


@pytest.mark.parametrize(
    ("written", "sets"),
    [
        (["Paris", 0], [[ONE]]),
        ([["Paris", "0 "], list(OTHER)], [[ONE, OTHER]]),
        ([[[None, None, "Paris", 0]], [[7, 8, *OTHER]]], [[ONE], [OTHER]]),
        ([{"page": "Paris", "line": 0.0}], [[ONE]]),
        ("Paris:0; Star Wars: A (film):12", [[ONE, OTHER]]),
        ("Paris, 0\nStar Wars: A (film) line 12", [[ONE, OTHER]]),
        ("[Paris:0] [Star Wars: A (film):12]", [[ONE, OTHER]]),
        ('[["Paris", 0]]', [[ONE]]),
        ("Paris, Texas:3, Apollo 11:2", [[("Paris,_Texas", 3), ("Apollo_11", 2)]]),
        ([[[78937, None, None, None]]], []),
        ("", []),
    ],
)
def test_evidence_as_people_write_it(written, sets):
    assert [list(found) for found in read_evidence(written)] == sets


@pytest.mark.parametrize(
    "written", ["Paris", "Apollo 11", "1-3", "1, 2", [1, 2], 4, [["Paris"]], [["Paris", 1.5]], [["Paris", None]]]
)
def test_doubtful_evidence_is_refused(written):
    with pytest.raises(Unreadable):
        read_evidence(written)


@given(
    st.text("Aé1,:;() ", min_size=1, max_size=12).filter(str.strip), st.integers(0, 500), st.text("a;:1, ", max_size=20)
)
def test_a_citation_reads_back(title, line, text):
    assert read_evidence([cite(page_id(title), line, f"A{text}")]) == (((page_id(title), line),),)


def test_evidence_is_checked_against_the_corpus(sample):
    assert check_evidence(read_evidence("marie curie:1"), sample) == ((("Marie_Curie", 1),),)
    for written, message in {
        "Marie Curry:1": "no page 'Marie Curry'",
        "Marie Curie:9": "no sentence at line 9",
    }.items():
        with pytest.raises(Unreadable, match=message):
            check_evidence(read_evidence(written), sample)
