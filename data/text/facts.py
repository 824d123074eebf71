"""An article's facts, as short clauses that can each follow its subject."""

import re
from dataclasses import dataclass

from data.articles import Article
from data.text.cleaning import without_brackets
from data.text.subjects import Subject, statements, subject_of
from data.text.words import FUNCTION_WORDS, PREPOSITIONS, content_words, words

SHORT_CLAUSE, LONGEST_CLAUSE = 80, 130

_VERB = (
    r"(?:[a-z]+[a-df-z]ed|is|was|are|were|has|had|have|became|began|won|wrote|led|held|made|took|went|sold|built|lies"
    r"|grew|left|gave|ran|spent|taught|[a-z]+s(?= (?:an?|the|its)\b))"
)
_IRREGULAR = "rose|came|drew|met|lost|sang|saw|set|stood|fought|found|fled|bought|brought|kept|lay|put|sent|lie|form"
# After an adjective, "and" goes on with the same noun phrase: "sedimentary and layered rocks".
_AND_THEN = re.compile(
    r"(?:,|(?<!ary)(?<!al)(?<!ic)(?<!ous)(?<!ive)(?<!ed)) (?:and|but)"
    rf"(?: (?:it|he|she))?(?: (?:later|now|currently|thereafter))?(?= {_VERB}\b)"
)
# Where a clause can end and still be a whole statement.
_BREAK = re.compile(
    rf"[;:] | [-–—] (?!\d)|—|{_AND_THEN.pattern}|,? (?:and|but) (?:his|her|its|their)\b"
    r"|,? (?:where|while|whereas|although|though|but|because|when|before(?= \w+ing)|after(?= \w+ing))\b"
    r"|, (?:which|who|whose|with|including|such as|as well as|[a-z]{3,}ing|an?|the|one of|\w+ly|best|and (?:an?|the))\b"
)
# A long clause may also lose what merely narrows it.
_WEAK_BREAK = re.compile(
    r",? (?:that|which|who|whose|including|during|since|after|before|from(?= \d)|in(?= \d))\b"
    r"|,? (?:known|written|[a-z]{3,}ed) (?:by|in|for|as|on|at|from)\b"
)
# These hold only with what follows them: "the first city | that ...".
_NEEDS_THE_REST = re.compile(
    r"^ (?:is|was) the "
    r"|\b(?:first|second|only|last|\w{3,}est|most|any|not|no|same|so|more|than|between|either|both)\b"
)
# Quotations, asides, a list cut short of its "and", and "the position" that an earlier sentence named.
_UNFIT = re.compile(
    r'["“”;:/]| [-–—] (?!\d)|, [a-z][\w-]*(?: [\w-]+)?$'
    r"|, [^,]*, [^,]*, (?!and )[^,]*$(?<!United States)|\. [A-Z]\w+ (?:is|was|has)\b"
    r"|\b(?:through|by|in|on|at|with|for) (?:during|in|on|at|by|with)\b|\b(?:responsibility|duty|practice) to\b"
    r"|\b(?:how|whether|although|if)\b|\bthat (?:the |an? )?[A-Z][\w ]*$"
    r"|\b(?:the|his|her|its) (?:position|role|post|office|title|name|term|merger|event|project|band|group"
    r"|team|club|company|plan|case|decision|deal|campaign|programme|program|system|network|station|tour"
    r"|show|series|film|album|song|book|party|war|site|area|region|city|town|school)\b(?! of| [A-Z])"
)
_OPENS_WITH_VERB = re.compile(
    rf"'s |(?! \w+s (?:[a-z]+,|are|were|have|(?<!is )(?<!as )[a-z]+ed\b)) (?:(?:\w+ly|now|often|first|still|once) )?"
    rf"(?:{_VERB}|(?!its|his|thus)[a-z]{{2,}}s|can|may|{_IRREGULAR})\b"
)


@dataclass(frozen=True)
class Fact:
    page: str
    line: int
    text: str  # " was born in Warsaw"
    defining: bool  # it says what the subject is

    @property
    def is_direct(self) -> bool:
        """It is said of the subject itself, and not of "its gate" or "her father"."""
        return self.text.startswith(" ")

    @property
    def is_plural(self) -> bool | None:
        """None where its verb does not show its number."""
        verb = self.text.split()[0]
        return True if verb in ("are", "were", "have") else False if self.is_direct and verb.endswith("s") else None


def _is_whole(clause: str) -> bool:
    if len(content_words(clause)) < 2 or words(clause)[-1].lower() in FUNCTION_WORDS:
        return False
    return not re.search(
        r" (?:[a-z]+(?:ed|ly)|known|written|made|built|held|given"
        r"|(?:for|by|of|in) [a-z]+ing|most \w+|\w+(?:ous|ful|able|ern|erent))$",
        clause,
    )


def _is_restricted(text: str, end: int) -> bool:
    """In "is the only state where ...", the first part is false without the second."""
    return text[end:].startswith((" where", " when")) and bool(_NEEDS_THE_REST.search(text[:end]))


def _first_clause(text: str) -> str | None:
    unlisted = re.match(r"[^,]*(?=, and )", text)  # with no comma before it, ", and" ends no list
    ends = sorted(
        [*(found.start() for found in _BREAK.finditer(text)), unlisted.end() if unlisted else len(text), len(text)]
    )
    clause = next((text[:end] for end in ends if _is_whole(text[:end]) and not _is_restricted(text, end)), "")
    if len(clause) > SHORT_CLAUSE:
        shorter = [clause[: found.start()] for found in _WEAK_BREAK.finditer(clause, 20)]
        fit = [c for c in shorter if _is_whole(c) and not _NEEDS_THE_REST.search(c)]
        clause = next((c for c in reversed(fit) if len(c) <= SHORT_CLAUSE), fit[0] if fit else clause)
    return clause if clause and len(clause) <= LONGEST_CLAUSE and not _UNFIT.search(clause) else None


def _subject_is_doubtful(article: Article) -> bool:
    """The first sentence is about something other than the title, or the title needs an "a" that it has not got."""
    subject, first = subject_of(article), without_brackets(article.sentences[0].text)
    head = first.removesuffix(statements(article).get(0, first)).casefold()
    topic = re.match(r"(\w+) of ", article.name)
    if re.search(r"\b(?:when|where|while|after)\b", head) or (head and topic and topic[1].casefold() not in head):
        return True
    counted = re.search(rf"\b[Aa]n? {re.escape(article.name.lower())}(?= is| was|[,.])", article.text)
    return bool(counted) and subject.phrase == article.name


def _fits_subject(fact: Fact, first: Fact, subject: Subject) -> bool:
    """Articles slip between "it" and "they". And a person is never "its", which means something named before."""
    if {fact.is_plural, first.is_plural} >= {True, False} or (fact.is_plural and not re.search(r"s\b", subject.phrase)):
        return False
    return not (subject.is_person and re.match(r"(?: [a-z]+)* (?:its?|their|them)\b", fact.text))


def facts(article: Article) -> list[Fact]:
    """Each statement's main clause, and a clause joined to it by "and" that has the same subject."""
    if not article.sentences or _subject_is_doubtful(article):
        return []
    found = []
    for place, predicate in statements(article).items():
        text, line = predicate.removesuffix("."), article.sentences[place].line
        if not _OPENS_WITH_VERB.match(text) or not (main := _first_clause(text)):
            continue
        found.append(Fact(article.id, line, main, defining=place == 0))
        joined = _AND_THEN.match(text, len(main))
        # In "was built in 1900 and opened by the king" the second verb borrows "was".
        borrows = (
            joined
            and re.match(rf" \w+ed (?:{'|'.join(PREPOSITIONS)})\b", text[joined.end() :])
            and re.search(r"\b(?:is|was|been|are|were)\b", main)
        )
        if joined and not borrows and text[0] == " " and (second := _first_clause(text[joined.end() :])):
            found.append(Fact(article.id, line, second, defining=False))
    return [fact for fact in found if _fits_subject(fact, found[0], subject_of(article))]
