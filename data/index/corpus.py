"""Reading the corpus index. Pages are stored raw, and parsed when they are read."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from types import TracebackType
from typing import Self

import numpy as np
from numpy.typing import NDArray

from data.articles import Article, Link, page_id
from data.files.io import printable
from data.readers.documents.formats import suffix
from data.readers.documents.links import distance, meanings
from data.readers.first_edition import alias
from data.readers.layouts import Layout, RawPage
from data.readers.sources import Unread, list_unread, listing

OFFICIAL_RECORDS = 5_416_537
MOST_REDIRECTS = 3  # in a row


@dataclass(frozen=True)
class Summary:
    records: int
    pages: int  # records with an id and text
    repeated: int  # records left out because an earlier one had the same id
    fever_pages: int
    documents: int = 0  # pages that are not an encyclopedia's
    skipped: tuple[Unread, ...] = ()  # files of other kinds
    empty: tuple[Unread, ...] = ()  # files of our kinds that gave no text: scans, and locked or damaged files

    @property
    def notes(self) -> list[str]:
        """What a run's notes say of the files that were not read. `skipped` and `empty` name them all."""
        groups = {"gave no text": self.empty, "skipped": self.skipped}
        return [list_unread(files, what) for what, files in groups.items() if files]

    @property
    def files_not_read(self) -> dict[str, str]:
        return {file.name: file.reason for file in (*self.skipped, *self.empty)}

    def relisted(self, corpus: Path, leaving_out: Path) -> "Summary":
        """With the files that are skipped now. They are no part of an index's key, so it outlives a change to them."""
        files, found = listing(corpus)
        archives = tuple(f"{printable(name)}/" for name in files if suffix(name) == ".zip")
        skipped = [file for file in self.skipped if file.name.startswith(archives)]
        skipped += [file.printable() for file in found if (corpus / file.name).resolve() != leaving_out.resolve()]
        return replace(self, skipped=tuple(sorted(skipped)))

    @property
    def official(self) -> bool:
        """Whether this has the layout and the size of FEVER's dump, whose line numbers a submission must use."""
        return self.records == OFFICIAL_RECORDS and self.fever_pages == self.pages


def connect_read_only(path: Path) -> sqlite3.Connection:
    """Published databases never change, so readers need no locks, even on shared storage."""
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro&immutable=1", uri=True)


@lru_cache(maxsize=1)
def _linked(index: Path, _version: int) -> NDArray[np.int32]:
    """Millions of rows, which every shard needs."""
    with closing(connect_read_only(index)) as database:
        return np.fromstring(
            database.execute("SELECT group_concat(number) FROM linked").fetchone()[0] or "", "i4", sep=","
        )


class Corpus:
    """An open index. Pages are numbered from 0 in the order in which they were read.

    Claims are made about the `chosen` pages alone, where some are given.
    """

    def __init__(self, index: Path, chosen: Iterable[str] = ()) -> None:
        self._index, self._database, self._chosen = index, connect_read_only(index), list(chosen)
        self.summary = self._summary()
        self.at = lru_cache(maxsize=1024)(self._at)

    def _summary(self) -> Summary:
        counts = Summary(*self._database.execute("SELECT * FROM summary").fetchone())
        if not self._database.execute("SELECT 1 FROM sqlite_master WHERE name = 'unread'").fetchone():
            return counts  # release 0.2.0 built this index
        unread = [Unread(*row) for row in self._database.execute("SELECT * FROM unread ORDER BY name")]
        skipped, empty = (tuple(file for file in unread if file.tried == tried) for tried in (False, True))
        return replace(counts, skipped=skipped, empty=empty)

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
    def subjects(self) -> NDArray[np.int32]:
        """The numbers of the pages that claims may be about."""
        return np.array([*map(self._number, self._chosen)], "i4") if self._chosen else np.arange(len(self), dtype="i4")

    @cached_property
    def linked(self) -> NDArray[np.int32]:
        """Those of the subjects that have links."""
        every = _linked(self._index, self._index.stat().st_mtime_ns)
        return np.intersect1d(every, self.subjects) if self._chosen else every

    def _number(self, title: str) -> int | None:
        query = "SELECT number FROM pages WHERE id = ?1 COLLATE NOCASE AND id = ?1"
        row = self._database.execute(query, (page_id(title),)).fetchone()
        return row[0] if row else None

    def get(self, title: str) -> Article | None:
        """The article with exactly this title or id."""
        return None if (number := self._number(title)) is None else self.at(number)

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

    def _resolve(self, title: str, redirects: int = MOST_REDIRECTS) -> Article | None:
        capitalised = title[:1].upper() + title[1:]
        if found := self.get(title) or self.get(capitalised):
            return found
        for name in (page_id(capitalised), alias(title)) if redirects else ():
            if row := self._database.execute("SELECT id FROM aliases WHERE alias = ?", (name,)).fetchone():
                return self._resolve(row[0], redirects - 1)
        return None

    def _document(self, link: Link) -> Article | None:
        for name in meanings(link.target, link.origin):
            rows = self._database.execute("SELECT source, number FROM names WHERE name = ?", (name,)).fetchall()
            if len(rows) > 1 and not link.origin:
                return None  # a name that a person typed must mean one document
            if rows:
                return self.at(min(rows, key=lambda row: distance(link.origin, row[0]))[1])
        return None

    def where(self, page: str, line: int) -> str:
        """Where a person finds a piece of evidence: its file, and its page or heading."""
        return self[page].where(line)

    def follow(self, link: Link) -> Article | None:
        """Where a link leads. Its target is raw: it may start in lower case, name a section, or be a redirect."""
        if self.summary.documents and (document := self._document(link)):
            return document
        if link.origin and self.summary.documents == len(self):
            return None
        titles = dict.fromkeys((link.target.strip(), link.target.partition("#")[0].strip()))
        return next(filter(None, map(self._resolve, titles)), None)
