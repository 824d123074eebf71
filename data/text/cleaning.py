"""Ordinary text from FEVER's tokens, and from prose with holes where templates were."""

import re

from data.articles import unescape

RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")

_JOINS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"`` ?", '"'),
        (r" ?''", '"'),
        (r"(?<!\S)` ", "'"),
        (r"(?<=\d) -- (?=\d+(?! [A-Z][a-z]+ \d)(?!\d))", "–"),
        (r"(?<!\S)--(?!\S)", "–"),
        (r"(?i) (n't|'(?:s|re|ve|ll|d|m))(?![\w'])", r"\1"),
        (r" '(?![\w])", "'"),
        (r" ([,;:!?%)\]}]|\.(?!\w|\.\. ))", r"\1"),
        (r"([(\[{$£€¥#]) ", r"\1"),
        (r"\b(US|A|AU|C|CA|NZ|HK|S|R) \$(?=\d)", r"\1$"),
        (r"(?<=[a-z]) \((e?s)\)", r"(\1)"),
        (r"\b([Cc])an not\b(?! only)", r"\1annot"),
    )
]
_HOLES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"([(\[])(?:[\s,;:]|– )+", r"\1"),
        (r"(?<![\s,;:])[\s,;:]+([)\]])", r"\1"),
        (r"\s?(?:\((?:or|and|pronounced|[-–./\s])*\)|\[\]|(?<!\S)\"\s?\"(?!\w))", ""),
        (r"[,;](?:\s*[,;])+", ","),
        (r"\s+([,;]|\.$)", r"\1"),
        (r"[,;]\.$", "."),
        (r"^[\s,;]+", ""),
    )
]
_BRACKETED = re.compile(r"\s?(?:\([^()]*\)|\[[^\[\]]*\])")
_NAME = re.compile(r"[A-Z]\w*(?: [A-Z]\w*)*")
MONTH = "(?:January|February|March|April|May|June|July|August|September|October|November|December)"
_DATE = rf"(?:c\. ?)?(?:\d\d? {MONTH},? |{MONTH} (?:\d\d?, )?)?\d{{3,4}}(?: BCE?| AD| CE)?"
_LIFE = re.compile(rf"\b(?:born {_DATE}|{_DATE} ?[-–—] ?{_DATE})\b")


def fill_holes(text: str) -> str:
    """Remove the empty brackets and stranded punctuation that dropped templates leave."""
    text, before = " ".join(text.split()), None
    while text != before:
        before = text
        for pattern, replacement in _HOLES:
            text = pattern.sub(replacement, text)
    return text.strip()


def detokenise(tokens: str) -> str:
    text = unescape(" ".join(tokens.split())).replace("-LCB-", "{").replace("-RCB-", "}")
    for pattern, replacement in _JOINS:
        text = pattern.sub(replacement, text)
    return fill_holes(text)


def without_brackets(text: str) -> str:
    removed = 1
    while removed:
        text, removed = _BRACKETED.subn("", text)
    return fill_holes(text)


def declutter(text: str) -> str:
    """Drop pronunciations, translations and other asides in brackets, but keep dates of birth and death."""
    plain = without_brackets(text)
    head, _, rest = text.partition(" (")
    life = _LIFE.search(rest[: rest.rfind(")") + 1])
    if life and plain.startswith(head) and " was " not in head and " is " not in head:
        name = _NAME.match(plain) if " " not in head else None  # "Sir (1931-2000) Philip Jones"
        end = max(len(head), name.end() if name else 0)
        return f"{plain[:end]} ({life[0]}){plain[end:]}"
    return plain
