from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attacks.constructed.certainty import is_certain, model_entails
from attacks.constructed.facts import Ground, as_sentence
from attacks.constructed.stated import facts_of, quantities_in
from attacks.constructed.units import UNITS, factor, written
from data.articles import Article, Sentence
from tests.support import article


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("It cost US$1.5 million.", [("money", 1.5e6, "US$", "")]),
        ("It has over 700 small islands.", [("count", 700, "small islands", "over")]),
        ("within thirty days", [("duration", 30, "day", "within")]),
        ("about 12.5 percent of 40 km2", [("percent", 12.5, "%", "about"), ("measure", 40, "square kilometre", "")]),
        ("on May 5, 1959", [("date", 1959, "", "")]),
        ("in late 1959", [("loose date", 1959, "", "late ")]),
        ("Ely is the third-largest city in Kent", [("rank", 3, "largest city", "")]),
        ("version 3.1, a 10-day trip and five hundred dollars", []),
    ],
)
def test_quantities_are_read(text, found):
    assert [(q.kind, q.value, q.unit, q.qualifier) for q in quantities_in(text)] == found


@given(st.integers(2, 10**9), st.sampled_from(["$", "%", *sorted(UNITS.keys() - {"lb"})]))
def test_a_written_amount_is_read_back(number, unit):
    number = number % 99 + 1 if unit == "%" else number
    (amount,) = quantities_in(written(number, unit))
    assert (amount.value, amount.unit) == (pytest.approx(number), unit)


@given(st.lists(st.sampled_from([*"0 1 31 1999 0000 0.0 9,9 , . $ % on in from to May days over of was It".split()])))
def test_any_text_can_be_read(words):
    text = " ".join(words)
    assert all(text[quantity.start : quantity.end] for quantity in quantities_in(text))
    facts_of(Article("Notes", (Sentence(0, f"You have {text}."),), "notes.md"))


def test_every_unit_converts():
    assert all(factor(name, other) > 0 for name, unit in UNITS.items() for other in unit.converts_to)
    assert (factor("decade", "year"), factor("week", "day"), factor("acre", "hectare")) == pytest.approx(
        (10, 7, 0.4047), rel=1e-3
    )


@pytest.mark.parametrize(
    ("bracket", "years"),
    [
        ("7 March 1867 – 4 July 1934", [1867, 1934]),
        ("/ˈeɪdə/; March 7, 1867 - July 4, 1934", [1867, 1934]),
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
    assert [fact.quantity.value for fact in facts_of(page)] == years


@pytest.mark.parametrize(
    ("sentences", "clauses"),
    [
        (["It was founded in 1950 by Bo Li, who ran it."], ["Acme was founded by Bo Li X"]),
        (["In 1950, Acme bought Bolt and closed its mill."], ["Acme bought Bolt X"]),
        (["It has 40 stores, which sell nails."], ["Acme has X stores"]),
        (["In 1950, Acme announced plans to buy Bolt."], []),
        (["It was founded around 1950."], []),
        (["It owns a bank.", "It was founded in 1950."], []),
        (["The city was founded in 1805."], []),
        (["It won a prize in 1950."], []),
        (["In 1950, it was sued and cleared of fraud."], []),
        (["It has 40 to 60 stores."], []),
        (["It hosts 40 fairs and 900 guests each year."], []),
        (["It has 40 stores and the area is 9 acres."], ["Acme has X stores"]),
        (["The Acme brand has 40 stores."], []),
        (["It resigned from the Guild in 1960."], ["Acme resigned from the Guild X"]),
    ],
)
def test_a_clause_must_stand_alone_and_be_the_subjects_own(sentences, clauses):
    page = article("Acme", "Acme is a company in the city of Kent.", *sentences)
    assert [fact.clause("X") for fact in facts_of(page)] == clauses


RULES = """
# Terms
You must pay all fees within 21 days of the invoice.

You may appeal for up to 14 days.

Send the form within 28 days.

This takes 35 days.

The plan costs $500 per month.

If you lead a team, you are expected to bill at least 80% of your time.

You can take 3 days of leave.

Each member can request up to 80 hours of leave.

You are entitled to 12 weeks of parental leave.

We might answer after 14 days.

We have not sold your data in the past 12 months.

## Example

Your badge expires two years after it is issued.

## Cookies

| Name | Expiry |
|---|---|
| Visitor | 24 months |
"""


def test_rules_keep_their_limits(pool_of, every_claim):
    claims = every_claim(pool_of(RULES))
    expected = {
        "You must pay all fees within three weeks of the invoice.": "S",
        "You must pay all fees within two weeks of the invoice.": "R",
        "You must pay all fees within six weeks of the invoice.": None,  # it follows, but is not the rule
        "You must pay all fees no later than three weeks after the invoice.": "S",
        "You have more than 20 days after the invoice to pay all fees.": "S",
        "You have more than four weeks after the invoice to pay all fees.": "R",
        "You may appeal for up to four weeks.": "R",
        "You may appeal for up to one week.": None,
        "If you lead a team, you are expected to bill at least four-fifths of your time.": "S",
        "If you lead a team, you are expected to bill at least half of your time.": None,
        "You can take 72 hours of leave.": None,
        "You are entitled to more than ten weeks of parental leave.": "S",
        "You are entitled to more than three months of parental leave.": "R",
        "The plan costs $6,000 a year.": "S",
        "The plan costs $3,000 a year.": "R",
        'The expiry listed for "Visitor" is two years.': "S",
    }
    assert {text: claims.get(text) for text in expected} == expected
    assert [text for text in claims if text.startswith(("Send", "This", "We ", "Your badge"))] == []
    assert [text for text in claims if "request up to 3" in text] == []


@pytest.mark.parametrize(
    ("rule", "claim"),
    [
        (
            "We will promptly notify the owner if a key leaks.",
            "We will notify the owner within three weeks if a key leaks.",
        ),
        (
            "Return your laptop to the front desk.",
            "You should return your laptop to the front desk within three weeks.",
        ),
        ("We will notify the owner immediately.", None),
        ("We will not notify the owner.", None),
        ("You can contact the owner.", None),
        ("We will notify the owner who holds the key.", None),
        ("We will notify the owner. This takes two days.", None),
        ("We will notify the owner.\n# Owners\nWe notify an owner after 5 business days.", None),
    ],
)
def test_a_limit_that_no_rule_states_is_open(pool_of, rule, claim):
    pool = pool_of(f"# Fees\nYou must pay all fees within 21 days of the invoice.\n# Keys\n{rule}")
    silent = [fact for facts in pool.by_page("fixed") for fact in facts if fact.is_silent and pool.is_open(fact)]
    assert [as_sentence(fact.clause("within three weeks")) for fact in silent] == [claim] * bool(claim)


@pytest.mark.parametrize(
    ("elsewhere", "narrowed"),
    [
        ("", False),
        ("Its first shop opened in March 1950.", True),
        ("\n# Kent\nAcme was founded here in the spring of 1950.", True),
        ("\n# Kent\nBolt was founded here in May 1950.", False),
    ],
)
def test_a_month_is_open_only_where_the_corpus_says_no_more(pool_of, elsewhere, narrowed):
    pool = pool_of(f"# Acme\nAcme is a company. It was founded in 1950. {elsewhere}")
    assert pool.is_open(pool.by_page("events")[0][0]) != narrowed


def test_a_date_that_the_article_gives_otherwise_is_not_certain():
    sentences = ["Acme is a company.", "It was founded in 1950.", "Some say that it was founded in 1948."]
    facts = [facts_of(article("Acme", *sentences[:count]))[0] for count in (2, 3)]
    assert [is_certain(fact.grounds[0], lambda premise, statement: True) for fact in facts] == [True, False]


WRONG = (Path(__file__).parent / "wrong-facts.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_misleading_articles_give_no_wrong_fact(pool_of):
    pool = pool_of(WRONG, model_entails)
    facts = [fact for facts in pool._facts.values() for page in facts.values() for fact in page]
    certain = {fact.subject for fact in facts if pool.confirm(fact)}
    assert certain == {"the architect Tom Hale", "the ice hockey player Tom Hale"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "statement", "certain"),
    [
        ("Blue Hour is a 1968 film. It was never released.", "Blue Hour was released in 1968.", False),
        ("Norland (1 December 1918 – 27 April 1992) was a country in Europe.", "Norland is a person.", False),
        ("Ada Marsh (born 7 March 1967) is a poet.", "Ada Marsh was born on 7 March 1967.", True),
    ],
)
def test_the_model_confirms_a_plain_statement(text, statement, certain):
    page = article(statement.split(" was ")[0].split(" is ")[0], text)
    assert is_certain(Ground(page, page.sentences[0], statement), model_entails) == certain
