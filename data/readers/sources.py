"""Finding a corpus's files, and streaming their pages."""

import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from xopen import xopen

from data.errors import UserError
from data.files.io import MAX_LINE_BYTES, as_text, decode, is_hidden
from data.readers import markdown
from data.readers.extracts import read_doc_pages, read_json_pages
from data.readers.layouts import RawPage
from data.readers.mediawiki import read_dump

SAMPLE = Path(__file__).parents[1] / "sample"

_COMPRESSED = r"(?:\.(?:gz|bz2|xz))?$"
_DUMP = re.compile(rf"(?:\.jsonl|\.ndjson|(?:^|/)wiki[-_]\d+(?:\.json)?){_COMPRESSED}", re.I)
# A folder of notes may hold a sitemap.xml, so XML counts only where there are no notes or it has a dump's name.
_WIKI_XML = re.compile(rf"-pages-(?:articles|meta)[^/]*\.xml[^/.]*{_COMPRESSED}", re.I)
_FALLBACK = re.compile(rf"\.(?:json|xml){_COMPRESSED}|\.zip$", re.I)
_KINDS = "FEVER wiki-pages (.jsonl), a MediaWiki dump (.xml.bz2), WikiExtractor's output (wiki_00) or Markdown (.md)"


def _is_markdown(name: str) -> bool:
    return name.lower().endswith(markdown.SUFFIXES)


def _choose(names: Iterable[str], place: Path) -> list[str]:
    """The corpus among a folder's or an archive's files, in a fixed order."""
    visible = sorted(name for name in names if not is_hidden(name))
    dumps = [name for name in visible if _DUMP.search(name)] or [n for n in visible if _WIKI_XML.search(n)]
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


def _stream_pages(stream: IO[bytes], name: str, shown: str) -> Iterator[RawPage]:
    if _is_markdown(name):
        content = stream.read(MAX_LINE_BYTES + 1)
        if len(content) > MAX_LINE_BYTES:
            raise UserError(f"{shown}: larger than {MAX_LINE_BYTES >> 20} MB. Split it into several files.")
        yield from markdown.read_markdown(decode(content, shown), name)
        return
    with xopen(stream, "rb", threads=0) as plain:
        buffered = io.BufferedReader(cast(Any, plain), 2**20)
        opening = buffered.peek()[:4096].translate(None, b"\0\xef\xbb\xbf\xfe\xff").lstrip().lower()
        read = read_doc_pages if opening.startswith(b"<doc ") else read_dump if opening[:1] == b"<" else read_json_pages
        yield from read(as_text(buffered), shown)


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
    except (
        OSError,
        EOFError,
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        NotImplementedError,
        UnicodeError,
    ) as error:
        raise UserError(f"{path}: cannot be read ({error}). If it is damaged or cut short, fetch it again.") from None
