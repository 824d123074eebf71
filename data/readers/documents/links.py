"""Which document a link means. Site builders and Obsidian name a file by its path, without its ending."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator

from data.readers.documents.blocks import Document

_ENDING = re.compile(r"\.(?:md|markdown|mdx|html?|xhtml|txt|docx|pdf)$")
_FOLDER_PAGE = re.compile(r"/(?:_?index|readme)$")
_ORDERING = re.compile(r"(?<=/)(?:\d{4}-\d\d-\d\d-|\d{1,3}[-_] ?)(?=[^\d/])")  # Jekyll's dates, Docusaurus's numbers


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _address(*parts: str) -> str:
    """A path from the corpus's root, in one spelling: `/a/b` for `A/b.md`, `a/b/` and `a/b/index.html`."""
    path = posixpath.normpath(posixpath.join("/", *map(_folded, parts)))
    return _FOLDER_PAGE.sub("", _ENDING.sub("", path)) or "/"


def _tails(address: str) -> list[str]:
    parts = address.strip("/").split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def document_names(document: Document, has_path: bool) -> list[str]:
    """What a document is filed under. Names that start with `/` are whole paths."""
    names = [_folded(document.title), *(_address(n) if "/" in n else _folded(n) for n in document.names)]
    if has_path:
        for address in (_address(document.source), _ORDERING.sub("", _address(document.source))):
            names += [address, *_tails(address)]
    return list(dict.fromkeys(filter(None, names)))


def meanings(target: str, origin: str) -> Iterator[str]:
    """The names that a link in the file `origin` may mean, likeliest first."""
    yield from [] if origin else [_folded(target)]
    path = target.partition("#")[0].strip()
    if not path:
        return
    yield _address(posixpath.dirname(origin), path)
    if path.startswith("."):
        if not _ENDING.search(path):
            yield _address(_address(origin), path)  # on the built site, the page is a folder
        return
    yield _address(path)
    yield _folded(path)
    tails = _tails(_address(path))
    yield tails[0]  # the corpus's root is above the site's
    yield from (f"/{tail}" for tail in tails[1:] if path.startswith("/"))  # or below it


def distance(origin: str, source: str) -> tuple[int, int, bool]:
    """Of documents with one name, a link means the nearest."""
    folders = source.split("/")[:-1]
    shared = posixpath.commonprefix([origin.split("/")[:-1], folders])
    return -len(shared), len(folders), source != origin
