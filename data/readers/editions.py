"""Editions: which readers numbered a corpus's sentences.

A run cites evidence by page id and line number, so it must always be read against the edition that it was made with.
The key of a corpus, which `run.json` records, names that edition: the second adds "-2" to the fingerprint of the files.
The first, release 0.2.0's, read fewer kinds of file, only the paragraphs of Markdown, and fewer wiki templates.
FEVER's pages, WikiExtractor's and the sample are numbered alike in both, so they keep their first key, their cached
index, and the right to be joined with older runs.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath

from tqdm import tqdm

from data.errors import UserError
from data.files.fingerprints import fingerprint
from data.files.io import as_text, decode, is_hidden
from data.readers import first_edition
from data.readers.documents.formats import suffix
from data.readers.extracts import read_doc_pages, read_json_pages
from data.readers.layouts import RawPage
from data.readers.mediawiki import read_dump
from data.readers.sources import (
    COMPRESSED,
    SAMPLE,
    WIKI_XML,
    File,
    Unread,
    corpus_files,
    holds_extract,
    listing,
    members,
    read_file,
    reporting_damage,
    unpacked,
)

SECOND = "-2"

_FIRST_DUMPS = re.compile(rf"(?:\.jsonl|\.ndjson|(?:^|/)wiki[-_]\d+(?:\.json)?){COMPRESSED}", re.I)
_FIRST_FALLBACKS = re.compile(rf"\.(?:json|xml){COMPRESSED}|\.zip$", re.I)


def _first_choice(names: Iterable[str]) -> tuple[list[str], list[Unread]]:
    visible = sorted(name for name in names if not is_hidden(name))
    dumps = [*filter(_FIRST_DUMPS.search, visible)] or [*filter(WIKI_XML.search, visible)]
    notes = [name for name in visible if suffix(name) in first_edition.SUFFIXES]
    notes = [name for name in notes if not (dumps and PurePosixPath(name).stem.lower() == "readme")]
    return dumps + notes or [*filter(_FIRST_FALLBACKS.search, visible)], []


def _first_files(corpus: Path) -> dict[str, Path]:
    if corpus.is_file():
        return {corpus.name: corpus}
    names = (path.relative_to(corpus).as_posix() for path in corpus.rglob("*") if path.is_file())
    return {name: corpus / name for name in _first_choice(names)[0]}


def _first_pages(name: str, path: Path) -> Iterator[RawPage]:
    with reporting_damage(path):
        for file in (file for file in members(name, path, _first_choice) if isinstance(file, File)):
            with unpacked(file) as (stream, opening):
                if suffix(file.name) in first_edition.SUFFIXES:
                    inside = file.name.removeprefix(f"{name}/")
                    yield from first_edition.read_markdown(decode(stream.read(), file.shown), inside)
                elif opening[:1] == b"<" and not opening.startswith(b"<doc "):
                    yield from read_dump(as_text(stream), file.shown, first_edition=True)
                else:
                    yield from (read_doc_pages if opening[:1] == b"<" else read_json_pages)(as_text(stream), file.shown)


def _holds_extracts(name: str, path: Path) -> bool:
    try:
        with reporting_damage(path):
            return all(holds_extract(file) for file in members(name, path) if isinstance(file, File))
    except UserError:
        return False  # indexing will say what is wrong


def _is_alike_in_both(corpus: Path) -> bool:
    files = corpus_files(corpus)
    return all(_holds_extracts(name, path) for name, path in files.items()) and files == _first_files(corpus)


def _is_sample(corpus: Path) -> bool:
    return corpus.resolve() == SAMPLE.resolve()


def corpus_key(corpus: Path, cache: Path) -> str:
    """The key of a corpus for a new run."""
    edition = "" if _is_sample(corpus) or _is_alike_in_both(corpus) else SECOND
    return fingerprint(corpus_files(corpus), cache) + edition


def has_key(corpus: Path, key: str, cache: Path) -> bool:
    """Whether these are the files that a run with this key was made from."""
    if key.endswith(SECOND):
        return fingerprint(corpus_files(corpus), cache) + SECOND == key
    return fingerprint(_first_files(corpus), cache) == key


def read_edition(corpus: Path, key: str) -> Iterator[RawPage | Unread]:
    """The pages of a corpus in the edition that its key names (default: the newest), and the files that gave none."""
    read: Callable[[str, Path], Iterator[RawPage | Unread]]
    if _is_sample(corpus) or (key and not key.endswith(SECOND) and not _is_alike_in_both(corpus)):
        files, skipped, read = _first_files(corpus), list[Unread](), _first_pages
    else:
        (files, skipped), read = listing(corpus), read_file
    yield from skipped
    with tqdm(desc="Indexing", total=len(files), unit=" files", leave=False, delay=1, miniters=0) as bar:
        pages = 0
        for name, path in files.items():
            for page in read(name, path):
                yield page
                if not (pages := pages + 1) % 2000:  # a dump may be one file
                    bar.set_postfix_str(f"{pages:,} pages", refresh=False)
                    bar.update(0)
            bar.update()
