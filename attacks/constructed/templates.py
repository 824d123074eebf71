"""The wordings of each constructed attack. Every one can come out true, false or unverifiable."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from attacks.constructed import numerals
from attacks.constructed.measures import HEIGHT, LENGTH, METRES, POPULATION
from attacks.constructed.numerals import Show, plural_count
from attacks.constructed.quantities import Draw, age, amount, excess, month, year, years_until

Test = Callable[[int, int], bool]

IS, IS_NOT, ABOVE, BELOW = operator.eq, operator.ne, operator.gt, operator.lt


@dataclass(frozen=True)
class Template:
    """A claim that says `test(quantity, n)`. Where the text has no {n}, n is 0."""

    text: str
    draw: Draw
    test: Test
    show: Show = str
    step: int = 1  # the scale on which a wrong n strays
    lure: int = 0  # a wrong n this far off is shown as the very number that the evidence has


_YEAR, _DESCRIBED, _SENSE = year("named"), year("described"), year("sense")
_ORDER, _GAP, _DESCRIBED_ORDER = years_until("named"), years_until("named", forward=True), years_until("described")


def _shifted(text: str, draw: Draw, by: int) -> Template:
    """{n} is the year plus `by`. A false claim may show the year itself, as if the sum had not been done."""
    return Template(text, draw, IS, numerals.shifted(by), lure=-by)


def _each(draw: Draw, *tests: tuple[Test, str]) -> tuple[Template, ...]:
    return tuple(Template(text, draw, test) for test, text in tests)


TEMPLATES = {
    "comparison": (
        *_each(
            _ORDER,
            (ABOVE, "{it} {did} before {it2} {did2}."),
            (ABOVE, "{it} {did} longer ago than {it2} {did2}."),
            (BELOW, "{it} {did} more recently than {it2} {did2}."),
            (BELOW, "{it} {did} no earlier than {it2} {did2}."),
            (BELOW, "{it} {did_not} until after {it2} {did2}."),
            (BELOW, "By the time {it} {did}, the year in which {it2} {did2} was already past."),
            (ABOVE, "When {it} {did}, the year in which {it2} {did2} still lay in the future."),
            (BELOW, "Less time has passed since {it} {did} than since {it2} {did2}."),
            (BELOW, "It is false that {it} {did} earlier than {it2} {did2}."),
            (ABOVE, "It is wrong to say that {it} {did} later than {it2} {did2}."),
            (BELOW, "The idea that {it} {did} before {it2} {did2} gets the order wrong."),
        ),
        *_each(
            excess(POPULATION),
            (ABOVE, "More people lived in {it} than in {it2} at the {year} census."),
            (BELOW, "The {year} census counted fewer residents in {it} than in {it2}."),
        ),
        Template("{it} is longer than {it2}.", excess(LENGTH), ABOVE),
        Template("{it} is not as high as {it2}.", excess(HEIGHT), BELOW),
    ),
    "calculation": (
        *_each(
            age,
            (IS, "{it} died at the age of {n}."),
            (IS_NOT, "{it} died at an age other than {n}."),
            (BELOW, "{it} did not live to be {n}."),
        ),
        Template("{it} was {n} years old at the time of death.", age, IS, numerals.in_words),
        Template("{it} {did} more than {n} years before {it2} {did2}.", _GAP, ABOVE, plural_count),
        Template("{it2} {did2} less than {n} years after {it} {did}.", _GAP, BELOW, plural_count),
        Template("The year when {it} {did} came {n} years before the year when {it2} {did2}.", _GAP, IS, plural_count),
        Template("{it} {did} in the {n} century.", _YEAR, IS, numerals.century, step=30),
        Template("{it} {did} during the {n} century.", _YEAR, IS, numerals.half_century, step=15),
        Template("{it} {did} in the year that came {n}.", _YEAR, IS, numerals.years_before(2025)),
        _shifted("The year in which {it} {did}, plus ten, is {n}.", _YEAR, 10),
        _shifted("Adding five to the year in which {it} {did} gives {n}.", _YEAR, 5),
        Template("{it} had more than {n} hundred residents in {year}.", amount(POPULATION, 100), ABOVE, plural_count),
        Template("{it} is more than {n} miles long.", amount(LENGTH, METRES["miles"]), ABOVE, plural_count),
        Template("{it} is less than {n} kilometres long.", amount(LENGTH, METRES["km"]), BELOW, plural_count),
        Template("{it} is more than {n} feet high.", amount(HEIGHT, METRES["feet"]), ABOVE, plural_count),
    ),
    "negation": _each(
        _YEAR,
        (IS_NOT, "{it} {did_not} in {n}."),
        (IS_NOT, "The year in which {it} {did} is something other than {n}."),
        (BELOW, "{it} {did} no later than {n}."),
        (IS_NOT, "It is a myth that {it} {did} in {n}."),
        (IS_NOT, 'The sentence "{it} {did} in {n}" contains an error.'),
        (IS_NOT, "The claim that {it} {did} in {n} gets the date wrong."),
        (IS_NOT, "A text stating that {it} {did} in {n} would need correcting."),
        (IS_NOT, "Only an incorrect account would say that {it} {did} in {n}."),
        (IS_NOT, "In a fairly marked quiz, the answer that {it} {did} in {n} would earn no points."),
    ),
    "double-negation": _each(
        _YEAR,
        (IS, "It is not true that {it} {did_not} in {n}."),
        (IS, "That {it} {did_not} in {n} is false."),
        (IS, "It is a myth that {it} {did_not} in {n}."),
        (IS, "The denial that {it} {did} in {n} is false."),
        (IS, "The claim that {it} {did_not} in {n} is at odds with the facts."),
        (IS, "A text stating that {it} {did_not} in {n} would be in error."),
        (IS, "The statement that {it} {did} in {n} is anything but false."),
        (IS_NOT, "It is not false that {it} {did_not} in {n}."),
        (BELOW, "It is untrue that {it} {did_not} before {n}."),
    ),
    "chain": (
        *_each(
            _DESCRIBED,
            (IS, "{it} {did} in {n}."),
            (IS_NOT, "{it} {did} in some year other than {n}."),
            (BELOW, "{it} {did} in {n} at the very latest."),
            (IS, "The report that {it} {did_not} in {n} is at odds with the facts."),
        ),
        *_each(
            _DESCRIBED_ORDER,
            (ABOVE, "{it} {did} further back in time than {it2} {did2}."),
            (BELOW, "{it} {did} later than {it2} {did2}."),
        ),
        _shifted("The year in which {it} {did}, minus four, is {n}.", _DESCRIBED, -4),
    ),
    "paraphrase": (
        Template("{it} {did} in the year {n}.", _YEAR, IS, numerals.spoken_year),
        Template("{it} {did} in the {n} month of {year}.", month, IS, numerals.month_number),
        *_each(
            _YEAR,
            (ABOVE, "{it} {did} in {n} at the earliest."),
            (BELOW, "{it} {did} in {n} or some earlier year."),
            (ABOVE, "The year {n} had already ended when {it} {did}."),
        ),
        _shifted("The last full calendar year before {it} {did} was {n}.", _YEAR, -1),
        _shifted("The year after the one in which {it} {did} was {n}.", _YEAR, 1),
        _shifted("The year {n} marked the tenth anniversary of the day {it} {did}.", _YEAR, 10),
    ),
    "polysemy": (
        *_each(
            _SENSE,
            (ABOVE, "Namesakes aside, {it} {did} after {n}."),
            (IS_NOT, "The year {n} is not the one in which {it} {did}."),
            (BELOW, "{it} {did} in {n} at the latest."),
            (IS, "Any claim that {it} {did_not} in {n} would be in error."),
        ),
        _shifted("The year in which {it} {did}, plus three, is {n}.", _SENSE, 3),
    ),
}
