"""How often the first five candidates hold a gold sentence, beside plain BM25 over sentences with their titles."""

import sqlite3
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.common import build, is_held_out, options, percent
from data.articles import page_id
from data.claims import NOT_ENOUGH_INFO, Reference
from data.files.io import read_jsonl, write_jsonl
from data.index.corpus import Corpus
from data.index.retrieval import FIRST
from data.readers.sources import corpus_files, read_pages
from data.text.words import folded
from pipeline.stages.corpus import BuildSearch, index_stage

Finder = Callable[[str], list[Reference]]

TWO_ARTICLE_WORDINGS = (
    "{} was founded or born before {}.",
    "{} is better known in the United States than {}.",
    "Unlike {}, {} has never won an award.",
    "{} and {} come from the same country.",
    "The history of {} began in the same century as that of {}.",
)


def _pages(data: Path, claims: list[dict[str, Any]]) -> Iterator[dict[str, str]]:
    """Evidence sentences keep their numbers. A page that a lead shares its title with gets the lead's sentences too."""
    lines: dict[str, dict[int, str]] = defaultdict(dict)
    for page, line, text in (sentence for claim in claims for sentence in claim["evidence"]):
        lines[page_id(page)][int(line)] = text
    gold = set(lines)
    for folder in (data / "wiki-linked" / "wiki-pages", data / "wiki-leads"):
        for raw in (raw for name, path in corpus_files(folder).items() for raw in read_pages(name, path)):
            if raw.id in gold or raw.id not in lines:
                start = max(lines[raw.id], default=-1) + 1
                lines[raw.id] |= {start + sentence.line: sentence.text for sentence in raw.parse().sentences}
    for page, numbered in lines.items():
        yield {"id": page, "lines": "\n".join(f"{line}\t{text}" for line, text in sorted(numbered.items()))}


def _plain_bm25(corpus: Corpus) -> Finder:
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE s USING fts5(page UNINDEXED, line UNINDEXED, text, tokenize = porter)")
    rows = ((a.id, sentence.line, f"{a.title} {sentence.text}") for a in corpus for sentence in a.sentences)
    database.executemany("INSERT INTO s VALUES (?, ?, ?)", rows)
    query = f"SELECT page, line FROM s WHERE s MATCH ? ORDER BY rank LIMIT {FIRST}"
    return lambda claim: database.execute(query, [" OR ".join(f'"{word}"' for word in folded(claim))]).fetchall()


def _two_article_claims(corpus: Corpus, count: int) -> Iterator[tuple[str, set[str]]]:
    random = Random(0)
    for number in range(count):
        pair = [corpus.at(place) for place in random.sample(range(len(corpus)), 2)]
        wording = TWO_ARTICLE_WORDINGS[number % len(TWO_ARTICLE_WORDINGS)]
        yield wording.format(*(article.name for article in pair)), {article.id for article in pair}


def _report(name: str, find: Finder, claims: list[dict[str, Any]], pairs: list[tuple[str, set[str]]]) -> None:
    hits, seconds = [], []
    for claim in claims:
        started = time.perf_counter()
        found = find(claim["claim"])
        seconds.append(time.perf_counter() - started)
        hits.append(any((page_id(page), int(line)) in found for page, line, _ in claim["evidence"]))
    unseen = [hit for hit, claim in zip(hits, claims, strict=True) if is_held_out(claim["claim"])]
    both = sum(pages <= {page for page, _ in find(text)} for text, pages in pairs)
    print(f"{name}\n  gold sentence in the first five: {percent(sum(hits), len(hits))}")
    print(f"  on the half not tuned on: {percent(sum(unseen), len(unseen))}")
    print(f"  both named articles in the first five: {percent(both, len(pairs))}")
    print(f"  median search: {1000 * statistics.median(seconds):.0f} ms")


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--no-baseline", action="store_true", help="skip plain BM25, which takes most of the time")
    arguments = parser.parse_args()
    rows = read_jsonl(arguments.data / "labelled" / "fever-three-way.jsonl")
    claims = [row for _, row in rows if row["label"] != NOT_ENOUGH_INFO]
    pages = arguments.cache / "benchmarks" / "retrieval-corpus.jsonl"
    if not pages.exists():
        write_jsonl(pages, _pages(arguments.data, claims))
    search = index_stage(str(pages), arguments.cache).clone(BuildSearch)
    build(search)
    with search.open_retriever() as retriever:
        pairs = list(_two_article_claims(retriever.corpus, 300))
        print(f"{len(retriever.corpus):,} pages")
        _report(
            "fever-gem", lambda claim: [(f.page, f.line) for f in retriever.candidates(claim)[:FIRST]], claims, pairs
        )
        if not arguments.no_baseline:
            _report("plain BM25", _plain_bm25(retriever.corpus), claims, pairs)


if __name__ == "__main__":
    main()
