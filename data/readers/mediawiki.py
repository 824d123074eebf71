"""MediaWiki's XML dumps and exports."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO
from xml.parsers import expat

from data.articles import page_id
from data.errors import UserError
from data.files.io import MAX_LINE_BYTES
from data.readers.layouts import Layout, RawPage
from data.readers.wikitext import Wiki

MAX_DEPTH = 32

_CHUNK = 2**18
_REDIRECT = re.compile(r"\s*#REDIRECT\s*:?\s*\[\[([^\]|]+)", re.I)
_FILES_AND_CATEGORIES = ("6", "14")


class _Dump:
    """Gathers pages as the parser meets them. Of a page's revisions the last is kept."""

    def __init__(self, name: str, first_edition: bool) -> None:
        self.name, self.pages = name, list[RawPage]()
        self.parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        self._text: list[str] = []
        parser.CharacterDataHandler = self._text.append
        parser.StartDoctypeDeclHandler = lambda *_: self.refuse("a MediaWiki dump has no DOCTYPE.")
        self._open: list[dict[str, str]] = []  # the attributes of each open element
        self._page: dict[str, str] = {}
        self._wiki, self._namespaces = Wiki(first_edition=first_edition), set[str]()
        self.since_element = 0  # characters

    def refuse(self, cause: str) -> None:
        raise UserError(f"{self.name}, line {self.parser.CurrentLineNumber}: {cause}")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self._open and tag != "mediawiki":
            self.refuse(f"this XML is no MediaWiki dump: it opens with <{tag[:40]}>, not <mediawiki>.")
        if len(self._open) == MAX_DEPTH:
            self.refuse(f"the XML is nested more than {MAX_DEPTH} deep.")
        self._open.append(attributes)
        self._text.clear()

    def _end(self, tag: str) -> None:
        attributes, self.since_element = self._open.pop(), 0
        if tag in ("title", "ns", "text", "model"):
            self._page[tag] = "".join(self._text)
        elif tag == "redirect":
            self._page[tag] = attributes.get("title", "")
        elif tag == "namespace":
            self._namespaces.add(name := "".join(self._text))
            if attributes.get("key") in _FILES_AND_CATEGORIES:
                self._wiki = replace(self._wiki, unlinked=self._wiki.unlinked | {name.lower()})
        elif tag == "page":
            self._add(self._page)
            self._page = {}

    def _add(self, page: dict[str, str]) -> None:
        title, text = page.get("title", ""), page.get("text", "")
        prefix, colon, _ = title.partition(":")
        is_article = page["ns"].strip() == "0" if "ns" in page else not (colon and prefix in self._namespaces)
        if not is_article or page.get("model", "wikitext") != "wikitext":
            return
        written = _REDIRECT.match(text)
        if target := page.get("redirect") or (written and written[1].strip()):
            target = page_id(target.partition("#")[0])
            self.pages.append(RawPage(target[:1].upper() + target[1:], Layout.PROSE, "", (page_id(title),)))
        elif self._wiki.first_edition:
            self.pages.append(RawPage.of(title, Layout.PROSE, self._wiki.lead(text)))
        else:
            self.pages.append(RawPage.of(title, Layout.WIKITEXT, self._wiki.trimmed(text)))


def read_dump(stream: IO[str], name: str, first_edition: bool = False) -> Iterator[RawPage]:
    """The lead of each article. A redirect is a page with no text, whose alias leads to its target."""
    dump, chunk = _Dump(name, first_edition), stream.read(_CHUNK).lstrip()
    try:
        while chunk:
            dump.since_element += len(chunk)
            if dump.since_element > MAX_LINE_BYTES:
                dump.refuse(f"a page is larger than {MAX_LINE_BYTES >> 20} MB.")
            dump.parser.Parse(chunk)
            yield from dump.pages
            dump.pages.clear()
            chunk = stream.read(_CHUNK)
        dump.parser.Parse("", True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise UserError(
            f"{name}, line {error.lineno}: broken XML ({cause}). If it is cut short, fetch it again."
        ) from None
    except UnicodeError:
        dump.refuse("the text after this line is not UTF-8. Save the file as UTF-8.")
    yield from dump.pages
