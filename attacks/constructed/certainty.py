"""Whether a fact is certain enough to build on, and whether the corpus leaves its quantity open."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from attacks.constructed.amounts import COUNT
from attacks.constructed.dates import DATE, LOOSE_DATE
from attacks.constructed.facts import Fact, Ground
from attacks.constructed.intervals import Interval, Quantity
from attacks.constructed.stated import quantities_in
from data.articles import Article, Sentence
from data.claims import SUPPORTS
from data.index.retrieval import Retriever
from data.index.search import stems
from data.passages import Passage, as_context, passages_of
from data.text.cleaning import without_brackets
from filters.names import ENTAILMENT
from filters.safety import sensitive_terms

Entails = Callable[[str, str], bool]  # whether a premise entails a statement

SURE = 0.9
SEARCHED_PAGES = 8
SAME_TOPIC = 0.7  # the share of a statement's terms that a sentence has, if it speaks of the same thing

_DOUBT = re.compile(
    r"\b(?:never|alleged\w*|reported\w*|claim\w*|rumou?r\w*|disput\w*|probabl\w*|possibl\w*|or \d{4})\b"
)


@lru_cache(maxsize=2**16)
def model_entails(premise: str, statement: str) -> bool:
    from filters.classifiers import classifier

    return classifier(ENTAILMENT).inference([(premise, statement)])[0][SUPPORTS] >= SURE


def _passage(article: Article, sentences: list[Sentence]) -> Passage:
    """The sentences with what explains them: an encyclopedia's definition, or else their neighbours."""
    if article.encyclopedic:
        return Passage.of(article, [article.sentences[0], *sentences])
    around = (passage.sentences for passage in passages_of(article) if not set(sentences).isdisjoint(passage.sentences))
    return Passage.of(article, [*sentences, *(sentence for run in around for sentence in run)])


def context_of(grounds: Iterable[Ground]) -> str:
    sentences: dict[Article, list[Sentence]] = {}
    for ground in grounds:
        sentences.setdefault(ground.article, []).append(ground.sentence)
    return as_context([_passage(*item) for item in sentences.items()])


def _alike(ours: Quantity, text: str) -> Iterator[Quantity]:
    """The quantities in a text that could be another word on ours."""
    for theirs in quantities_in(text):
        if {ours.kind, theirs.kind} <= {DATE, LOOSE_DATE}:
            yield theirs
        elif ours.kind == theirs.kind:
            nouns = {quantity.unit.rpartition(" ")[2] for quantity in (ours, theirs)}
            yield from [theirs] * (len(nouns) == 1 or (ours.kind == COUNT and "" in nouns))


def _on_topic(ground: Ground, sentences: Iterable[Sentence], share: float) -> list[Sentence]:
    """Those other sentences that have at least this share of the topic's terms."""
    terms = set(stems(ground.topic))
    return [s for s in sentences if s != ground.sentence and len(terms & set(stems(s.text))) >= share * len(terms) > 0]


def _is_doubtful(ground: Ground) -> bool:
    """A sentence that hedges or touches on crime or illness, or whose date or amount its article gives otherwise too.

    A document may well set two limits for two cases, so only an encyclopedia is searched for another.
    """
    ours, text = ground.quantity, ground.sentence.text
    if not ours or not ground.article.encyclopedic:
        return False
    others = (list(_alike(ours, s.text)) for s in _on_topic(ground, ground.article.sentences, SAME_TOPIC))
    disputed = any(theirs and not any(other.known.meets(ours.known) for other in theirs) for theirs in others)
    return disputed or bool(_DOUBT.search(text) or sensitive_terms(text))


def is_certain(fact: Fact, entails: Entails) -> bool:
    """Each plain statement must follow from its passage. One that is the sentence itself needs no model."""
    if any(map(_is_doubtful, fact.grounds)):
        return False
    reworded = (g for g in fact.grounds if g.statement not in (g.sentence.text, without_brackets(g.sentence.text)))
    return all(entails(context_of([ground]), ground.statement) for ground in reworded)


def _narrows(ours: Quantity, text: str) -> bool:
    return any(
        theirs.known.meets(ours.known) and (not ours.known.within(theirs.known) or theirs.qualifier != ours.qualifier)
        for theirs in _alike(ours, text)
    )


def says_more(fact: Fact, retriever: Retriever) -> bool:
    """Whether anything might narrow an open quantity: in its article, or where another one names its subject."""
    for ground in fact.grounds:
        if (ours := ground.quantity) and ours.is_open:
            article, name = ground.article, ground.article.name.partition(", ")[0]
            found = map(retriever.corpus.at, retriever.search.pages(stems(ground.statement), SEARCHED_PAGES))
            named = [s for other in found if other.id != article.id for s in other.sentences if name in s.text]
            sentences = [*article.sentences, *named]
            if ours.known == Interval():  # any date at all would narrow an undated event's
                sentences = _on_topic(ground, sentences, SAME_TOPIC / 2)
            if any(_narrows(ours, sentence.text) for sentence in sentences):
                return True
    return False
