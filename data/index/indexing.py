"""Writing the corpus index: raw pages in SQLite."""

import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from data.errors import UserError
from data.files.io import publishing
from data.readers.layouts import Layout, RawPage
from data.readers.sources import corpus_files, read_pages

BATCH_PAGES = 2000

# SQLite numbers a new row after the last, so the page numbered -1 makes the real ones start from 0.
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA page_size = 16384;
PRAGMA cache_size = -524288;
CREATE TABLE pages (number INTEGER PRIMARY KEY, id TEXT NOT NULL, layout INTEGER NOT NULL, body TEXT NOT NULL);
CREATE UNIQUE INDEX page_ids ON pages (id COLLATE NOCASE, id);
CREATE TABLE linked (number INTEGER PRIMARY KEY);
CREATE TABLE aliases (alias TEXT PRIMARY KEY, id TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE summary (records INTEGER, pages INTEGER, repeated INTEGER, fever_pages INTEGER);
INSERT INTO pages VALUES (-1, '', 0, '');
"""


class _Writer:
    """Each batch is one statement, which SQLite runs without Python's lock while the next batch is read."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.records = self.pages = self.repeated = self.fever_pages = 0

    def _insert(self, table: str, width: int, values: Sequence[object]) -> int:
        rows = ",".join([f"({','.join('?' * width)})"] * (len(values) // width))
        return self._database.execute(f"INSERT OR IGNORE INTO {table} VALUES {rows}", values).rowcount if values else 0

    def _kept(self, offered: list[RawPage]) -> list[RawPage]:
        first = {page.id: page for page in reversed(offered)}
        rows = self._database.execute("SELECT id FROM pages WHERE number >= ? ORDER BY number", (self.pages,))
        return [first[page] for (page,) in rows]

    def write(self, batch: list[RawPage]) -> None:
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


def build_index(corpus: Path, index: Path) -> None:
    """Stream a corpus into a new index. Of pages with the same id, the first is kept."""
    stream = (page for name, path in corpus_files(corpus).items() for page in read_pages(name, path))
    with publishing(index) as partial, closing(sqlite3.connect(partial, check_same_thread=False)) as database:
        database.executescript(_SCHEMA)
        writer = _Writer(database)
        with ThreadPoolExecutor(1) as thread, tqdm(desc="Indexing", unit=" pages", leave=False, delay=1) as bar:
            writing = thread.submit(writer.write, [])
            while batch := list(islice(stream, BATCH_PAGES)):
                writing.result()
                writing = thread.submit(writer.write, batch)
                bar.update(len(batch))
            writing.result()
        if not writer.pages:
            raise UserError(f"{corpus}: the corpus is empty; no page in it has both a title and text.")
        summary = (writer.records, writer.pages, writer.repeated, writer.fever_pages)
        database.execute("INSERT INTO summary VALUES (?, ?, ?, ?)", summary)
        database.execute("DELETE FROM pages WHERE number = -1")
        database.commit()
