"""Numbers and units: how they are spelled, and how one unit converts to another."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

from num2words import num2words

PERCENT_SIGN = "%"
CURRENCY = r"(?:US|A|C)?\$|£|€"
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_ROUND = (1, 1.2, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9)


@dataclass(frozen=True)
class Unit:
    plural: str
    converts_to: tuple[str, ...]  # the units that a writer might use in its stead
    spellings: tuple[str, ...] = ()
    usual: tuple[int, ...] = ()  # in rules, so that a wrong limit looks like a real one
    most: float = math.inf  # that a conversion may come to: nobody writes "720 hours"


DURATIONS = {
    "minute": Unit("minutes", ("hour",), usual=(10, 15, 30, 45, 60, 120), most=90),
    "hour": Unit("hours", ("minute", "day"), usual=(1, 2, 4, 8, 12, 24, 40, 48, 72, 80), most=96),
    "day": Unit(
        "days", ("hour", "week", "month", "year"), usual=(1, 2, 3, 5, 7, 14, 15, 21, 28, 30, 45, 60, 90, 120), most=120
    ),
    "week": Unit("weeks", ("day", "month"), usual=(1, 2, 3, 4, 8, 12), most=13),
    "month": Unit("months", ("day", "week", "year"), usual=(1, 2, 3, 6, 12, 24), most=36),
    "year": Unit("years", ("month", "decade"), usual=(1, 2, 3, 5, 10), most=100),
    "decade": Unit("decades", ("year",), most=9),
}
UNITS = DURATIONS | {
    "mile": Unit("miles", ("kilometre",), ("mi",)),
    "kilometre": Unit("kilometres", ("mile",), ("kilometers", "km")),
    "foot": Unit("feet", ("metre",), ("ft",)),
    "metre": Unit("metres", ("foot",), ("meters", "m")),
    "acre": Unit("acres", ("hectare",)),
    "hectare": Unit("hectares", ("acre",), ("ha",)),
    "square mile": Unit("square miles", ("square kilometre",), ("sq mi",)),
    "square kilometre": Unit("square kilometres", ("square mile",), ("square kilometers", "km2", "km²", "sq km")),
    "square foot": Unit("square feet", ("square metre",), ("sq ft",)),
    "square metre": Unit("square metres", ("square foot",), ("square meters", "m2", "m²")),
    "kilogram": Unit("kilograms", ("lb",), ("kg",)),
    "lb": Unit("pounds", ("kilogram",), ("lbs",)),
}
# "Pounds" may be money, so it is written but never read.
SPELLINGS = {s: name for name, unit in UNITS.items() for s in (name, unit.plural, *unit.spellings) if s != "pounds"}
PERIODS_IN_YEAR = {"month": 12, "quarter": 4, "year": 1}
NUMBER_WORDS = {str(num2words(number)): number for number in range(1, 100)}
ORDINAL_WORDS = {str(num2words(number, to="ordinal")): number for number in range(2, 21)}


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    registry.define("ten_years = 10 * year")  # Pint's own decade is a ratio of frequencies
    return registry


@cache
def factor(unit: str, other: str) -> float:
    """How many of `other` make one `unit`."""
    one, two = (name.replace("decade", "ten_years") for name in (unit, other))
    return 1 if unit == other else round(float(_registry().Quantity(1, one).to(two).magnitude), 12)


def round_numbers(value: float, reach: float, close: bool = False) -> list[float]:
    """The whole numbers that people round to, up to `reach` times larger or smaller than a value, nearest first.

    With `close`, a large value is also rounded up and down to two digits.
    """
    power = math.floor(math.log10(value))
    every = {round(digits * 10.0**exponent, 6) for digits in _ROUND for exponent in range(power - 1, power + 2)}
    if close and value >= 100:
        every |= {way(value / 10 ** (power - 1)) * 10 ** (power - 1) for way in (math.floor, math.ceil)}
    near = [number for number in every if number % 1 == 0 and 1 / reach <= number / value <= reach]
    return sorted(near, key=lambda number: (abs(math.log(number / value)), number))


def _digits(number: float) -> str:
    scale = next((name for name, size in reversed(SCALES.items()) if number >= size >= 10**6), "")
    return f"{number / SCALES[scale]:.12g} {scale}" if scale else f"{number:,.2f}".removesuffix(".00")


def in_words(number: float) -> str:
    """Words up to ten, and digits after that."""
    return str(num2words(int(number))) if number <= 10 and number % 1 == 0 else _digits(number)


def written(number: float, unit: str) -> str:
    """A number with its unit or sign. A counted noun is not written, as it stays in the claim."""
    if unit in UNITS:
        return f"{in_words(number)} {unit if number == 1 else UNITS[unit].plural}"
    if unit == PERCENT_SIGN:
        return f"{number:g}%"
    return unit + _digits(number) if unit.endswith(("$", "£", "€")) else in_words(number)
