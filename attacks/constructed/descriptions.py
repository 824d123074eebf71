"""Describing one article through another that links to it: "the director of Jaws".

Only relations with one answer will do. "A friend of Ada was born in 1900" can never be refuted.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from attacks.constructed.events import in_sentence, is_named_thing
from attacks.constructed.kinds import class_of
from data.articles import Article, Link
from data.claims import Reference
from data.index.corpus import Corpus
from data.text.subjects import statements, subject_of

_ROLE = r"(?:the )?(?:[A-Z][a-z]+ )?(?:(?:[a-z-]+ ){1,4}(?<! and )(?<! with )(?<! of )(?<! from )(?<! to )(?<! by ))?"
# What may stand between the subject and the participle: nothing that could bring in another work to be its subject.
_PLAIN = (
    r"(?:(?!\b(?:based|adapt\w+|from|of|about|by|to|co-\w+|originally|formerly|mostly|partly|largely|mainly)\b)[^;])*?"
)


def _by(participle: str) -> str:
    verbs = rf"(?:[a-z]+(?:ed|en) and )?{participle}(?: and [a-z]+(?:ed|en))?"
    return rf" (?:was|is)(?: an? {_PLAIN},?)? {verbs} (?:in \d{{4}} )?by {_ROLE}"


@dataclass(frozen=True)
class Relation:
    description: str
    leads: str  # what the describing article says, up to the link
    to: tuple[str, ...]  # the classes that the described article may have
    asked_of: str = ""  # the class of article that can be asked about it when it says nothing
    signs: str = ""  # words whose presence means that such an article does say something


_PERSON, _BODY = ("person",), ("organisation",)
_WORK_BY = rf" is (?:an?|the) {_PLAIN}(?:%s) (?:recorded |written |composed |painted )?by {_ROLE}"

RELATIONS = (
    Relation(
        "the founder of {}", _by("founded"), _PERSON, "organisation", r"found|establish|creat|start|form|launch|\bby\b"
    ),
    Relation(
        "the birthplace of {}",
        " was born in ",
        ("place",),
        "person",
        r"born in|birth|native|raised|grew|home|origin|\d{4}\)?,? in [A-Z]|\d{4}, [A-Z]",
    ),
    Relation("the namesake of {}", rf" (?:is|was) named (?:after|for|in honou?r of) {_ROLE}", _PERSON),
    Relation("the parent company of {}", r" is (?:an? (?:wholly owned )?subsidiary of|owned by) (?:the )?", _BODY),
    Relation("the director of {}", _by("directed"), _PERSON),
    Relation("the writer of {}", _by("written"), _PERSON),
    Relation("the producer of {}", _by("produced"), _PERSON),
    Relation("the creator of {}", _by("created"), _PERSON),
    Relation("the designer of {}", _by("designed"), _PERSON),
    Relation("the host of {}", _by("hosted"), _PERSON),
    Relation("the developer of {}", _by("developed"), _BODY + _PERSON),
    Relation("the publisher of {}", _by("published"), _BODY),
    Relation("the operator of {}", _by("operated"), _BODY),
    Relation("the artist behind {}", _WORK_BY % "song|single|album", _PERSON + _BODY),
    Relation("the author of {}", _WORK_BY % "novel|novella|book|play|poem|tragedy|memoir", _PERSON),
    Relation("the composer of {}", _WORK_BY % "opera|ballet|symphony", _PERSON),
    Relation("the painter of {}", _WORK_BY % "painting|portrait", _PERSON),
    Relation("the place where {} is based", rf"(?: is| is an? {_PLAIN},?) (?:based|headquartered) in ", ("place",)),
)

# The name must end there: "by Lennon and McCartney" has two answers.
_ALONE = (
    r"(?=\.?$|,? (?:in|on|from|for|that|which|who|with an?|based)\b"
    r"|,? (?:and )?(?:[a-z]+ed|was|is|starring|written)\b(?! by [A-Z]\w+ and))"
)


@dataclass(frozen=True)
class Description:
    text: str
    page: str  # the describing article
    described: Article
    evidence: tuple[Reference, ...]


def _unmarked_links(corpus: Corpus, article: Article, said: str) -> Iterator[Link]:
    """Where a sentence has no links, a full name counts as one if that person's article names this one back."""
    for name in re.findall(r"(?<=by )(?:[a-z]+ )*([A-Z][\w.'-]+(?: [A-Z][\w.'-]*\w)+)", said):
        if (target := corpus.get(name)) and article.name in target.text:
            yield Link(name, name)


def _direct(corpus: Corpus, article: Article, subject: str) -> Iterator[Description]:
    for relation in RELATIONS:
        found = [
            Description(relation.description.format(subject), article.id, target, ((article.id, sentence.line),))
            for place, said in statements(article).items()
            if place <= 3 or relation.asked_of == "person"
            if re.match(relation.leads, said)
            for sentence in [article.sentences[place]]
            for link in sentence.links or _unmarked_links(corpus, article, said)
            if link.anchor[0].isupper() and re.match(f"(?:{relation.leads}){re.escape(link.anchor)}{_ALONE}", said)
            if (target := corpus.follow(link)) and target.sentences and "#" not in link.target
            if class_of(subject_of(target)) in relation.to and set(link.anchor.split()) <= set(target.title.split())
        ]
        shared = re.search(r"\bco-?(?:found|direct|writ|wrote|produc|creat|host|author)", article.text)
        if len({description.described.id for description in found}) == 1 and not shared:
            yield found[0]


def descriptions(corpus: Corpus, article: Article) -> Iterator[Description]:
    """Of the articles one link away, and two: "the birthplace of the author of Emma"."""
    if not article.sentences or not is_named_thing(article):
        return
    for near in _direct(corpus, article, in_sentence(article)):
        yield near
        for far in _direct(corpus, near.described, near.text):
            if far.described.id != article.id:
                yield Description(far.text, article.id, far.described, near.evidence + far.evidence)
