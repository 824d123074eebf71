"""The templates of each constructed attack."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from attacks.constructed.ages import age_bound, decade_of_life, exact_age
from attacks.constructed.dates import (
    century,
    half_of_year,
    month_bound,
    not_until,
    part_of_decade,
    part_of_year,
    whole_year,
)
from attacks.constructed.expressions import (
    Express,
    bound,
    conversion,
    converted_bound,
    fraction_bound,
    same_limit,
    sides,
    times,
    top_placings,
    top_ranks,
    whole_years,
)


@dataclass(frozen=True)
class Template:
    """It puts an expression in the place of a fact's quantity."""

    name: str  # a claim keeps it as its `wording`
    source: str  # the facts that it takes from a `Pool`
    express: Express
    preposition: str = ""  # before the expression
    negated: bool = False  # "was" becomes "was not"
    opening: str = ""  # before the whole clause
    denied: bool = False  # by the opening
    weight: float = 1  # how often it is chosen: less if it is stiff, or seldom has an unverifiable claim
    hard: bool = False  # DeBERTa-v3-base mislabels about half of its claims or more, so a search tries it first

    @property
    def is_reversed(self) -> bool:
        """Whether a claim is true where its expression is false. "Not until 1998" says that it was in 1998."""
        return (self.negated and self.preposition != "until") != self.denied


def _of(prefix: str, *templates: Template) -> tuple[Template, ...]:
    """The same templates, for facts whose subject is named in another way."""
    return tuple(replace(one, name=prefix + one.name, source=prefix + one.source) for one in templates)


def _both_bounds(
    what: str, source: str, express: Callable[..., Express] = bound, weight: float = 1, hard: bool = False
) -> tuple[Template, ...]:
    return (
        Template(f"more than {what}", source, express("more than", above=True), weight=weight, hard=hard),
        Template(f"less than {what}", source, express("less than", above=False), weight=weight * 0.6, hard=hard),
    )


_hard = partial(Template, hard=True)

PART_OF_YEAR = Template("in late 1998", "events", part_of_year, "in", weight=1.5)
PART_OF_DECADE = Template("in the late 1990s", "events", part_of_decade, "in", weight=2)
BEFORE = Template("before June 1998", "events", month_bound(earlier=True), "before", weight=0.3)
AFTER = Template("after June 1998", "events", month_bound(earlier=False), "after", weight=0.2)
BOUNDS = _both_bounds("an amount", "amounts", weight=1.5)
YEARS = _hard("six years after", "lengths of time", whole_years, weight=2)
AT_AGE = _hard("at the age of 30", "ages", partial(exact_age, "at the age of {}"))
THIRTIES = _hard("in her thirties", "decades of life", decade_of_life, weight=2)
TURNED = _hard("turned 30 in 1998", "birthdays", whole_year, "in", weight=0.3)
NOT_IN = Template("not in late 1998", "passive events", part_of_year, "in", negated=True)
NO_MORE = Template("no more than an amount", "amounts", bound("no more than", above=False))
_FOR_ANY_NAME = (PART_OF_YEAR, PART_OF_DECADE, *BOUNDS, YEARS, AT_AGE, THIRTIES, TURNED)
_UNTRUE, _NOT_WRONG = "It is not true that", "It would not be wrong to say that"

TEMPLATES = {
    "comparison": (
        BEFORE,
        AFTER,
        *BOUNDS,
        Template("at least an amount", "amounts", bound("at least", above=True)),
        _hard("over 30 when", "ages when", partial(age_bound, "over {}", True), weight=0.6),
        _hard("under 30 when", "ages when", partial(age_bound, "under {}", False), weight=0.6),
        Template("before another event", "orders", sides("after", "before"), weight=0.3),
        _hard("before another subject", "rival events", sides("after", "before"), weight=0.3),
        Template("larger than another subject", "larger", sides("larger", "smaller"), weight=0.4),
    ),
    "calculation": (
        Template("in another unit", "convertible", conversion, weight=0.5),
        *_both_bounds("an amount in another unit", "amounts", converted_bound, 0.7),
        *_both_bounds("a length of time", "lengths of time", hard=True),
        YEARS,
        AT_AGE,
        _hard("30 years old when", "ages when", partial(exact_age, "{} years old")),
        _hard("before the age of 30", "ages", partial(age_bound, "before the age of {}", False), weight=0.6),
        _hard("more than a sum", "sums", bound("more than", above=True), weight=0.3),
        _hard("more than a difference", "excesses", bound("more than", above=True), weight=0.2),
        _hard("more than twice", "ratios", times("more than", above=True), weight=0.4),
    ),
    "negation": (
        Template("not until late 1998", "passive events", not_until, "until", negated=True, weight=2),
        _hard("no later than June 1998", "events", month_bound(earlier=True), "no later than", weight=0.2),
        NO_MORE,
        _hard("not yet 30", "ages when", partial(age_bound, "not yet {}", False), weight=1.5),
        Template("no more than a limit", "limits", same_limit),
    ),
    "double-negation": (
        replace(NOT_IN, name="not true that not in late 1998", opening=_UNTRUE, denied=True, hard=True),
        replace(NO_MORE, name="not true that no more than an amount", opening=_UNTRUE, denied=True, hard=True),
        Template("not wrong that in another unit", "convertible", conversion, opening=_NOT_WRONG),
    ),
    "chain": _of("described ", *_FOR_ANY_NAME),
    "paraphrase": (
        PART_OF_YEAR,
        PART_OF_DECADE,
        THIRTIES,
        TURNED,
        Template("in the first half of 1998", "events", half_of_year, "in", weight=0.3),
        Template("in the 19th century", "events", century, "in", weight=0.5),
        Template("over an amount", "amounts", bound("over", above=True), weight=1.5),
        *_both_bounds("half", "shares", fraction_bound, 0.4),
        Template("a limit in another unit", "fixed", conversion, weight=3),
        Template("one of the ten largest", "ranks", top_ranks, weight=0.5),
        Template("in the top ten", "placings", top_placings, weight=0.5),
    ),
    "polysemy": _of("namesakes' ", *_FOR_ANY_NAME),
}
