"""An article's facts, as short clauses that can each follow its subject."""

import re
from dataclasses import dataclass

from data.articles import Article
from data.subjects import statements
from data.words import FUNCTION_WORDS, phrases, words

SHORT_CLAUSE, LONGEST_CLAUSE = 80, 130

_VERB = (
    r"(?:[a-z]{2,}ed|is|was|are|were|has|had|have|became|began|won|wrote|led|held|made|took|went|sold|built|lies"
    r"|grew|left|gave|ran|spent|taught|[a-z]+s(?= (?:an?|the|its)\b))"
)
_AND_THEN = re.compile(rf",? (?:and|but)(?: (?:it|he|she))?(?: (?:later|now|currently|thereafter))?(?= {_VERB}\b)")
# Where a clause can end and still be a whole statement.
_BREAK = re.compile(
    rf"[;:] | [-–—] (?!\d)|—|{_AND_THEN.pattern}|,? (?:and|but) (?:his|her|its|their)\b"
    r"|,? (?:where|while|whereas|although|though|but|because|when|before(?= \w+ing)|after(?= \w+ing))\b"
    r"|, (?:which|who|whose|with|including|such as|as well as|[a-z]{3,}ing|an?|the|one of|\w+ly|best|and (?:an?|the))\b"
)
# A long clause may also lose what merely narrows it.
_WEAK_BREAK = re.compile(
    r",? (?:that|which|who|whose|with|including|such as|during|since|after|before|from(?= \d)|in(?= \d))\b"
    r"|,? (?:known|written|[a-z]{3,}ed) (?:by|in|for|as|on|at|from)\b|, and\b(?! \w+$)"
)
# These hold only with what follows them: "the first city | that ...".
_NEEDS_THE_REST = re.compile(r"\b(?:first|second|only|last|\w{3,}est|most|any|not|no|same|so|more|than|between|either|both)\b")


@dataclass(frozen=True)
class Fact:
    page: str
    line: int
    text: str  # " was born in Warsaw"
    defining: bool  # it says what the subject is


def _is_whole(clause: str) -> bool:
    last = words(clause)[-1:]
    return len(phrases(clause)) >= 2 and last[0].lower() not in FUNCTION_WORDS and not re.fullmatch(r"[a-z]+(?:ed|ly)", last[0])


def _first_clause(text: str) -> str | None:
    ends = [found.start() for found in _BREAK.finditer(text)] + [len(text)]
    clause = next((text[:end] for end in ends if _is_whole(text[:end])), "")
    if len(clause) > SHORT_CLAUSE:
        shorter = [clause[: found.start()] for found in _WEAK_BREAK.finditer(clause, 20)]
        fit = [c for c in shorter if len(phrases(c)) >= 1 and _is_whole(f"x, {c}") and not _NEEDS_THE_REST.search(c)]
        clause = next((c for c in reversed(fit) if len(c) <= SHORT_CLAUSE), fit[0] if fit else clause)
    return clause if clause and len(clause) <= LONGEST_CLAUSE and '"' not in clause else None


def facts(article: Article) -> list[Fact]:
    """Each statement's main clause, and a clause joined to it by "and" that has the same subject."""
    found = []
    for place, predicate in statements(article).items():
        text, line = predicate.removesuffix("."), article.sentences[place].line
        if not text.startswith((" ", "'s ")) or not (main := _first_clause(text)):
            continue
        found.append(Fact(article.id, line, main, defining=place == 0))
        joined = _AND_THEN.match(text, len(main))
        # In "was built in 1900 and opened by the king" the second verb borrows "was".
        borrows = joined and re.match(r" \w+ed (?:by|in|on|as|at|to|for)\b", text[joined.end() :]) and re.search(r"\b(?:is|was|been|are|were)\b", main)
        if joined and not borrows and text[0] == " " and (second := _first_clause(text[joined.end() :])):
            found.append(Fact(article.id, line, second, defining=False))
    return found
