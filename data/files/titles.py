"""The list of titles that `--articles` names."""

import re
from pathlib import Path
from urllib.parse import unquote

from data.articles import Article, Link
from data.files.labelled import raise_problems
from data.files.tables import read_list
from data.index.corpus import Corpus


def _article(corpus: Corpus, listed: str) -> Article | None:
    """By its title, its id, a redirect, or its address on a wiki."""
    spellings = [listed, f'"{listed}"', *map(unquote, re.findall(r"^https?://[^/]+/wiki/(.+)", listed))]
    return next(filter(None, (corpus.find(title) or corpus.follow(Link("", title)) for title in spellings)), None)


def read_titles(path: Path, corpus: Corpus) -> list[str]:
    """The ids of the pages, in an order that does not depend on the list's."""
    pages, problems = set(), []
    for place, title in read_list(path, ("title", "article", "page", "wiki_a")):
        if article := _article(corpus, title):
            pages.add(article.id)
        else:
            problems.append(f"{place}: no one article of this corpus has the title {title[:80]!r}.")
    raise_problems(problems)
    return sorted(pages)
