"""Finding a corpus's files, and streaming their pages."""

import html
import lzma
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any

from xopen import xopen

from data import markdown
from data.articles import page_id
from data.errors import UserError
from data.files import MAX_LINE_BYTES, decode, is_hidden, read_objects
from data.layouts import Layout, RawPage

SAMPLE = Path(__file__).parent / "sample"

_COMPRESSED = r"(?:\.(?:gz|bz2|xz))?$"
_DUMP = re.compile(rf"(?:\.jsonl|\.ndjson|(?:^|/)wiki[-_]\d+(?:\.json)?){_COMPRESSED}", re.I)
_FALLBACK = re.compile(rf"\.json{_COMPRESSED}|\.zip$", re.I)
_KINDS = "FEVER wiki-pages (.jsonl), WikiExtractor's JSON (wiki_00) or Markdown (.md)"


def _is_markdown(name: str) -> bool:
    return name.lower().endswith(markdown.SUFFIXES)


def _choose(names: Iterable[str], place: Path) -> list[str]:
    """The corpus among a folder's or an archive's files, in a fixed order."""
    visible = sorted(name for name in names if not is_hidden(name))
    dumps = [name for name in visible if _DUMP.search(name)]
    notes = [n for n in visible if _is_markdown(n) and not (dumps and PurePosixPath(n).stem.lower() == "readme")]
    chosen = dumps + notes or [name for name in visible if _FALLBACK.search(name)]
    if not chosen:
        raise UserError(f"{place}: no corpus files here. Give --corpus {_KINDS}.")
    return chosen


def corpus_files(corpus: Path) -> dict[str, Path]:
    """The files of a corpus, by their path from its root."""
    if corpus.is_file():
        return {corpus.name: corpus}
    if not corpus.is_dir():
        raise UserError(f"{corpus}: no such file or folder. Give --corpus {_KINDS}.")
    names = (path.relative_to(corpus).as_posix() for path in corpus.rglob("*") if path.is_file())
    return {name: corpus / name for name in _choose(names, corpus)}


def _page(record: dict[str, Any], place: str) -> RawPage:
    if "lines" in record:
        layout, title, body = Layout.FEVER, record.get("id"), record["lines"]
    else:
        layout, title, body = Layout.PROSE, record.get("title"), record.get("text")
    if not isinstance(title, str) or not isinstance(body, str):
        raise UserError(
            f'{place}: a page needs text in "id" and "lines" (FEVER) or in "title" and "text" (WikiExtractor).'
        )
    if layout == Layout.PROSE:
        # Some versions of WikiExtractor repeat the title as the first line.
        title, body = html.unescape(title), body.removeprefix(f"{title}\n")
    elif body.strip() and not re.match(r"\s*\d+(?:\t|$)", body, re.M):
        raise UserError(f'{place}: each row of "lines" must start with its number and a tab.')
    try:
        (title + body).encode()
    except UnicodeEncodeError:
        raise UserError(f"{place}: the text holds half of a surrogate pair, which is no character.") from None
    return RawPage(page_id(title), layout, unicodedata.normalize("NFC", body))


def _stream_pages(stream: IO[bytes], name: str, shown: str) -> Iterator[RawPage]:
    if _is_markdown(name):
        content = stream.read(MAX_LINE_BYTES + 1)
        if len(content) > MAX_LINE_BYTES:
            raise UserError(f"{shown}: larger than {MAX_LINE_BYTES >> 20} MB. Split it into several files.")
        yield from markdown.read_markdown(decode(content, shown), name)
        return
    with xopen(stream, "rb", threads=0) as plain:
        for place, record in read_objects(plain, shown):
            yield _page(record, place)


def read_pages(name: str, path: Path) -> Iterator[RawPage]:
    """Every page of one of `corpus_files`, empty ones included."""
    try:
        if name.lower().endswith(".zip"):
            with zipfile.ZipFile(path) as archive:
                for member in _choose((i.filename for i in archive.infolist() if not i.is_dir()), path):
                    with archive.open(member) as stream:
                        yield from _stream_pages(stream, member, f"{path}: {member}")
        else:
            with path.open("rb") as stream:
                yield from _stream_pages(stream, name, str(path))
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, NotImplementedError) as error:
        raise UserError(f"{path}: cannot be read ({error}). If it is damaged or cut short, fetch it again.") from None
