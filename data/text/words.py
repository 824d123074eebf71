"""Words, numbers, names and phrases in ordinary text."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence


def _set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


DETERMINERS = _set("a an the this that these those some any each every no another such both either neither all")
PRONOUNS = _set(
    "i me my we us our you your he him his she her hers it its they them their theirs himself herself itself themselves"
)
PREPOSITIONS = _set(
    "about above across after against along alongside among amongst around as at before behind below beneath beside "
    "besides between beyond by despite down during except for from in including inside into like near of off on onto "
    "out outside over per since than through throughout to toward towards under unlike until up upon versus via with "
    "within without"
)
AUXILIARIES = _set(
    "am are be been being can could did do does had has have having is may might must shall should was were will would"
)
CONJUNCTIONS = _set(
    "and although because but how if nor or so though unless what when where whereas whether which while who whom "
    "whose why yet"
)
ADVERBS = _set(
    "again also almost already even ever further here however instead just later least less many more most much not "
    "now often once only other others own rather same several sometimes still then there therefore thus too very well"
)
FUNCTION_WORDS = DETERMINERS | PRONOUNS | PREPOSITIONS | AUXILIARIES | CONJUNCTIONS | ADVERBS

# Initials stay whole ("U.S."), as do numbers ("1,000.5") and compounds ("co-wrote", "O'Neill").
WORD = re.compile(r"(?:[^\W\d_]\.){2,}|\w+(?:(?:[-&]|(?<=\d)[.,:](?=\d)|['’](?!s\b))\w+)*")
_NUMBER = re.compile(r"\d+(?:,\d{3}(?!\d))*(?:\.\d+)?")
NAME_PARTICLES = _set("of de da di du del der van von la le upon")


def words(text: str) -> list[str]:
    return [match[0] for match in WORD.finditer(text) if not _is_possessive(match)]


def _is_possessive(match: re.Match[str]) -> bool:
    return match[0] == "s" and match.string[match.start() - 1 : match.start()] in ("'", "’")


def folded(text: str) -> list[str]:
    return words(text.casefold())


def content_words(text: str) -> list[str]:
    return [word for word in folded(text) if word not in FUNCTION_WORDS]


def ngrams(written: Sequence[str], size: int) -> Iterator[tuple[str, ...]]:
    return zip(*(written[start:] for start in range(size)), strict=False)


def numbers(text: str) -> set[str]:
    """Numbers written in digits, without their thousands separators."""
    return {number.replace(",", "") for number in _NUMBER.findall(text)}


def phrase_spans(text: str) -> list[tuple[int, int]]:
    """Unbroken runs of content words: "talk radio host", "University of Paris"."""
    spans: list[tuple[int, int]] = []
    last = ""
    for match in WORD.finditer(text):
        word = match[0]
        if (word.lower() in FUNCTION_WORDS and (len(word) < 2 or not word.isupper())) or _is_possessive(match):
            continue
        gap = text[spans[-1][1] : match.start()] if spans else None
        in_name = last[:1].isupper() and word[0].isupper()
        initial = in_name and gap == ". " and (len(last) == 1 or last in ("St", "Dr", "Mt"))
        if gap == " " or initial or (in_name and gap and gap.strip() in NAME_PARTICLES):
            spans[-1] = (spans[-1][0], match.end())
        else:
            spans.append(match.span())
        last = word
    return spans


def phrases(text: str) -> list[str]:
    return [text[start:end] for start, end in phrase_spans(text)]


def counted(counts: Mapping[str, int]) -> str:
    """Counts for a message, largest first: "too_long 12, markup 3"."""
    return ", ".join(f"{name} {count:,}" for name, count in Counter(counts).most_common() if count) or "none"
