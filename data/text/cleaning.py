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
# Every one of those needs one of these, once spaces are single. Most sentences have none.
_SIGNS_OF_HOLES = ("(", ")", "[", "]", '""', '" "', " ,", " ;", " .", ",,", ",;", ";,", ";;", ",.", ";.")
_BRACKETED = re.compile(r"\s?(?:\([^()]*\)|\[[^\[\]]*\])")
MONTH = "(?:January|February|March|April|May|June|July|August|September|October|November|December)"


def fill_holes(text: str) -> str:
    """Remove the empty brackets and stranded punctuation that dropped templates leave."""
    text, before = " ".join(text.split()), None
    while text != before and (text.startswith((",", ";", " ")) or any(sign in text for sign in _SIGNS_OF_HOLES)):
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
