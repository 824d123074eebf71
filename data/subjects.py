"""What an article is about: how to name it, what kind of thing it is, and its sentences made to stand alone."""

import re
from dataclasses import dataclass
from functools import lru_cache

from data.articles import Article
from data.cleaning import without_brackets
from data.words import FUNCTION_WORDS, WORD, content_words

_COPULA = re.compile(r" (?:is|was|are|were) ")
_LIFE = re.compile(r"\bborn\b|\d{3,4}\D{0,30}[-–—].*\d{3,4}")
_KIND_ENDS = re.compile(
    r"[.;:]$|[;:]|,? (?:who|which|that|whose|where|of|in|on|at|by|for|from|with|to|about|as|between|near|within|during"
    r"|best|(?<!an )(?<!a )(?<!the )(?:[a-z]{2,}[a-df-z]ed|known|written|built|held|made|set|found|born|starring"
    r"|given|serving|featuring|using|consisting|playing|representing|specializing|forming|flowing|currently))\b(?!-)"
)
_DATED_OPENING = re.compile(r"(In|On|Since|From|Between) ((?:[A-Z][a-z]+ |\d+,? |to |and )*\d{4}),? (.*)\.$")
LEANS_ON_CONTEXT = re.compile(
    r"\b(?:also|however|this|these|those|latter|again|therefore|thus|instead|then|there|too|another|such(?! as)"
    r"|(?:that|same|following|next|previous) (?:year|season|month|day|time|period))\b"
)


@dataclass(frozen=True)
class Subject:
    phrase: str  # as it opens a sentence: "The Danube", "A black hole"
    kind: str  # the noun that defines it, or "" where the first sentence defines nothing
    is_person: bool


@lru_cache(maxsize=4096)
def subject_of(article: Article) -> Subject:
    first = article.sentences[0].text if article.sentences else ""
    head, *predicate = _COPULA.split(without_brackets(first), maxsplit=1)
    person = _is_person(article, _COPULA.split(first, maxsplit=1)[0])
    return Subject(article.name if person else _phrase(article, head), _kind("".join(predicate)), person)


def _is_person(article: Article, head: str) -> bool:
    if head.startswith(("The ", "A ", "An ", '"')) or not article.name[:1].isalpha():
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
    written = re.search(rf"(?:^|, )(the|an?) ({re.escape(name)})(?![\w-])", head, re.I)
    if written and not head.lower().startswith(name.lower()):
        return f"{written[1].capitalize()} {written[2]}"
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
    predicate = re.sub(r"^(?:one|any|an? (?:type|kind|form)) of ", "", predicate)
    phrase = re.split(r",? and (?=an? |the |one |first )", _KIND_ENDS.split(predicate, maxsplit=1)[0])[0]
    nouns = [word for word in WORD.findall(phrase) if word.islower() and word not in FUNCTION_WORDS]
    return nouns[-1] if nouns else ""


@lru_cache(maxsize=1024)
def statements(article: Article) -> dict[int, str]:
    """The predicates of the sentences that can stand alone, by their place in the article."""
    found = {place: predicate(article, sentence.text) for place, sentence in enumerate(article.sentences[:60])}
    return {place: rest for place, rest in found.items() if rest}


def predicate(article: Article, sentence: str) -> str | None:
    """What a sentence says of the article's subject, such that the subject's phrase can be put before it.

    "In 1903 she won a prize." gives " won a prize in 1903." A sentence about something else, or one that
    leans on its neighbours, gives None.
    """
    subject, text = subject_of(article), without_brackets(sentence)
    if dated := _DATED_OPENING.match(text):
        text = f"{dated[3][:1].upper()}{dated[3][1:]} {dated[1].lower()} {dated[2]}."
    rest = _after_subject(article, subject, text, defining=sentence == article.sentences[0].text)
    if rest is None:
        return None
    rest = re.sub(r"^((?: (?:is|was|are|were|has|had|have))?) (?:also|then|later|subsequently)\b", r"\1", rest)
    return rest if rest.endswith((".", '."')) and not LEANS_ON_CONTEXT.search(rest) else None


def _after_subject(article: Article, subject: Subject, text: str, defining: bool) -> str | None:
    if defining and (copula := _COPULA.search(text)):
        head = text[: copula.start()]
        shared = set(content_words(head)) & set(content_words(article.name))
        return text[copula.start() :] if shared and not re.search(r"\b(?:which|who|that)\b", head) else None
    names = [subject.phrase, article.name]
    if subject.is_person:
        names += ["He", "She", article.name.split()[-1]]
    else:
        names += ["It(?! (?:is|was|has been) \\w+ that)"] * (" are " not in article.sentences[0].text)
        names += [f"The {subject.kind}"] * bool(subject.kind)
    pattern = "|".join(name if name.startswith("It(") else re.escape(name) for name in names)
    if named := re.match(rf"(?:{pattern})(?= (?!of\b|[a-z]+s (?:are|were|have|is|was)\b)[a-z]|'s |, )", text):
        return text[named.end() :]
    owner = re.match("(?:His|Her) " if subject.is_person else "Its ", text)
    return f"'s {text[owner.end() :]}" if owner else None
