"""The facts of some articles, by the kind of claim that can be made from them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from attacks.constructed import derived, rules
from attacks.constructed.ages import age_facts
from attacks.constructed.amounts import AMOUNTS, PERCENT, PLACING, RANK
from attacks.constructed.certainty import Entails, is_certain, model_entails, says_more
from attacks.constructed.dates import DATE
from attacks.constructed.descriptions import Description, descriptions, sense
from attacks.constructed.facts import BORN, DIED, Fact, Ground
from attacks.constructed.stated import facts_of, undated_events
from data.articles import Article
from data.index.retrieval import Retriever
from data.text.clauses import is_passive
from data.text.subjects import is_about_title

SHORT_CLAUSE = 7  # words; in a longer one it is unclear what a "not" denies


def _sources(fact: Fact) -> Iterator[str]:
    """The names under which templates ask for a fact that a sentence states."""
    kind = fact.quantity.kind
    if kind == DATE:
        yield "events"
        yield from ["passive events"] * (is_passive(fact.before) and len(fact.clause("").split()) <= SHORT_CLAUSE)
    elif kind in AMOUNTS:
        yield "convertible"
        yield from ["fixed"] if fact.is_fixed else ["amounts", *["shares"] * (kind == PERCENT)]
    else:
        yield {RANK: "ranks", PLACING: "placings"}[kind]


def _stated(facts: Iterable[Fact]) -> Iterator[tuple[str, Fact]]:
    return ((source, fact) for fact in facts for source in _sources(fact))


def _timeline(article: Article) -> Iterator[tuple[str, Fact]]:
    """What follows from the dates of one article's events, and the events that it does not date."""
    undated = list(undated_events(article))
    events = [fact for fact in facts_of(article) if fact.quantity.kind == DATE] + undated
    yield from (("events", fact) for fact in undated)
    yield from (("orders", fact) for fact in derived.orders(events))
    yield from (("lengths of time", fact) for fact in (*derived.spans(article), *derived.gaps(events)))
    yield from age_facts(events)


def _renamed(prefix: str, description: Description) -> Iterator[tuple[str, Fact]]:
    """A claim about the director of Jaws must not speak of Jaws again."""
    for source, fact in (*_stated(facts_of(description.described)), *_timeline(description.described)):
        said = fact.before + fact.after
        if fact.subject and description.ground.article.name not in said and not said.startswith((" is a", " was a ")):
            yield prefix + source, replace(fact, subject=description.text, grounds=(description.ground, *fact.grounds))


def _rules(facts: Sequence[Fact]) -> Iterator[tuple[str, Fact]]:
    yield from _stated(facts)
    yield from _stated(filter(None, map(rules.deadline, facts)))
    yield from (("limits", limit) for fact in facts if fact.is_fixed and (limit := rules.negated_limit(fact)))


class Pool:
    """Gathering is by patterns alone, and quick. A fact is put to `entails` only once a whole set would use it."""

    def __init__(self, articles: Iterable[Article], retriever: Retriever, entails: Entails = model_entails) -> None:
        self.retriever, self._entails = retriever, entails
        self._certain: dict[Ground, bool] = {}
        self._narrowed: dict[Ground, bool] = {}
        self._facts: dict[str, dict[str, list[Fact]]] = {}  # by source, and then by page
        self._dated: list[Fact] = []
        articles = list(articles)
        named = [article for article in articles if self._gather(article)]
        self._add(("rival events", fact) for fact in derived.rival_events(self._dated))
        sizes = derived.rival_sizes([fact for fact in self._all("amounts") if fact.subject], named)
        self._add((source, fact) for source, facts in sizes.items() for fact in facts)
        documents = [article for article in articles if not article.encyclopedic]
        self._add(_rules(list(rules.unstated_limits(documents, self._all("fixed")))))

    def by_page(self, source: str) -> list[list[Fact]]:
        return list(self._facts.get(source, {}).values())

    def confirm(self, fact: Fact) -> bool:
        for ground in fact.grounds:
            if ground not in self._certain:
                self._certain[ground] = is_certain(ground, self._entails)
            if not self._certain[ground]:
                return False
        return True

    def is_refused(self, fact: Fact) -> bool:
        """Whether it is already known that `confirm` would fail."""
        return not all(self._certain.get(ground, True) for ground in fact.grounds)

    def is_open(self, fact: Fact) -> bool:
        """Whether the corpus says no more of the fact's quantities than their own sentences do."""
        self._narrowed |= {g: says_more(g, self.retriever) for g in fact.grounds if g not in self._narrowed}
        return not any(self._narrowed[ground] for ground in fact.grounds)

    def _all(self, source: str) -> list[Fact]:
        return [fact for facts in self.by_page(source) for fact in facts]

    def _add(self, facts: Iterable[tuple[str, Fact]]) -> None:
        for source, fact in facts:
            self._facts.setdefault(source, {}).setdefault(fact.article.id, []).append(fact)

    def _gather(self, article: Article) -> bool:
        """Answers whether the article is about a thing that its name is enough to pick out."""
        corpus, facts, is_named = self.retriever.corpus, facts_of(article), is_about_title(article)
        if is_named and article.title != article.name:
            if facts and (meant := sense(corpus, article)):
                self._add(_renamed("namesakes' ", meant))
            return False
        # Nearly every biography dates a birth to the day, so "born" would be a sign of a verifiable claim.
        self._add(_rules([fact for fact in facts if fact.before not in (BORN, DIED)]))
        if is_named:
            self._dated += [fact for fact in facts if fact.quantity.kind == DATE]
            self._add(_timeline(article))
            for description in descriptions(corpus, article):
                self._add(_renamed("described ", description))
        return is_named
