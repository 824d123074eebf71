"""The formats that hold one document a file."""

from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import IO

from data.errors import UserError
from data.files.io import MAX_LINE_BYTES, decode, printable
from data.readers.documents.blocks import Document, file_title
from data.readers.documents.markdown import read_markdown
from data.readers.documents.plain import read_plain
from data.readers.documents.prose import label
from data.readers.documents.webpages import read_html

MAX_TEXT_BYTES = MAX_LINE_BYTES
MAX_PACKED_BYTES = 200 * 2**20  # a Word file or a PDF, with its pictures


def _content(stream: IO[bytes], limit: int) -> bytes:
    content = stream.read(limit + 1)
    if len(content) > limit:
        raise UserError(f"larger than {limit >> 20} MB; split it into several files")
    return content


def _text(stream: IO[bytes]) -> str:
    return decode(_content(stream, MAX_TEXT_BYTES), "")


def _word(stream: IO[bytes]) -> list[Document]:
    from data.readers.documents.word import read_word

    return [read_word(_content(stream, MAX_PACKED_BYTES))]


def _pdf(stream: IO[bytes]) -> list[Document]:
    from data.readers.documents.pdf import read_pdf

    return [read_pdf(_content(stream, MAX_PACKED_BYTES))]


READERS: dict[str, Callable[[IO[bytes]], list[Document]]] = {
    ".md": lambda stream: read_markdown(_text(stream)),
    ".markdown": lambda stream: read_markdown(_text(stream)),
    ".mdx": lambda stream: read_markdown(_text(stream), mdx=True),
    **dict.fromkeys((".html", ".htm", ".xhtml"), lambda stream: [read_html(_text(stream))]),
    ".txt": lambda stream: [read_plain(_text(stream))],
    ".docx": _word,
    ".pdf": _pdf,
}


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def read_documents(stream: IO[bytes], name: str) -> Iterator[Document]:
    """The documents of the file at `name` from the corpus's root."""
    name = printable(name)
    for document in READERS[suffix(name)](stream):
        document.title, document.source = label(document.title) or file_title(name), name
        yield document
