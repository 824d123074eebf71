"""An article's facts as short clauses, and the names and terms that they mention."""

import re
from dataclasses import dataclass

from data.articles import Article
from data.cleaning import MONTH, without_brackets
from data.subjects import statements
from data.words import FUNCTION_WORDS, NAME_PARTICLES, PREPOSITIONS, WORD, phrase_spans, phrases

LONGEST_CLAUSE = 110

_VERB = (
    r"(?:[a-z]{2,}ed|is|was|are|were|has|had|have|became|began|won|wrote|led|held|made|took|went|sold|built|lies"
    r"|grew|left|gave|ran|spent|taught|[a-z]+s(?= (?:an?|the|its|to|as|in|on|into|through|from)\b))"
)
# Where a clause can end and still be a whole statement.
_BREAK = re.compile(
    rf"[;:] | [-–—] |—|,? (?:and|but) (?:later |now |often |currently |thereafter )?(?:{_VERB}|it|he|she|his|her|its)\b"
    r"|,? (?:where|while|whereas|although|though|but|because|when|before(?= \w+ing)|after(?= \w+ing))\b"
    r"|, (?:which|who|whose|with|including|such as|as well as|[a-z]{3,}ing|an?|the|one of|\w+ly|best|and an?)\b"
)
_NOUN_CUES = frozenset("a an the its his her their s".split())
_NOT_NOUN = re.compile(rf"{_VERB}|\w+ly|known|written|born|found|set|based|called|\w{{3,}}ing")


@dataclass(frozen=True)
class Fact:
    """A clause that can follow its article's subject: " was born in Warsaw"."""

    page: str
    line: int
    text: str
    defining: bool  # it comes from the article's first sentence


@dataclass(frozen=True)
class Mention:
    text: str
    start: int
    is_name: bool
    cue: str  # the preposition before it, which hints at whether it is a place, a maker or a role
    definite: bool  # written after "the"

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def _first_clause(predicate: str) -> str | None:
    whole = predicate.removesuffix(".")
    ends = [found.start() for found in _BREAK.finditer(whole)] + [len(whole)]
    clause = next((whole[:end] for end in ends if len(phrases(whole[:end])) >= 2), None)
    if clause is None or len(clause) > LONGEST_CLAUSE or clause.count('"') or not clause.startswith(" "):
        return None
    return clause


def facts(article: Article) -> list[Fact]:
    clauses = {place: _first_clause(rest) for place, rest in statements(article).items()}
    return [
        Fact(article.id, article.sentences[place].line, clause, defining=place == 0)
        for place, clause in clauses.items()
        if clause
    ]


def _mention(text: str, start: int, end: int) -> Mention | None:
    """The name or the noun phrase in a run of content words, if the run plainly is one."""
    run, before = list(WORD.finditer(text, start, end)), [word.lower() for word in WORD.findall(text[max(0, start - 40) : start])]
    if not before or re.search(rf"\d|\b{MONTH}\b", text[start:end]):
        return None
    cue = next((word for word in before[-2:] if word in PREPOSITIONS), "")
    if all(word[0][0].isupper() or word[0] in NAME_PARTICLES for word in run):
        whole = not re.match(r"['’]s| (?:of|for|and|&) (?:the )?[A-Z]", text[end:]) and not re.search(r"[A-Z]\w*(?:['’]s| for| and| of the)? $", text[max(0, start - 20) : start])
        return Mention(text[start:end], start, True, cue, before[-1] == "the") if whole and before[-1] not in ("a", "an") else None
    if before[-1] not in _NOUN_CUES and (before[-1] not in PREPOSITIONS or before[-1] == "to"):
        return None
    while run and _NOT_NOUN.fullmatch(run[-1][0]):
        run.pop()
    if not run or not run[-1][0].islower() or len(run) > 4 or any(_NOT_NOUN.fullmatch(word[0]) for word in run[1:]):
        return None
    if run[-1][0] in FUNCTION_WORDS or (len(run) == 1 and text[run[-1].end() :].startswith(" of ")):
        return None  # "a part of", "the end of": the thing itself comes after
    return Mention(text[start : run[-1].end()], start, False, cue, before[-1] == "the")


def mentions(text: str) -> list[Mention]:
    return [found for span in phrase_spans(text) if (found := _mention(text, *span))]


def article_mentions(article: Article, sentences: int) -> list[Mention]:
    """The distinct names and terms of an article's first sentences."""
    every = (found for sentence in article.sentences[:sentences] for found in mentions(without_brackets(sentence.text)))
    return list({found.text: found for found in every}.values())
