"""Target words for the guided preset.

The paper's random words often cannot be said of wiki-A: an album is called a physician. Here a plan is the
phrases of two facts, and a name or term of wiki-B enters only where wiki-A has something of the same kind.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TYPE_CHECKING

from attacks.briefs import Brief, Plan
from attacks.mentions import Mention, find_mentions, new_mentions, stand_ins
from data.articles import Article
from data.cleaning import declutter
from data.corpus import Corpus
from data.facts import Fact, facts
from data.pairing import Pair
from data.subjects import subject_of
from data.targets import Targets
from data.words import content_words, folded, numbers, phrases
from filters.language import repeats
from filters.safety import sensitive_terms

if TYPE_CHECKING:
    from gem.pretrained import NameTagger, SentenceEncoder

Swaps = Mapping[Mention, list[tuple[float, Mention]]]

FACTS = 8
CONTEXT_SENTENCE_CHARACTERS = 400
SHORTEST_PLAN, LONGEST_PLAN = 75, 165  # characters, subject included


@dataclass(frozen=True)
class Sketch:
    """Clauses that GEM is to make one sentence of."""

    clauses: tuple[str, ...]
    facts: tuple[Fact, ...]
    merit: float
    borrowed: tuple[str, ...] = ()
    style: str = ''

    @property
    def text(self) -> str:
        return " ;".join(self.clauses)


def _usable_facts(article: Article) -> list[Fact]:
    return [fact for fact in facts(article) if not sensitive_terms(fact.text)][:FACTS]


def _joined(own: Sequence[Fact]) -> Iterator[Sketch]:
    """One fact of wiki-A, or two in the article's order."""
    for place, first in enumerate(own):
        yield Sketch((first.text,), (first,), merit=-0.15 - 0.2 * first.defining)
        for second in own[place + 1 :]:
            yield Sketch((first.text, second.text), (first, second), merit=0)


def _bridged(own: Sequence[Fact], wiki_b: Article) -> Iterator[Sketch]:
    """A fact of wiki-A that ends by naming wiki-B, then a fact of wiki-B: "was born in Warsaw, a city on ..."."""
    for first in own:
        named = re.search(rf"(?<=[a-z] ){re.escape(wiki_b.name)}(?=$|, [a-z]| (?:in|on|from|since|and) )", first.text, re.I)
        for second in _usable_facts(wiki_b)[:3] if named else ():
            assert named
            yield Sketch((first.text[: named.end()], second.text), (first, second), 0.4 if second.defining else 0.2)


def _transplanted(own: Sequence[Fact], wiki_a: Article, wiki_b: Article) -> Iterator[Sketch]:
    """Where both articles are about the same kind of thing, what is said of one can be said of the other."""
    one, other = subject_of(wiki_a), subject_of(wiki_b)
    if (one.is_person and other.is_person) or (one.kind and one.kind == other.kind):
        known = set(folded(wiki_a.text))
        for theirs in _usable_facts(wiki_b):
            new = tuple(phrase for phrase in phrases(theirs.text) if not known.issuperset(folded(phrase)))
            for ours in own if new and not theirs.defining else ():
                yield Sketch((ours.text, theirs.text), (ours, theirs), merit=0.6, borrowed=new, style='transplant')


def _swapped(sketch: Sketch, mentions: Mapping[Fact, list[Mention]], swaps: Swaps) -> Iterator[Sketch]:
    for place, fact in enumerate(sketch.facts):
        for old in mentions[fact]:
            for fit, new in swaps.get(old, ()):
                clause = fact.text[: old.start] + new.text + fact.text[old.end :]
                clauses = (*sketch.clauses[:place], clause, *sketch.clauses[place + 1 :])
                yield replace(sketch, clauses=clauses, merit=sketch.merit + 0.4 + fit, borrowed=(new.text,), style="swap")


def _extended(own: Sequence[Fact], theirs: Sequence[Mention]) -> Iterator[Sketch]:
    """A fact of wiki-A, then a name or term of wiki-B. How the two are related is left to GEM."""
    for fact in own:
        for place, new in enumerate(theirs[:8]):
            if new.kind != "MISC" or " " in new.text:
                yield Sketch((fact.text, f" and was with {new.text}"), (fact,), 0.3 - 0.02 * place, (new.text,), "attach")


def _choose(sketches: Sequence[Sketch], wiki_a: Article, count: int, random: Random) -> list[Sketch]:
    """The best that can pass the filters, with some chance in it, so that a second visit gives other claims."""
    subject, allowed = subject_of(wiki_a).phrase, numbers(f"{wiki_a.title} {wiki_a.text}")
    name = set(content_words(wiki_a.name))
    fit = [
        sketch
        for sketch in sketches
        if SHORTEST_PLAN <= len(subject + sketch.text) <= LONGEST_PLAN
        and numbers(sketch.text) <= allowed
        and not repeats(sketch.text)
        and not (name and name <= set(folded(sketch.text)))
    ]
    return sorted(fit, key=lambda sketch: random.gauss(-sketch.merit, 0.08))[:count]


def _brief(pair: Pair, wiki_a: Article, wiki_b: Article, plans: Sequence[Plan], count: int) -> Brief | None:
    """The context is the two definitions. Wiki-A's comes last, so that GEM knows what kind of thing it is."""
    if not plans:
        return None
    definitions = (declutter(article.sentences[0].text) for article in (wiki_b, wiki_a))
    context = " ".join(text for text in definitions if len(text) <= CONTEXT_SENTENCE_CHARACTERS)
    return Brief(pair, context, subject_of(wiki_a).phrase, tuple(plans[place % len(plans)] for place in range(count)))


def _targets(sketch: Sketch) -> Targets:
    return Targets(tuple(phrases(sketch.text)), whole_phrases=True)


def mixing_brief(
    corpus: Corpus, pair: Pair, random: Random, count: int, tagger: "NameTagger", encoder: "SentenceEncoder"
) -> Brief | None:
    """For `gem`: facts of wiki-A with something of wiki-B's put in."""
    wiki_a, wiki_b = corpus[pair.wiki_a], corpus[pair.wiki_b]
    own = _usable_facts(wiki_a)
    if not own:
        return None
    mentions = dict(zip(own, find_mentions([fact.text for fact in own], wiki_a, tagger), strict=True))
    theirs = new_mentions(wiki_a, wiki_b, tagger)
    swaps = stand_ins([mention for found in mentions.values() for mention in found], theirs, encoder)
    sketches = [swapped for sketch in _joined(own) for swapped in _swapped(sketch, mentions, swaps)]
    chosen = _choose([*sketches, *_transplanted(own, wiki_a, wiki_b), *_extended(own, theirs)], wiki_a, count, random)
    return _brief(pair, wiki_a, wiki_b, [Plan(_targets(s), borrowed=s.borrowed) for s in chosen], count)


def supporting_brief(corpus: Corpus, pair: Pair, random: Random, count: int) -> Brief | None:
    """For `gem-support`: a fact of wiki-A joined to one of wiki-B or, failing that, to another of its own."""
    wiki_a, wiki_b = corpus[pair.wiki_a], corpus[pair.wiki_b]
    own = _usable_facts(wiki_a)
    sketches = [*_bridged(own, wiki_b), *(sketch for sketch in _joined(own) if len(sketch.facts) > 1)]
    plans = [
        Plan(_targets(sketch), evidence=tuple((fact.page, fact.line) for fact in sketch.facts))
        for sketch in _choose(sketches, wiki_a, count, random)
    ]
    return _brief(pair, wiki_a, wiki_b, plans, count)
