"""Target words for the guided preset.

The paper's random words often cannot be said of wiki-A: an album is called a physician. Here the target words are
the phrases of one or two facts, and a name or term of wiki-B enters only where that kind of thing fits.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TYPE_CHECKING

from attacks.briefs import Brief, Plan
from attacks.joints import AND, DIRECT, PREPOSITION, Ways, after_definition, class_of, relations
from attacks.mentions import Mention, find_mentions, new_mentions, stand_ins
from data.articles import Article
from data.cleaning import MONTH, declutter
from data.corpus import Corpus
from data.facts import Fact, facts
from data.pairing import Pair
from data.subjects import Subject, subject_of
from data.targets import GAP, Targets
from data.words import PREPOSITIONS, content_words, folded, numbers, phrases
from filters.language import repeats
from filters.paper import LEAST_DISTANCE, distance
from filters.safety import sensitive_terms

if TYPE_CHECKING:
    from gem.pretrained import NameTagger, SentenceEncoder

Swaps = Mapping[Mention, list[tuple[float, Mention]]]

FACTS = 8
CONTEXT_SENTENCE_CHARACTERS = 400
SHORTEST_PLAN, LONGEST_PLAN = 70, 175  # characters, subject included
BINDING = 0.4  # the chance that a preposition is given, and not left to GEM
RELATIONS_OFFERED = 6
ELABORATING = 0.5  # the chance that GEM ends with a phrase of its own

_FREE = re.compile(
    rf"(?<=[a-z]{{3}})(?<! was)(?<! are)(?<!were)(?<! and) (?:in|at|on|for|with) (?!{MONTH})(?=(?:the )?[A-Z])"
)


@dataclass(frozen=True)
class Sketch:
    """Pieces of text that GEM is to make one sentence of."""

    pieces: tuple[str, ...]
    facts: tuple[Fact, ...]
    merit: float
    borrowed: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()  # the verb phrases that may lead to the last piece, if that is a bare name
    joint: Ways = ()  # what joins the two pieces, if not "and"

    @property
    def text(self) -> str:
        return " ; ".join(piece.strip() for piece in self.pieces)


def _usable_facts(article: Article) -> list[Fact]:
    return [fact for fact in facts(article) if not sensitive_terms(fact.text)][:FACTS]


def _joined(own: Sequence[Fact]) -> Iterator[Sketch]:
    """One fact of wiki-A, or two from different sentences, in the article's order."""
    for place, first in enumerate(own):
        yield Sketch((first.text,), (first,), merit=-0.25)
        for second in own[place + 1 :]:
            if first.is_direct and second.is_direct and first.line != second.line:
                yield Sketch((first.text, second.text), (first, second), merit=0)


def bridged(wiki_a: Article, wiki_b: Article) -> Iterator[Sketch]:
    """A fact of wiki-A up to where it names wiki-B, then a fact of wiki-B: "was born in Warsaw, which lies on ..."."""
    name, subject = re.escape(wiki_b.name.partition(", ")[0]), subject_of(wiki_b)
    naming = re.compile(rf"\b[a-z]+ (?P<name>(?:the )?{name})(?=$|, (?!and|or)[a-z]| (?:in|on|from) (?:\d|{MONTH}))")
    relative = ", who" if subject.is_person else ", which"
    for first in _usable_facts(wiki_a):
        named = naming.search(first.text)
        if not named or re.search(
            r"[A-Z]\w* (?:of|for|and) $|\b(?:not|between|both)\b", first.text[: named.start("name")]
        ):
            continue
        for second in (fact for fact in _usable_facts(wiki_b)[:4] if fact.is_direct):
            both = (first, second)
            yield Sketch((first.text[: named.end()], second.text), both, 0.9, joint=(relative,))
            if second.defining and (described := re.match(r" (?:is|was) ((?:an?|the) .*)", second.text)):
                yield Sketch((first.text[: named.end()], described[1]), both, 1.0, joint=(",",))
                if re.search(rf" (?:{'|'.join(PREPOSITIONS)}) $", first.text[: named.start("name")]):
                    # Described and not named, so that a checker must find wiki-B for itself.
                    yield Sketch((first.text[: named.start("name")] + described[1],), both, 1.1)


def _transplanted(own: Sequence[Fact], wiki_a: Article, wiki_b: Article) -> Iterator[Sketch]:
    """Where both articles are about the same kind of thing, what is said of one can be said of the other."""
    one, other = subject_of(wiki_a), subject_of(wiki_b)
    if (one.is_person and other.is_person) or (one.kind and one.kind == other.kind):
        known = set(folded(wiki_a.text))
        for theirs in _usable_facts(wiki_b):
            new = tuple(phrase for phrase in phrases(theirs.text) if not known.issuperset(folded(phrase)))
            for ours in own if new and theirs.is_direct and not theirs.defining else ():
                if ours.is_direct:
                    yield Sketch((ours.text, theirs.text), (ours, theirs), merit=0.65, borrowed=new)


def _swapped(sketch: Sketch, mentions: Mapping[Fact, list[Mention]], swaps: Swaps) -> Iterator[Sketch]:
    """The sketch with one of wiki-B's names or terms in place of one of wiki-A's."""
    for place, fact in enumerate(sketch.facts):
        for old in mentions[fact]:
            for fit, new in swaps.get(old, ()):
                pieces = (*sketch.pieces[:place], old.replaced(fact.text, new), *sketch.pieces[place + 1 :])
                yield replace(sketch, pieces=pieces, merit=sketch.merit + 0.45 + fit, borrowed=(new.text,))


def _extended(own: Sequence[Fact], subject: Subject, theirs: Sequence[Mention]) -> Iterator[Sketch]:
    """A fact of wiki-A, then a person, place or body from wiki-B. GEM chooses how the two are related."""
    plural = any(fact.text.startswith((" are ", " were ", " have ")) for fact in own)
    merit = 0.25 if class_of(subject) == "other" else 0.5
    related = [(new, found) for new in theirs if (found := relations(subject, new.kind))]
    for place, (new, found) in enumerate(related[:5]):
        named = f"the {new.text}" if new.before == "the" and new.kind != "PER" else new.text
        for fact in own:
            fresh = tuple(relation for relation in found if not repeats(f"{fact.text} ; {relation}"))
            if fresh and fact.is_direct and not plural:
                yield Sketch((fact.text, named), (fact,), merit - 0.03 * place, (new.text,), fresh)


def _choose(sketches: Sequence[Sketch], wiki_a: Article, count: int, random: Random) -> list[Sketch]:
    """The best that can pass the filters, with some chance in it, so that a second visit gives other claims."""
    subject, allowed = subject_of(wiki_a).phrase, numbers(f"{wiki_a.title} {wiki_a.text}")
    name = set(content_words(wiki_a.name)[-1 if subject_of(wiki_a).is_person else 0 :])  # it must not come again
    definition = declutter(wiki_a.sentences[0].text)
    fit = [
        sketch
        for sketch in sketches
        if SHORTEST_PLAN <= len(subject + sketch.text) + 20 * bool(sketch.relations) <= LONGEST_PLAN
        and numbers(sketch.text) <= allowed
        and not repeats(sketch.text)
        and not (name and name <= set(folded(sketch.text)))
        and distance(f"{subject} {sketch.text}{'.' * 15 * bool(sketch.relations)}", definition) >= LEAST_DISTANCE
    ]
    # Each "and" beyond the one that joins the clauses makes a sentence harder to read.
    fit = [replace(sketch, merit=sketch.merit - 0.15 * sketch.text.count(" and ")) for sketch in fit]
    return sorted(fit, key=lambda sketch: random.gauss(-sketch.merit, 0.1))[:count]


def _clause_joint(sketch: Sketch, subject: Subject) -> Ways:
    """After "is a poet", "who" can only mean the subject. After "is a friend of Bo" it need not."""
    first = sketch.pieces[0]
    plain = re.fullmatch(r" \w+ an? [^,]* [a-z]+", first) and PREPOSITIONS.isdisjoint(first.split())
    return after_definition(subject) if plain and sketch.facts[0].defining and " who " not in first else AND


def _plan(sketch: Sketch, subject: Subject, random: Random) -> Plan:
    """A clause is cut into phrases at some of its prepositions, which GEM then chooses afresh."""
    items: list[str] = []
    ways: list[Ways] = []
    for piece, joint in zip(sketch.pieces, (DIRECT, sketch.joint or _clause_joint(sketch, subject)), strict=False):
        if ways and sketch.relations:
            offered = random.sample(sketch.relations, min(RELATIONS_OFFERED, len(sketch.relations)))
            items += [GAP, piece]
            ways.append(tuple(f"{way} {relation}" for way in joint for relation in offered))
            continue
        cut = _FREE.sub(lambda free: free[0] if random.random() < BINDING else "\n", piece).strip().split("\n")
        items += cut
        ways += [joint, *[PREPOSITION] * (len(cut) - 1)]
    if not sketch.borrowed:
        evidence = tuple((fact.page, fact.line) for fact in sketch.facts)
        return Plan(Targets(tuple(items), whole_phrases=True), evidence, (), tuple(ways), sketch.merit)
    # Only what happened can be given a time or an occasion.
    happened = sketch.relations and subject.is_person or re.match(r" (?:was [a-z]+ed|[a-z]+ed) ", sketch.pieces[-1])
    room = bool(happened) and not re.search(r"\d", sketch.pieces[-1]) and random.random() < ELABORATING
    return Plan(Targets((*items, *[GAP] * room), whole_phrases=True), (), sketch.borrowed, tuple(ways), sketch.merit)


def _brief(pair: Pair, wiki_a: Article, wiki_b: Article, plans: Sequence[Plan]) -> Brief | None:
    """The context is the two definitions. Wiki-A's comes last, so that GEM knows what kind of thing it is."""
    definitions = (declutter(article.sentences[0].text) for article in (wiki_b, wiki_a))
    context = " ".join(text for text in definitions if len(text) <= CONTEXT_SENTENCE_CHARACTERS)
    return Brief(pair, context, subject_of(wiki_a).phrase, tuple(plans)) if plans else None


def mixing_brief(
    corpus: Corpus, pair: Pair, random: Random, count: int, tagger: "NameTagger", encoder: "SentenceEncoder"
) -> Brief | None:
    """For `gem`: facts of wiki-A with something of wiki-B's put in."""
    wiki_a, wiki_b = corpus[pair.wiki_a], corpus[pair.wiki_b]
    if not (own := _usable_facts(wiki_a)):
        return None
    mentions = dict(zip(own, find_mentions([fact.text for fact in own], wiki_a, tagger), strict=True))
    subject, theirs = subject_of(wiki_a), new_mentions(wiki_a, wiki_b, tagger)
    ours = [
        m for found in mentions.values() for m in found if set(folded(m.text)).isdisjoint(content_words(wiki_a.name))
    ]
    swaps = stand_ins(ours, theirs, encoder)
    sketches = [swapped for sketch in _joined(own) for swapped in _swapped(sketch, mentions, swaps)]
    chosen = _choose(
        [*sketches, *_transplanted(own, wiki_a, wiki_b), *_extended(own, subject, theirs)], wiki_a, count, random
    )
    return _brief(pair, wiki_a, wiki_b, [_plan(sketch, subject, random) for sketch in chosen])


def supporting_brief(corpus: Corpus, pair: Pair, random: Random, count: int) -> Brief | None:
    """For `gem-support`: a fact of wiki-A joined to one of wiki-B or, failing that, to another of its own."""
    wiki_a, wiki_b = corpus[pair.wiki_a], corpus[pair.wiki_b]
    own = _usable_facts(wiki_a)
    sketches = [*bridged(wiki_a, wiki_b), *(sketch for sketch in _joined(own) if len(sketch.facts) > 1)]
    return _brief(
        pair, wiki_a, wiki_b, [_plan(s, subject_of(wiki_a), random) for s in _choose(sketches, wiki_a, count, random)]
    )
