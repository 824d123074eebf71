"""A document's rules: other ways to state a limit, and limits that a rule leaves unsaid."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random

from attacks.constructed.amounts import AT_LEAST, AT_MOST, COUNT, DURATION
from attacks.constructed.facts import Fact, Ground, as_sentence
from attacks.constructed.intervals import Interval
from attacks.constructed.stated import rule_in
from attacks.constructed.units import written
from data.articles import Article, Sentence
from data.text.words import PREPOSITIONS

_BEFORE_OBJECT = re.compile(r"\b(?:(?:can|may|must|should|to) [a-z]+(?: over)?|for|of|to|be|is|are|lasts?|takes?) $")
_DEADLINE = re.compile(r"((?:[^,]+, )?)([Yy]ou|[A-Z][\w ]{2,30}?) (?:must|shall|need to) ((?!be |not )[^,]{8,}) $")

_ACTS = (
    "notify inform respond reply report submit send pay refund reimburse review approve confirm complete sign return"
    " delete remove contact receive provide update email forward process post file request appeal correct upload"
)
_PLANS = "request submit book schedule notify inform register reserve announce"
_STATES = "retain keep store preserve suspend disable restrict block borrow delay lock pause"
_DUTY = r"(?:must|shall|will|should|needs? to|(?:is|are) required to|agrees? to)"
_MODAL = rf"(?:{_DUTY}|may|can)"
_SAYS_WHEN = re.compile(
    r"(?i)\d|\b(?:(?:minute|hour|day|week|month|year|time|date|period)s?|daily|(?:week|month|quarter|annual|regular)ly"
    r"|immediate\w*|automatic\w*|soon|until|before|prior|advance|during|while|always|never|not|no|long|indefinite\w*"
    r"|permanent\w*|first|following|only|each|every|here|below|above)\b|n['’]t"
)
_OPENING = re.compile(r"^(?:If|When|Once|After|In|For|Upon|To) [^,]+, ")
_TAIL = re.compile(r" (?=(?:if|when|once|so (?:that|they|we|you)|by [a-z]+ing|to (?:get|see|ensure|request))\b)|$")
# A limit after one of these would seem to belong to another verb.
_SECOND_CLAUSE = re.compile(
    rf",|\b(?:that|which|who|what|how|why|when|where|whether|after|as|than|is|are|has|have|{_MODAL}"
    r"|to (?!the|an?\b|you|us\b|our|[A-Z])\w+|[a-z]+ing)\b"
)
MOST_WORDS = 10  # between a verb and a limit that is put after it


def _doing(modal: str, verbs: str) -> re.Pattern[str]:
    """One of the verbs after a modal, or as a command."""
    plain, commands = "|".join(verbs.split()), "|".join(verbs.title().split())
    done = "|".join(f"{re.sub('[ey]$', '', verb)}i?ed" for verb in verbs.split())
    return re.compile(rf"\b{modal}(?: promptly)? (?:{plain}|be (?:{done}))\b|^(?:{commands})(?= (?:an?|the|your) )")


# By a limit's qualifier: the verbs that it could follow, and the words on either side of it.
_UNSAID = {
    "within": (_doing(_DUTY, _ACTS), "", ""),
    "at least": (_doing(_DUTY, _PLANS), "", " in advance"),
    "up to": (_doing(_MODAL, _STATES), "for ", ""),
    "": (_doing(_MODAL, _STATES), "for ", ""),
}


def _open_rule(article: Article, sentence: Sentence, verb: re.Match[str]) -> tuple[str, str] | None:
    """A rule's words before and after the place where a limit of time would stand."""
    act = verb[0] if verb.start() else f"should {verb[0].lower()}"
    text = sentence.text if verb.start() else f"You {act}{sentence.text[verb.end() :]}"
    head, found, rest = (rule_in(article, replace(sentence, text=text)) or "").partition(act)
    rest, tail = _TAIL.split(rest, maxsplit=1)
    is_plain = not _SECOND_CLAUSE.search(_OPENING.sub("", head) + rest) and 0 < len(rest.split()) <= MOST_WORDS
    if not found or not is_plain or _SAYS_WHEN.search(text) or rest.split()[-1] in PREPOSITIONS:
        return None
    return f"{head}{act.replace(' promptly', '')}{rest} ", f" {tail}".rstrip()


def unstated_limits(articles: Iterable[Article], stated: Sequence[Fact]) -> Iterator[Fact]:
    """ "We will notify you" leaves open whether that is "within two weeks".

    Each takes the number of a limit that the documents do state, so that a number is no sign of the label.
    """
    sentences = [(article, sentence) for article in articles for sentence in article.sentences]
    durations = [fact.quantity for fact in stated if fact.quantity.kind == DURATION]
    for qualifier, (verbs, lead, trail) in _UNSAID.items():
        alike = [limit for limit in durations if limit.qualifier == qualifier]
        for article, sentence in sentences if alike else ():
            if (verb := verbs.search(sentence.text)) and (rule := _open_rule(article, sentence, verb)):
                unknown = replace(Random(sentence.text).choice(alike), known=Interval())
                topic = _OPENING.sub("", rule[0])
                ground = Ground(article, sentence, sentence.text, replace(unknown, is_open=True), topic)
                yield Fact("", rule[0] + lead, trail + rule[1], unknown, (ground,), is_fixed=True, is_silent=True)


def deadline(fact: Fact) -> Fact | None:
    """ "You must pay within 30 days of the invoice" tells how long you have, which can then be given a bound."""
    limit, duty = fact.quantity, _DEADLINE.fullmatch(fact.before)
    start = re.fullmatch(r"(?: (?:of|after|from) ((?:(?!and |or )[\w-]+ ?){1,8}))?", fact.after)
    if limit.qualifier != "within" or limit.kind != DURATION or not duty or not start:
        return None
    opening, who, what = duty.groups()
    before = f"{opening}{who} {'have' if who.lower() == 'you' or who.endswith('s') else 'has'} "
    after = f" after {start[1]}" * bool(start[1]) + f" to {what}"
    plain = replace(fact.grounds[0], statement=as_sentence(before + written(limit.value, limit.unit) + after))
    grounds = fact.grounds if fact.is_silent else (plain,)
    return Fact("", before, after, replace(limit, qualifier=""), grounds, is_silent=fact.is_silent)


def negated_limit(fact: Fact) -> Fact | None:
    """ "Up to 15 days" as "no more than 15 days", and "within 30 days of" as "no later than 30 days after"."""
    limit, after = fact.quantity, fact.after
    if limit.qualifier.startswith(("no ", "in no ")) or re.search(
        r"\b(?:not?|cannot|for|and)\b \S*$|n['’]t", fact.before
    ):
        return None
    if limit.qualifier in AT_LEAST:
        words = "no fewer than" if limit.kind == COUNT else "no less than"
    elif limit.qualifier == "within" and not fact.is_reversed:
        counted = re.escape(f" {limit.unit}") * (limit.kind == COUNT)
        after, anchored = re.subn(rf"^({counted}) (?:of|after|from|following) ", r"\1 after ", after)
        words = "no later than" if anchored else "in no more than"
    elif limit.qualifier in AT_MOST and limit.qualifier != "within" and _BEFORE_OBJECT.search(fact.before):
        words = "no more than"
    else:
        return None
    return replace(fact, after=after, quantity=replace(limit, qualifier=words))
