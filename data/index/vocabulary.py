"""The words that a claim may use: the corpus's own, and those of ordinary English."""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from tqdm import tqdm

from data.files.io import publishing
from data.index.corpus import Corpus, connect_read_only

ENGLISH_WORDS = 100_000
_HELD_TOKENS = 2_000_000

LETTERS = re.compile(r"[^\W\d_]+")


def _spellings(text: str) -> list[str]:
    return LETTERS.findall(unicodedata.normalize("NFC", text).lower())


def build_vocabulary(corpus: Corpus, path: Path) -> None:
    """The whole of Wikipedia holds all ordinary English. A small corpus does not, so common words are added."""
    from wordfreq import top_n_list

    with publishing(path) as partial, closing(sqlite3.connect(partial)) as database:
        database.executescript("PRAGMA journal_mode = OFF; CREATE TABLE words (word TEXT PRIMARY KEY) WITHOUT ROWID")

        def store(tokens: Iterable[str]) -> None:
            database.executemany(
                "INSERT OR IGNORE INTO words VALUES (?)", zip(sorted(set(_spellings(" ".join(tokens)))))
            )

        tokens = set(top_n_list("en", ENGLISH_WORDS))
        for page in tqdm(corpus.raw_pages(), "Vocabulary", len(corpus), unit=" pages", leave=False, delay=1):
            tokens.update(page.bare_text().split(), [page.id])
            if len(tokens) > _HELD_TOKENS:
                store(tokens)
                tokens.clear()
        store(tokens)
        database.commit()


class Vocabulary:
    def __init__(self, path: Path) -> None:
        self._database = connect_read_only(path)
        self._next_word = lru_cache(maxsize=2**16)(self._look_up)

    def _look_up(self, start: str) -> str:
        row = self._database.execute("SELECT word FROM words WHERE word >= ? LIMIT 1", (start,)).fetchone()
        return str(row[0]) if row else ""

    def unknown(self, text: str) -> list[str]:
        return [word for word in _spellings(text) if self._next_word(word) != word]
