"""Target words for the guided preset.

The paper's random words often cannot be said of wiki-A: an album is called a physician. Here the target words are
the phrases of one or two facts, and a name or term of wiki-B enters only where that kind of thing fits.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import TYPE_CHECKING

from attacks.generated.briefs import Brief, Plan
from attacks.generated.joints import AND, DIRECT, PREPOSITION, Ways, after_definition
from attacks.generated.mentions import find_mentions, new_mentions, stand_ins
from attacks.generated.pairing import Pair
from attacks.generated.sketches import Sketch, bridged, extended, joined, swapped, transplanted, usable_facts
from data.articles import Article
from data.index.corpus import Corpus
from data.targets import GAP, Targets
from data.text.cleaning import MONTH, declutter
from data.text.subjects import Subject, subject_of
from data.text.words import PREPOSITIONS, content_words, folded, numbers
from filters.language import repeats
from filters.paper import LEAST_DISTANCE, distance

if TYPE_CHECKING:
    from gem.runtime.pretrained import NameTagger, SentenceEncoder

CONTEXT_SENTENCE_CHARACTERS = 400
SHORTEST_PLAN, LONGEST_PLAN = 70, 175  # characters, subject included
BINDING = 0.4  # the chance that a preposition is given, and not left to GEM
RELATIONS_OFFERED = 6
ELABORATING = 0.5  # the chance that GEM ends with a phrase of its own

_FREE = re.compile(rf"(?<=[a-z]{{3}})(?<! was)(?<! are)(?<!were)(?<! and) (?:in|at) (?!{MONTH})(?=(?:the )?[A-Z])")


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
    """A clause is cut into phrases at some of its prepositions of place, which GEM then chooses afresh."""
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
        return Plan(Targets(tuple(items), whole_phrases=True), evidence, (), tuple(ways), sketch.merit, sketch.likely)
    # Only what happened can be given a time or an occasion.
    happened = sketch.relations and subject.is_person or re.match(r" (?:was [a-z]+ed|[a-z]+ed) ", sketch.pieces[-1])
    room = bool(happened) and not re.search(r"\d", sketch.pieces[-1]) and random.random() < ELABORATING
    return Plan(
        Targets((*items, *[GAP] * room), whole_phrases=True),
        (),
        sketch.borrowed,
        tuple(ways),
        sketch.merit,
        sketch.likely,
    )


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
    if not (own := usable_facts(wiki_a)):
        return None
    mentions = dict(zip(own, find_mentions([fact.text for fact in own], wiki_a, tagger), strict=True))
    subject, theirs = subject_of(wiki_a), new_mentions(wiki_a, wiki_b, tagger)
    ours = [
        m for found in mentions.values() for m in found if set(folded(m.text)).isdisjoint(content_words(wiki_a.name))
    ]
    swaps = stand_ins(ours, theirs, encoder)
    sketches = [mixed for sketch in joined(own) for mixed in swapped(sketch, mentions, swaps)]
    chosen = _choose(
        [*sketches, *transplanted(own, wiki_a, wiki_b), *extended(own, subject, theirs)], wiki_a, count, random
    )
    return _brief(pair, wiki_a, wiki_b, [_plan(sketch, subject, random) for sketch in chosen])


def supporting_brief(corpus: Corpus, pair: Pair, random: Random, count: int) -> Brief | None:
    """For `gem-support`: a fact of wiki-A joined to one of wiki-B or, failing that, to another of its own."""
    wiki_a, wiki_b = corpus[pair.wiki_a], corpus[pair.wiki_b]
    own = usable_facts(wiki_a)
    sketches = [*bridged(wiki_a, wiki_b), *(sketch for sketch in joined(own) if len(sketch.facts) > 1)]
    return _brief(
        pair, wiki_a, wiki_b, [_plan(s, subject_of(wiki_a), random) for s in _choose(sketches, wiki_a, count, random)]
    )
