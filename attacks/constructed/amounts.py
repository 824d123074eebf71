"""Reading amounts in a text: money, counts, percentages, durations, measures and ranks."""

import re
from collections.abc import Iterable, Iterator
from math import inf

from attacks.constructed.dates import YEAR
from attacks.constructed.intervals import Interval, Quantity
from attacks.constructed.units import (
    CURRENCY,
    DURATIONS,
    NUMBER_WORDS,
    ORDINAL_WORDS,
    PERCENT_SIGN,
    PERIODS_IN_YEAR,
    SCALES,
    SPELLINGS,
)
from data.text.words import FUNCTION_WORDS

MONEY, COUNT, PERCENT, DURATION, MEASURE = AMOUNTS = ("money", "count", "percent", "duration", "measure")
RANK, PLACING = "rank", "placing"  # "the third-largest city", and "peaked at number 3"

AT_LEAST = ("at least", "a minimum of", "no less than", "no fewer than")
AT_MOST = ("at most", "up to", "within", "a maximum of", "no more than", "no later than", "in no more than")
ABOVE = ("more than", "over", "greater than", "longer than", "in excess of", "exceeding", "beyond", *AT_LEAST)
BELOW = ("less than", "fewer than", "under", "below", *AT_MOST)
ABOUT = ("about", "around", "approximately", "roughly", "some", "an estimated", "nearly", "almost", "close to")
NEARLY = tuple(f"{degree} {side}" for degree in ("just", "slightly") for side in ("over", "under", "more than"))
LEEWAY = 0.12  # of "about"


def _either(options: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(options, key=lambda option: (-len(option), option))))


_AMOUNT = re.compile(
    rf"(?<![^\s(])(?:(?P<qualifier>{_either(ABOVE + BELOW + ABOUT + NEARLY)}) )?(?P<currency>{CURRENCY})?"
    rf"(?P<number>[1-9]\d{{0,2}}(?:,\d{{3}})+(?:\.\d+)?|(?:0(?=\.\d)|[1-9]\d{{0,14}})(?:\.\d+)?|{_either(NUMBER_WORDS)})"
    rf"(?: (?P<scale>{_either(SCALES)}))?(?:(?P<percent>%| percent| per cent)| (?P<unit>{_either(SPELLINGS)}))?"
    rf"(?(currency)(?: USD)?(?: (?:per|a|each|every) (?P<per>{_either(PERIODS_IN_YEAR)}))?)"
    r"(?! hundred| and a half)(?=[ ;)]|[,.](?!\d)|['’] |$)"
)
_COUNTED = re.compile(r"((?: [\w-]+){0,2}?) ([A-Za-z]+[^\Wsiu]s|people|men|women|children|staff)\b(?!['’])")
_ORDINAL = rf"(?P<number>[1-9]\d?(?=st|nd|rd|th)|{_either(ORDINAL_WORDS)})(?:st|nd|rd|th)?"
_RANK = re.compile(
    rf"(?<= is )the {_ORDINAL}[ -](?P<scale>(?:most[ -][a-z]+|[a-z]+est) [a-z]+)(?= (?:in|of) )(?! of the same)"
)
_PLACING = re.compile(
    rf"(?:(?<=peaked )|(?<=debuted ))at (?:number |No\. ?|#)(?P<number>[1-9]\d?|{_either(NUMBER_WORDS)})(?= [oi]n )"
)


def _number(text: str) -> float:
    return NUMBER_WORDS.get(text) or ORDINAL_WORDS.get(text) or float(text.replace(",", ""))


def _known(value: float, qualifier: str, exact: bool) -> Interval:
    if qualifier in ABOVE:
        return Interval(value, inf)
    if qualifier in BELOW:
        return Interval(0, value)
    leeway = LEEWAY if qualifier else 0 if exact else 0.02
    return Interval(value * (1 - leeway), value * (1 + leeway))


def _kind_and_unit(found: re.Match[str]) -> tuple[str, str]:
    if found["currency"]:
        return MONEY, found["currency"]
    if found["percent"]:
        return PERCENT, PERCENT_SIGN
    if unit := SPELLINGS.get(found["unit"]):
        return DURATION if unit in DURATIONS else MEASURE, unit
    if found.string.startswith(" dollars", found.end()):
        return MONEY, ""
    noun = _COUNTED.match(found.string, found.end())
    is_noun = noun and FUNCTION_WORDS.isdisjoint(noun[0].split()) and noun[2] not in SPELLINGS.keys() - {"days"}
    return COUNT, noun[0].strip() if noun and is_noun else ""


def amounts_in(text: str) -> Iterator[Quantity]:
    """A count of nothing that is named has no unit: "a population of 900", but also "Apollo 11"."""
    for found in _AMOUNT.finditer(text):
        kind, unit = _kind_and_unit(found)
        if kind == COUNT and not found["scale"] and re.fullmatch(rf"{YEAR}|one|.*\..*", found["number"]):
            continue
        value, qualifier = _number(found["number"]) * SCALES.get(found["scale"], 1), found["qualifier"] or ""
        if value:
            known = _known(value, qualifier, exact=kind == COUNT and (value < 100 or value % 10 > 0))
            is_open = qualifier in ABOVE + BELOW
            yield Quantity(kind, known, is_open, value, unit, qualifier, found["per"] or "", *found.span())


def ranks_in(text: str) -> Iterator[Quantity]:
    """A rank's unit is what is ranked, and by what: "largest city"."""
    for kind, pattern in ((RANK, _RANK), (PLACING, _PLACING)):
        for found in pattern.finditer(text):
            rank, scale = _number(found["number"]), found.groupdict().get("scale", "").replace("-", " ")
            yield Quantity(kind, Interval(rank, rank), False, rank, scale, start=found.start(), end=found.end())
