import pytest
from hypothesis import given
from hypothesis import strategies as st


def first_five(retriever, claim, *pages):
    return [(found.page, found.line) for found in retriever.candidates(claim, pages)[:5]]


@pytest.mark.parametrize(
    ("claim", "gold"),
    [
        ("Marie Curie was born in Lisbon.", ("Marie_Curie", 1)),
        ("Charles Darwin's studies took him to Glasgow.", ("Charles_Darwin", 1)),
        ("Somebody announced the discovery of polonium.", ("Marie_Curie", 2)),
    ],
)
def test_the_right_sentence_is_among_the_first_five(retriever, claim, gold):
    assert gold in first_five(retriever, claim)


def test_every_named_article_is_searched(retriever):
    claim = "Marie Curie, the Polish and French physicist and chemist born in 1867, never read Moby-Dick."
    assert {"Marie_Curie", "Moby-Dick"} <= {page for page, _ in first_five(retriever, claim)}


def test_wiki_a_and_wiki_b_are_offered_though_the_claim_is_unlike_them(retriever):
    found = retriever.candidates("Marie Curie was a chemist in Paris.", ["Sydney", "Yangtze"])
    assert len(found) == 10
    assert {"Sydney", "Yangtze"} <= {candidate.page for candidate in found}


@given(st.text("ab \"'*:()-%_^AND OR\\", max_size=30))
def test_no_claim_is_read_as_a_query(retriever, noise):
    assert ("Marie_Curie", 1) in first_five(retriever, f"Marie Curie was born in Warsaw {noise}")
    assert len(retriever.candidates(noise)) <= 10
