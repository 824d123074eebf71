"""Corpora whose text is already extracted: FEVER's wiki-pages, and WikiExtractor's two outputs."""

import html
import re
from collections.abc import Iterator
from typing import IO

from data.errors import UserError
from data.files.io import MAX_LINE_BYTES, read_lines, read_objects
from data.readers.layouts import Layout, RawPage

_NUMBERED = re.compile(r"\s*\d+(?:\t|$)", re.M)
# WikiExtractor does not always escape the quotation marks in a title, so it runs to the tag's end.
_DOC = re.compile(r"""\s*<doc\b.*?\btitle=(["'])(.*?)\1(?:\s+\w+=["'][^"']*["'])*\s*>(.*)""", re.I | re.S)
_DOC_END = re.compile(r"</doc>\s*$", re.I)
_FEVER_FIELDS = re.compile(rb'"lines"\s*:\s*"')
_WIKI_SIGNS = re.compile(rb'"revid"\s*:|"url"\s*:\s*"[^"]*(?:curid=|wikipedia\.org)|&lt;a href=|<a href=\\"[^":/]*"')


def _extracted(title: str, text: str) -> RawPage:
    """Most versions of WikiExtractor repeat the title as the first line."""
    return RawPage.of(html.unescape(title), Layout.PROSE, text.removeprefix(f"{title}\n"))


def read_json_pages(stream: IO[str], name: str) -> Iterator[RawPage]:
    for place, record in read_objects(stream, name):
        fever = "lines" in record
        title, body = (record.get("id"), record["lines"]) if fever else (record.get("title"), record.get("text"))
        if not isinstance(title, str) or not isinstance(body, str):
            raise UserError(
                f'{place}: a page needs text in "id" and "lines" (FEVER) or in "title" and "text" (WikiExtractor).'
            )
        if fever and not _NUMBERED.match(body) and body.strip():
            raise UserError(f'{place}: each row of "lines" must start with its number and a tab.')
        yield RawPage.of(title, Layout.FEVER, body) if fever else _extracted(title, body)


def read_doc_pages(stream: IO[str], name: str) -> Iterator[RawPage]:
    """`<doc ... title="...">` blocks. They look like XML, but their text is not always escaped."""
    opened, title, lines, size = "", "", list[str](), 0
    for place, line in read_lines(stream, name):
        if start := _DOC.match(line) if len(line) < 4000 else None:
            if opened:
                break
            opened, title, line, lines, size = place, start[2], start[3], [], 0
        elif not opened:
            raise UserError(f'{place}: expected a line that opens a page, <doc id="..." title="...">.')
        if (size := size + len(line)) > MAX_LINE_BYTES:
            raise UserError(f"{opened}: this page is larger than {MAX_LINE_BYTES >> 20} MB.")
        lines.append(text := _DOC_END.sub("", line))
        if text != line:
            first, _, rest = (whole := "".join(lines).lstrip()).partition("\n")
            yield _extracted(title, rest if html.unescape(first).strip() == html.unescape(title) else whole)
            opened = ""
    if opened:
        raise UserError(f"{opened}: this page has no </doc>. If the file is cut short, extract it again.")


def is_extract(name: str, opening: bytes) -> bool:
    """Whether a file is FEVER's or WikiExtractor's, by its name and its first bytes in lower case.

    Chunks of documents may have a "title" and a "text" too, so those alone are not enough.
    """
    if opening[:1] != b"{":
        return opening.startswith(b"<doc ")
    if _FEVER_FIELDS.search(opening) or (
        b'"title"' in opening and b'"text"' in opening and _WIKI_SIGNS.search(opening)
    ):
        return True
    return bool(re.search(r"(?:^|/)wiki[-_]\d+[^/]*$", name, re.I))
