"""Other ways to name an article's subject: through an article that links to it, or by which namesake it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from attacks.constructed.facts import Ground, as_sentence
from data.articles import Article
from data.index.corpus import Corpus
from data.text.subjects import is_about_title, mention, predicates, subject_of

# What leads up to a link, and what that makes the linked subject. Only relations with one answer will do: a claim
# about "a friend of Ada" can never be refuted.
PEOPLE = {
    "directed by": "director",
    "founded by": "founder",
    "created by": "creator",
    "designed by": "designer",
    "hosted by": "host",
    "(?:novel|novella|book|play|poem|tragedy|memoir)(?: written)? by": "author",
    "(?:opera|ballet|symphony)(?: composed)? by": "composer",
    "(?:painting|portrait) by": "painter",
}
ANYONE = {
    "developed by": "developer",
    "published by": "publisher",
    "owned by": "owner",
    "operated by": "operator",
    "was born in": "birthplace",
    "(?:song|single|album)(?: recorded)? by": "artist",
}
# These bring in another work, to which the relation may belong.
_ANOTHER_WORK = re.compile(r"\b(?:based|adapt\w+|from|of|about|to|for|originally|formerly|mostly|partly|co-\w+)\b")
_SHARED = re.compile(r"\bco-?(?:found|direct|writ|wrote|creat|host|author|own|develop)")
# The name must end there: "by Lennon and McCartney" has two answers.
_ALONE = r"(?=\.$|,? (?:in|on|from|for|that|which|who|based)\b|,? (?:and )?(?:[a-z]+ed|was|is|starring|written)\b)"


@dataclass(frozen=True)
class Description:
    text: str
    described: Article
    ground: Ground


def _linked(corpus: Corpus, article: Article, lead: str, role: str) -> Iterator[Description]:
    text = f"the {role} {'behind' if role == 'artist' else 'of'} {mention(article)}"
    for sentence, predicate in predicates(article).items():
        for link in sentence.links if re.search(lead, predicate.text) else ():
            titles = r"(?:the )?(?:[A-Z][a-z]+ )?(?:(?!and |with |of |from |to |by )[a-z-]+ ){0,4}" * (
                role != "birthplace"
            )
            found = re.search(rf" {lead} {titles}{re.escape(link.anchor)}{_ALONE}", predicate.text)
            if not found or _ANOTHER_WORK.search(predicate.text[: found.start()]) or "#" in link.target:
                continue
            target = corpus.follow(link)
            if target and is_about_title(target) and set(link.anchor.split()) <= set(target.title.split()):
                plain = as_sentence(f"{link.anchor} is {text.rstrip(',')}")
                yield Description(text, target, Ground(article, sentence, plain))


def descriptions(corpus: Corpus, article: Article) -> Iterator[Description]:
    """Of the articles that this one links to: "the director of Jaws"."""
    for lead, role in () if _SHARED.search(article.text) else (PEOPLE | ANYONE).items():
        found = list(_linked(corpus, article, lead, role))
        alone = len(found) == 1 == len(re.findall(lead, article.text))
        if alone and (lead in ANYONE or subject_of(found[0].described).is_person):
            yield found[0]


def sense(corpus: Corpus, article: Article) -> Description | None:
    """For a title with a qualifier, the name with what its definition calls it: "the ice hockey player Tom Hale"."""
    qualifier, subject = article.title.removeprefix(article.name).strip(" ()"), subject_of(article)
    first = article.sentences[0]
    definition = predicates(article)[first].text
    # A qualifier may be a field and no kind of thing. Then the definition goes on to the noun: "ice hockey player".
    noun = rf"\b{re.escape(qualifier)}(?: {subject.kind}\b|(?=[,.]| (?:and|who|that|by|from|of|in|[a-z]+(?:ed|ing))\b))"
    found = re.match(rf" (?:is|was) (?:an?|the) (?:(?! (?:of|in|for|by|on|from|who|that) ).)*?({noun})", definition)
    if not found or not found[1].split()[-1].islower() or ", " in article.name:
        return None
    rivals = [other for other in corpus.called(article.name) if other.id != article.id and other.sentences]
    if any(found[1] in other.title or found[1] in other.sentences[0].text for other in rivals):
        return None
    name = subject.phrase if subject.phrase.startswith('"') else article.name
    plain = as_sentence(f"{name} is {'an' if found[1][0] in 'aeiouAEIOU' else 'a'} {found[1]}")
    return Description(f"the {found[1]} {name}", article, Ground(article, first, plain))
