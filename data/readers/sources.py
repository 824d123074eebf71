"""Finding a corpus's files, and streaming their pages. A file that gives none is reported, never passed over."""

import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from data.errors import UserError
from data.files.compressed import decompressed
from data.files.io import as_table_text, as_text, is_hidden, printable
from data.readers.documents.blocks import Document
from data.readers.documents.chunks import read_chunk_array, read_chunk_lines, read_chunk_table
from data.readers.documents.formats import READERS, read_documents, suffix
from data.readers.documents.prose import has_text
from data.readers.extracts import is_extract, read_doc_pages, read_json_pages
from data.readers.layouts import RawPage
from data.readers.mediawiki import read_dump

SAMPLE = Path(__file__).parents[1] / "sample"
KINDS = (
    "documents (.md, .mdx, .txt, .html, .docx, .pdf), chunks (.jsonl, .json, .csv), FEVER wiki-pages (.jsonl), "
    "a MediaWiki dump (.xml.bz2) or WikiExtractor's output (wiki_00)"
)
NAMES_SHOWN = 50  # in a run's notes

COMPRESSED = r"(?:\.(?:gz|bz2|xz))?$"
WIKI_XML = re.compile(rf"-pages-(?:articles|meta)[^/]*\.xml[^/.]*{COMPRESSED}", re.I)
_EXTRACT = re.compile(rf"(?:^|/)wiki[-_]\d+(?:\.jsonl?)?{COMPRESSED}", re.I)
_LINES = re.compile(rf"\.(?:jsonl|ndjson){COMPRESSED}", re.I)
_TABLE = re.compile(rf"\.[ct]sv{COMPRESSED}", re.I)
_OTHER_DATA = re.compile(rf"\.(?:json|xml|csv|tsv){COMPRESSED}|\.zip$", re.I)
_ABOUT_A_DUMP = ("readme", "license", "licence", "notice", "copying")
_DAMAGE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, NotImplementedError, UnicodeError)


class Unread(NamedTuple):
    """A file that added nothing to the corpus."""

    name: str
    reason: str
    tried: bool = True  # False for a kind of file that is never opened

    def printable(self) -> "Unread":
        return Unread(printable(self.name), printable(self.reason), self.tried)


class File(NamedTuple):
    """A file on disk, or in a zip."""

    name: str  # its path from the corpus's root
    shown: str  # in messages
    open: Callable[[], IO[bytes]]


def list_unread(files: Sequence[Unread], what: str) -> str:
    """A sentence that counts the files, and names the first of them by reason."""
    names: dict[str, list[str]] = {}
    for file in files[:NAMES_SHOWN]:
        names.setdefault(file.reason.rstrip("."), []).append(file.name)
    groups = [f"{', '.join(group)} ({reason})" for reason, group in names.items()]
    more = [f"and {len(files) - NAMES_SHOWN:,} more"] * (len(files) > NAMES_SHOWN)
    return f"{len(files):,} {'file' if len(files) == 1 else 'files'} {what}: {'; '.join(groups + more)}."


def lists_unread(note: str) -> bool:
    """Whether `list_unread` wrote this one of a run's notes."""
    return bool(re.match(r"[\d,]+ files? [a-z ]+: ", note))


def _is_dump(name: str) -> bool:
    return bool(_EXTRACT.search(name) or WIKI_XML.search(name))


def choose(names: Iterable[str]) -> tuple[list[str], list[Unread]]:
    """The files of a folder or an archive that are read, in a fixed order, and those that are not."""
    visible = sorted(name for name in names if not is_hidden(name))
    has_dump, has_extract = any(map(_is_dump, visible)), any(map(_EXTRACT.search, visible))

    def objection(name: str) -> str | None:
        is_source = has_extract and WIKI_XML.search(name)  # what the extract was made from
        is_extra = _OTHER_DATA.search(name) or PurePosixPath(name).stem.lower() in _ABOUT_A_DUMP
        if is_source or (has_dump and is_extra and not _is_dump(name)):
            return "beside a wiki's dump"
        if _is_dump(name) or suffix(name) in READERS or _LINES.search(name) or _OTHER_DATA.search(name):
            return None
        return "save as .docx" if suffix(name) in (".doc", ".odt", ".rtf", ".pages") else "not a kind that is read"

    reasons = {name: objection(name) for name in visible}
    chosen = sorted((name for name in visible if not reasons[name]), key=lambda name: suffix(name) in READERS)
    return chosen, [Unread(name, reason, tried=False) for name, reason in reasons.items() if reason]


def _walk(corpus: Path, unread: list[Unread]) -> Iterator[str]:
    """Runs are left out, or `--corpus .` would read the claims that it made before."""

    def leave(folder: str, reason: str) -> None:
        unread.append(Unread(f"{Path(folder).relative_to(corpus).as_posix()}/", reason, tried=False))

    for folder, subfolders, files in os.walk(corpus, onerror=lambda error: leave(error.filename, "cannot be opened")):
        if {"run.json", "claims.jsonl"} <= set(files) or Path(folder).name == "node_modules":
            leave(folder, "a run, or installed code")
            subfolders.clear()
            continue
        subfolders[:] = [name for name in subfolders if not is_hidden(name)]
        for linked in (path for name in subfolders if (path := Path(folder, name)).is_symlink()):
            leave(str(linked), "a link to a folder")
        inside = Path(folder).relative_to(corpus)
        yield from ((inside / name).as_posix() for name in files if Path(folder, name).is_file())


def listing(corpus: Path) -> tuple[dict[str, Path], list[Unread]]:
    """The files that are read, by their path from the corpus's root, and those that are not."""
    if corpus.is_file():
        return {corpus.name: corpus}, []
    if not corpus.is_dir():
        raise UserError(f"{corpus}: no such file or folder. Give --corpus {KINDS}.")
    folders: list[Unread] = []
    chosen, skipped = choose(_walk(corpus, folders))
    if not chosen:
        found = f" {list_unread(skipped, 'skipped')}" if skipped else ""
        raise UserError(f"{corpus}: no corpus files here. Give --corpus {KINDS}.{found}")
    return {name: corpus / name for name in chosen}, folders + skipped


def corpus_files(corpus: Path) -> dict[str, Path]:
    return listing(corpus)[0]


@contextmanager
def reporting_damage(shown: str | Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise UserError(f"{shown}: cannot be read ({error}). If it is damaged or cut short, fetch it again.") from None


@contextmanager
def unpacked(file: File) -> Iterator[tuple[io.BufferedReader, bytes]]:
    """A file's decompressed bytes, and its opening as ASCII, whatever its encoding."""
    with file.open() as stream, decompressed(stream) as buffered:
        yield buffered, buffered.peek()[: 2**16].translate(None, b"\0\xef\xbb\xbf\xfe\xff").lstrip().lower()


def members(name: str, path: Path, chooser: Callable[[Iterable[str]], Any] = choose) -> Iterator[File | Unread]:
    """A file itself, or those in it if it is a zip."""
    if suffix(name) != ".zip":
        yield File(name, str(path), lambda: path.open("rb"))
        return
    with zipfile.ZipFile(path) as archive:
        chosen, skipped = chooser(member.filename for member in archive.infolist() if not member.is_dir())
        yield from (file._replace(name=f"{name}/{file.name}") for file in skipped)
        for member in chosen:
            if suffix(member) == ".zip":
                yield Unread(f"{name}/{member}", "a zip inside a zip", tried=False)
            elif archive.getinfo(member).flag_bits & 1:
                yield Unread(f"{name}/{member}", "locked with a password")
            else:
                yield File(f"{name}/{member}", f"{path}: {member}", partial(archive.open, member))


def holds_extract(file: File) -> bool:
    """Whether a file is FEVER's or WikiExtractor's, which may have been saved as `.txt`."""
    if suffix(file.name) in READERS.keys() - {".txt"}:
        return False
    with unpacked(file) as (_, opening):
        return is_extract(file.name, opening)


def _chunks(file: File, stream: io.BufferedReader, opening: bytes) -> Iterator[Document]:
    if _TABLE.search(file.name):
        return read_chunk_table(as_table_text(stream), file.name, file.shown)
    is_one_value = re.match(rb'\[\s*[{\]]|\{\s*[\r\n]|\{\s*"(?:docstore/|\w+"\s*:\s*\[\s*\{)', opening)
    return (read_chunk_array if is_one_value else read_chunk_lines)(as_text(stream), file.name, file.shown)


def _pages(file: File) -> Iterator[RawPage]:
    if suffix(file.name) in READERS and not (suffix(file.name) == ".txt" and holds_extract(file)):
        with file.open() as stream:
            documents = list(filter(has_text, read_documents(stream, file.name)))
        yield from (RawPage.of_document(document, document is documents[0]) for document in documents)
        return
    with unpacked(file) as (stream, opening):
        if opening[:1] == b"<" and not _TABLE.search(file.name):
            yield from (read_doc_pages if opening.startswith(b"<doc ") else read_dump)(as_text(stream), file.shown)
        elif is_extract(file.name, opening):
            yield from read_json_pages(as_text(stream), file.shown)
        else:
            yield from (
                RawPage.of_document(chunk, False) for chunk in _chunks(file, stream, opening) if has_text(chunk)
            )


def _or_unread(name: str, shown: str, items: Iterator[RawPage | Unread]) -> Iterator[RawPage | Unread]:
    """One bad document does not stop a folder. A dump, or a file that breaks off after good records, does."""
    first = None
    try:
        with reporting_damage(shown):
            if first := next(items, None):
                yield first
                yield from items
    except UserError as error:
        if first or _is_dump(name):
            raise
        yield Unread(name, str(error).removeprefix(shown).lstrip(":, "))
    else:
        yield from [] if first else [Unread(name, "no prose in it")]


def read_file(name: str, path: Path) -> Iterator[RawPage | Unread]:
    """Every page of one of `corpus_files`, a dump's empty ones included."""

    def items() -> Iterator[RawPage | Unread]:
        for file in members(name, path):
            yield from [file] if isinstance(file, Unread) else _or_unread(file.name, file.shown, _pages(file))

    return _or_unread(name, str(path), items()) if suffix(name) == ".zip" else items()


def read_pages(name: str, path: Path) -> Iterator[RawPage]:
    return (page for page in read_file(name, path) if isinstance(page, RawPage))
