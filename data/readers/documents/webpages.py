"""HTML as blocks. Markdown and Word files are turned into HTML first, so all three give the same sentences."""

import html
import re
from collections.abc import Iterator
from urllib.parse import unquote

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from data.articles import Link
from data.errors import UserError
from data.readers.documents.blocks import GAP, Block, Document, Kind, names_columns, titled
from data.readers.markup import link_markup, without_links
from data.text.cleaning import RAISED

MAX_DEPTH = 200

_HEADINGS = {f"h{level}": level for level in range(1, 7)} | {"summary": 7}
INLINE_TAGS = frozenset(
    "a abbr acronym b bdi bdo big cite code data dfn em font i img ins kbd label mark math nobr q ruby samp small span "
    "strong sub sup time tt u var wbr br".split()
)
_NOT_CONTENT = frozenset(
    "head title script style template noscript nav footer button select textarea input dialog menu pre svg iframe "
    "object canvas video audio del s strike rt figcaption caption".split()
)
_ROLES = frozenset(
    "navigation banner contentinfo complementary search menu menubar dialog tablist doc-noteref doc-endnotes "
    "doc-backlink doc-toc".split()
)
_FURNITURE = re.compile(
    r"(?:(?:site|page|main|top|side|md|wy|theme-doc)[-_])?"
    r"(?:nav|navbar|navigation|menu|sidebar|footer|breadcrumbs?|toc|pagination)"
    r"|table-of-contents|cookie-?(?:banner|notice|consent)|skip-?(?:link|nav)|sr-only|visually-hidden|headerlink"
    r"|hash-link|mw-editsection|footnotes?|footnote-ref|(?:foot|end)note-\d+|admonition-title"
)
_CALLOUTS = frozenset(("admonition", "callout", "alert"))
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_REMOTE = re.compile(r"[a-z][a-z\d+.-]*:(?! )|//|#|$")
_LINE_BREAK = "\n"


def _names(element: HtmlElement) -> list[str]:
    """Its classes, and its id unless that may have been made from a heading such as "Navigation"."""
    names = element.get("class", "").lower().split()
    has_heading = element.tag in _HEADINGS or (len(element) and element[0].tag in _HEADINGS)
    return names if has_heading else [*names, element.get("id", "").lower()]


def _is_left_out(element: HtmlElement) -> bool:
    if element.tag in _NOT_CONTENT:
        return True
    return bool(element.attrib and element.tag != "body") and bool(
        element.get("hidden") is not None
        or element.get("aria-hidden") == "true"
        or element.get("role") in _ROLES
        or _HIDDEN.search(element.get("style", ""))
        or any(map(_FURNITURE.fullmatch, _names(element)))
    )


def _escaped(text: str | None) -> str:
    return html.escape(text.replace("\n", " "), quote=False) if text else ""


def _inline(element: HtmlElement) -> str:
    """The text of an element, with its links to other files of the corpus."""
    if _is_left_out(element):
        return ""
    if element.tag in ("br", "math"):
        return _LINE_BREAK if element.tag == "br" else GAP
    text = _escaped(element.text) + "".join(_inline(child) + _escaped(child.tail) for child in element)
    if element.tag == "sup":  # a footnote's mark, or a power
        is_mark = element.find(".//a") is not None or text.startswith("[")
        return "" if is_mark else text.translate(RAISED)
    if element.tag == "a" and not _REMOTE.match(target := element.get("href", "")) and text.strip():
        anchor = " ".join(without_links(text).split())
        return " " * text[0].isspace() + link_markup(Link(anchor, unquote(target))) + " " * text[-1].isspace()
    return text if element.tag in INLINE_TAGS else f"{_LINE_BREAK}{text}{_LINE_BREAK}"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _is_all(element: HtmlElement, *tags: str) -> bool:
    """Whether every word of an element is inside such tags."""
    inside = sum(len(re.findall(r"\w", part.text_content())) for part in element.iter(*tags))
    return inside > 0 and inside >= len(re.findall(r"\w", element.text_content()))


def _cell(element: HtmlElement) -> str:
    """The lines of a cell, kept apart by commas where they have no punctuation of their own."""
    lines = [line for part in _inline(element).split(_LINE_BREAK) if (line := _one_line(part))]
    return " ".join([*(line if line[-1] in ".,;:!?" else f"{line}," for line in lines[:-1]), *lines[-1:]])


def _table(table: HtmlElement) -> Iterator[Block] | None:
    """None for a table that only lays out the page, or whose merged cells hide which column a value is in."""
    rows = [cells for row in table.iter("tr") if (cells := [cell for cell in row if cell.tag in ("td", "th")])]
    if not rows or len(rows[0]) < 2 or table.xpath(".//table|.//h1|.//h2|.//*[@rowspan>1 or @colspan>1]"):
        return None
    is_marked = all(cell.tag == "th" or _is_all(cell, "b", "strong") for cell in rows[0] if cell.text_content().strip())
    texts = [tuple(map(_cell, row)) for row in rows]
    columns = texts.pop(0) if (is_marked and len(rows) > 1) or names_columns(texts) else ()
    body = (Block(Kind.ROW, cells=cells) for cells in texts)
    return iter([Block(Kind.COLUMNS, cells=columns if any(columns) else ()), *body])


class _Reader:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._line: list[str] = []
        self._opens_item = self._has_prose = False

    def _end_block(self, level: int) -> None:
        for part in re.split(r"\n\s*\n", "".join(self._line)):  # two line breaks part paragraphs
            if text := _one_line(part):
                self.blocks.append(Block(Kind.ITEM if self._opens_item else Kind.PARAGRAPH, text, level))
                self._opens_item, self._has_prose = False, self._has_prose or text != GAP
        self._line.clear()

    def _is_skipped(self, element: HtmlElement, level: int) -> bool:
        if _is_left_out(element):
            return True
        if not self._has_prose and _CALLOUTS.intersection(_names(element)):
            return True  # above the text, a callout is a banner about the page: "Draft", "This has moved"
        if element.tag in ("ul", "ol", "p") and not level and _is_all(element, "a"):
            is_introduced = bool(self.blocks) and self.blocks[-1].text.endswith(":") and element.tag != "p"
            return not is_introduced and not element.text_content().rstrip().endswith((".", ":"))
        return False

    def _heading_level(self, element: HtmlElement, level: int) -> int | None:
        """A short paragraph in bold is a heading too, unless it introduces a list."""
        if element.tag == "p" and not level and _is_all(element, "b", "strong"):
            text = element.text_content().strip()
            return 7 if len(text.split()) <= 12 and not text.endswith((".", ":", "!")) else None
        return _HEADINGS.get(element.tag)

    def read(self, element: HtmlElement, level: int = 0) -> None:
        self._line.append(_escaped(element.text))
        for child in element:
            if child.tag in INLINE_TAGS and all(part.tag in INLINE_TAGS or _is_left_out(part) for part in child.iter()):
                self._line.append(_inline(child))
            elif child.tag not in ("del", "s", "strike", "svg", "input", "button", "script"):
                self._end_block(level)
                if not self._is_skipped(child, level):
                    self._read_block(child, level)
            self._line.append(_escaped(child.tail))
        self._end_block(level)

    def _read_block(self, element: HtmlElement, level: int) -> None:
        if rank := self._heading_level(element, level):
            self.blocks.append(Block(Kind.HEADING, _one_line(_inline(element)), rank))
        elif element.tag == "table" and (rows := _table(element)):
            self.blocks += rows
        elif element.tag in ("li", "dd"):  # a term introduces its definitions
            self._opens_item = True
            self.read(element, level + 1)
            self._opens_item = False
        else:
            self.read(element, level)


def _parse(text: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = lxml.html.document_fromstring(text.encode() + b"<p></p>", parser)
    depth = 0
    for event, _ in lxml.etree.iterwalk(root, ("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > MAX_DEPTH:
            raise UserError(f"its markup is nested more than {MAX_DEPTH} deep")
    return root


def _blocks(element: HtmlElement) -> list[Block]:
    reader = _Reader()
    reader.read(element)
    return reader.blocks


def html_blocks(fragment: str) -> list[Block]:
    return _blocks(_parse(f"<body>{fragment}"))


def read_html(text: str) -> Document:
    """A web page's main part. Its `<title>` often adds the site's name, so a heading that it holds is preferred."""
    root = _parse(text)
    mains, articles = root.xpath("//main|//*[@role='main']"), root.xpath("//article")
    content = mains[0] if mains else root
    if len(articles) == 1 and 2 * len(articles[0].findall(".//p")) > len(content.findall(".//p")):
        content = articles[0]  # and not a teaser beside the text
    for furniture in content.xpath(".//header[not(.//h1)]|.//aside[not(ancestor::article or ancestor::main)]"):
        furniture.drop_tree()
    blocks, stated = _blocks(content), _one_line(_escaped(root.findtext(".//title")))
    tops = [block.text for block in blocks if block.kind == Kind.HEADING and block.level == 1]
    repeated = next((top for top in tops if top and stated.startswith(without_links(top))), "")
    return titled(blocks, repeated or (tops[0] if len(tops) == 1 and blocks[0].text == tops[0] else stated))
