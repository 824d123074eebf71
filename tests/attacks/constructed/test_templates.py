"""Each template's labels, against a calculation that reads only the claim's text and shares no code with it."""

import calendar
import re
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from attacks.constructed.pool import Pool
from attacks.constructed.templates import TEMPLATES
from data.articles import Article, Link, Sentence, page_id

WORDS = dict(zip("one two three four five six seven eight nine ten".split(), range(1, 11), strict=True)) | {"a": 1}
SHARES = {"a tenth": 10, "a fifth": 20, "a quarter": 25, "a third": 100 / 3, "half": 50, "two-thirds": 200 / 3}
SHARES |= {"three-quarters": 75, "four-fifths": 80, "nine-tenths": 90}
SIZES = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30.44, "year": 365.25, "decade": 3652.5}
SIZES |= {"mile": 1.609344, "kilometre": 1}


def number(text):
    text = text.replace("twice", "two").replace(",", "").removesuffix(".")
    if share := next((name for name in SHARES if text.startswith(name)), None):
        return SHARES[share]
    first, second = [*text.split(), ""][:2]
    scale = {"million": 1e6}.get(second) or SIZES.get(second.removesuffix("s"), 1)
    return (WORDS.get(first) or float(first.strip("$%."))) * scale


def amount_holds(text, value):
    if not (found := re.search(r"(no more than|more than|less than|fewer than|at least|over|about) (.*)", text)):
        return round(value / SIZES["year"]) == number(re.search(r"(\w+) years", text)[1])
    bound, n = found[1], number(found[2])
    above = {"more than": value > n, "over": value > n, "at least": value >= n, "about": abs(n / value - 1) < 0.15}
    return above.get(bound, value < n)


def date_holds(text, day):
    if found := re.search(r"(\d\d)\w\w century", text):
        return (day.year - 1) // 100 + 1 == int(found[1])
    year = int(re.findall(r"\d{4}", text)[-1])
    if found := re.search(r"(early|mid|late).\d{4}s", text):
        return day.year - year in {"early": range(4), "mid": range(4, 7), "late": range(6, 10)}[found[1]]
    if found := re.search(r"(early|late|first half of|second half of) \d", text):
        return day.year == year and (day.month <= 6) == found[1].startswith(("early", "first"))
    side, month = re.search(r"(before|after|no later than|no earlier than) (\w+) \d", text).groups()
    ours, theirs = (day.year, day.month), (year, list(calendar.month_name).index(month))
    return {"before": ours < theirs, "after": ours > theirs, "no later than": ours <= theirs}.get(side, ours >= theirs)


def age(born, day):
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))


def age_holds(text, years):
    if found := re.search(r"in her (early |mid-|late |)(\w+)ies", text):
        decade = 20 + 10 * "twent thirt fort fift sixt sevent eight ninet".split().index(found[2])
        return (
            years - decade in {"early ": range(4), "mid-": range(4, 7), "late ": range(7, 10), "": range(10)}[found[1]]
        )
    n = int(re.search(r"\d+", text)[0])
    return years < n if re.search("before|under|not yet", text) else years > n if "over" in text else years == n


def holds(text, w):
    """Whether a claim is true in the world `w`."""
    if text.startswith("It is not true that "):
        return not holds(text.removeprefix("It is not true that "), w)
    if " not " in (text := text.removeprefix("It would not be wrong to say that ")) and not re.search(
        "until|yet", text
    ):
        return not holds(text.replace(" not ", " "), w)
    events = {"joined": w.joined, "married": w.married, "died": w.died, "born": w.born}
    happened = [events[verb] for verb in re.findall("joined|married|died|born", text)]
    firms = [{"Acme": w.acme, "Bolt": w.bolt}[name] for name in re.findall("Acme|Bolt", text.replace("Zap", "Acme"))]
    towns = [{"Weston": w.weston, "Easton": w.easton}[name] for name in re.findall("[WE]\\w+ton", text)]
    if "age of" in text or " when " in text:
        return age_holds(text, age(w.born, happened[0]))
    if found := re.search(r"turned (\d+) in (\d+)", text):
        return w.born.year + int(found[1]) == int(found[2])
    if "years after" in text or "year after" in text:
        return amount_holds(text, (happened[0] - happened[1]).days)
    if len(days := happened or firms * ("founded" in text)) == 2:
        return (days[0] < days[1]) == ("before" in text)
    if days:
        return date_holds(text, days[0])
    if len(towns) == 2:
        if " a larger " in text or " a smaller " in text:
            return (towns[0] > towns[1]) == ("larger" in text)
        one, other = towns
        return amount_holds(text, one + other if "combined" in text else one - other if " by " in text else one / other)
    if found := re.search(r"(?:one of the|top) (\w+)", text):
        return w.rank <= number(found[1])
    if found := re.search(r"(?:within|no later than) (?:about )?(.*)", text):
        return abs(number(found[1]) / w.limit - 1) < 0.15
    topics = {"population": sum(towns), "stores": w.stores, "long": w.miles * SIZES["mile"], "land": w.share}
    topics |= {"to pay": w.limit, "served": w.served}
    value = next(value for topic, value in topics.items() if topic in text)
    exact = re.search(r"has (\w+ (?:day|week|hour|month)s?) ", text) or re.search(r"covers ((?:a )?[a-z-]+) of", text)
    return abs(number(exact[1]) / value - 1) < 0.01 if exact else amount_holds(text, value)


def written(day):
    return f"{day.day} {day:%B} {day.year}"


def page(title, *texts, source=""):
    links = (Link("Acme", "Acme"), Link("Ada Marsh", "Ada Marsh")) * (title in ("Zap", "Odes"))
    return Article(page_id(title), tuple(Sentence(n, text, links) for n, text in enumerate(texts)), source)


def pool_for(w):
    """Articles that tell of a world. They give only a bound for Acme's stores, and only the year for Bolt."""
    firm = f"It was founded on {written(w.acme)}.", f"Acme has over {w.least_stores} stores."
    life = (
        f"Ada Marsh ({written(w.born)} – {written(w.died)}) was a poet.",
        f"She joined Punch on {written(w.joined)}.",
        f"She married Bo Cole on {written(w.married)}.",
        f"She served as mayor from {w.joined.year} to {w.joined.year + w.term}.",
    )
    pages = [
        page("Ada Marsh", *life),
        page("Acme", "Acme is a company.", *firm),
        page("Acme (retailer)", "Acme is a retailer.", *firm),
        page("Zap", "Zap is a game developed by Acme."),
        page("Ada Marsh (poet)", *life),
        page("Odes", "Odes is a book by Ada Marsh."),
        page("Bolt", "Bolt is a company.", f"It was founded in {w.bolt.year}."),
        page("Weston", "Weston is a town.", f"The population was {w.weston:,} at the 2010 census."),
        page("Easton", "Easton is a town.", f"The population was {w.easton:,} at the 2010 census."),
        page("Wye", "The Wye is a river.", f"It is {w.miles} miles long.", f"The Wye covers {w.share}% of Welsh land."),
        page("Ely", "Ely is a city.", f"Ely is the {w.rank}th largest city in Kent."),
        page("Hush", "Hush is a song.", f"It peaked at number {w.rank} in Canada."),
        page("Terms", f"Customer must pay all fees within {w.limit} days of the invoice.", source="terms.md"),
    ]
    corpus = SimpleNamespace(follow=lambda link: pages[link.target == "Acme"], called=lambda name: [])
    return Pool(pages, SimpleNamespace(corpus=corpus))


@st.composite
def worlds(draw):
    born, acme = (draw(st.dates(date(1805, 1, 1), date(1880, 1, 1))) for _ in range(2))
    joined, married, died = (
        born + timedelta(draw(st.integers(365 * low, 365 * high))) for low, high in ((20, 25), (30, 45), (60, 90))
    )
    least, term = draw(st.sampled_from([40, 700, 1200])), draw(st.integers(3, 20))
    return SimpleNamespace(
        **{"born": born, "joined": joined, "married": married, "died": died, "acme": acme},
        **{"least_stores": least, "stores": least + 1, "term": term, "served": term * 365.25},
        bolt=acme + timedelta(draw(st.integers(-900, 900))),
        weston=draw(st.integers(9000, 20_000)),
        easton=draw(st.integers(3000, 7000)),
        miles=draw(st.integers(20, 900)),
        share=draw(st.integers(12, 88)),
        rank=draw(st.integers(4, 19)),
        limit=draw(st.sampled_from([2, 3, 14, 21, 28])),
    )


def alike(w):
    """The worlds that the same articles would be true of."""
    for day in range(0, 365, 7):
        bolt, stores = date(w.bolt.year, 1, 1) + timedelta(day), w.least_stores * (1.001 + day / 100)
        yield SimpleNamespace(**vars(w) | {"bolt": bolt, "stores": stores})
    yield SimpleNamespace(**vars(w) | {"bolt": date(w.bolt.year, 12, 31)})


@pytest.mark.parametrize("attack", TEMPLATES)
def test_a_label_is_what_every_possible_world_agrees_on(attack, every_claim):
    seen = {template.name: set() for template in TEMPLATES[attack]}

    @settings(max_examples=8)
    @given(worlds())
    def check(w):
        pool, possible = pool_for(w), list(alike(w))
        for template in TEMPLATES[attack]:
            for text, label in every_claim(pool, [template]).items():
                truths = {holds(text, other) for other in (possible if re.search("Bolt|stores", text) else [w])}
                assert truths == {"S": {True}, "R": {False}, "N": {True, False}}[label], text
                seen[template.name].add(label)

    check()
    assert {name for name, labels in seen.items() if len(labels) < 2} == set()
