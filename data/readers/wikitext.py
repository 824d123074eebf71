"""The lead of a MediaWiki page, as prose with its links."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, HTMLEntity, Node, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from data.articles import Link
from data.readers.markup import link_markup
from data.readers.wiki_templates import first_edition_words, template_words
from data.text.cleaning import RAISED

LEAD_CHARACTERS = 30_000
HOLE = "{{}}"  # where words are missing; a sentence with it counts as leftover markup

_HEADING = re.compile(r"^=+[^\n]+=+[ \t]*$", re.M)
_ASIDES = re.compile(
    r"<!--.*?(?:-->|\Z)|<ref\b[^<>]*/\s*>|<ref\b[^<>]*>(?:[^<]++|<(?!/?ref\b))*+</ref\s*>", re.S | re.I
)
_BRACES = re.compile(r"\{\{|\}\}|^[ \t:]*\{\||^[ \t]*\|\}(?!\})", re.M)
_STYLE = re.compile(r"'{5}|'{3}|''|__[A-Z]+__")
_NOT_PROSE = re.compile(r"^[ \t]*[*#:;|!].*$", re.M)
_TEXT_TAGS = frozenset("b i u s em strong span small big sub sup abbr nowiki code var cite font q onlyinclude".split())
_BRACKETS = re.compile(r"\([^()\n]{0,2000}\)")
_HOLED_PART = re.compile(r"(?<=[(;])(?:&#?\w+;|[^();])*?\{\{\}\}(?:&#?\w+;|[^();])*")  # an aside can do without it
_PROSE_LINE = re.compile(r"^(?:[^\W_]|'')", re.M)
_PLAIN_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")
_MARKS = re.compile(r"\{\{[^{}|]*|<[^<>]*>|\[\[(?i:file|image|category):[^\n]*|https?://\S+|\|\s*\w+\s*=")
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|simple")


def _without_blocks(text: str) -> str:
    """Drop tables, and templates on lines of their own. Infoboxes are most of a lead, and slow to parse."""
    kept, depth, start, done = [], 0, 0, 0
    for brace in _BRACES.finditer(text):
        if "{" in brace[0]:
            start, depth = start if depth else brace.start(), depth + 1
        elif depth and not (depth := depth - 1):
            alone = start == done or text[start - 1] == "\n"
            if brace[0] != "}}" or (alone and re.match(r"[ \t]*(?:\n|$|\{\{|')", text[brace.end() : brace.end() + 9])):
                kept.append(text[done:start])
                done = brace.end()
    return "".join([*kept, text[done : start if depth and "\n|" in text[start:] else None]])


@dataclass(frozen=True)
class Wiki:
    unlinked: frozenset[str] = frozenset(("file", "image", "category"))  # namespaces whose links show no text
    first_edition: bool = False  # read as release 0.2.0 did, whose runs cite these sentences by number

    def _template(self, template: Template, linking: bool) -> str | None:
        name = " ".join(str(template.name).replace("_", " ").lower().split())
        values = [self._text(given.value, linking).strip() for given in template.params if not given.showkey]
        if self.first_edition:
            return first_edition_words(name, values, template.has)
        if name.startswith("formatnum:"):
            name, values = "formatnum", [self._text(template.name, False).partition(":")[2].strip()]
        return template_words(name, values, template.has)

    def _gap(self, before: str, node: Node) -> str:
        """What stands for a node whose words are not known. A note after a word or a stop takes nothing away."""
        if self.first_edition:
            within = re.search(r"[\w>,] +$", before[-9:]) and before.rfind("(") <= before.rfind(")")
            return HOLE if within else ""
        has_values = isinstance(node, Template) and any(not given.showkey for given in node.params)
        is_note = re.search(r"(?:\D[.,]|[;:!?\")])$" if has_values else r"[\w.,;:!?\")>]$", before[-2:])
        is_own_line = isinstance(node, Tag) and str(node.tag).lower() not in ("math", "chem", "ce")
        return "" if is_note or (is_own_line and before[-1:] in ("", "\n")) else HOLE

    def _link(self, link: Wikilink, linking: bool) -> str:
        target = html.unescape(str(link.title)).strip()
        prefix, colon, _ = target.partition(":")
        if colon and (prefix.strip().lower() in self.unlinked or (link.text is None and _LANGUAGE.fullmatch(prefix))):
            return ""
        anchor = self._text(link.text, False) if link.text else html.escape(target.lstrip(":"))
        return link_markup(Link(" ".join(html.unescape(anchor).split()), target)) if linking else anchor

    def _words(self, node: Node, linking: bool) -> str | None:
        """None for something whose words are not known."""
        if isinstance(node, Text | HTMLEntity):
            return html.escape(node.value if isinstance(node, Text) else node.normalize(), quote=False)
        if isinstance(node, Wikilink):
            return self._link(node, linking)
        if isinstance(node, Template):
            return self._template(node, linking)
        if isinstance(node, ExternalLink):
            return self._text(node.title, False) if node.title else "" if node.brackets else None
        if isinstance(node, Tag) and (name := str(node.tag).lower()) in {*_TEXT_TAGS, "br"}:
            words = " " if name == "br" else self._text(node.contents, linking)
            return words.translate(RAISED) if name == "sup" else words  # or a million would read as 106
        return node.wiki_markup if isinstance(node, Tag) and node.self_closing else None

    def _text(self, code: Wikicode, linking: bool = True) -> str:
        text = ""
        for node in code.nodes:
            if (words := self._words(node, linking)) is None:
                words = self._gap(text, node)
            text += words
        return text

    def _paragraphs(self, wikitext: str) -> Iterator[str]:
        code = mwparserfromhell.parse(_STYLE.sub("", _without_blocks(wikitext)), skip_style_tags=True)
        # Letters right after a link are part of it: [[river]]s.
        text = re.sub(r"</a>([a-z]+)", r"\1</a>", _NOT_PROSE.sub("", self._text(code)))
        if not self.first_edition:
            text = _BRACKETS.sub(lambda brackets: _HOLED_PART.sub("", brackets[0]), text)
        return filter(None, (" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text)))

    def lead(self, wikitext: str) -> str:
        """The text above the first heading or, where there is none, the first section that has some."""
        for section in _HEADING.split(_ASIDES.sub("", wikitext[: 4 * LEAD_CHARACTERS]), 3)[:3]:
            if prose := "\n".join(self._paragraphs(section[:LEAD_CHARACTERS])):
                return prose
        return ""

    def trimmed(self, wikitext: str) -> str:
        """The part of a page that `lead` needs, found without parsing it. Any `Wiki` reads the same lead from that."""
        heading = _HEADING.search(wikitext, 0, 4 * LEAD_CHARACTERS)
        above = _ASIDES.sub("", wikitext[: heading.start() if heading else 4 * LEAD_CHARACTERS])
        kept = _without_blocks(above[:LEAD_CHARACTERS])
        if not _PROSE_LINE.search(kept):
            sections = _HEADING.split(_ASIDES.sub("", wikitext[: 4 * LEAD_CHARACTERS]), 3)[:3]
            kept = "\n==-==\n".join(_without_blocks(section[:LEAD_CHARACTERS]) for section in sections)
        for namespace in self.unlinked - Wiki.unlinked:
            kept = re.sub(rf"\[\[\s*{re.escape(namespace)}\s*:", "[[File:", kept, flags=re.I)
        return kept.strip()


def bare_words(wikitext: str) -> str:
    """Roughly the words that a reader sees, without the cost of parsing."""
    return html.unescape(_PLAIN_LINK.sub(r"\1", _MARKS.sub(" ", wikitext)))
