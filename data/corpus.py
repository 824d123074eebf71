"""The corpus index: raw pages in SQLite, parsed when they are read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from types import TracebackType
from typing import Self

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from data.articles import Article, Link, page_id
from data.errors import UserError
from data.files import publishing
from data.layouts import Layout, RawPage
from data.markdown import alias
from data.sources import corpus_files, read_pages

OFFICIAL_RECORDS = 5_416_537

_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA page_size = 16384;
PRAGMA cache_size = -262144;
CREATE TABLE pages (number INTEGER PRIMARY KEY, id TEXT NOT NULL, layout INTEGER NOT NULL, body TEXT NOT NULL);
CREATE UNIQUE INDEX page_ids ON pages (id COLLATE NOCASE, id);
CREATE TABLE linked (number INTEGER PRIMARY KEY);
CREATE TABLE aliases (alias TEXT PRIMARY KEY, id TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE summary (records INTEGER, pages INTEGER, repeated INTEGER, fever_pages INTEGER);
"""


@dataclass(frozen=True)
class Summary:
    records: int
    pages: int  # records with an id and text
    repeated: int  # records left out because an earlier one had the same id
    fever_pages: int

    @property
    def official(self) -> bool:
        """Whether this has the layout and the size of FEVER's dump, whose line numbers a submission must use."""
        return self.records == OFFICIAL_RECORDS and self.fever_pages == self.pages


def connect_read_only(path: Path) -> sqlite3.Connection:
    """Published databases never change, so readers need no locks, even on shared storage."""
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro&immutable=1", uri=True)


def build_index(corpus: Path, index: Path) -> None:
    """Stream a corpus into a new index. Of pages with the same id, the first is kept."""
    files = corpus_files(corpus)
    records = pages = repeated = fever_pages = 0
    with publishing(index) as partial, closing(sqlite3.connect(partial)) as database:
        database.executescript(_SCHEMA)
        stream = (page for name, path in files.items() for page in read_pages(name, path))
        for page in tqdm(stream, "Indexing", unit=" pages", leave=False, delay=1):
            records += 1
            if not page.id or not page.body.strip():
                continue
            row = (pages, page.id, int(page.layout), page.body)
            if not database.execute("INSERT OR IGNORE INTO pages VALUES (?, ?, ?, ?)", row).rowcount:
                repeated += 1
                continue
            if page.has_links:
                database.execute("INSERT INTO linked VALUES (?)", (pages,))
            for name in page.aliases:
                database.execute("INSERT OR IGNORE INTO aliases VALUES (?, ?)", (name, page.id))
            pages += 1
            fever_pages += page.layout == Layout.FEVER
        if not pages:
            raise UserError(f"{corpus}: the corpus is empty; no page in it has both a title and text.")
        database.execute("INSERT INTO summary VALUES (?, ?, ?, ?)", (records, pages, repeated, fever_pages))
        database.commit()


class Corpus:
    """An open index. Pages are numbered from 0 in the order in which they were read."""

    def __init__(self, index: Path) -> None:
        self._database = connect_read_only(index)
        self.summary = Summary(*self._database.execute("SELECT * FROM summary").fetchone())
        self.at = lru_cache(maxsize=1024)(self._at)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._database.close()

    def __len__(self) -> int:
        return self.summary.pages

    def __iter__(self) -> Iterator[Article]:
        return (page.parse() for page in self.raw_pages())

    def raw_pages(self) -> Iterator[RawPage]:
        for page, layout, body in self._database.execute("SELECT id, layout, body FROM pages"):
            yield RawPage(page, Layout(layout), body)

    def _at(self, number: int) -> Article:
        query = "SELECT id, layout, body FROM pages WHERE number = ?"
        page, layout, body = self._database.execute(query, (int(number),)).fetchone()
        return RawPage(page, Layout(layout), body).parse()

    @cached_property
    def linked(self) -> NDArray[np.int32]:
        """The numbers of the pages that have links."""
        return np.fromiter((number for (number,) in self._database.execute("SELECT number FROM linked")), np.int32)

    def get(self, title: str) -> Article | None:
        """The article with exactly this title or id."""
        query = "SELECT number FROM pages WHERE id = ?1 COLLATE NOCASE AND id = ?1"
        row = self._database.execute(query, (page_id(title),)).fetchone()
        return self.at(row[0]) if row else None

    def __getitem__(self, page: str) -> Article:
        if (article := self.get(page)) is None:
            raise KeyError(page)
        return article

    def called(self, name: str, limit: int = 12) -> list[Article]:
        """The articles with this title in any letter case, then those that add a qualifier or a place to it."""
        query = """
            SELECT number FROM (SELECT number, 0 AS rank FROM pages WHERE id = ?1 COLLATE NOCASE
            UNION ALL SELECT number, 1 FROM pages WHERE id COLLATE NOCASE BETWEEN ?1 || '_-LRB-' AND ?1 || '_-LRB.'
            UNION ALL SELECT number, 2 FROM pages WHERE id COLLATE NOCASE BETWEEN ?1 || ',_' AND ?1 || ',`'
            LIMIT ?2) ORDER BY rank, number"""
        return [self.at(number) for (number,) in self._database.execute(query, (page_id(name), limit)).fetchall()]

    def find(self, typed: str) -> Article | None:
        """The article that a person means by a title, whatever its letter case, if only one can be meant."""
        if exact := self.get(typed):
            return exact
        alike = [article for article in self.called(typed) if article.id.casefold() == page_id(typed).casefold()]
        return alike[0] if len(alike) == 1 else None

    def follow(self, link: Link) -> Article | None:
        """Where a link leads. Its target is raw: it may start in lower case, or name a section."""
        for title in dict.fromkeys((link.target.strip(), link.target.partition("#")[0].strip())):
            if found := self.get(title) or self.get(title[:1].upper() + title[1:]):
                return found
            if row := self._database.execute("SELECT id FROM aliases WHERE alias = ?", (alias(title),)).fetchone():
                return self.get(row[0])
        return None
