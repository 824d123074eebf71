"""Whether a fact is certain enough to build on, and whether the corpus leaves its quantity open."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain

from attacks.constructed.amounts import COUNT, DURATION
from attacks.constructed.dates import DATE, LOOSE_DATE
from attacks.constructed.facts import Ground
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
NEIGHBOURS = 2  # lines on either side of a rule
SAME_TOPIC = 0.7  # the share of a statement's terms that a sentence has, if it speaks of the same thing
NEAR_TOPIC, RELATED_RULE = 0.35, 0.5  # if it might: of an event, and of a rule, whose terms include its subject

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
        elif ours.kind == DURATION and ours.known == Interval():
            yield from [theirs] * (theirs.kind == DURATION or theirs.unit.endswith(" days"))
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


def is_certain(ground: Ground, entails: Entails) -> bool:
    """A plain statement must follow from its passage. One that is the sentence itself needs no model."""
    is_quoted = ground.statement in (ground.sentence.text, without_brackets(ground.sentence.text))
    return not _is_doubtful(ground) and (is_quoted or entails(context_of([ground]), ground.statement))


def _narrows(ours: Quantity, text: str) -> bool:
    return any(
        theirs.known.meets(ours.known) and (not ours.known.within(theirs.known) or theirs.qualifier != ours.qualifier)
        for theirs in _alike(ours, text)
    )


def says_more(ground: Ground, retriever: Retriever) -> bool:
    """Whether anything might narrow an open quantity, in its article or in those that a search finds.

    Another article must name the subject, unless this is a rule that sets no limit. Any date or length of time at all
    would narrow one that is unsaid, so then only sentences on its topic count, and a rule's neighbours.
    """
    if not (ours := ground.quantity) or not ours.is_open:
        return False
    article, is_unsaid = ground.article, ours.known == Interval()
    is_rule = is_unsaid and ours.kind == DURATION
    name = "" if is_rule else article.name.partition(", ")[0]

    def sentences() -> Iterator[Sentence]:
        yield from article.sentences
        for other in map(retriever.corpus.at, retriever.search.pages(stems(ground.statement), SEARCHED_PAGES)):
            yield from (sentence for sentence in other.sentences if other.id != article.id and name in sentence.text)

    near = [s for s in article.sentences if is_rule and abs(s.line - ground.sentence.line) <= NEIGHBOURS]
    relevant = _on_topic(ground, sentences(), RELATED_RULE if is_rule else NEAR_TOPIC) if is_unsaid else sentences()
    return any(_narrows(ours, sentence.text) for sentence in chain(near, relevant))
