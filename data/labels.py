"""Labels and evidence, in all the ways that people and programs write them."""

import re
from typing import Any

from data.articles import escape, page_title
from data.claims import NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Evidence, Reference
from data.errors import UserError
from data.files.io import parse_json
from data.index.corpus import Corpus

LANGUAGE_ERROR = "LANGUAGE ERROR"

_SPELLINGS = {
    SUPPORTS: "supports support supported s",
    REFUTES: "refutes refute refuted r",
    NOT_ENOUGH_INFO: "notenoughinfo notenoughinformation nei n",
    LANGUAGE_ERROR: "languageerror l",
}
_LABELS = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_CITED = re.compile(r"\[(.+?): ?(\d{1,9})\](?: |$)")
_TYPED = re.compile(r"\[?(.+?)(?:\s*(?:[:#]|(?<=[^\d\s]),)\s*(?:line )?|,? line )(\d{1,9})\]?\s*(?:[;,\n]\s*|$)", re.I)


class Unreadable(UserError):
    """A fault in one cell. Whoever catches it knows the file and the line."""


def read_label(value: Any) -> str | None:
    """None where the row has not been labelled."""
    written = [value] if not isinstance(value, list) else value
    parts = [
        re.sub(r"[\s_.-]", "", part).lower()
        for item in written
        if item is not None
        for part in re.split(r"[,;/#+&|]", str(item))
    ]
    if any(part and part not in _LABELS for part in parts):
        raise Unreadable(f"unknown label {str(value)[:60]!r}. Use {', '.join(_SPELLINGS)}.") from None
    labels = list(dict.fromkeys(_LABELS[part] for part in parts if part))
    if len(labels) > 1:
        raise Unreadable(f"two labels in one row ({' and '.join(labels)}). Keep one; export each annotator's own file.")
    return labels[0] if labels else None


def cite(page: str, line: int, text: str) -> str:
    """A sentence as spreadsheets and Label Studio show it, in a form that `read_evidence` reads back."""
    return f"[{page_title(page)}:{line}] {text}"


def read_reference(value: Any) -> Reference | None:
    """`[page, line]`, or FEVER's four fields. None for FEVER's ways of writing "no evidence"."""
    if isinstance(value, dict):
        value = [value.get("page"), value.get("line")]
    if not isinstance(value, list) or len(value) not in (2, 4):
        raise Unreadable(f"evidence {str(value)[:60]!r} is not [page, line].")
    page, line = value[-2:]
    number = re.fullmatch(r"\s*(-?\d{1,9})(?:\.0)?\s*", str(line))
    if page is None and (line is None or number):
        return None
    if not isinstance(page, str) or not number:
        raise Unreadable(f"evidence {str(value)[:60]!r} needs a page and a whole line number.")
    return escape(page), int(number[1])


def _typed(text: str) -> list[Reference]:
    if (cited := _CITED.match(text)) and not re.match(r"\s*[;,]?\s*\[[^\]]*:\d+\]", text[cited.end() :]):
        return [(escape(cited[1]), int(cited[2]))]
    text = re.sub(r"\]\s+\[", "]; [", text)
    found, at = [], 0
    while at < len(text):
        if not (typed := _TYPED.match(text, at)):
            raise Unreadable(f"evidence {text[:60]!r} is not in the form Page:line; Other page:line.")
        found.append((escape(typed[1]), int(typed[2])))
        at = typed.end()
    return found


def _is_reference(value: Any) -> bool:
    if isinstance(value, list):
        return (
            len(value) in (2, 4)
            and not any(isinstance(item, list | dict) for item in value)
            and ":" not in str(value[-1])
        )
    return isinstance(value, dict)


def _one_set(value: Any) -> tuple[Reference, ...]:
    references: list[Reference | None] = []
    for item in [value] if _is_reference(value) or not isinstance(value, list) else value:
        references += _typed(item.strip()) if isinstance(item, str) else [read_reference(item)]
    return tuple(dict.fromkeys(filter(None, references)))


def read_evidence(value: Any) -> Evidence:
    """Alternative sets from a list of sets, one set, one reference, or text such as "Paris:0; France:2"."""
    if isinstance(value, str) and re.match(r'\s*\[\s*[\["\]]', value) and not _CITED.match(value.strip()):
        try:
            value = parse_json(value, "evidence")
        except UserError as error:
            raise Unreadable(str(error)) from None
    if value is None:
        return ()
    several = isinstance(value, list) and any(isinstance(item, list) and not _is_reference(item) for item in value)
    return tuple(dict.fromkeys(filter(None, map(_one_set, value if several else [value]))))


def check_evidence(evidence: Evidence, corpus: Corpus) -> Evidence:
    """The same evidence with the corpus's own page ids. Every line must be a sentence."""
    return tuple(dict.fromkeys(tuple(dict.fromkeys(_checked(ref, corpus) for ref in found)) for found in evidence))


def _checked(reference: Reference, corpus: Corpus) -> Reference:
    page, line = reference
    article = corpus.find(page)
    if article is None:
        raise Unreadable(f"the corpus has no page {page_title(page)!r}.")
    if article.line(line) is None:
        raise Unreadable(f"the page {article.title!r} has no sentence at line {line}.")
    return article.id, line
