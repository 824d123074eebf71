"""Writing the corpus index: raw pages in SQLite."""

import sqlite3
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import chain, count, groupby
from pathlib import Path

from data.articles import page_id
from data.errors import UserError
from data.files.io import publishing
from data.readers.editions import read_edition
from data.readers.layouts import Layout, RawPage
from data.readers.sources import KINDS, Unread

BATCH_PAGES, BATCH_CHARACTERS = 2000, 4_000_000
CACHE_KB = 524_288  # for a dump, whose millions of ids come in no order

# SQLite numbers a new row after the last, so the page numbered -1 makes the real ones start from 0.
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA page_size = 16384;
CREATE TABLE pages (number INTEGER PRIMARY KEY, id TEXT NOT NULL, layout INTEGER NOT NULL, body TEXT NOT NULL);
CREATE UNIQUE INDEX page_ids ON pages (id COLLATE NOCASE, id);
CREATE TABLE linked (number INTEGER PRIMARY KEY);
CREATE TABLE aliases (alias TEXT PRIMARY KEY, id TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE summary (records INTEGER, pages INTEGER, repeated INTEGER, fever_pages INTEGER, documents INTEGER);
CREATE TABLE names (name TEXT, number INTEGER, source TEXT NOT NULL, PRIMARY KEY (name, number)) WITHOUT ROWID;
CREATE TABLE unread (name TEXT NOT NULL, reason TEXT NOT NULL, tried INTEGER NOT NULL);
INSERT INTO pages VALUES (-1, '', 0, '');
"""


class _Writer:
    """Each batch is one statement, which SQLite runs without Python's lock while the next batch is read."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.records = self.pages = self.repeated = self.fever_pages = self.documents = 0

    def _insert(self, table: str, width: int, values: Sequence[object]) -> int:
        rows = ",".join([f"({','.join('?' * width)})"] * (len(values) // width))
        return self._database.execute(f"INSERT OR IGNORE INTO {table} VALUES {rows}", values).rowcount if values else 0

    def _kept(self, offered: list[RawPage]) -> list[RawPage]:
        first = {page.id: page for page in reversed(offered)}
        rows = self._database.execute("SELECT id FROM pages WHERE number >= ? ORDER BY number", (self.pages,))
        return [first[page] for (page,) in rows]

    def _free_id(self, page: RawPage) -> str:
        """A document's title or, where that is taken in any letter case, its title and source."""
        numbered = (f"{page.id} ({page.source}, {self.pages + step})" for step in count())
        for name in map(page_id, chain([page.id, f"{page.id} ({page.source})"], numbered)):
            if not self._database.execute("SELECT 1 FROM pages WHERE id = ? COLLATE NOCASE", (name,)).fetchone():
                break
        return name

    def _write_document(self, page: RawPage) -> None:
        self._insert("pages (id, layout, body)", 3, (self._free_id(page), int(page.layout), page.body))
        self._insert("linked", 1, [self.pages] * page.has_links)
        names = [(name, self.pages, page.source) for name in page.aliases]
        self._database.executemany("INSERT INTO names VALUES (?, ?, ?)", names)
        self.records, self.pages, self.documents = self.records + 1, self.pages + 1, self.documents + 1

    def write(self, batch: list[RawPage]) -> None:
        for are_documents, pages in groupby(batch, lambda page: page.layout == Layout.DOCUMENT):
            if are_documents:
                for page in pages:
                    self._write_document(page)
            else:
                self._write_articles(list(pages))

    def _write_articles(self, batch: list[RawPage]) -> None:
        self._database.execute(f"PRAGMA cache_size = -{CACHE_KB}")
        offered = [page for page in batch if page.id and page.body and not page.body.isspace()]
        values = [value for page in offered for value in (page.id, int(page.layout), page.body)]
        kept = offered if self._insert("pages (id, layout, body)", 3, values) == len(offered) else self._kept(offered)
        self._insert("linked", 1, [number for number, page in enumerate(kept, self.pages) if page.has_links])
        aliases = [(name, page.id) for page in batch for name in page.aliases]
        self._database.executemany("INSERT OR IGNORE INTO aliases VALUES (?, ?)", aliases)
        self.records += len(batch)
        self.pages += len(kept)
        self.repeated += len(offered) - len(kept)
        self.fever_pages += [page.layout for page in kept].count(Layout.FEVER)


def _batches(stream: Iterator[RawPage | Unread], unread: list[Unread]) -> Iterator[list[RawPage]]:
    """The pages in batches of bounded size. Files that were not read are added to `unread`."""
    batch, size = [], 0
    for page in stream:
        if isinstance(page, Unread):
            unread.append(page.printable())
            continue
        batch.append(page)
        size += len(page.body)
        if len(batch) >= BATCH_PAGES or size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch


def _nothing_read(corpus: Path, unread: list[Unread]) -> UserError:
    files = sorted(unread, key=lambda file: not file.tried)
    lines = [f"  {file.name}: {file.reason.rstrip('.')}." for file in files[:20]]
    lines += [f"  and {len(files) - 20:,} more files."] * (len(files) > 20)
    return UserError(
        "\n".join([f"{corpus}: the corpus is empty; no page in it has text. Give --corpus {KINDS}.", *lines])
    )


def build_index(corpus: Path, index: Path, key: str = "") -> None:
    """Stream a corpus into a new index, numbered as the edition that its `key` names (default: the newest).

    Of an encyclopedia's pages with the same id, the first is kept. Documents are all kept.
    """
    unread: list[Unread] = []
    with publishing(index) as partial, closing(sqlite3.connect(partial, check_same_thread=False)) as database:
        database.executescript(_SCHEMA)
        writer = _Writer(database)
        with ThreadPoolExecutor(1) as thread:
            writing = thread.submit(writer.write, [])
            for batch in _batches(read_edition(corpus, key), unread):
                writing.result()
                writing = thread.submit(writer.write, batch)
            writing.result()
        if not writer.pages:
            raise _nothing_read(corpus, unread)
        summary = (writer.records, writer.pages, writer.repeated, writer.fever_pages, writer.documents)
        database.execute("INSERT INTO summary VALUES (?, ?, ?, ?, ?)", summary)
        database.executemany("INSERT INTO unread VALUES (?, ?, ?)", unread)
        database.execute("DELETE FROM pages WHERE number = -1")
        database.commit()
