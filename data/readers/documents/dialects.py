"""What Obsidian, MkDocs, Docusaurus, Hugo and Jekyll add to Markdown, rewritten as CommonMark or removed."""

import re
from collections.abc import Callable
from urllib.parse import quote

from data.readers.documents.blocks import GAP

_CODE = (
    r"^[ \t>]*+(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:^[ \t>]*+(?P=fence)|\Z)"
    r"|(?<!`)(?P<ticks>`{1,2})(?!`)[^\n]{1,500}?(?P=ticks)"
)
_UNSHOWN = (
    r"(?<!\d)%%.*?%%|^%%.*|<!--.*?(?:-->|\Z)|\{/\*.*?(?:\*/\}|\Z)|^\$\$.*?(?:\$\$|\Z)"
    r"|\{%-?\s*(?P<liquid>comment|highlight|capture)\b.*?(?:\{%-?\s*end(?P=liquid)\s*-?%\}|\Z)"
    r"|\{\{[<%]\s*(?P<hugo>comment|highlight|mermaid)\b.*?(?:\{\{[<%]\s*/(?P=hugo)\s*[>%]\}\}|\Z)"
    r"|\{%-?\s*(?:else|elsif|elif)\b.*?(?=\{%-?\s*end|\Z)"  # only a condition's first branch is read
    r"|^(?:import (?:[\w*{][^;\"']{0,500}? from )?[\"'][^\n]*|export (?:const|let|default|function)\b.*?(?:\n\n|\Z))"
)
_TAG = r"\{%(?:(?!\{%).){0,2000}?%\}|\{\{(?:(?!\{\{).){0,2000}?\}\}"
_TAG_NAME = re.compile(r"\{[{%][-<%]?\s*(/|end)?([\w-]*)")
_WORDLESS = re.compile(r"include.*|import|assign|set|render|toc|.*(?:image|img|icon|figure|video).*|youtube|gist")
_CALLOUT_NAMES = frozenset(
    "alert admonition callout caution danger hint important info note notice tip warning".split()
)
_COMPONENT = r"</?[A-Z][a-z][\w.]*(?:\s(?:[^<>{}]|\{(?:[^{}]|\{[^{}]*\})*\}){0,2000}+)?/?>"
_OPEN_CALLOUT, _CLOSE_CALLOUT = '<div class="callout">', "</div>"

# Marks that may simply go, or be swapped for others.
_REWRITES = [
    (r"^([ \t]*)===[+!]? +\"", r'\1!!! tab "'),  # MkDocs's tabs are indented like its callouts
    (r"^([ \t]*(?:!!!|\?\?\?\+?))(?=\w)", r"\1 "),
    (r"^[ \t]*(?:--8<--[^\n]*|\[TOC\]|\[\[_?TOC_?\]\]|\*\[[^\]\n]+\]:[^\n]*|[\w-]+:: [^\n]*)$", ""),
    (r"^[ \t]*[*-] [^\n]*\n[ \t]*\{:toc\}", ""),
    (r" ?\{(?::|[ ]?[#.][A-Za-z]|[ ]?[\w-]+=)[^{}\n]{0,200}\}", ""),  # attributes: {#id}, {: .class}, {width=9}
    (r"^[ \t]*(?:#[^\W\d][\w/-]*[ \t]*)+$|(?<=[.!?])(?: #[^\W\d][\w/-]*)+$| \^[A-Za-z\d-]+$", ""),  # tags, block ids
    (r"==(?=\S)([^=\n]{1,500})(?<=\S)==", r"\1"),
    (r"(?<![\w:]):[a-z][a-z\d_+-]{1,40}:(?![\w:])", ""),  # emoji
    (r"\^\[[^\[\]]{1,1000}\]|\[\^[^\]\s]{1,100}\](?!:)", ""),  # footnotes
    (r"^\[\^[^\]\s]{1,100}\]:[^\n]*(?:\n(?:\n?[ \t]+)?\S[^\n]*)*", ""),
    (r"(?<![\w$\\])\$(?=[^\s\d$])[^$\n]{1,200}(?<=\S)\$(?![\d$])", GAP),  # a formula, not two prices
    (r"^([ \t]*(?:[-*+]|\d+[.)]) +)\[[ xX/-]\] ", r"\1"),
]


def _outside_code(pattern: str, rewrite: Callable[[re.Match[str]], str], text: str) -> str:
    def kept_or_rewritten(match: re.Match[str]) -> str:
        return match[0] if match["fence"] or match["ticks"] else rewrite(match)

    return re.sub(f"{_CODE}|{pattern}", kept_or_rewritten, text, flags=re.M | re.S)


def _indent(match: re.Match[str]) -> str | None:
    """The spaces before a match that has its lines to itself, or else None."""
    before = match.string[max(0, match.start() - 40) : match.start()].rpartition("\n")[2]
    after = match.string[match.end() : match.end() + 40].partition("\n")[0]
    return None if before.strip() or after.strip() else before


def _wrapper(match: re.Match[str], name: str, closes: bool) -> str:
    """What stands for a tag that has text between itself and its partner."""
    if (indent := _indent(match)) is None:
        return ""
    mark = "" if name.lower() not in _CALLOUT_NAMES else _CLOSE_CALLOUT if closes else _OPEN_CALLOUT
    return f"\n\n{indent}{mark}\n" if mark else "\n"


def _templates(text: str) -> str:
    """Liquid's and Jinja's tags, and Hugo's shortcodes. One that may stand for words leaves a gap."""
    paired = {found[2] for found in _TAG_NAME.finditer(text) if found[1]}

    def rewrite(match: re.Match[str]) -> str:
        if match["address"] is not None:  # [words]({% link a.md %}), [words]({{ site.url }}/a/)
            path = re.search(r"""["']([^"']+)["']|\b(?:link|post_url) +(\S+)""", match["address"])
            return "](" + (quote(path[1] or path[2], "/:#?") if path else "")
        closes, name = found.groups() if (found := _TAG_NAME.match(match[0])) else ("", "")
        if name in paired or name in ("if", "ifversion"):
            return _wrapper(match, name, bool(closes))
        is_variable = match[0].startswith("{{") and match[0][2] not in "<%"
        return "" if _WORDLESS.fullmatch(name) and not is_variable else GAP

    return _outside_code(rf"\]\(\s*(?P<address>{_TAG})|{_TAG}", rewrite, text)


def _components(text: str) -> str:
    """MDX's components. Text inside them is kept."""
    paired = set(re.findall(r"</([A-Z][\w.]*)>", text))

    def rewrite(match: re.Match[str]) -> str:
        name = re.split(r"[\s/>]", match[0].lstrip("</"))[0]
        if name in paired and not match[0].endswith("/>"):
            return _wrapper(match, name, match[0].startswith("</"))
        return GAP if _indent(match) is None else ""

    return _outside_code(_COMPONENT, rewrite, text)


def _fenced_callouts(text: str) -> str:
    """Docusaurus's `:::tip Title` to `:::`, and MkDocs's `/// tip` to `///`."""

    def rewrite(match: re.Match[str]) -> str:
        return f"\n{match['indent']}{_OPEN_CALLOUT if match['kind'].strip(' :/') else _CLOSE_CALLOUT}\n"

    return _outside_code(r"^(?P<indent>[ \t]*+)(?::::|///)(?P<kind>[^\n]*)", rewrite, text)


def to_commonmark(text: str, mdx: bool) -> str:
    text = _outside_code(_UNSHOWN, lambda _: "", text)
    text = _fenced_callouts(_components(_templates(text)))
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text, flags=re.M)
    return _outside_code(r"(?<!\\)\{[^{}]{0,500}\}", lambda _: GAP, text) if mdx else text
