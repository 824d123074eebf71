"""Finding the facts that an article's sentences state.

The patterns here only propose. `certainty` has a fact confirmed before any claim is built on it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from math import inf

from attacks.constructed.amounts import (
    AMOUNTS,
    AT_MOST,
    DURATION,
    PERCENT,
    PLACING,
    RANK,
    amounts_in,
    ranks_in,
)
from attacks.constructed.dates import DATE, LATEST_YEAR, dates_in, months
from attacks.constructed.facts import BORN, DIED, Fact, Ground, as_sentence
from attacks.constructed.intervals import Interval, Quantity
from data.articles import Article, Sentence
from data.text.clauses import further_clauses, is_event, is_one_act, main_clause, own_statement
from data.text.subjects import is_about_title, mention, predicates, subject_of

CHILDHOOD = 15 * 365  # days

# After one of these, a number is a condition or a permission, and not how much there is of something.
_REVERSING = re.compile(
    r"\b(?:[Ii]f|unless|[Ww]hen|who|may|can|cannot|not|no|never|without|any|[Ff]or \w+s of)\b|n['’]t"
)
_RULE = re.compile(r"\b(?:must|should|shall|will|need|requir\w+|expect\w+|allow\w*|eligible|limit\w*|entitled)\b")
_RANGE_BEFORE = re.compile(
    r"(?:\d\S*|\b(?:one|two|three|four|five|six|ten)) (?:to|or|and|of|-|–|in) $|(?:between|from) $"
)
_RANGE_AFTER = re.compile(
    r",? (?:to|or|and|of|-|–|in) (?:\$?\d|more|less|fewer|so\b|later|earlier|a year)| (?:per|an?) hour"
)
_TAKES_BOUND = re.compile(
    r"(?:^(?: ha[sd]| have)?(?: \w+ly)? [a-z]+"
    r"|\b(?:for|with|by|across|[a-z]+ed|takes?|lasts?|is|have|has|had|an? [a-z ]+ of)) $"
)
# After one of these, a bare number is a guess, or was given earlier, so that another would contradict nothing.
_LOOSE = re.compile(r"\b(?:might|could|would|may have|are [a-z]+ing)\b|\bthe $")
_GRANTS = re.compile(
    r"(?!.*\b(?:must|should|need))[^\d]* (?:entitled to|will have|given|accrues?|expires?|a period of) "
)
_TIMED = re.compile(
    r"(?i)\d|\b(?:aged?|year|month|week|day|times|centur|decade|when|while|during|after|before|war\b|youn|old|child|earl)"
)
_EXAMPLE = re.compile(r"^(?:For example|Whether|Say|Let.s say|Suppose|Imagine)\b|\b(?:Example|[Ss]cenario)")
_LIFE = re.compile(
    r"(?:^|[;,] )(?:born (?:[A-Z][^;\d]+; )?(?P<only>[^;]+?)(?: in \D+)?"
    r"|(?P<birth>[^;–—-]+?) ?[-–—] ?(?P<death>[^;]+))$"
)


@lru_cache(maxsize=4096)
def quantities_in(text: str) -> list[Quantity]:
    """In reading order. The day of a date is no count."""
    others = [*dates_in(text), *ranks_in(text)]
    amounts = [a for a in amounts_in(text) if not any(o.start < a.end and a.start < o.end for o in others)]
    return sorted(others + amounts, key=lambda quantity: quantity.start)


def _cut(article: Article, sentence: Sentence, subject: str, text: str, quantity: Quantity) -> Fact:
    before, after = text[: quantity.start], text[quantity.end :]
    ground = Ground(article, sentence, as_sentence(subject + text), quantity, before + after)
    return Fact(subject, before, after, quantity, (ground,))


def _is_rewritable(fact: Fact) -> bool:
    """Not a label ("Section 4"), an end of a range, an adjective ("the 80 hour cap") or a small child's age."""
    amount, before, after = fact.quantity, fact.before, fact.after
    if not before or _RANGE_BEFORE.search(before) or _RANGE_AFTER.match(after):
        return False
    if amount.qualifier == "no later than" and after.startswith(" of "):
        return False
    if re.search(r"(?i)\b(?:exceed|and|the (?:last|past)) $", before):
        return False
    if not amount.qualifier and re.search(r"(?:\b[A-Z]\w*|\ban?|\bevery|\bper) $", before):
        return False
    if not amount.qualifier and not fact.subject and _LOOSE.search(before):
        return False
    if amount.kind == DURATION:
        plural = fact.grounds[0].statement[: len(fact.subject) + amount.end].endswith("s") or amount.value == 1
        if not fact.subject and re.search(r"\(\d+ hours\)", fact.grounds[0].sentence.text):
            return False  # "3 days (24 hours)" are working days
        lasting = not fact.subject or re.search(r"\b(?:for|lasted|lasts|takes|took) $", before)
        return bool(plural and lasting and not (after.startswith((" old", " of age")) and amount.value < 11))
    if amount.kind == PERCENT:
        return after.startswith(" of ")
    return bool(amount.unit) or bool(re.search(r"\b(?:population|capacity|enroll?ment) of $", before))


def _is_fixed(fact: Fact) -> bool:
    amount, text = fact.quantity, fact.before + fact.after
    if amount.qualifier in AT_MOST + ("under",) or (amount.qualifier == "over" and amount.kind == DURATION):
        return True
    if not fact.subject and not amount.qualifier and _GRANTS.fullmatch(fact.before) and not _REVERSING.search(text):
        return False
    if not fact.subject and re.search(r"\b(?:should|could|might|would|needs?|equals?)\b", text):
        return True
    if not fact.subject and (amount.is_open or _REVERSING.search(text) or re.search(r"\b[Yy]ou|\bmust\b|notice", text)):
        return bool(
            _REVERSING.search(text) or _RULE.search(text) or not re.search(r"\b(?:ha[sd]|have|\w+ed) $", fact.before)
        )
    takes_bound = amount.qualifier and not re.search(r"\b(?:the|an?|its|his|her) $", fact.before)
    if _REVERSING.search(fact.before) or fact.after[:1] in ("'", "’"):
        return True
    return not (takes_bound or _TAKES_BOUND.search(fact.before))


def _amount(fact: Fact) -> Fact:
    """What a rule's "within 30 days" tells is its limit, which is 30 days exactly."""
    amount = fact.quantity
    if not _is_fixed(fact):
        return fact
    limit = replace(amount, known=Interval(amount.value, amount.value), is_open=False)
    return replace(fact, is_fixed=True, quantity=limit if amount.is_open else amount)


def _is_dated_event(fact: Fact, others: int) -> bool:
    """The date must end its phrase, unlike "in 1998 elections", and be the clause's only number."""
    ends = re.match(r"$| (?:by|in|at|as|on|with|under|through|for|from [A-Z]|to [a-z])\b", fact.after)
    return bool(ends and not others and fact.subject and is_event(fact.before) and not _REVERSING.search(fact.before))


def _date_last(fact: Fact) -> Fact:
    """ "Was founded in 1998 by Ada" as "was founded by Ada in 1998", so that any phrase of time can follow."""
    if re.fullmatch(r" (?:by|as) (?:the )?(?:[A-Z][\w.'-]*| (?!$)|and|of)+", fact.after):
        return replace(fact, before=f"{fact.before}{fact.after[1:]} ", after="")
    return fact


def _facts(article: Article, sentence: Sentence, subject: str, text: str) -> Iterator[Fact]:
    found = quantities_in(text)
    for quantity in found:
        fact = _cut(article, sentence, subject, text, quantity)
        if fact.before.count('"') % 2 or fact.before.count("“") != fact.before.count("”"):
            continue
        if quantity.kind == DATE:
            yield from [_date_last(fact)] * _is_dated_event(fact, len(found) - 1)
        elif quantity.kind in (RANK, PLACING):
            yield from [fact] * (len(fact.before.split()) == 1)
        elif quantity.kind in AMOUNTS and _is_rewritable(fact):
            # A bound might be read as covering a second amount, and a conversion would clash with a like one.
            rivals = (quantity.kind,) if _is_fixed(fact) else AMOUNTS
            yield from [_amount(fact)] * (
                sum(other.kind in rivals and bool(other.unit) for other in found if other != quantity) == 0
            )


def _life(article: Article) -> Iterator[Fact]:
    """From the bracket after a person's name, if it holds the dates and no doubt about them."""
    first = article.sentences[0]
    head = re.split(r"\),? (?:is|was) ", first.text)[0]
    life = _LIFE.search(head.partition("(")[2]) if head != first.text else None
    found = []
    for verb, part in ((BORN, "only"), (BORN, "birth"), (DIED, "death")) if life else ():
        if life and life[part]:
            text = f"{verb}{'on' if re.search(r'[0-9].* .*[0-9]{4}', life[part]) else 'in'} {life[part]}"
            whole = [d for d in dates_in(text) if d.kind == DATE and (d.start, d.end) == (len(verb), len(text))]
            found += [_cut(article, first, mention(article), text, date) for date in whole]
    if len(found) == len(list(dates_in(head))) == (1 if life and life["only"] else 2):
        span = found[-1].quantity.value - found[0].quantity.value
        # Bare years may be those of a reign or a career.
        if len(found) == 1 or (45 if found[0].quantity.is_open else 15) <= span <= 110:
            person = Ground(article, first, f"{article.name} is a person.")
            yield from (replace(fact, grounds=(*fact.grounds, person)) for fact in found)


def subject_clauses(article: Article) -> Iterator[tuple[Sentence, str]]:
    """The clauses, without their subject, of each sentence about the article's subject."""
    for sentence, predicate in predicates(article).items():
        for clause in (
            main_clause(predicate.text, predicate.opening),
            *further_clauses(predicate.text, predicate.aside),
        ):
            if clause:
                yield sentence, clause


def _lifetime(article: Article) -> Interval:
    """What the dates in its definition leave for anything that a subject did."""
    dates = [when.known for when in dates_in(article.sentences[0].text)]
    end = dates[-1].high if len(dates) > 1 else months(LATEST_YEAR).high
    return Interval(dates[0].low + CHILDHOOD * subject_of(article).is_person if dates else -inf, end)


def undated_events(article: Article) -> Iterator[Fact]:
    """Events in sentences that say nothing of when. A plausible year is the article's last before, or else its next."""
    for sentence, clause in subject_clauses(article):
        whole = 2 < len(clause.split()) <= 12 and re.search(r"[A-Z]", clause)
        if not whole or _TIMED.search(sentence.text) or not is_one_act(clause):
            continue
        dated = [(other.line, when.value) for other in article.sentences[1:] for when in dates_in(other.text)]
        dated = [(line, year) for line, year in dated if dated[0][1] - 100 < year <= LATEST_YEAR]
        if years := [year for line, year in dated if line < sentence.line] or [year for _, year in dated[:1]]:
            unknown = Quantity(DATE, Interval(), True, years[-1])
            ground = Ground(article, sentence, as_sentence(mention(article) + clause), unknown, clause)
            if not _REVERSING.search(clause) and not clause.startswith(BORN):
                when = replace(unknown, known=_lifetime(article))
                yield Fact(mention(article), f"{clause} ", "", when, (ground,), is_silent=True)


def _table_facts(article: Article) -> Iterator[Fact]:
    """From a row that its name picks out, a cell that holds one amount and nothing else."""
    rows = {s: dict(re.findall(r"(?:^|; )([A-Za-z ]+)\*?: ([^;]+?)(?=; |\.$)", s.text)) for s in article.sentences}
    names = {
        s: row[next((c for c in row if "name" in c.lower()), [*row][0])] for s, row in rows.items() if len(row) > 1
    }
    uses = Counter(name.casefold() for name in names.values())
    for sentence, name in names.items():
        for column, cell in rows[sentence].items() if uses[name.casefold()] == 1 else ():
            whole = [a for a in amounts_in(cell) if a.unit and not a.is_open and (a.start, a.end) == (0, len(cell))]
            if whole and re.fullmatch(r"[A-Za-z][A-Za-z\d -]{1,50}", name):
                text = f'The {column.lower()} listed for "{name}" is {cell}'
                yield _cut(article, sentence, "", text, replace(whole[0], start=len(text) - len(cell), end=len(text)))


def rule_in(article: Article, sentence: Sentence) -> str | None:
    """A document's statement, unless it is part of a worked example: "Say you have one year left"."""
    lead_up = (s.text for s in article.sentences if s.heading == sentence.heading and 0 <= sentence.line - s.line <= 3)
    return None if any(map(_EXAMPLE.search, (sentence.heading, *lead_up))) else own_statement(sentence.text)


@lru_cache(maxsize=1024)
def facts_of(article: Article) -> tuple[Fact, ...]:
    """An encyclopedia's facts are about the article's subject. A document's may be about anything."""
    facts: list[Fact] = []
    if is_about_title(article):
        facts += _life(article) if subject_of(article).is_person else ()
        facts += [f for s, clause in subject_clauses(article) for f in _facts(article, s, mention(article), clause)]
    used = {fact.grounds[0].sentence for fact in facts}
    for sentence in () if article.encyclopedic else article.sentences:
        if sentence not in used and quantities_in(sentence.text) and (text := rule_in(article, sentence)):
            facts += _facts(article, sentence, "", text)
    facts += () if article.encyclopedic else _table_facts(article)
    return tuple(facts)
