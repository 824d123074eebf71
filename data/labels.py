"""Labels and evidence, in all the ways that people and programs write them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from data.articles import Article, Link, escape, page_title, unescape
from data.claims import LABELS, NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Evidence, Reference
from data.errors import UserError
from data.files.io import parse_json
from data.index.corpus import Corpus

LANGUAGE_ERROR = "LANGUAGE ERROR"
ANNOTATOR_LABELS = (*LABELS, LANGUAGE_ERROR)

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


@contextmanager
def _noting(faults: list[str] | None) -> Iterator[None]:
    """Add a fault to the list and go on, or raise it if there is no list."""
    try:
        yield
    except Unreadable as error:
        if faults is None:
            raise
        faults.append(str(error))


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


def _typed(text: str) -> Iterator[Reference]:
    if (cited := _CITED.match(text)) and not re.match(r"\s*[;,]?\s*\[[^\]]*:\d+\]", text[cited.end() :]):
        yield escape(cited[1]), int(cited[2])
        return
    text = re.sub(r"\]\s+\[", "]; [", text)
    at = 0
    while at < len(text):
        if not (typed := _TYPED.match(text, at)):
            raise Unreadable(f"evidence {text[at : at + 60]!r} is not in the form Page:line; Other page:line.")
        yield escape(typed[1]), int(typed[2])
        at = typed.end()


def _is_typed_list(items: list[Any]) -> bool:
    """Sentences that were cited or typed one by one, of which the last is faulty: no page and line."""
    texts = all(isinstance(item, str) for item in items)
    return texts and bool(_CITED.match(items[0]) or not re.fullmatch(r"[\s\d.-]+", items[-1]))


def _is_reference(value: Any) -> bool:
    if isinstance(value, list):
        return (
            len(value) in (2, 4)
            and not any(isinstance(item, list | dict) for item in value)
            and ":" not in str(value[-1])
            and not _is_typed_list(value)
        )
    return isinstance(value, dict)


def _one_set(value: Any, faults: list[str] | None) -> tuple[Reference, ...]:
    references: list[Reference | None] = []
    for item in [value] if _is_reference(value) or not isinstance(value, list) else value:
        with _noting(faults):
            for reference in _typed(item.strip()) if isinstance(item, str) else [read_reference(item)]:
                references.append(reference)
    return tuple(dict.fromkeys(filter(None, references)))


def as_evidence(sets: Iterable[Iterable[Any]]) -> Evidence:
    """Evidence that fever-gem itself wrote as JSON."""
    return tuple(tuple((page, line) for page, line in found) for found in sets)


def read_evidence(value: Any, faults: list[str] | None = None) -> Evidence:
    """Alternative sets from a list of sets, one set, one reference, or text such as "Paris:0; France:2".

    Given a list of `faults`, what cannot be read is added to it, and the rest is kept.
    """
    if isinstance(value, str) and re.match(r'\s*\[\s*[\["\]]', value) and not _CITED.match(value.strip()):
        text, value = value, None
        with _noting(faults):
            try:
                value = parse_json(text, "evidence")
            except UserError as error:
                raise Unreadable(str(error)) from None
    if value is None:
        return ()
    several = isinstance(value, list) and any(isinstance(item, list) and not _is_reference(item) for item in value)
    return tuple(dict.fromkeys(filter(None, (_one_set(found, faults) for found in (value if several else [value])))))


def check_evidence(evidence: Evidence, corpus: Corpus, faults: list[str] | None = None) -> Evidence:
    """The same evidence with the corpus's own page ids. Each line must be a sentence; `faults` is as above."""
    sets: list[list[Reference]] = [[] for _ in evidence]
    for found, checked in zip(evidence, sets, strict=True):
        for reference in found:
            with _noting(faults):
                checked.append(_checked(reference, corpus))
    return tuple(dict.fromkeys(tuple(dict.fromkeys(found)) for found in sets if found))


def _in_file(page: str, corpus: Corpus) -> Article | None:
    """The document whose file was typed, as the batches show it. In `page`, a space and an underscore look alike."""
    linked = (corpus.follow(Link("", spelling)) for spelling in (unescape(page), page_title(page)))
    return next((found for found in linked if found and escape(found.source).casefold() == page.casefold()), None)


def _checked(reference: Reference, corpus: Corpus) -> Reference:
    page, line = reference
    article = corpus.find(page) or _in_file(page, corpus)
    if article is None:
        raise Unreadable(f"the corpus has no page {page_title(page)!r}.")
    if article.line(line) is None:
        raise Unreadable(f"the page {article.title!r} has no sentence at line {line}.")
    return article.id, line
