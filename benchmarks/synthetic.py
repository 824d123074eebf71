"""A synthetic dump of the size of FEVER's: the public articles, copied until there are 5.4 million.

In each copy every title ends in an invented suffix, and so do its subject's name and the links to it. Titles are
therefore distinct, links stay within a copy, and the vocabulary grows to millions of words, as Wikipedia's does.
Few of the public articles have links, so the others are given as many as a page drawn from the real dump has.
"""

import json
import re
from collections.abc import Iterator
from itertools import cycle, islice, product
from pathlib import Path
from random import Random
from statistics import fmean

from tqdm import tqdm

from data.articles import page_id, page_title
from data.files.io import publishing, read_jsonl
from data.index.corpus import OFFICIAL_RECORDS
from data.readers.sources import corpus_files, read_pages

FULL_SIZE = OFFICIAL_RECORDS - 1  # a page short of the official dump, so that it is never taken for that
FILE_RECORDS = 50_000
LEADS_IN_A_COPY, LEAD_SENTENCES = 24_000, 3  # short pages, which bring the mean size down to the real dump's

_MARK = "\0"
_LAST_WORD = re.compile(r"([^\W_]+)[\W_]*?(?: \([^()]*\))?$")
_ANCHOR = re.compile(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+)*|\b[a-z]{6,}")
_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]


def _marked(title: str) -> tuple[str, str]:
    """The title with a mark where a copy's suffix goes, and the word that the mark follows."""
    last = _LAST_WORD.search(title)
    return (title[: last.end(1)] + _MARK + title[last.end(1) :], last[1]) if last else (title + _MARK, title)


def _row(row: str, name: str, known: set[str]) -> str:
    number, text, *fields = [*row.split("\t"), *[""] * ("\t" not in row)]
    names = {name}
    for index in range(1, len(fields), 2):
        target = fields[index].partition("#")[0]
        if page_id(target[:1].upper() + target[1:]) in known:
            fields[index], word = _marked(target)
            names.add(word)

    def marked(words: str) -> str:
        return re.sub(r"[^\W_]+", lambda word: word[0] + _MARK * (word[0] in names), words)

    fields[::2] = map(marked, fields[::2])
    return "\t".join([number, marked(text), *fields])


def _record(title: str, lines: str, known: set[str]) -> str:
    marked, name = _marked(title)
    rows = [_row(row, name, known) for row in lines.split("\n")]
    text = " ".join(row.split("\t")[1] for row in rows)
    return json.dumps({"id": page_id(marked), "text": text, "lines": "\n".join(rows)})


def link_count(lines: str) -> int:
    return sum(max(0, row.count("\t") - 1) // 2 for row in lines.split("\n"))


def link_density(file: Path) -> tuple[float, float]:
    """The mean number of links on a page, and the share of pages that have one."""
    counts = [link_count(row["lines"]) for _, row in read_jsonl(file)]
    return fmean(counts), fmean(map(bool, counts))


def _with_links(lines: str, count: int, known: set[str], titles: list[str], random: Random) -> str:
    """Link `count` phrases of a page: each to the page that it names, or else to any."""
    rows = lines.split("\n")
    phrases = [(index, found) for index, row in enumerate(rows) for found in _ANCHOR.findall(row)]
    phrases.sort(key=lambda phrase: (page_id(phrase[1]) not in known, phrase[1].islower()))
    for index, anchor in islice(cycle(phrases), count):
        rows[index] += f"\t{anchor}\t{anchor if page_id(anchor) in known else random.choice(titles)}"
    return "\n".join(rows)


def _records(data: Path) -> Iterator[str]:
    files = corpus_files(data / "wiki-linked" / "wiki-pages").values()
    pages = {row["id"]: row["lines"] for path in files for _, row in read_jsonl(path)}
    known = set(pages)
    counts = [link_count(row["lines"]) for _, row in read_jsonl(data / "fever-dump-sample" / "wiki-001.jsonl")]
    random, mark, titles = Random(0), json.dumps(_MARK).strip('"'), list(map(page_title, pages))

    def record(page: str, lines: str) -> str:
        missing = 0 if link_count(lines) else random.choice(counts)
        return _record(page_title(page), _with_links(lines, missing, known, titles, random), known)

    linked = [record(page, lines) for page, lines in pages.items()]
    leads = []
    for raw in (raw for name, path in corpus_files(data / "wiki-leads").items() for raw in read_pages(name, path)):
        if raw.id not in known:
            sentences = re.split(r"(?<=[a-z\d)]{2}\.) (?=[A-Z])", " ".join(raw.bare_text().split()))[:LEAD_SENTENCES]
            rows = (f"{line}\t" + re.sub(r"(,(?= )|\.$)", r" \1", text) for line, text in enumerate(sentences))
            leads.append(record(raw.id, "\n".join(rows)))
    for suffix in random.sample(["q" + "".join(parts) for parts in product(_SYLLABLES, repeat=2)], 4000):
        copy = linked + random.sample(leads, LEADS_IN_A_COPY)
        random.shuffle(copy)
        yield from (text.replace(mark, suffix) + "\n" for text in copy)


def write_dump(data: Path, folder: Path, pages: int) -> None:
    records = islice(_records(data), pages)
    with publishing(folder) as partial:
        partial.mkdir()
        for number in tqdm(range(-(-pages // FILE_RECORDS)), "Writing the dump", leave=False):
            with (partial / f"wiki-{number + 1:03}.jsonl").open("w", encoding="utf-8") as stream:
                stream.writelines(islice(records, FILE_RECORDS))
