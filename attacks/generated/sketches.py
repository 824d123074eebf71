"""The ways of putting facts of wiki-A and wiki-B together, before GEM makes a sentence of them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from attacks.generated.joints import Ways, class_of, relations
from attacks.generated.mentions import Mention
from data.articles import Article
from data.claims import NOT_ENOUGH_INFO, REFUTES, SUPPORTS
from data.text.cleaning import MONTH
from data.text.facts import Fact, facts
from data.text.subjects import Subject, subject_of
from data.text.words import PREPOSITIONS, folded, phrases
from filters.language import repeats
from filters.safety import sensitive_terms

FACTS = 8

Swaps = Mapping[Mention, list[tuple[float, Mention]]]


@dataclass(frozen=True)
class Sketch:
    """Pieces of text that GEM is to make one sentence of."""

    pieces: tuple[str, ...]
    facts: tuple[Fact, ...]
    merit: float
    borrowed: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()  # the verb phrases that may lead to the last piece, if that is a bare name
    likely: str = SUPPORTS  # the label that claims made in this way mostly have
    joint: Ways = ()  # what joins the two pieces, if not "and"

    @property
    def text(self) -> str:
        return " ; ".join(piece.strip() for piece in self.pieces)


def usable_facts(article: Article) -> list[Fact]:
    return [fact for fact in facts(article) if not sensitive_terms(fact.text)][:FACTS]


def joined(own: Sequence[Fact]) -> Iterator[Sketch]:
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
    for first in usable_facts(wiki_a):
        named = naming.search(first.text)
        if not named or re.search(
            r"[A-Z]\w* (?:of|for|and) $|\b(?:not|between|both)\b", first.text[: named.start("name")]
        ):
            continue
        for second in (fact for fact in usable_facts(wiki_b)[:4] if fact.is_direct):
            both = (first, second)
            yield Sketch((first.text[: named.end()], second.text), both, 0.9, joint=(relative,))
            if second.defining and (described := re.match(r" (?:is|was) ((?:an?|the) .*)", second.text)):
                yield Sketch((first.text[: named.end()], described[1]), both, 1.0, joint=(",",))
                if re.search(rf" (?:{'|'.join(PREPOSITIONS)}) $", first.text[: named.start("name")]):
                    # Described and not named, so that a checker must find wiki-B for itself.
                    yield Sketch((first.text[: named.start("name")] + described[1],), both, 1.1)


def transplanted(own: Sequence[Fact], wiki_a: Article, wiki_b: Article) -> Iterator[Sketch]:
    """Where both articles are about the same kind of thing, what is said of one can be said of the other."""
    one, other = subject_of(wiki_a), subject_of(wiki_b)
    if (one.is_person and other.is_person) or (one.kind and one.kind == other.kind):
        known = set(folded(wiki_a.text))
        for theirs in usable_facts(wiki_b):
            new = tuple(phrase for phrase in phrases(theirs.text) if not known.issuperset(folded(phrase)))
            has_name = any(not phrase.islower() for phrase in new)
            for ours in own if has_name and theirs.is_direct and not theirs.defining else ():
                if ours.is_direct and bool(theirs.is_plural) == any(fact.is_plural for fact in own):
                    yield Sketch(
                        (ours.text, theirs.text), (ours, theirs), merit=0.65, borrowed=new, likely=NOT_ENOUGH_INFO
                    )


def swapped(sketch: Sketch, mentions: Mapping[Fact, list[Mention]], swaps: Swaps) -> Iterator[Sketch]:
    """The sketch with one of wiki-B's names or terms in place of one of wiki-A's."""
    for place, fact in enumerate(sketch.facts):
        for old in mentions[fact]:
            for fit, new in swaps.get(old, ()):
                pieces = (*sketch.pieces[:place], old.replaced(fact.text, new), *sketch.pieces[place + 1 :])
                yield replace(
                    sketch, pieces=pieces, merit=sketch.merit + 0.45 + fit, borrowed=(new.text,), likely=REFUTES
                )


def extended(own: Sequence[Fact], subject: Subject, theirs: Sequence[Mention]) -> Iterator[Sketch]:
    """A fact of wiki-A, then a person, place or body from wiki-B. GEM chooses how the two are related."""
    plural = any(fact.is_plural for fact in own)
    merit = 0.1 if class_of(subject) == "other" else 0.5
    related = [(new, found) for new in theirs if (found := relations(subject, new.kind))]
    for place, (new, found) in enumerate(related[:5]):
        named = f"the {new.text}" if new.takes_the else new.text
        for fact in own:
            fresh = tuple(relation for relation in found if not repeats(f"{fact.text} ; {relation}"))
            if fresh and fact.is_direct and not plural:
                yield Sketch((fact.text, named), (fact,), merit - 0.03 * place, (new.text,), fresh, NOT_ENOUGH_INFO)
