from collections import Counter
from random import Random

import pytest

from attacks.constructed.claims import Taken, claim_set, claim_sets
from attacks.constructed.descriptions import descriptions
from attacks.constructed.pool import Pool
from attacks.constructed.shards import screen
from attacks.constructed.templates import TEMPLATES
from data.claims import LABELS, NOT_ENOUGH_INFO, SUPPORTS, Claim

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


def test_an_undated_event_lies_within_a_lifetime(pool_of, every_claim):
    life = "# Al Wu\nAl Wu (2 May 1900 – 9 June 1938) was a poet. He joined Punch in 1933. He married Bo Cole."
    claims = every_claim(pool_of(life))
    assert claims["Al Wu was under 35 when he married Bo Cole."] == "N"
    assert claims["Al Wu turned 30 in 1930."] == "S"
    decided = ("under 40 when he married", "over 40 when he married", "forties when he married", "turned 40")
    assert [text for text in claims if any(words in text for words in decided)] == []


@pytest.mark.parametrize(("more", "label"), [("He writes odes.", "N"), ("He was young then.", None)])
def test_an_age_is_open_where_nothing_tells_of_a_birth(pool_of, every_claim, more, label):
    claims = every_claim(pool_of(f"# Al Wu\nAl Wu is a poet. He joined Punch in 1933. {more}"))
    assert claims.get("Al Wu joined Punch at the age of 32.") == label


def test_a_wrong_limit_is_one_that_is_right_elsewhere(pool_of):
    limits = dict(zip("abcdef", (14, 14, 14, 28, 28, 28), strict=True))
    pool = pool_of(
        "".join(f"# Form {name}\nYou will get form {name} after {days} days.\n" for name, days in limits.items())
    )
    (template,) = (one for one in TEMPLATES["paraphrase"] if one.source == "fixed")
    taken = Taken(words=Counter({("two weeks", SUPPORTS): 3, ("four weeks", SUPPORTS): 3}))
    claims = [claim for n in range(6) for claim in claim_set(pool, "paraphrase", template, False, Random(n), taken)]
    assert Counter(claim.text.split()[-2] for claim in claims if claim.label != SUPPORTS) == {"two": 3, "four": 3}


def test_only_the_facts_of_a_finished_set_are_put_to_the_model(pool_of):
    asked = []
    pool = pool_of(WIKI, entails=lambda premise, statement: not asked.append(statement))
    (template,) = (one for one in TEMPLATES["paraphrase"] if one.source == "birthdays")
    assert claim_set(pool, "paraphrase", template, True, Random(0), Taken(), whole=True) == asked == []
    assert len(claim_set(pool, "paraphrase", template, True, Random(0), Taken())) == len(asked) == 2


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
