"""Reading dates in a text, and other ways to say when something happened."""

import calendar
import re
from collections.abc import Callable, Iterator
from datetime import date
from random import Random

from num2words import num2words

from attacks.constructed.intervals import Expression, Interval, Quantity
from data.text.cleaning import MONTH

DATE, LOOSE_DATE = "date", "loose date"  # a loose one is not a whole "in 1998" or "on 5 May 1998"
LATEST_YEAR = 2025  # no claim moves a past event beyond it
DAYS_IN_YEAR = 365.2425

MONTHS = MONTH.strip("(?:)").split("|")
YEAR = r"(?:1\d{3}|20\d\d)"
_DATE = re.compile(
    r"(?P<preposition>\b(?:in|on) )?(?P<the>the )?"
    r"(?P<part>\b(?:early|mid|late|spring|summer|autumn|fall|winter|end|beginning|half|quarter)(?: of)?[ -])?"
    rf"(?:(?P<day>\b\d\d?) (?={MONTH}))?(?:(?P<month>{MONTH})(?: (?P<day_after>\d\d?)\b)?(?:,| of)? )?"
    rf"(?<![\d,.$£€])(?P<year>{YEAR})(?P<decade>(?<=0)s)?\b(?![.,]\d)"
)


def months(year: int, first: int = 1, last: int = 12) -> Interval:
    return Interval(date(year, first, 1).toordinal(), date(year, last, calendar.monthrange(year, last)[1]).toordinal())


def years(first: int, last: int) -> Interval:
    return Interval(months(first).low, months(last).high)


def years_between(earlier: Quantity, later: Quantity, kind: str, undated: bool = False) -> Quantity:
    """Open only if an event is `undated`: a reader takes 1985 to 1991 for six years, though it may be five or seven."""
    known = (later.known - earlier.known) * (1 / DAYS_IN_YEAR)
    value = later.value - earlier.value + 3 if undated else (known.low + known.high) / 2
    return Quantity(kind, known, undated, value, "year")


def _days(found: re.Match[str]) -> Interval:
    year, day = int(found["year"]), found["day"] or found["day_after"]
    if found["decade"]:
        return years(year, year + (9 if year % 100 else 99))  # "the 1900s" may be a century
    if not found["month"]:
        return months(year)
    month = MONTHS.index(found["month"]) + 1
    return Interval(*[date(year, month, int(day)).toordinal()] * 2) if day else months(year, month, month)


def dates_in(text: str) -> Iterator[Quantity]:
    for found in _DATE.finditer(text):
        try:
            known = _days(found)
        except ValueError:  # 30 February
            continue
        length = known.high - known.low
        whole = found["preposition"] and not found["part"] and bool(found["the"]) == bool(found["decade"])
        kind = DATE if whole and length < 4000 else LOOSE_DATE
        part = found["part"] or ""
        yield Quantity(kind, known, length > 31, int(found["year"]), "", part, start=found.start(), end=found.end())


def _near(when: Quantity, step: int, reach: int) -> list[int]:
    """Years that are multiples of `step`, nearest first."""
    year = int(when.value) + 5 * (3000 < when.known.high - when.known.low < 4000)  # the middle of a decade
    near = range(year // step * step - reach * step, year + reach * step + 1, step)
    return sorted((y for y in near if y <= max(year, LATEST_YEAR)), key=lambda y: abs(y + (step - 1) / 2 - year))


def whole_year(when: Quantity) -> Iterator[Expression]:
    for year in _near(when, 1, 3):
        yield Expression(str(year), months(year), months(year))


def part_of_year(when: Quantity) -> Iterator[Expression]:
    for year in _near(when, 1, 2):
        yield Expression(f"early {year}", months(year, 1, 3), months(year, 1, 7))
        yield Expression(f"late {year}", months(year, 10, 12), months(year, 6, 12))


def not_until(when: Quantity) -> Iterator[Expression]:
    """What happened later still did "not happen until" then, on one reading, so only an earlier date refutes it."""
    for year in _near(when, 1, 2):
        yield Expression(f"late {year}", months(year, 10, 12), Interval(low=months(year, 6).low))


def half_of_year(when: Quantity) -> Iterator[Expression]:
    for year in _near(when, 1, 2):
        for name, half in (("first", months(year, 1, 6)), ("second", months(year, 7, 12))):
            yield Expression(f"the {name} half of {year}", half, half)


def part_of_decade(when: Quantity) -> Iterator[Expression]:
    for start in _near(when, 10, 1):
        if start % 100 or start == 2000:
            yield Expression(f"the early {start}s", years(start, start + 2), years(start - 1, start + 5))
            if start + 9 <= LATEST_YEAR:
                yield Expression(f"the mid-{start}s", years(start + 4, start + 6), years(start + 2, start + 8))
                yield Expression(f"the late {start}s", years(start + 7, start + 9), years(start + 4, start + 10))


def century(when: Quantity) -> Iterator[Expression]:
    """Only for what is old enough to be dated so. People put 1900 in either century."""
    for start in _near(when, 100, 1) if when.value < 1900 else ():
        name = num2words(start // 100 + 1, to="ordinal_num")
        yield Expression(f"the {name} century", years(start + 1, start + 99), years(start, start + 100))


def _side(name: str, period: Interval, earlier: bool) -> Expression:
    """Whether the period itself counts is left to the reader, so no claim turns on it."""
    if earlier:
        return Expression(name, Interval(high=period.low - 1), Interval(high=period.high))
    return Expression(name, Interval(low=period.high + 1), Interval(low=period.low))


def month_bound(earlier: bool) -> Callable[[Quantity], Iterator[Expression]]:
    """Months, to follow "before" or "after"."""

    def express(when: Quantity) -> Iterator[Expression]:
        dates = [(year, month) for year in _near(when, 1, 1) for month in range(3, 11)]
        if when.is_open:  # beside a bare year, the nearest month would be March or October, and hint at the label
            Random(when.value).shuffle(dates)
        else:
            dates.sort(key=lambda one: abs(months(*one).low + 15 - when.known.low))
        for year, month in dates:
            yield _side(f"{MONTHS[month - 1]} {year}", months(year, month, month), earlier)

    return express
