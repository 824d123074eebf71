import re
from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attacks.constructed.claims import FAR, NEAR, construct, triples
from attacks.constructed.descriptions import descriptions
from attacks.constructed.events import age_at_death, events
from attacks.constructed.measures import measures
from attacks.constructed.quantities import gather
from attacks.constructed.shards import screen
from attacks.constructed.templates import TEMPLATES
from data.claims import LABELS, Claim
from data.index.retrieval import Retriever
from data.index.search import Search, build_search
from tests.support import article


@pytest.mark.parametrize(
    ("bracket", "years"),
    [
        ("7 March 1867 – 4 July 1934", [1867, 1934]),
        ("/ˈeɪdə/; March 7, 1867 [a] - July 4, 1934", [1867, 1934]),
        ("born March 7, 1967 in Leeds, England", [1967]),
        ("born Ada Cole; March 7, 1967", [1967]),
        ("c. 1450 – 1520", []),
        ("born 1966 or 1967", []),
        ("baptised 26 April 1564 – 23 April 1616", []),
        ("18 December [O.S. 6 December] 1878 – 5 March 1953", []),
        ("1901–1929", []),
        ("born 30 February 1967", []),
        ("1867 – 1934; reigned 1890 – 1900", []),
    ],
)
def test_only_plain_life_dates_count(bracket, years):
    page = article("Ada Marsh", f"Ada Marsh ({bracket}) was a poet.", "She wrote odes.")
    assert [event.year for event in events(page)] == years


@pytest.mark.parametrize(
    ("sentences", "found"),
    [
        (["Acme is a company founded in 1950 by Bo Li."], [("was founded", 1950)]),
        (["Acme is a company.", "Founded in 1950, it makes nails."], [("was founded", 1950)]),
        (["Acme is a 1950 American comedy film."], [("was released", 1950)]),
        (["Acme is a subsidiary of a firm founded in 1950."], []),
        (["Acme is a company.", "It was founded around 1950."], []),
        (["Acme is a company.", "It was founded in 1950.", "It was incorporated in 1962."], []),
        (["Acme is a company.", "It makes nails.", "It owns Bolt.", "It was founded in 1950."], []),
        (["Acme is a 1950 film.", "It was re-released in 1970."], []),
        (["Acme (1901–1970) was a maker of nails."], []),
        (["Acme (3 May 1901 – 4 June 1970) was a weekly newspaper."], []),
        (["Bo Li (born 1950) and Al Wu (born 1951) are a duo."], []),
    ],
)
def test_a_date_must_be_the_subjects_own_and_its_only_one(sentences, found):
    assert [(event.verb, event.year) for event in events(article("Acme", *sentences))] == found


@pytest.mark.parametrize(("died", "age"), [("6 March 1934", 66), ("7 March 1934", 67), ("1934", None)])
def test_age_at_death(died, age):
    assert age_at_death(*events(article("Ada Marsh", f"Ada Marsh (7 March 1867 – {died}) was a poet."))) == age


def test_two_populations_give_none():
    sentences = ["Kent is a city in Ohio.", "The population was 28,904 at the 2010 census."]
    assert [(m.amount, m.year) for m in measures(article("Kent", *sentences))] == [(28904, 2010)]
    assert measures(article("Kent", *sentences, "Its urban area has a population of 90,000.")) == []


WIKI = """
# Ada Marsh
Ada Marsh (7 March 1867 – 4 January 1934) was an English poet. She was born in [[Weston]].
# Bo Cole
Bo Cole (2 May 1880 – 9 June 1950) was a painter. He painted boats.
# Weston
Weston is a town in England. It was founded in 1702. The population was 2,000 at the 2010 census.
# Easton
Easton is a town in England. The population was 5,000 at the 2010 census.
# Norton
Norton is a town in England. A railway reached it in 1890.
# Sutton
Sutton is a town in England. It has a market.
# Sutton Castle
Sutton Castle is a ruin. The village of Sutton was founded beside it.
# Odes (book)
Odes is a book by [[Ada Marsh]], published in 1899.
# Duet
Duet is a book by [[Ada Marsh]] and [[Bo Cole]].
"""


@pytest.fixture
def small(wiki, tmp_path):
    corpus = wiki(WIKI)
    build_search(corpus, tmp_path / "search")
    return Retriever(corpus, Search(tmp_path / "search"))


def test_descriptions_follow_two_links_and_need_one_answer(small):
    corpus = small.corpus
    assert [(d.text, d.described.id, len(d.evidence)) for d in descriptions(corpus, corpus["Odes (book)"])] == [
        ("the author of Odes", "Ada_Marsh", 1),
        ("the birthplace of the author of Odes", "Weston", 2),
    ]
    assert list(descriptions(corpus, corpus["Duet"])) == []


def test_a_twin_needs_the_whole_corpus_to_be_silent(small):
    pool = gather(small.corpus, small)
    unfounded = {silence.page: silence.latest for silence in pool.silences["named"] if silence.matter == "was founded"}
    assert set(unfounded) == {"Easton", "Norton"}
    assert unfounded["Norton"] < 1890
    assert [event.subject for event in pool.events["sense"]] == ['the book called "Odes"']


# What each wording says of a subject's year y, written out apart from the product's own table.
MEANINGS = {
    "{it} {did_not} in {n}.": lambda y, n: y != n,
    "{it} {did} no later than {n}.": lambda y, n: y <= n,
    "It is a myth that {it} {did} in {n}.": lambda y, n: y != n,
    "It is not true that {it} {did_not} in {n}.": lambda y, n: y == n,
    "It is not false that {it} {did_not} in {n}.": lambda y, n: y != n,
    "It is untrue that {it} {did_not} before {n}.": lambda y, n: y < n,
    "The year in which {it} {did}, plus ten, is {n}.": lambda y, n: y + 10 == n,
    "The last full calendar year before {it} {did} was {n}.": lambda y, n: y - 1 == n,
    "The year {n} had already ended when {it} {did}.": lambda y, n: y > n,
    "{it} {did} in {n} at the earliest.": lambda y, n: y >= n,
}
BY_TEXT = {wording.text: wording for wordings in TEMPLATES.values() for wording in wordings}


@pytest.fixture(scope="module")
def pool(retriever):
    return gather(retriever.corpus, retriever)


@given(st.sampled_from(sorted(MEANINGS)), st.sampled_from(LABELS[:2]), st.sampled_from([NEAR, FAR]), st.integers())
def test_a_label_follows_from_the_evidence(pool, sample, text, label, strays, seed):
    random = Random(seed)
    claim = next(filter(None, (construct(pool, "kind", BY_TEXT[text], label, strays, random) for _ in range(99))))
    (((page, line),),) = claim.evidence
    years = re.findall(r"\b\d{4}\b", sample[page].line(line))
    year, shown = int(years[bool(re.search(r"\bdied?\b", claim.text))]), int(re.findall(r"\d{4}", claim.text)[-1])
    assert MEANINGS[text](year, shown) == (label == "SUPPORTS")


def test_comparisons_across_two_articles(small):
    pool, random = gather(small.corpus, small), Random(0)
    texts = [
        "{it} {did} before {it2} {did2}.",
        "More people lived in {it} than in {it2} at the {year} census.",
        "{it} died at the age of {n}.",
    ]
    made = (
        construct(pool, "kind", BY_TEXT[text], label, NEAR, random)
        for text in texts
        for label in LABELS[:2]
        for _ in range(150)
    )
    labels = {claim.text: claim.label for claim in made if claim}
    expected = {
        "Ada Marsh was born before Bo Cole.": "SUPPORTS",
        "Bo Cole was born before Ada Marsh.": "REFUTES",
        "Bo Cole died before Ada Marsh.": "REFUTES",
        "More people lived in Easton than in Weston at the 2010 census.": "SUPPORTS",
        "More people lived in Weston than in Easton at the 2010 census.": "REFUTES",
        "Ada Marsh died at the age of 66.": "SUPPORTS",
        "Ada Marsh died at the age of 67.": "REFUTES",
    }
    assert {text: labels.get(text) for text in expected} == expected


def test_labels_are_balanced_within_each_wording(pool):
    claims = [claim for made in triples(pool, list(TEMPLATES), Random(0)) for claim in made]
    counts = Counter((claim.wording, claim.label) for claim in claims)
    assert len({claim.attack for claim in claims}) >= 6
    assert all(len({counts[wording, label] for label in LABELS}) == 1 for wording, _ in counts)
    assert all(bool(claim.evidence) == (claim.label != "NOT ENOUGH INFO") for claim in claims)


@pytest.mark.slow
def test_a_triple_falls_as_one(sample, vocabulary):
    texts = ["Marie Curie was born in the year 1867.", "Marie Curie was jailed in the year 1900."]
    sound, unsafe = (Claim(text, "kind", "Marie_Curie") for text in texts)
    passing, rejected = screen([[sound], [sound, unsafe]], sample, vocabulary)
    assert (passing, [claim.reason for claim in rejected]) == ([[sound]], ["twin_rejected", "sensitive_matter"])
