"""The facts of some articles, by the kind of claim that can be made from them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from attacks.constructed import derived
from attacks.constructed.amounts import AMOUNTS, PERCENT, PLACING, RANK
from attacks.constructed.certainty import Entails, model_entails
from attacks.constructed.dates import DATE
from attacks.constructed.descriptions import Description, descriptions, sense
from attacks.constructed.facts import BORN, DIED, Fact
from attacks.constructed.stated import facts_of, undated_events
from data.articles import Article
from data.index.retrieval import Retriever
from data.text.clauses import is_passive
from data.text.subjects import is_about_title


def _sources(fact: Fact) -> Iterator[str]:
    """The names under which templates ask for a fact that a sentence states."""
    kind = fact.quantity.kind
    if kind == DATE:
        yield "events"
        yield from ["passive events"] * is_passive(fact.before)
    elif kind in AMOUNTS:
        yield "convertible"
        yield from ["fixed"] if fact.is_fixed else ["amounts", *["shares"] * (kind == PERCENT)]
    else:
        yield {RANK: "ranks", PLACING: "placings"}[kind]


def _renamed(description: Description) -> Iterator[Fact]:
    """A claim about the director of Jaws must not speak of Jaws again."""
    for fact in (*facts_of(description.described), *undated_events(description.described)):
        said = fact.before + fact.after
        if fact.subject and description.ground.article.name not in said and not said.startswith((" is a", " was a ")):
            yield replace(fact, subject=description.text, grounds=(description.ground, *fact.grounds))


class Pool:
    """Gathering is by patterns alone, and quick. A fact is put to `entails` only once it has been drawn."""

    def __init__(self, articles: Iterable[Article], retriever: Retriever, entails: Entails = model_entails) -> None:
        self.retriever, self.entails = retriever, entails
        self._facts: dict[str, dict[str, list[Fact]]] = {}  # by source, and then by page
        self._dated: list[Fact] = []
        named = [article for article in articles if self._gather(article)]
        self._add("rival events", derived.rival_events(self._dated))
        for source, facts in derived.rival_sizes(
            [fact for fact in self._all("amounts") if fact.subject], named
        ).items():
            self._add(source, facts)

    def by_page(self, source: str) -> list[list[Fact]]:
        return list(self._facts.get(source, {}).values())

    def _all(self, source: str) -> list[Fact]:
        return [fact for facts in self.by_page(source) for fact in facts]

    def _add(self, source: str, facts: Iterable[Fact]) -> None:
        for fact in facts:
            self._facts.setdefault(source, {}).setdefault(fact.article.id, []).append(fact)

    def _add_stated(self, facts: Iterable[Fact], prefix: str = "") -> None:
        for fact in facts:
            for source in _sources(fact):
                self._add(prefix + source, [fact])

    def _gather(self, article: Article) -> bool:
        """Answers whether the article is about a thing that its name is enough to pick out."""
        corpus, facts, is_named = self.retriever.corpus, facts_of(article), is_about_title(article)
        if is_named and article.title != article.name:
            if facts and (meant := sense(corpus, article)):
                self._add_stated(_renamed(meant), "namesakes' ")
            return False
        # Nearly every biography dates a birth to the day, so "born" would be a sign of a verifiable claim.
        self._add_stated(fact for fact in facts if fact.before not in (BORN, DIED))
        self._add_stated(filter(None, map(derived.deadline, facts)))
        self._add("limits", filter(None, (derived.negated_limit(fact) for fact in facts if fact.is_fixed)))
        if is_named:
            events = [fact for fact in facts if fact.quantity.kind == DATE]
            self._dated += events
            events += (undated := list(undated_events(article)))
            self._add("events", undated)
            self._add("orders", derived.orders(events))
            self._add("lengths of time", [*derived.spans(article), *derived.gaps(events)])
            self._add("ages", derived.ages(events))
            for description in descriptions(corpus, article):
                self._add_stated(_renamed(description), "described ")
        return is_named
