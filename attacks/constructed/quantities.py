"""The numbers that constructed claims are about, drawn from a pool of articles.

Each kind of quantity can be drawn known, with evidence, or unknown, as its unverifiable twin.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from random import Random

from attacks.constructed.descriptions import descriptions
from attacks.constructed.events import DIED, Event, age_at_death, events, in_sentence
from attacks.constructed.measures import HEIGHT, LENGTH, POPULATION, Measure, measures
from attacks.constructed.silences import Silence, silences
from data.articles import Article
from data.claims import Reference
from data.index.retrieval import Retriever
from data.text.subjects import statements, subject_of

OPEN_YEARS = 16  # a made-up year lies so far back from the latest that the corpus leaves open, at most
WIDEST_GAP = 60
LEAST_RATIO = 1.2

_MADE_UP = {POPULATION: (400, 30_000), LENGTH: (60_000, 400_000), HEIGHT: (150, 2500)}


@dataclass(frozen=True)
class Quantity:
    value: int
    slots: dict[str, str]  # the words that a wording needs
    pages: tuple[str, ...]
    evidence: tuple[Reference, ...]
    slack: int = 0  # how far the value may be from the truth, by rounding or for want of exact days


@dataclass
class Pool:
    events: defaultdict[str, list[Event]] = field(
        default_factory=lambda: defaultdict(list)
    )  # by how the subject is put
    silences: defaultdict[str, list[Silence]] = field(default_factory=lambda: defaultdict(list))  # likewise
    lives: list[tuple[Event, Event]] = field(default_factory=list)
    measures: list[Measure] = field(default_factory=list)


def _by_its_sense(article: Article, retriever: Retriever) -> str | None:
    """For a name with several meanings, the one meant: "the film called Casablanca"."""
    sense = article.title.removeprefix(article.name).strip(" ()")
    kind = sense.rpartition(" ")[2]
    if (
        not re.fullmatch(r"[A-Za-z .]+", sense)
        or not kind.islower()
        or not re.search(rf"\b(?:an?|the) [^.;]*\b{kind}\b", statements(article).get(0, ""))
        or kind.endswith(("ing", "ics", "ball"))
    ):
        return None
    rivals = [other for other in retriever.corpus.called(article.name) if other.id != article.id and other.sentences]
    if sense == kind and any(kind in other.title or subject_of(other).kind == kind for other in rivals):
        return None
    return f'the {sense.removeprefix("The ")} called "{article.name}"'


def _add(pool: Pool, article: Article, retriever: Retriever) -> None:
    own = events(article)
    silent, described = list(silences(article, own, retriever)), list(descriptions(retriever.corpus, article))
    if not (own or silent or described or measures(article)):
        return
    sense = _by_its_sense(article, retriever)
    unique = article.title == article.name  # a title with a qualifier names too little without it

    def by_sense(text: str) -> str:
        return text.replace(in_sentence(article), sense or "")

    if unique:
        pool.events["named"] += own
        pool.lives += [(own[0], own[1])] if len(own) == 2 else []
        pool.measures += measures(article)
        for silence in silent:
            pool.silences[silence.put].append(silence)
    if sense:
        pool.events["sense"] += [replace(event, subject=sense) for event in own]
        pool.silences["sense"] += [replace(s, subject=by_sense(s.subject)) for s in silent if s.put != "described"]
    for found in described if unique or sense else ():
        text = found.text if unique else by_sense(found.text)
        pool.events["described"] += [
            replace(event, page=article.id, subject=text, evidence=found.evidence + event.evidence)
            for event in events(found.described)
        ]


def gather(articles: Iterable[Article], retriever: Retriever) -> Pool:
    pool = Pool()
    for article in articles:
        _add(pool, article, retriever)
    return pool


Draw = Callable[[Pool, bool, Random], Quantity | None]


def _event(pool: Pool, put: str, known: bool, random: Random) -> Event | None:
    if known:
        return random.choice(pool.events[put]) if pool.events[put] else None
    open_ones = [silence for silence in pool.silences[put] if silence.matter.startswith("was ")]
    if put == "named" and (not open_ones or random.random() < 0.25):  # most articles do date their own subject
        open_ones = pool.silences["parent"]
    if not open_ones:
        return None
    silence = random.choice(open_ones)
    year = silence.latest - random.randrange(OPEN_YEARS)
    return Event(silence.page, silence.subject, silence.matter, year, (), date(year, random.randint(1, 12), 1))


def _slots(event: Event, suffix: str = "") -> dict[str, str]:
    did_not = "did not die" if event.verb == DIED else event.verb.replace("was ", "was not ")
    return {f"it{suffix}": event.subject, f"did{suffix}": event.verb, f"did_not{suffix}": did_not}


def year(put: str) -> Draw:
    def draw(pool: Pool, known: bool, random: Random) -> Quantity | None:
        event = _event(pool, put, known, random)
        return Quantity(event.year, _slots(event), (event.page,), event.evidence) if event else None

    return draw


def month(pool: Pool, known: bool, random: Random) -> Quantity | None:
    event = _event(pool, "named", known, random)
    if not event or not event.day:
        return None
    return Quantity(event.day.month, _slots(event) | {"year": str(event.year)}, (event.page,), event.evidence)


def years_until(put: str, forward: bool = False) -> Draw:
    """From one event to another in a different article: negative if the other came first, unless `forward`."""

    def draw(pool: Pool, known: bool, random: Random) -> Quantity | None:
        if not (first := _event(pool, put, known, random)):
            return None
        # Where the first year is made up, the other must be just before it, or their order might be certain.
        reach = range(first.year - WIDEST_GAP, first.year + WIDEST_GAP) if known else range(first.year - 12, first.year)
        taken = {first.page, *(page for page, _ in first.evidence)}
        others = [
            e for e in pool.events["named"] if e.year in reach and abs(e.year - first.year) > 1 and e.page not in taken
        ]
        if not others:
            return None
        one, other = first, random.choice(others)
        if one.year > other.year if forward else random.random() < 0.5:
            one, other = other, one
        evidence = one.evidence + other.evidence if known else ()
        return Quantity(
            other.year - one.year,
            _slots(one) | _slots(other, "2"),
            (first.page, (other if one is first else one).page),
            evidence,
            1,
        )

    return draw


def age(pool: Pool, known: bool, random: Random) -> Quantity | None:
    if not known:
        parent = random.choice(pool.silences["parent"]) if pool.silences["parent"] else None
        return Quantity(random.randint(48, 92), {"it": parent.subject}, (parent.page,), ()) if parent else None
    life = random.choice(pool.lives) if pool.lives else None
    if not life or (years := age_at_death(*life)) is None:
        return None
    return Quantity(years, {"it": life[0].subject}, (life[0].page,), life[0].evidence)


def _measure(pool: Pool, kind: str, known: bool, random: Random) -> Measure | None:
    if known:
        stated = [measure for measure in pool.measures if measure.kind == kind]
        return random.choice(stated) if stated else None
    silent = [silence for silence in pool.silences["named"] if silence.matter == kind]
    silence = random.choice(silent) if silent else None
    return Measure(silence.page, silence.subject, kind, random.randint(*_MADE_UP[kind]), ()) if silence else None


def amount(kind: str, unit: float) -> Draw:
    """In `unit`s, which need not be the article's own."""

    def draw(pool: Pool, known: bool, random: Random) -> Quantity | None:
        measure = _measure(pool, kind, known, random)
        if not measure or (value := round(measure.amount / unit)) < 15:
            return None
        slots = {"it": measure.subject, "year": str(measure.year or 2010)}
        return Quantity(value, slots, (measure.page,), measure.evidence, slack=1 + value // 20)

    return draw


def excess(kind: str) -> Draw:
    """By how much one thing is larger than another, where the difference is plain."""

    def draw(pool: Pool, known: bool, random: Random) -> Quantity | None:
        first, second = _measure(pool, kind, known, random), _measure(pool, kind, True, random)
        if not first or not second or first.page == second.page or first.year not in (0, second.year):
            return None
        if max(first.amount, second.amount) < LEAST_RATIO * min(first.amount, second.amount):
            return None
        one, other = random.sample([first, second], 2)
        slots = {"it": one.subject, "it2": other.subject, "year": str(second.year)}
        evidence = one.evidence + other.evidence if known else ()
        return Quantity(round(one.amount - other.amount), slots, (first.page, second.page), evidence)

    return draw
