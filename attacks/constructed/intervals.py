"""The logic of a constructed claim: a source and a claim each put one quantity within an interval."""

from dataclasses import dataclass
from math import inf

from data.claims import NOT_ENOUGH_INFO, REFUTES, SUPPORTS


@dataclass(frozen=True)
class Interval:
    """Both ends are included. Dates are counted in days, as `date.toordinal` counts them."""

    low: float = -inf
    high: float = inf

    def within(self, other: "Interval") -> bool:
        return other.low <= self.low and self.high <= other.high

    def meets(self, other: "Interval") -> bool:
        return self.low <= other.high and other.low <= self.high

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Interval") -> "Interval":
        return Interval(self.low - other.high, self.high - other.low)

    def __mul__(self, factor: float) -> "Interval":
        return Interval(self.low * factor, self.high * factor)

    def __truediv__(self, other: "Interval") -> "Interval":
        """For intervals of positive numbers."""
        return Interval(self.low / other.high, self.high / other.low if other.low else inf)


@dataclass(frozen=True)
class Quantity:
    """What a text says of one date or amount."""

    kind: str  # one of the constants in `dates`, `amounts` and `derived`
    known: Interval
    is_open: bool = False  # any reader sees that the interval has room: a year or "over 700", but not "about 700"
    value: float = 0  # the number as written; a date's year
    unit: str = ""  # a name in `units.UNITS`, a currency's sign, or the noun that is counted
    qualifier: str = ""  # "about", "at least", "within"
    per: str = ""  # the period of a rate: "month"
    start: int = 0  # where it stands in its text, with its qualifier or preposition
    end: int = 0


@dataclass(frozen=True)
class Expression:
    """Words for a quantity. Readers differ on "late 1998", so it is true within `surely` and false past `possibly`."""

    text: str
    surely: Interval
    possibly: Interval

    def label(self, quantity: Quantity, negated: bool = False) -> str | None:
        """None where the label would depend on the reader."""
        known = quantity.known
        if known.within(self.surely):
            return REFUTES if negated else SUPPORTS
        if not known.meets(self.possibly):
            return SUPPORTS if negated else REFUTES
        is_undecided = quantity.is_open and known.meets(self.surely) and not known.within(self.possibly)
        return NOT_ENOUGH_INFO if is_undecided else None
