"""The lead of a MediaWiki page, as prose with its links."""

import calendar
import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, HTMLEntity, Node, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from data.articles import Link
from data.readers.markup import link_markup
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
_SILENT = re.compile(r"ipa|respell|pron|audio|efn|sfn|ref|cit|clarif|when|who|which|dubious|anchor|r$|rp$|cn$|fact$")
_FIXED = {"nbsp": " ", "snd": " – ", "spnd": " – ", "snds": " – ", "spaced ndash": " – ", "ndash": "–", "mdash": "—"}
_FIXED |= {"mdashb": "—", "'s": "'s", "'": "'", "=": "="}
_PREFIXED = {"circa": "c. ", "c.": "c. ", "us$": "US$", "nowrap": "", "nobr": "", "small": "", "smaller": ""}
_PREFIXED |= {"nihongo": "", "abbr": "", "ill": "", "sic": "", "val": "", "flag": "", "vr": ""}
_UNITS = {"km2": "square kilometres", "sqkm": "square kilometres", "sqmi": "square miles", "mi2": "square miles"}
_UNITS |= {"m2": "square metres", "sqft": "square feet", "mi": "miles", "ft": "feet", "m": "metres", "in": "inches"}
_UNITS |= {"acre": "acres", "ha": "hectares", "C": "°C", "F": "°F"}
_RANGES = {"-": "–", "–": "–", "to": " to ", "and": " and ", "or": " or ", "by": " by "}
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


def _date(numbers: list[str]) -> str | None:
    year, month, day = [*numbers, "", ""][:3]
    if not year.isdecimal():
        return None
    name = calendar.month_name[int(month)] if month.isdecimal() and len(month) < 3 and int(month) <= 12 else month
    return " ".join(filter(None, (day.lstrip("0"), name, year)))


def _measure(values: list[str]) -> str:
    amount, *rest = values
    while len(rest) > 2 and rest[0] in _RANGES:
        amount, rest = amount + _RANGES[rest[0]] + rest[1], rest[2:]
    inches = f" {rest[1]} inches" if rest[2:3] == ["in"] else ""
    amount = re.sub(r"(?<![\d.,])\d{4,15}(?!\d)", lambda digits: f"{int(digits[0]):,}", amount)
    return f"{amount} {_UNITS.get(rest[0], rest[0])}{inches}"


@dataclass(frozen=True)
class Wiki:
    unlinked: frozenset[str] = frozenset(("file", "image", "category"))  # namespaces whose links show no text

    def _template(self, template: Template, linking: bool) -> str | None:
        """The words of the templates that running text most often has."""
        name = " ".join(str(template.name).replace("_", " ").lower().split())
        if _SILENT.match(name):
            return ""
        values = [self._text(given.value, linking).strip() for given in template.params if not given.showkey]
        if name in _FIXED or not values:
            return _FIXED.get(name, _PREFIXED.get(name))
        if name in _PREFIXED:
            return _PREFIXED[name] + values[0]
        if name in ("convert", "cvt") and len(values) > 1:
            return _measure(values)
        if name == "as of" and (date := _date(values)):
            return f"{'as' if template.has('lc') else 'As'} of {date}"
        if re.fullmatch(r"(?:birth|death|start|end) date(?: and age)?", name):
            return _date(values)
        return values[-1] if name in ("lang", "transl", "transliteration") else None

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
                # An aside in brackets, or a note after a word or a stop, takes nothing from its sentence.
                within = re.search(r"[\w>,] +$", text[-9:]) and text.rfind("(") <= text.rfind(")")
                words = HOLE if within else ""
            text += words
        return text

    def _paragraphs(self, wikitext: str) -> Iterator[str]:
        code = mwparserfromhell.parse(_STYLE.sub("", _without_blocks(wikitext)), skip_style_tags=True)
        # Letters right after a link are part of it: [[river]]s.
        text = re.sub(r"</a>([a-z]+)", r"\1</a>", _NOT_PROSE.sub("", self._text(code)))
        return filter(None, (" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text)))

    def lead(self, wikitext: str) -> str:
        """The text above the first heading or, where there is none, the first section that has some."""
        for section in _HEADING.split(_ASIDES.sub("", wikitext[: 4 * LEAD_CHARACTERS]), 3)[:3]:
            if prose := "\n".join(self._paragraphs(section[:LEAD_CHARACTERS])):
                return prose
        return ""
