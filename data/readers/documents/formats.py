"""The formats that hold one document a file."""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import IO

from data.errors import UserError
from data.files.io import MAX_LINE_BYTES, decode
from data.readers.documents.blocks import Document
from data.readers.documents.markdown import read_markdown
from data.readers.documents.prose import label
from data.readers.documents.webpages import read_html

MAX_TEXT_BYTES = MAX_LINE_BYTES


def _content(stream: IO[bytes], limit: int) -> bytes:
    content = stream.read(limit + 1)
    if len(content) > limit:
        raise UserError(f"larger than {limit >> 20} MB; split it into several files")
    return content


def _text(stream: IO[bytes]) -> str:
    return decode(_content(stream, MAX_TEXT_BYTES), "")


READERS: dict[str, Callable[[IO[bytes]], list[Document]]] = {
    ".md": lambda stream: read_markdown(_text(stream)),
    ".markdown": lambda stream: read_markdown(_text(stream)),
    ".mdx": lambda stream: read_markdown(_text(stream), mdx=True),
    **dict.fromkeys((".html", ".htm", ".xhtml"), lambda stream: [read_html(_text(stream))]),
}


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def file_title(name: str) -> str:
    """The title of a document that states none: its file's name, or its folder's for an `index.md`."""
    path = PurePosixPath(name)
    return path.parent.name if re.fullmatch(r"_?index|readme", path.stem, re.I) and path.parent.name else path.stem


def read_documents(stream: IO[bytes], name: str) -> Iterator[Document]:
    """The documents of the file at `name` from the corpus's root."""
    for document in READERS[suffix(name)](stream):
        document.title, document.source = label(document.title) or file_title(name), name
        yield document
