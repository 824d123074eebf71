"""Other ways to give an amount: as a bound, in another unit, or as a fraction. Each yields its nearest first."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from attacks.constructed.amounts import ABOUT, ABOVE, BELOW, COUNT, DURATION, MEASURE, NEARLY, PERCENT
from attacks.constructed.intervals import Expression, Interval, Quantity
from attacks.constructed.units import PERIODS_IN_YEAR, UNITS, factor, in_words, round_numbers, written

Express = Callable[[Quantity], Iterator[Expression]]

REACH = 1.5  # "over 700" leaves 900 open, but a reader would take it to rule out 2,000
MARGIN = 0.01  # so that no claim turns on whether a bound itself counts
MOST_ROUGH_WEEKS = 6  # for 60 days, people say "about two months"
FRACTIONS = {
    Fraction(*parts): name
    for parts, name in {
        (1, 10): "a tenth",
        (1, 5): "a fifth",
        (1, 4): "a quarter",
        (1, 3): "a third",
        (1, 2): "half",
        (2, 3): "two-thirds",
        (3, 4): "three-quarters",
        (4, 5): "four-fifths",
        (9, 10): "nine-tenths",
    }.items()
}
_WRONG_BY = (2, 1 / 2, 3 / 2, 2 / 3, 3, 1 / 3, 4)


def _beyond(text: str, edge: float, above: bool) -> Expression:
    low, high = edge * (1 - MARGIN), edge * (1 + MARGIN)
    if above:
        return Expression(text, Interval(low=high), Interval(low=low))
    return Expression(text, Interval(high=low), Interval(high=high))


def _less(text: str, amount: Quantity) -> str:
    return text.replace("less", "fewer") if amount.kind == COUNT and amount.unit else text


def _bounds(amount: Quantity, words: str, above: bool, unit: str) -> Iterator[Expression]:
    size = factor(amount.unit, unit)
    for number in round_numbers(amount.value * size, REACH if amount.is_open else 2, close=not amount.qualifier):
        too_large = number >= 100 if amount.kind == PERCENT else unit != amount.unit and number > UNITS[unit].most
        too_small = number <= 2 and (amount.kind == COUNT or unit == "decade")
        if not too_small and not too_large and abs(number / size / amount.value - 1) > (MARGIN if size == 1 else 0.03):
            rate = f" a {amount.per}" * bool(amount.per)
            yield _beyond(f"{_less(words, amount)} {written(number, unit)}{rate}", number / size, above)


def bound(words: str, above: bool) -> Express:
    """ "More than 13,000", for 13,881."""
    return lambda amount: _bounds(amount, words, above, amount.unit)


def _other_units(amount: Quantity) -> list[str]:
    """A day of leave or of work has eight hours, so hours and days convert only in a time limit of whole days."""
    others = UNITS[amount.unit].converts_to if amount.unit in UNITS and amount.kind != COUNT else ()
    by_the_clock = amount.qualifier in ("within", "no later than", "in no more than")
    whole_days = by_the_clock and (amount.unit == "day" or amount.value % 24 == 0)
    return [unit for unit in others if {amount.unit, unit} != {"hour", "day"} or whole_days]


def converted_bound(words: str, above: bool) -> Express:
    """ "More than 1,000 kilometres", for 750 miles."""
    return lambda amount: (found for unit in _other_units(amount) for found in _bounds(amount, words, above, unit))


def fraction_bound(words: str, above: bool) -> Express:
    """ "More than half", for 58%."""

    def express(share: Quantity) -> Iterator[Expression]:
        for fraction in sorted(FRACTIONS, key=lambda fraction: abs(100 * fraction - share.value))[:4]:
            if abs(100 * fraction - share.value) > 1:
                yield _beyond(f"{words} {FRACTIONS[fraction]}", float(100 * fraction), above)

    return express


def _top(rank: Quantity, text: Callable[[str], str]) -> Iterator[Expression]:
    for size in sorted((3, 5, 10, 20, 30, 40, 50, 100), key=lambda size: abs(size - rank.value))[:4]:
        if size != rank.value:
            yield Expression(text(in_words(size)), Interval(1, size), Interval(1, size))


def top_placings(placing: Quantity) -> Iterator[Expression]:
    return _top(placing, "in the top {}".format)


def top_ranks(rank: Quantity) -> Iterator[Expression]:
    """ "One of the ten largest cities", for "the eighth-largest city". Only for a noun whose plural is beyond doubt."""
    if rank.unit.endswith(("s", "x", "ch", "sh", "o", "man", "person", "ay", "ey", "f")):
        return iter(())
    plural = rank.unit[:-1] + "ies" if rank.unit.endswith("y") else rank.unit + "s"
    return _top(rank, lambda size: f"one of the {size} {plural}")


def _in_unit(amount: Quantity, unit: str, value: float) -> str | None:
    """A value of the amount's unit, as a whole number of another, or about a round one."""
    number = value * factor(amount.unit, unit)
    if number > UNITS[unit].most:
        return None
    if abs(number - round(number)) < 1e-6:
        return written(round(number), unit)
    rounded = float(f"{number:.2g}") if amount.kind == MEASURE else next(iter(round_numbers(number, 1.08)), 0)
    text = f"{'an' if unit in ('hour', 'acre') else 'a'} {unit}" if rounded == 1 else written(rounded, unit)
    return f"about {text}" if 1 <= rounded <= (MOST_ROUGH_WEEKS if unit == "week" else rounded) else None


def _ways_to_write(amount: Quantity) -> list[Callable[[float], str | None]]:
    if amount.per:
        period = "month" if amount.per == "year" else "year"
        size = PERIODS_IN_YEAR[amount.per] / PERIODS_IN_YEAR[period]
        return [lambda v: None if round(v * size, 6) % 1 else f"{written(round(v * size), amount.unit)} a {period}"]
    if amount.kind == PERCENT:
        return [lambda value: FRACTIONS.get(Fraction(round(value * 100), 10_000))]
    return [partial(_in_unit, amount, unit) for unit in _other_units(amount)]


def _wrong_values(amount: Quantity) -> list[float]:
    if amount.kind == PERCENT:
        others = [100 * float(fraction) for fraction in FRACTIONS]
    elif amount.kind == DURATION or amount.unit.endswith(" days"):
        others = [*UNITS[amount.unit if amount.kind == DURATION else "day"].usual]
    else:
        others = [amount.value * by for by in _WRONG_BY]
    distance = {value: max(value / amount.value, amount.value / value) for value in others}
    return sorted((value for value in others if 1.4 < distance[value] <= 4), key=distance.__getitem__)


def _equal(amount: Quantity, write: Callable[[float], str | None]) -> Iterator[Expression]:
    """The amount and wrong ones, under its own qualifier and written alike: if one is "about", all are."""
    right = write(amount.value)
    if not right or (right.startswith("about") and amount.qualifier not in ("", "within", *ABOUT)):
        return
    for value in [amount.value, *_wrong_values(amount)]:
        if (text := write(value)) and text.startswith("about") == right.startswith("about"):
            qualifier = "about" if amount.qualifier in ABOUT else amount.qualifier
            near = Interval(value * 0.85, value * 1.15)
            yield Expression(f"{qualifier} {text}".replace("about about", "about").strip(), near, near)


def conversion(amount: Quantity) -> Iterator[Expression]:
    """ "Within three days" for "within 72 hours", "$6,000 a year" for "$500 a month", and "half" for "50%"."""
    if not amount.is_open and amount.qualifier not in NEARLY:
        for write in _ways_to_write(amount):
            yield from _equal(amount, write)


def same_limit(limit: Quantity) -> Iterator[Expression]:
    """A limit whose qualifier has been reworded, in another unit where one fits exactly."""

    def unconverted(value: float) -> str | None:
        whole = value % 1 == 0 and (value > 1 or limit.kind != COUNT) and (value <= 100 or limit.kind != PERCENT)
        return written(value, limit.unit) + f" a {limit.per}" * bool(limit.per) if whole else None

    exact = [write for write in _ways_to_write(limit) if not (write(limit.value) or "about").startswith("about")]
    return _equal(limit, [*exact, unconverted][0])


def is_weaker(expression: Expression, limit: Quantity, reverse: bool) -> bool:
    """Whether a wrong limit still follows from the right one: who replies within 30 days replies within 60."""
    if limit.qualifier not in ABOVE + BELOW or limit.known.meets(expression.possibly):
        return False
    return (expression.possibly.low > limit.value) == ((limit.qualifier in BELOW) != reverse)


def times(words: str, above: bool) -> Express:
    """ "More than twice", for a ratio."""

    def express(ratio: Quantity) -> Iterator[Expression]:
        for number in sorted((2, 3, 4, 5, 10), key=lambda number: abs(number - ratio.value)):
            yield _beyond(f"{words} {'twice' if number == 2 else in_words(number) + ' times'}", number, above)

    return express


def sides(positive: str, negative: str) -> Express:
    """For a difference of which only the sign is claimed: "larger" or "smaller", "after" or "before"."""
    return lambda _: iter(
        (
            Expression(positive, Interval(low=1), Interval(low=0)),
            Expression(negative, Interval(high=-1), Interval(high=0)),
        )
    )


def whole_years(length: Quantity) -> Iterator[Expression]:
    """ "Six years", from 1985 to 1991. Five and seven are neither true nor false."""
    for count in sorted(range(2, 100), key=lambda count: abs(count - length.value))[:7]:
        near = Interval(count - 1, count + 1)
        if not 0.25 < abs(count - length.value) < 1.5:
            yield Expression(written(count, "year"), near, near)
