"""Other ways to write a number."""

from collections.abc import Callable

from num2words import num2words

Show = Callable[[int], str]  # an empty text means that the number cannot be put that way


def in_words(number: int) -> str:
    return str(num2words(number))


def spoken_year(year: int) -> str:
    return str(num2words(year, to="year"))


def ordinal(number: int) -> str:
    return str(num2words(number, to="ordinal"))


def century(year: int) -> str:
    """Empty for a year such as 1900, which people put in either century."""
    return ordinal(year // 100 + 1) if year % 100 else ""


def half_century(year: int) -> str:
    return f"{'first' if year % 100 < 50 else 'second'} half of the {century(year)}" if year % 50 else ""


def years_before(later: int) -> Show:
    return lambda year: f"{later - year} years before {later}" if later - year > 1 else ""


def plural_count(number: int) -> str:
    """Empty where the noun after it would be singular, or the number absurd."""
    return f"{number:,}" if number > 1 else ""


def month_number(number: int) -> str:
    return ordinal(number) if 1 <= number <= 12 else ""


def shifted(by: int) -> Show:
    return lambda number: str(number + by)
