"""The list of titles that `--articles` names."""

import re
from pathlib import Path
from urllib.parse import unquote

from data.articles import Article, Link
from data.corpus import Corpus
from data.files import decode
from data.labelled import raise_problems
from data.tables import column_name, read_bytes

_HEADINGS = ("title", "titles", "article", "articles", "page", "pages", "wiki_a")


def _article(corpus: Corpus, line: str) -> Article | None:
    """A spreadsheet may have quoted the title and added empty cells, and a browser gives its address."""
    cell = line.rstrip(",;\t ")
    spellings = [line, cell, re.sub(r'^"(.*)"$', r"\1", cell).replace('""', '"')]
    spellings += [unquote(address) for address in re.findall(r"^https?://[^/]+/wiki/(.+)", cell)]
    return next(filter(None, (corpus.find(title) or corpus.follow(Link("", title)) for title in spellings)), None)


def read_titles(path: Path, corpus: Corpus) -> list[str]:
    """The ids of the pages, in an order that does not depend on the list's."""
    numbered = enumerate(decode(read_bytes(path), str(path)).splitlines(), 1)
    lines = [(number, line.strip()) for number, line in numbered if line.strip(",;\t\xa0 ")]
    headed = [place for place, (_, line) in enumerate(lines[:5]) if column_name(line.strip('",;')) in _HEADINGS]
    if headed and not any(_article(corpus, line) for _, line in lines[: headed[0]]):
        del lines[: headed[0] + 1]
    found = {(number, line): _article(corpus, line) for number, line in lines}
    problems = [
        f"{path}, line {number}: no one article of this corpus has the title {line[:80]!r}."
        for (number, line), article in found.items()
        if not article
    ]
    raise_problems(problems if lines else [f"{path}: no titles in this file. Put one on each line."])
    return sorted({article.id for article in found.values() if article})
