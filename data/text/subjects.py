"""What an article is about: how to name it, what kind of thing it is, and what its sentences say of it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from data.articles import Article, Sentence
from data.text.cleaning import without_brackets
from data.text.words import FUNCTION_WORDS, NAME_PARTICLES, WORD, content_words

_COPULA = re.compile(r" (?:is|was|are|were) ")
_LIFE = re.compile(r"\bborn\b|\d{3,4}\D{0,30}[-–—].*\d{3,4}")
_KIND_ENDS = re.compile(
    r"[.;:]$|[;:]|,? (?:who|which|that|whose|where|of|in|on|at|by|for|from|with|to|about|as|between|near|within|during"
    r"|best|(?<!an )(?<!a )(?<!the )(?:[a-z]{2,}[a-df-z]ed|known|written|built|held|made|set|found|born|starring"
    r"|given|serving|featuring|using|consisting|playing|representing|specializing|forming|flowing|currently))\b(?!-)"
)
_DATED_OPENING = re.compile(
    r"((?:In|On|From|As of) (?:[A-Z][a-z]+ |\d+,? |to )*\d{4}|(?:At|As of) the \d{4} census),? (?=\w)"
)
_POPULATION = re.compile(r"(?:The|Its) (?:(?:total|city|town)(?:'s)? )?population was (?=\d)")
# "Founded in 1917, it is ..." says the same without its opening.
_OPENING_ASIDE = re.compile(
    r"(?:(?:[A-Z][a-z]+ly )?(?:[A-Za-z]+ed|[Bb]orn|[Bb]uilt|[Kk]nown|[Ww]ritten)|An?|One) [^,]{3,90}, (?=\w)"
)
# A verb or a possessive, and not the rest of a longer noun.
_AFTER_NAME = re.compile(
    r" (?!of\b|and\b|[a-z]+ (?<!ly )(?<!has )(?<!had )(?:are|were|have|has|is|was|(?<!ed )(?<!s )of)\b)[a-z]"
    r"|'s |, [a-z]"
)
_EMPTY_IT = re.compile(r"It (?:is|was|has been) \w+ (?:that|to) ")
FIRST_SENTENCES = 60  # of an article, that are read for what they say of its subject


@dataclass(frozen=True)
class Subject:
    phrase: str  # as it opens a sentence: "The Danube", "A black hole"
    kind: str  # the noun that defines it, or "" where the first sentence defines nothing
    is_person: bool


@dataclass(frozen=True)
class Predicate:
    """ "In 1903 she won a prize." has the text " won a prize." and the opening "in 1903"."""

    text: str
    opening: str = ""
    aside: str = ""  # before the subject: "Founded in 1917"


@lru_cache(maxsize=4096)
def subject_of(article: Article) -> Subject:
    first = article.sentences[0].text if article.sentences else ""
    head, *predicate = _COPULA.split(without_brackets(first), maxsplit=1)
    person = _is_person(article, _COPULA.split(first, maxsplit=1)[0])
    return Subject(article.name if person else _phrase(article, head), _kind("".join(predicate)), person)


def _is_person(article: Article, head: str) -> bool:
    name = [word for word in article.name.split() if word not in NAME_PARTICLES]
    if head.startswith(("The ", "A ", "An ", '"')) or any(
        word[0].isdigit() or word.islower() and len(word) > 3 for word in name
    ):
        return False
    openings = [sentence.text.partition(" ")[0] for sentence in article.sentences]
    lean = sum(word in ("He", "She", "His", "Her") for word in openings) - sum(w in ("It", "Its") for w in openings)
    if _LIFE.search(head.partition("(")[2]):
        return lean >= 0
    return lean > 1 or (lean > 0 and " " in article.name and article.name.split()[-1][0].isupper())


def _phrase(article: Article, head: str) -> str:
    name = article.name
    if head.startswith(f'"{name}"'):
        return f'"{name}"'
    if re.match(r"(?:The|An?) ", name):
        return name
    if head == name:  # the usual case needs no pattern compiled for it
        return name
    written = re.search(rf"(?:^|, )((?:the |an? )?{re.escape(name)}(?:e?s)?)(?![\w-])", head, re.I)
    if written and written[1].lower() != name.lower():
        return written[1][0].upper() + written[1][1:]
    if re.fullmatch(r"[A-Z][\w ]+ (?:language|people|alphabet)", name) and not head.startswith(name):
        return f"The {name}"
    if head.lower().startswith(name.lower()):
        return name
    # The first sentence words the title in another way: "The 1956 National Convention of the ...".
    mentions = re.findall(rf"(\b[Tt]he )?{re.escape(name)}(?![\w-]| [A-Z])", article.text)
    shared = set(content_words(name)) & set(content_words(head))
    reworded = head.startswith("The ") and len(shared) > 1 and not mentions
    if reworded or (mentions and all(mentions) and head.startswith("The ")):
        plain_start = name.split()[0].lower() in head.split()
        return f"The {name[0].lower() + name[1:] if plain_start else name}"
    return name


def _kind(predicate: str) -> str:
    if not re.match(r"(?:\w+ly )?(?:an?|the|one|any) |[\w -]+s\b", predicate):
        return ""
    predicate = re.sub(r"^(?:one|any|an? (?:type|kind|form)) of ", "", predicate)
    phrase = re.split(r",? and (?=an? |the |one |first )", _KIND_ENDS.split(predicate, maxsplit=1)[0])[0]
    nouns = [word for word in WORD.findall(phrase) if word.islower() and word not in FUNCTION_WORDS]
    return nouns[-1] if nouns else ""


def mention(article: Article) -> str:
    """The subject as it reads in mid-sentence: "the Danube", or "Kent, Washington," with its second comma."""
    phrase = subject_of(article).phrase
    phrase += "," * bool(re.fullmatch(r"[^,\"]+, [A-Z][\w ]+", phrase))
    return phrase if article.name.startswith("The ") else re.sub(r"^The ", "the ", phrase)


def pronoun(article: Article) -> str | None:
    """The one that the article uses for its subject."""
    options = ("He", "She") if subject_of(article).is_person else ("It",)
    used = {sentence.text.partition(" ")[0] for sentence in article.sentences}.intersection(options)
    return used.pop().lower() if len(used) == 1 else None


def is_about_title(article: Article) -> bool:
    """Whether the first sentence defines the title, and that names one particular thing. A document's seldom does."""
    if not article.sentences or article.is_list:
        return False
    first, phrase = article.sentences[0], subject_of(article).phrase
    named = phrase.split()[-1].strip('"')[:1].isupper() and phrase.lower() not in FUNCTION_WORDS
    plain = len(phrase) < 50 and not re.search(r"\d{4}|^An? |^The [a-z]|^(?:History|Presidency|Death) of ", phrase)
    defined = first in predicates(article) and _COPULA.match(predicates(article)[first].text)
    return bool(named and plain and defined and (article.encyclopedic or first.text.startswith(phrase)))


@lru_cache(maxsize=1024)
def predicates(article: Article) -> dict[Sentence, Predicate]:
    """What each sentence says of the article's subject, where the subject's phrase can be put before that.

    "It" or "The album" may be something that the text has turned to, so these count only in the second sentence, or
    while every sentence so far is about the subject and brings in nothing else that they could mean.
    """
    found: dict[Sentence, Predicate] = {}
    unbroken = True
    for index, sentence in enumerate(article.sentences[:FIRST_SENTENCES]):
        text = without_brackets(sentence.text)
        dated = _DATED_OPENING.match(text)
        text = text[dated.end()].upper() + text[dated.end() + 1 :] if dated else text
        rest = _after_subject(article, text, _references(article, unbroken), defining=index == 0)
        if not rest and index <= 2 and (counted := _POPULATION.match(text)):
            rest = f" had a population of {text[counted.end() :]}"
        if rest and rest.endswith((".", '."')):
            rest = re.sub(r"^((?: (?:is|was|are|were|has|had|have))?) (?:also|then|later|subsequently)\b", r"\1", rest)
            aside = text.partition(", ")[0] if _OPENING_ASIDE.match(text) and index else ""
            found[sentence] = Predicate(rest, dated[1][0].lower() + dated[1][1:] if dated else "", aside)
        unbroken = unbroken and sentence in found and (index == 0 or not re.search(r"\b(?:an?|its) ", rest or ""))
    return found


@lru_cache(maxsize=1024)
def _references(article: Article, unnamed: bool) -> list[str]:
    """The ways in which a sentence opens when it is about the article's subject, the longest first."""
    subject, first = subject_of(article), article.sentences[0].text
    names = [subject.phrase, article.name, article.name.partition(", ")[0], f"The {article.name}"]
    if subject.is_person:
        surname = re.sub(r",? (?:Jr\.|Sr\.|[IVX]+)$", "", article.name).split()[-1]
        return _longest_first([*names, *filter(None, [(pronoun(article) or "").title()]), surname])
    head = _COPULA.split(first, maxsplit=1)[0]
    acronyms = re.findall(r"(?<=[( ])[A-Z]{2,6}(?=[),;])", head)
    names += [*acronyms, *(f"The {acronym}" for acronym in acronyms)]
    plural = first[len(head) :].startswith((" are ", " were "))
    return _longest_first(names + ["They" if plural else "It", f"The {subject.kind}"] * unnamed)


def _longest_first(names: list[str]) -> list[str]:
    return sorted(set(names), key=lambda name: (-len(name), name))


def _after_subject(article: Article, text: str, references: list[str], defining: bool) -> str | None:
    if defining and (copula := _COPULA.search(text)):
        head = text[: copula.start()]
        shared = set(content_words(head)) & set(content_words(article.name))
        return text[copula.start() :] if shared and not re.search(r"\b(?:which|who|that|when)\b", head) else None
    for name in () if _EMPTY_IT.match(text) else references:
        if text.startswith(name) and _AFTER_NAME.match(text, len(name)):
            return text[len(name) :]
    if aside := _OPENING_ASIDE.match(text):
        return _after_subject(article, text[aside.end()].upper() + text[aside.end() + 1 :], references, defining=False)
    return None
