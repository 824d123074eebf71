"""Cutting a sentence down to a clause that can stand alone. Whatever is in doubt gives nothing."""

import re
from collections.abc import Iterator
from string import ascii_uppercase

from data.text.cleaning import MONTH, without_brackets
from data.text.words import AUXILIARIES, DETERMINERS, FUNCTION_WORDS, PREPOSITIONS, PRONOUNS, words

LONGEST_PREDICATE, LONGEST_STATEMENT = 100, 190  # characters

_PAST = (
    r"(?:[a-z]{2,}[a-df-z]ed|built|born|bought|held|made|sold|won|became|began|left|took|wrote|written|shot|rebuilt)"
)
_LEANS_ON_CONTEXT = re.compile(
    r"\b(?:also|however|these(?! [A-Z])|those|latter|again|therefore|thus|instead|then|too|another|such(?! as)|above"
    r"|below(?! \W?\d)|this(?! [A-Z]| agreement)|that(?= \w+(?:[,.]|$))"
    r"|(?:that|same|following|next|previous) (?:year|season|month|day|time))\b"
)
_CLAUSE_ENDS = re.compile(
    rf"[;:]|,? (?:but|although|though|while|where|when|before|after|until|because)\b|, (?:which|who|with|an?|the)\b"
    rf"|,? and (?:\w+ly )?(?:{_PAST}|is|was|are|were|has|had|have|it|he|she|its|his|her|the \w+ (?:is|was))\b"
    r"|, [a-z]+ing\b| and (?=(?:over |nearly |about )?\d+,?\d* [a-z](?!.*\b(?:each|every|per|a year|annually)\b))"
)
_OTHER_COMMA = re.compile(rf"[-–—] |(?<!\d),|,(?! ?\d{{3}})|{MONTH},")
_EMBEDS = re.compile(r"\b(?:that|which|who|whom|whose|if|whether|since|both|either|between|respectively)\b")
_UNNAMED = re.compile(
    r"\b(?:him|her(?= in| on|$)|them|it|they|he|she)\b"
    r"|\bthe (?!world|\d)(?:[a-z-]+ )?[a-z]+(?:'s|$| (?:in|on|for|from|at|with)\b)"
)
# "Is a band from Leeds, formed": no noun comes between that the participle might belong to.
_DEFINITION = re.compile(
    r" (?:is|was) an? (?:(?!(?:of|for|with|to|on|by|about|from|in|and|who|that) )[\w-]+ )*?[a-z]+"
    r"(?: (?:based in|in|from|by) [A-Z][\w. ]+(?:, [A-Z][\w ]+)*,|,| that was)?"
    r" (?=(?:first )?(?:founded|established|formed|released|published|launched|opened|built|created) )"
)
_TRAILING = re.compile(
    r", (?:including|which|such as|in accordance|as [a-z]+ed|so|but)\b"
    r"| by [a-z]+ing | in connection with "
)
_CONNECTIVE = re.compile(
    r"^(?:However|Moreover|Also|Thus|Additionally|Again|But|So|And|In addition|Note|Please note that)[,:]? "
)
_CONDITION = re.compile(r"\b(?:if|unless|provided|except|only|until|when|so long)\b")
# What lasts or recurs may be true of other dates too.
_NO_EVENT = re.compile(
    r"\b(?:an?|had|served|worked|played|appeared|starred|performed|toured|lived|competed|participated|ranked|rated|ran"
    r"|continued|remained|used|known|listed|active|held|scheduled|expected|estimated|considered|visited|led|named|re-?elect\w+|followed|supported|opposed|presided|helped|missed|featured|promoted)\b"
)
_ACT = re.compile(
    r" (?:won|joined|(?:co-)?founded|married|graduated|received(?= an? | the [A-Z])|became|signed|appointed|formed"
    r"|moved|introduced|launched|acquired|bought|established|resigned|retired|released|defeated|left|opened"
    r"|was (?:awarded|inducted|elected|appointed|founded|established|renamed|acquired|sold|nominated|built))\b"
)


def main_clause(predicate: str, opening: str = "") -> str | None:
    """A predicate up to the end of its first clause. `opening` is a phrase of time that stood before the subject."""
    clause = _CLAUSE_ENDS.split(predicate.removesuffix("."), maxsplit=1)[0]
    if re.search(rf" {_PAST}$", clause) and predicate.startswith(f"{clause} and "):
        return None  # "was tried and acquitted"
    if opening and re.search(rf"\bto [a-z]+\b|(?<=\w )\w+ \w+ {_PAST}\b|\b[a-z]+ing\b", clause):
        return None  # at the end, the phrase would date the wrong verb
    clause += f" {opening}" * bool(opening)
    doubtful = (pattern.search(clause) for pattern in (_OTHER_COMMA, _EMBEDS, _UNNAMED, _LEANS_ON_CONTEXT))
    unfinished = clause.rpartition(" ")[2] in {*FUNCTION_WORDS, *ascii_uppercase} or clause.count('"') % 2
    return None if any(doubtful) or unfinished or len(clause) > LONGEST_PREDICATE or clause[:1] != " " else clause


def further_clauses(predicate: str, aside: str = "") -> Iterator[str | None]:
    """What else a sentence says of its subject: in an opening aside, in a definition's participle, or after "and"."""
    if re.match(rf"{_PAST} .*\d{{4}}", aside.lower()):
        yield main_clause(f" was {aside[0].lower()}{aside[1:]}")
    if defined := _DEFINITION.match(predicate):
        yield main_clause(f" was {predicate[defined.end() :]}")
    joined = re.search(rf",? and(?= (?:was )?{_PAST} )", predicate)
    head = predicate[: joined.start()] if joined else ""
    if joined and main_clause(head) == head and not re.search(rf"\w \w+ \w+ {_PAST}\b|\bto [a-z]+ ", head):
        rest = predicate[joined.end() :]
        # After "was born here", "and raised there" may be passive too.
        yield main_clause(rest) if rest.startswith(" was ") or not head.startswith((" was ", " is ", " has ")) else None


def is_passive(predicate: str) -> bool:
    return bool(re.match(rf" (?:was|were) (?:\w+ly )?{_PAST} ", predicate))


def is_event(predicate: str) -> bool:
    """Whether a predicate tells of one thing that happened once, so that a date after it is that thing's."""
    verb = re.match(rf"(?: was| were)?(?: first| \w+ly)? {_PAST} ", predicate)
    second_verb = verb and re.search(
        rf"\b(?:{_PAST}|[a-z]+ing|to(?! the| [A-Z])|and|for|from(?! the [A-Z]| [A-Z]))\b", predicate[verb.end() :]
    )
    return bool(verb and not second_verb and not _NO_EVENT.search(predicate))


def is_one_act(predicate: str) -> bool:
    """Whether a predicate with no date tells of something done on one day, as "won a prize" does."""
    verb = _ACT.match(predicate)
    return bool(
        verb and not re.search(rf"\b(?:{_PAST}|[a-z]+ing|would|several|many|numerous|both)\b", predicate[verb.end() :])
    )


def _is_command(clause: str) -> bool:
    """ "Send an email": a first word that is no function word, with an object or a particle straight after it."""
    first, second, *_ = [*words(clause.lower()), "", ""]
    return first == "please" or (
        first not in FUNCTION_WORDS and second in (DETERMINERS | PRONOUNS | PREPOSITIONS) - {"of"}
    )


def own_statement(sentence: str) -> str | None:
    """A document's sentence, without its brackets and final stop, if it asserts something and can be read alone.

    A rule is only true with its conditions, so all that is cut is an explanation at the end of a long sentence.
    """
    text = without_brackets(sentence)
    text = _CONNECTIVE.sub("", text)
    text = re.sub(r"^(?:[\w -]{3,40}: (?=(?:You|We|The|If|An?) )|\d[\d.]* (?=[A-Z]))", "", text)  # a label or a number
    last_digit = max([LONGEST_STATEMENT // 3, *(digit.end() for digit in re.finditer(r"\d", text))])
    trailing = _TRAILING.search(text, last_digit) if len(text) > LONGEST_STATEMENT - 30 else None
    if trailing and text.endswith(".") and not _CONDITION.search(text, trailing.start()):
        text = text[: trailing.start()] + "."
    if (
        not text.endswith(".")
        or len(text) > LONGEST_STATEMENT
        or re.search(r"[:;*@/—=]|--|\bI\b|(?<![A-Z])\.\s+[A-Za-z]", text)
    ):
        return None
    written = words(text.lower())
    main = text.partition(", ")[2] if written[:1] and written[0] in {*PREPOSITIONS, "if", "when", "once"} else text
    has_verb = not AUXILIARIES.isdisjoint(written) or re.match(r"(?i)(?:you|we)\b|(?:\S+ ){1,5}[a-z]+(?:s|ed) ", main)
    vague = re.match(
        r"(?i)(?:it|they|he|she|this(?! (?-i:[A-Z]))|that|there|today)\b", main
    ) or _LEANS_ON_CONTEXT.search(text)
    whole = main and main.lower().partition(" ")[0] not in {*AUXILIARIES, "or", "and"} and not _is_command(main)
    return text[0].upper() + text[1:-1] if whole and has_verb and not vague else None
