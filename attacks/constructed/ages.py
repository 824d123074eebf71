"""How old someone was at an event, worked out from its date and the birth's, and ways to say so."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from num2words import num2words

from attacks.constructed.dates import DATE, LATEST_YEAR, dates_in, months, years_between
from attacks.constructed.facts import BORN, DIED, Fact, Ground
from attacks.constructed.intervals import Expression, Interval, Quantity
from data.text.subjects import pronoun, subject_of

AGE = "age"
YOUNGEST, OLDEST, OLDEST_GUESS = 15, 100, 60  # the last is for an event with no date
FIRST_EVENT = 32  # a plausible age at the first event of an article that gives no birth
_HINT_OF_AGE = re.compile(r"(?i)\b(?:born|birth\w*|aged?|old\w*|young\w*|teen\w*|child\w*)\b|\(\D*\d")
# Years into a decade of life: from and to which a part of it surely runs, and from and to which it possibly does.
_PARTS = {"early ": (0.01, 3.9, -1, 6.5), "mid-": (4, 6.9, 2, 9), "late ": (7, 9.9, 4, 11), "": (0.01, 9.9, -1, 11)}


def _ages(birth: Fact, events: Sequence[Fact]) -> Iterator[Fact]:
    end = min((event.quantity.known.high for event in events if event.before == DIED), default=Interval().high)
    for event in events:
        age = years_between(birth.quantity, event.quantity, AGE, event.is_silent)
        alive = age.value < OLDEST_GUESS if event.is_silent else event.quantity.known.high <= end
        if alive and YOUNGEST < age.value < OLDEST and not event.before.startswith((BORN, " was posthumously")):
            yield replace(event, quantity=age, grounds=tuple(dict.fromkeys(event.grounds + birth.grounds)))


def _birthdays(birth: Fact, events: Sequence[Fact]) -> Iterator[Fact]:
    """Only those before a death or, for someone who still "is", before the last year that the article speaks of."""
    living = " was " not in birth.article.sentences[0].text and " died" not in birth.article.text
    ends = dates_in(birth.article.text) if living else (event.quantity for event in events if event.before == DIED)
    last = min(LATEST_YEAR, max((when.value for when in ends), default=0))
    for age in range(30, 90, 10):
        if (year := int(birth.quantity.value) + age) < last:
            yield replace(birth, before=f" turned {age} ", quantity=Quantity(DATE, months(year), value=year))


def _unknown_ages(events: Sequence[Fact]) -> Iterator[Fact]:
    """Where nothing tells when a person was born, a dated event leaves the age open."""
    article = events[0].article
    first, unknown = article.sentences[0], Quantity(DATE, Interval(), True)
    if subject_of(article).is_person and not _HINT_OF_AGE.search(article.text) and not any(dates_in(first.text)):
        birth, start = Ground(article, first, first.text, unknown, "born"), min(e.quantity.value for e in events)
        for event in events:
            age = Quantity(AGE, Interval(), True, min(FIRST_EVENT + event.quantity.value - start, OLDEST_GUESS), "year")
            yield replace(event, quantity=age, grounds=(*event.grounds, birth), is_silent=True)


def age_facts(events: Sequence[Fact]) -> Iterator[tuple[str, Fact]]:
    """One article's events as ages, each with the name under which templates ask for it."""
    if not events:
        return
    birth, who = next((event for event in events if event.before == BORN), None), pronoun(events[0].article)
    yield from (("birthdays", fact) for fact in _birthdays(birth, events)) if birth else ()
    for fact in _ages(birth, events) if birth else _unknown_ages(events):
        yield from [("ages", fact)] * (not fact.after)
        if who and fact.before != DIED:  # a death is never undated, so "when he died" would hint at the label
            then = replace(fact, before=" was ", after=f" when {who}{fact.before.rstrip()}{fact.after}")
            yield "ages when", then
            yield "decades of life", replace(then, before=f" was in {'his' if who == 'he' else 'her'} ")


def exact_age(words: str, age: Quantity) -> Iterator[Expression]:
    """A wrong age may be the mere difference of the years, where the birthday had not yet come."""
    for off in (0, 1, -1, 2, -2, 3, -3):
        year = int(age.value) + off
        yield Expression(words.format(year), Interval(year + 0.01, year + 0.99), Interval(year - 0.01, year + 1.01))


def age_bound(words: str, above: bool, age: Quantity) -> Iterator[Expression]:
    """No claim turns on the year of the birthday itself, in which readers who subtract years would differ."""
    for birthday in sorted(range(20, 100, 5), key=lambda birthday: abs(birthday - age.value))[:3]:
        under, over = birthday - 0.6, birthday + 1
        bounds = (Interval(low=over), Interval(low=under)) if above else (Interval(high=under), Interval(high=over))
        yield Expression(words.format(birthday), *bounds)


def decade_of_life(age: Quantity) -> Iterator[Expression]:
    """ "Early thirties"."""
    for start in sorted(range(20, 100, 10), key=lambda start: abs(start + 5 - age.value))[:2]:
        name = str(num2words(start)).removesuffix("y") + "ies"
        for part, (low, high, least, most) in _PARTS.items():
            yield Expression(part + name, Interval(start + low, start + high), Interval(start + least, start + most))
