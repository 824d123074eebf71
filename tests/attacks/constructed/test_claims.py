from collections import Counter
from random import Random

import pytest

from attacks.constructed.claims import claim_sets
from attacks.constructed.descriptions import descriptions
from attacks.constructed.pool import Pool
from attacks.constructed.shards import screen
from attacks.constructed.templates import TEMPLATES
from data.claims import LABELS, NOT_ENOUGH_INFO, Claim

WIKI = """
# Ada Marsh
Ada Marsh (7 March 1867 – 4 January 1934) was an English poet. She joined Punch in 1890. She married Bo Cole.
# Bo Cole
Bo Cole (2 May 1880 – 9 June 1950) was a painter. He painted boats.
# Weston
Weston is a town in England. The population was 2,100 at the 2010 census.
# Sutton
Sutton is a town in England. It has a market.
# Odes
Odes is a book by [[Ada Marsh]].
# Duet
Duet is a book by [[Ada Marsh]] and [[Bo Cole]].
"""


def test_what_an_article_does_not_say_is_unverifiable(pool_of, every_claim):
    claims = every_claim(pool_of(WIKI))
    expected = {
        "Ada Marsh died at the age of 66.": "S",
        "Ada Marsh died at the age of 67.": "R",
        "Ada Marsh joined Punch in late 1890.": "N",
        "Ada Marsh married Bo Cole before the age of 30.": "N",
        "Weston had a larger population than Sutton in 2010.": "N",
        "Sutton had a population of more than 1,500 at the 2010 census.": "N",
        "The author of Odes was born in early 1867.": "S",
    }
    assert {text: claims.get(text) for text in expected} == expected
    assert {label for text, label in claims.items() if "Sutton" in text or "Marsh married" in text} == {"N"}


def test_one_term_does_not_tell_how_long_a_post_was_held(pool_of):
    life = "# Al Wu\nAl Wu (born 1933) is a politician who was governor from 1975 to 1979."
    pool = pool_of(f"{life} He served as governor from 1983 to 1991. He served as dean from 1992 to 1999.")
    assert [fact.before for fact in pool.by_page("lengths of time")[0]] == [" served as dean for "]


def test_a_description_needs_one_answer(pool_of):
    corpus = pool_of(WIKI).retriever.corpus
    assert [(d.text, d.described.id) for d in descriptions(corpus, corpus["Odes"])] == [
        ("the author of Odes", "Ada_Marsh")
    ]
    assert list(descriptions(corpus, corpus["Duet"])) == []


def test_nothing_is_built_on_a_fact_that_is_not_confirmed(pool_of):
    pool = pool_of(WIKI, entails=lambda premise, statement: "Ada Marsh" not in statement)
    pages = {claim.wiki_a for claims in claim_sets(pool, list(TEMPLATES), Random(0)) for claim in claims}
    assert "Weston" in pages
    assert pages.isdisjoint({"Ada_Marsh", "Odes"})


def test_sets_are_balanced_and_carry_their_evidence(retriever):
    pool = Pool(retriever.corpus, retriever, entails=lambda premise, statement: True)
    sets = list(claim_sets(pool, list(TEMPLATES), Random(0)))
    assert len({claims[0].attack for claims in sets}) >= 6
    assert Counter(map(len, sets))[3] > 5
    for claims in sets:
        assert sorted((claim.label for claim in claims), key=LABELS.index) == list(LABELS[: max(2, len(claims))])
        assert len({claim.wording for claim in claims}) == 1
        for claim in claims:
            assert bool(claim.evidence) == (claim.label != NOT_ENOUGH_INFO)
            assert retriever.corpus[claim.wiki_a].title in claim.context
            assert all(retriever.corpus[p].line(n) in claim.context for found in claim.evidence for p, n in found)


@pytest.mark.slow
def test_a_set_falls_as_one(sample, vocabulary):
    texts = ["Marie Curie was born in the year 1867.", "Marie Curie was jailed in the year 1900."]
    sound, unsafe = (Claim(text, "kind", "Marie_Curie") for text in texts)
    passing, rejected = screen([[sound], [sound, unsafe]], sample, vocabulary)
    assert (passing, [claim.reason for claim in rejected]) == ([[sound]], ["twin_rejected", "sensitive_matter"])
