"""What an article is about: how to name it, what kind of thing it is, and its sentences made to stand alone."""

import re
from dataclasses import dataclass
from functools import lru_cache

from data.articles import Article
from data.text.cleaning import without_brackets
from data.text.words import FUNCTION_WORDS, NAME_PARTICLES, WORD, content_words

_COPULA = re.compile(r" (?:is|was|are|were) ")
_LIFE = re.compile(r"\bborn\b|\d{3,4}\D{0,30}[-–—].*\d{3,4}")
_KIND_ENDS = re.compile(
    r"[.;:]$|[;:]|,? (?:who|which|that|whose|where|of|in|on|at|by|for|from|with|to|about|as|between|near|within|during"
    r"|best|(?<!an )(?<!a )(?<!the )(?:[a-z]{2,}[a-df-z]ed|known|written|built|held|made|set|found|born|starring"
    r"|given|serving|featuring|using|consisting|playing|representing|specializing|forming|flowing|currently))\b(?!-)"
)
_DATED_OPENING = re.compile(r"(In|On|Since|From|Between) ((?:[A-Z][a-z]+ |\d+,? |to |and )*\d{4}),? (.*)\.$")
# "Founded in 1917, it is ..." says the same without its opening.
_OPENING_ASIDE = re.compile(
    r"(?:(?:[A-Z][a-z]+ly )?(?:[A-Za-z]+ed|[Bb]orn|[Bb]uilt|[Kk]nown|[Ww]ritten)|An?|One) [^,]{3,90}, (?=\w)"
)
_KINDS = (
    "album band book bridge building city club college company country county film game group island language "
    "magazine network newspaper novel organization park party river school series show site song state station "
    "team town university"
).split()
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
    text = without_brackets(sentence)
    if dated := _DATED_OPENING.match(text):
        text = f"{dated[3][:1].upper()}{dated[3][1:]} {dated[1].lower()} {dated[2]}."
    rest = _after_subject(article, text, defining=sentence == article.sentences[0].text)
    if rest is None:
        return None
    rest = re.sub(r"^((?: (?:is|was|are|were|has|had|have))?) (?:also|then|later|subsequently)\b", r"\1", rest)
    return rest if rest.endswith((".", '."')) and not LEANS_ON_CONTEXT.search(rest) else None


@lru_cache(maxsize=1024)
def _references(article: Article) -> re.Pattern[str]:
    """The ways in which a sentence opens when it is about the article's subject."""
    subject, first = subject_of(article), article.sentences[0].text
    names = [subject.phrase, article.name, article.name.partition(", ")[0], f"The {article.name}"]
    if subject.is_person:
        surname = re.sub(r",? (?:Jr\.|Sr\.|[IVX]+)$", "", article.name).split()[-1]
        return _opening([*names, "He", "She", surname])
    head = _COPULA.split(first, maxsplit=1)[0]
    acronyms = re.findall(r"(?<=[( ])[A-Z]{2,6}(?=[),;])", head)
    nouns = [subject.kind, article.name.split()[-1], article.name.split()[-1].lower()]
    nouns += [noun for noun in _KINDS if re.search(rf"\b{noun}\b", first[len(head) : len(head) + 70])]
    pronoun = "They" if first[len(head) :].startswith((" are ", " were ")) else "It"
    return _opening([*names, pronoun, *acronyms, *(f"The {noun}" for noun in nouns + acronyms if noun)])


def _opening(names: list[str]) -> re.Pattern[str]:
    """One of the names with a verb or a possessive after it, and not the first word of a longer noun."""
    either = "|".join(map(re.escape, sorted(set(names), key=lambda name: (-len(name), name))))
    longer = r"of\b|and\b|[a-z]+ (?<!ly )(?<!has )(?<!had )(?:are|were|have|is|was|(?<!ed )(?<!s )of)\b"
    return re.compile(rf"(?!It (?:is|was|has been) \w+ (?:that|to) )(?:{either})(?= (?!{longer})[a-z]|'s |, [a-z])")


def _after_subject(article: Article, text: str, defining: bool) -> str | None:
    if defining and (copula := _COPULA.search(text)):
        head = text[: copula.start()]
        shared = set(content_words(head)) & set(content_words(article.name))
        return text[copula.start() :] if shared and not re.search(r"\b(?:which|who|that)\b", head) else None
    if named := _references(article).match(text):
        return text[named.end() :]
    if owner := re.match("(?:His|Her) " if subject_of(article).is_person else "Its ", text):
        return f"'s {text[owner.end() :]}"
    if aside := _OPENING_ASIDE.match(text):
        return _after_subject(article, text[aside.end()].upper() + text[aside.end() + 1 :], defining=False)
    return None
