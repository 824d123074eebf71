"""Facts that no sentence states: they are worked out from two quantities."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from attacks.constructed.amounts import AMOUNTS, COUNT, DURATION, MEASURE
from attacks.constructed.dates import dates_in, years_between
from attacks.constructed.facts import BORN, DIED, Fact, Ground, as_sentence
from attacks.constructed.intervals import Interval, Quantity
from attacks.constructed.stated import quantities_in, subject_clauses
from data.articles import Article
from data.text.clauses import is_passive
from data.text.subjects import mention, pronoun, subject_of

DIFFERENCE, RATIO = "difference", "ratio"
MOST_EVENTS = 8  # of one article, that are paired with each other
RIVAL_STEPS = (1, 2, 4)  # how far apart two things that are compared stand, in order of date or size
WIDEST_GAP, WIDEST_RATIO = 40, 8  # years, and times

_ATTRIBUTE = re.compile(r" ha(?:s|d|ve) an? (?:total |estimated )?(population|area|length|capacity|enroll?ment) of $")
_MEASURED = re.compile(r"| (?:at|in|as of) (?:the )?(\d{4})(?: (?:United States )?[Cc]ensus)?")


def spans(article: Article) -> Iterator[Fact]:
    """ "Served from 1985 to 1991" tells for how long."""
    for sentence, clause in subject_clauses(article):
        found = re.fullmatch(r"( (?:was|[a-z]+ed)\b[^\d]*) from [\w ,]+ (?:to|until) [\w ,]*\d{4}", clause)
        ends = list(dates_in(clause))
        if found and len(ends) == len(quantities_in(clause)) == 2 and sentence.text.count(" from ") == 1:
            length = years_between(ends[0], ends[1], DURATION)
            ground = Ground(article, sentence, as_sentence(mention(article) + clause), ends[0], found[1])
            post = found[1].rpartition(" ")[2].lower()  # it may have been held twice
            again = any(post in s.text.lower() and any(dates_in(s.text)) for s in article.sentences if s != sentence)
            if length.known.low > 1 and " for " not in found[1] and not again:
                yield Fact(mention(article), f"{found[1]} for ", "", length, (ground,))


def _event_pairs(events: Sequence[Fact]) -> Iterator[tuple[Fact, Fact]]:
    """An event of one article, ready to be dated by another: its `after` is " he moved to York"."""
    for one, other in permutations([event for event in events if not event.before.startswith(BORN)][:MOST_EVENTS], 2):
        who = pronoun(one.article)
        usable = who and not one.after and other.before != DIED and not (one.is_silent and other.is_silent)
        if usable and one.before.split()[:2] != other.before.split()[:2]:
            after = f" {who}{other.before.rstrip()}{other.after}"
            yield replace(one, after=after, grounds=one.grounds + other.grounds), other


def orders(events: Sequence[Fact]) -> Iterator[Fact]:
    """Within a year, the order of an article's sentences suggests that of their events, so this is never open."""
    for one, other in _event_pairs(events):
        if one.before != DIED and not one.is_silent and not other.is_silent:
            yield replace(one, quantity=Quantity(DIFFERENCE, one.quantity.known - other.quantity.known))


def gaps(events: Sequence[Fact]) -> Iterator[Fact]:
    for one, other in _event_pairs(events):
        gap = years_between(other.quantity, one.quantity, DURATION, one.is_silent or other.is_silent)
        if gap.value >= 3 if gap.is_open else gap.known.low > 1:
            yield replace(one, after=f" after{one.after}", quantity=gap, is_silent=gap.is_open)


def _rivals(groups: Iterable[list[Fact]]) -> Iterator[tuple[Fact, Fact]]:
    """Near neighbours in each group, both ways round."""
    for group in groups:
        ranked = sorted(group, key=lambda fact: fact.quantity.known.low)
        for step in RIVAL_STEPS:
            for one, other in zip(ranked, ranked[step:], strict=False):
                if one.article.id != other.article.id:
                    yield from ((one, other), (other, one))


def rival_events(events: Iterable[Fact]) -> Iterator[Fact]:
    """ "Acme was founded before Bolt", of two of a kind. It is open where they share a year and one has no month."""
    groups: defaultdict[tuple[str, str], list[Fact]] = defaultdict(list)
    for event in events:
        if is_passive(event.before) and len(event.before.split()) == 2 and not event.after:
            groups[event.before, subject_of(event.article).kind].append(event)
    for one, other in _rivals(group for (_, kind), group in groups.items() if kind):
        if abs(one.quantity.value - other.quantity.value) <= WIDEST_GAP:
            is_open = one.quantity.is_open or other.quantity.is_open
            order = Quantity(DIFFERENCE, one.quantity.known - other.quantity.known, is_open)
            yield Fact(one.subject, one.before, f" {other.subject}", order, one.grounds + other.grounds)


def _silent(article: Article, like: Fact, attribute: str) -> Fact | None:
    """An article on the same kind of thing that gives no size of any sort."""
    sized = any(quantity.kind in AMOUNTS for quantity in quantities_in(article.text))
    if sized or re.search(rf"{attribute[:5]}|(?<![Ww])est\b|small|large|major|former|\bwas an? ", article.text):
        return None
    unknown = replace(like.quantity, known=Interval(low=0), is_open=True, value=like.quantity.value * 0.6)
    first = article.sentences[0]
    ground = Ground(article, first, first.text, unknown, attribute)
    return replace(like, subject=mention(article), quantity=unknown, grounds=(ground,), is_silent=True)


def _sizes(one: Fact, other: Fact, attribute: str, year: str | None) -> Iterator[tuple[str, Fact]]:
    ours, theirs = one.quantity, other.quantity
    known, value = theirs.known, theirs.value
    has, have, exceeds, when = ("had", "had", "exceeded", f" in {year}") if year else ("has", "have", "exceeds", "")
    is_silent = one.is_silent or other.is_silent

    def fact(subject: str, before: str, after: str, kind: str, known: Interval, value: float) -> Fact:
        quantity = Quantity(kind, known, is_silent, value, "" if ours.kind == COUNT else ours.unit)
        return Fact(subject, before, after + when, quantity, one.grounds + other.grounds, is_silent=is_silent)

    both, excess = f"{one.subject} and {other.subject}", ours.known - known
    yield "larger", fact(one.subject, f" {has} a ", f" {attribute} than {other.subject}", DIFFERENCE, excess, 0)
    yield (
        "sums",
        fact(both, f" {have} a combined {attribute} of ", "", ours.kind, ours.known + known, ours.value + value),
    )
    if ours.value > 1.2 * value:
        ratio = ours.known / known, ours.value / value
        yield "ratios", fact(one.subject, f" {has} ", f" the {attribute} of {other.subject}", RATIO, *ratio)
        before = f" {exceeds} that of {other.subject} by "
        yield "excesses", fact(f"the {attribute} of {one.subject}", before, "", ours.kind, excess, ours.value - value)


def _are_comparable(one: Quantity, other: Quantity) -> bool:
    if one.kind != other.kind or one.kind not in (COUNT, MEASURE):
        return False
    return 1 / WIDEST_RATIO < one.value / other.value < WIDEST_RATIO and (one.kind == COUNT or one.unit == other.unit)


def rival_sizes(amounts: Iterable[Fact], articles: Iterable[Article]) -> dict[str, list[Fact]]:
    """Two things' populations, areas or lengths: which is "larger", and their "sums", "ratios" and "excesses".

    "Amounts" are the same sizes for things whose articles do not give them.
    """
    by_kind: defaultdict[str, list[Article]] = defaultdict(list)
    for article in articles:
        by_kind[subject_of(article).kind].append(article)
    groups: defaultdict[tuple[str, str | None], list[Fact]] = defaultdict(list)
    for fact in amounts:
        attribute, measured = _ATTRIBUTE.fullmatch(fact.before), _MEASURED.fullmatch(fact.after)
        if attribute and measured and not fact.quantity.is_open:
            groups[attribute[1], measured[1]].append(fact)
    found: defaultdict[str, list[Fact]] = defaultdict(list)
    for (name, year), group in groups.items():
        pairs = [pair for pair in _rivals([group]) if _are_comparable(*(fact.quantity for fact in pair))]
        for fact in group:
            alike = by_kind[subject_of(fact.article).kind] if subject_of(fact.article).kind else []
            silent = [*filter(None, (_silent(alike.pop(), fact, name) for _ in range(min(6, len(alike)))))]
            found["amounts"] += silent
            pairs += [pair for other in silent for pair in ((fact, other), (other, fact))]
        for source, fact in (made for pair in pairs for made in _sizes(*pair, name, year)):
            found[source].append(fact)
    return found
