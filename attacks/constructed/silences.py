"""What the corpus does not say, for claims that are NOT ENOUGH INFO."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from attacks.constructed.descriptions import RELATIONS
from attacks.constructed.events import BORN, FOUNDED, RELEASED, Event, in_sentence, is_named_thing
from attacks.constructed.kinds import class_of
from attacks.constructed.measures import HEIGHT, LENGTH, POPULATION
from data.articles import Article
from data.index.retrieval import Retriever
from data.index.search import stems
from data.text.subjects import subject_of

MOST_MENTIONS = 12  # pages; of a thing that is mentioned more widely, something is likely to be said in other words

_BEGINNINGS = (
    r"found|establish|incorporat|form(?:ed|ation)|creat|start|launch|settl|built|open|beg[aiu]n"
    r"|origin|since|old|first|new|debut|annivers|successor|merg"
)
_UNDATED_PAST = re.compile(
    r"centur|ancient|medieval|\bBCE?\b|\bAD\b|\bera\b|\bWar\b|dynast|empire|colonial|histor", re.I
)
_SIGNS = {
    BORN: r"\bborn\b|birth|\bage[ds]?\b|old|young|\(.*\d{4}",
    FOUNDED: _BEGINNINGS,
    RELEASED: r"releas|publish|premier|debut|\d{4}",
    POPULATION: r"popul|inhabit|resident|people|census|large|small|ghost|former|\bwas\b",
    LENGTH: r"\d|long|length|short|mile|kilom",
    HEIGHT: r"\d|tall|high|height|elevation",
}
_FAMILY = r"parent|\bson\b|daughter|family|orphan|child of|\bborn to\b|\bKing\b|\bQueen\b|\bPrince|\bEmp[er]+"
_PARENTS = {"father": rf"father|\bJr\b|\bI{{2,3}}\b|{_FAMILY}", "mother": f"mother|{_FAMILY}"}
_KINDS = {
    FOUNDED: "city town village company band club college firm label magazine newspaper "
    "organization organisation school tank university publisher",
    RELEASED: "album film song single",
    POPULATION: "city town village",
    LENGTH: "river canal bridge",
    HEIGHT: "mountain tower volcano skyscraper",
}


@dataclass(frozen=True)
class Silence:
    page: str
    subject: str
    matter: str  # an event's verb, or a measure's kind
    put: str  # whom it is about: the "named" subject, its "parent", or something "described" through it
    latest: int = 0  # whatever the corpus does say leaves every year up to this one open


def _said_of(article: Article, retriever: Retriever) -> str | None:
    """All that the corpus says of a subject, or None where that is too much to be sure of."""
    name = article.name.partition(", ")[0]
    pages = retriever.search.pages(stems(name), MOST_MENTIONS + 1, every=True)
    if not pages or len(pages) > MOST_MENTIONS:
        return None
    others = (other for other in map(retriever.corpus.at, pages) if other.id != article.id)
    return " ".join([article.text, *(s.text for other in others for s in other.sentences if name in s.text)])


def _questions(article: Article, born: bool) -> Iterator[tuple[Silence, str, int]]:
    """What might be asked of an article, the signs of an answer, and how long before its story such a thing happens."""
    subject, name = subject_of(article), in_sentence(article)
    for matter in [BORN] * (subject.is_person and not born) or [m for m in _KINDS if subject.kind in _KINDS[m].split()]:
        lead = 22 if matter == BORN else 60 * (matter == FOUNDED and class_of(subject) == "place")
        yield Silence(article.id, name, matter, "named"), _SIGNS[matter], lead
    for parent, signs in _PARENTS.items() if born else ():
        yield Silence(article.id, f"the {parent} of {name}", BORN, "parent"), signs, 15
    for relation in RELATIONS:
        if relation.asked_of == class_of(subject) and (born or subject.kind in _KINDS[FOUNDED].split()):
            matter, lead = (BORN, 22) if relation.to == ("person",) else (FOUNDED, 60)
            yield Silence(article.id, relation.description.format(name), matter, "described"), relation.signs, lead


def silences(article: Article, own: Sequence[Event], retriever: Retriever) -> Iterator[Silence]:
    """Questions on which neither the article nor a search of the corpus has anything. `own` are its events."""
    if not article.sentences or not is_named_thing(article):
        return
    birth = next((event.year for event in own if event.verb == BORN), None)
    questions = [q for q in _questions(article, birth is not None) if not re.search(q[1], article.text, re.I)]
    if not questions or (said := _said_of(article, retriever)) is None:
        return
    earliest = birth or min((int(year) for year in re.findall(r"\b(1\d{3}|20\d\d)s?\b", said)), default=1995)
    for silence, signs, lead in questions:
        unbounded = silence.matter.startswith("was ") and not birth and _UNDATED_PAST.search(said)
        if not re.search(signs, said, re.I) and not unbounded:
            yield replace(silence, latest=earliest - 5 - lead)
