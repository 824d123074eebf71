"""Markdown and MDX files."""

import html
import re
import tomllib
from typing import Any
from urllib.parse import quote

import yaml
from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin

from data.errors import UserError
from data.readers.documents.blocks import GAP, Block, Document, Kind
from data.readers.documents.dialects import to_commonmark
from data.readers.documents.webpages import INLINE_TAGS, html_blocks

MAX_NESTING = 60  # a list and its item are a level each

WIKILINK = re.compile(r"(!?)\[\[([^\[\]|\n]+?)(?:\\?\|([^\[\]\n]*))?\]\]")
_FRONT_MATTER = re.compile(r"\s*(?:(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$|(\{\n\s*\".*?^\}$))", re.S | re.M)
_MAX_FRONT_MATTER = 20_000  # characters
_TITLE_LINE = re.compile(r"^title:[ \t]*[\"']?(.+?)[\"']?[ \t]*$", re.I | re.M)
_NAMING_FIELDS = ("aliases", "alias", "slug", "permalink", "url", "id", "redirect_from")
_CALLOUT = re.compile(r"\[![\w -]+\][^\n]*\n?")
_HTML_TAGS = {*block_names, *INLINE_TAGS, *"del s strike svg path input button script style pre video".split()}


def _wikilink(state: StateInline, silent: bool) -> bool:
    match = WIKILINK.match(state.src, state.pos)
    if not match:
        return False
    if not silent and not match[1]:  # ![[...]] embeds a file
        note, _, section = match[2].strip().partition("#")
        anchor = (match[3] or note.rpartition("/")[2] or section).strip()
        state.push("html_inline", "", 0).content = f'<a href="{quote(note)}">{html.escape(anchor)}</a>'
    state.pos = match.end()
    return True


def _quoted_callouts(state: StateCore) -> None:
    """Obsidian's and GitHub's `> [!note] Title`."""
    for opening, inline in zip(state.tokens, state.tokens[2:], strict=False):
        if opening.type == "blockquote_open" and (mark := _CALLOUT.match(inline.content)):
            opening.attrSet("class", "callout")
            inline.content = inline.content[mark.end() :]


def _placeholders(state: StateCore) -> None:
    """`<your name>` is no HTML: without it, its sentence has a gap."""
    for token in (child for inline in state.tokens for child in inline.children or ()):
        if token.type == "html_inline" and re.split(r"[\s/>]", token.content.lstrip("</"))[0].lower() not in _HTML_TAGS:
            token.content = GAP


def _parser(mdx: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable(["table", "strikethrough"])
    parser.use(admon_plugin).use(deflist_plugin)
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    parser.core.ruler.after("block", "quoted_callouts", _quoted_callouts)
    parser.core.ruler.push("placeholders", _placeholders)
    return parser.disable("code") if mdx else parser  # MDX has no indented code


_PARSERS = {mdx: _parser(mdx) for mdx in (False, True)}


def _fields(front_matter: re.Match[str]) -> dict[str, Any]:
    written = (front_matter[2] or front_matter[3] or "")[:_MAX_FRONT_MATTER]
    try:
        fields = tomllib.loads(written) if front_matter[1] == "+++" else yaml.load(written, yaml.BaseLoader)
    except (ValueError, yaml.YAMLError, RecursionError):  # most often an unquoted colon, which editors let pass
        fields = {"title": title[1]} if (title := _TITLE_LINE.search(written)) else {}
    return {str(name).lower(): value for name, value in fields.items()} if isinstance(fields, dict) else {}


def markdown_blocks(text: str, mdx: bool = False) -> list[Block]:
    parser = _PARSERS[mdx]
    tokens = parser.parse(to_commonmark(text, mdx))
    if any(token.level >= MAX_NESTING - 1 for token in tokens):
        raise UserError(f"its lists or quotations are nested too deeply; lists may go {MAX_NESTING // 2 - 2} deep")
    return html_blocks(parser.renderer.render(tokens, parser.options, {}))


def _articles(blocks: list[Block]) -> list[Document]:
    """Each `# Title` starts a document. Text above the first belongs to it, if there is no second."""
    tops = [index for index, block in enumerate(blocks) if block.kind == Kind.HEADING and block.level == 1]
    if len(tops) < 2:
        opens = tops and not any(block.text.endswith(".") for block in blocks[: tops[0]])
        return [Document(blocks[tops[0]].text if opens else "", blocks)]
    parts = [
        Document(blocks[start].text, blocks[start:end]) for start, end in zip(tops, [*tops[1:], None], strict=True)
    ]
    return [*parts, Document("", blocks[: tops[0]])]


def read_markdown(text: str, mdx: bool = False) -> list[Document]:
    """A file with a title in its front matter is one document. Links to the file lead to the first."""
    text = re.sub(r"\r\n?", "\n", text)
    front_matter = _FRONT_MATTER.match(text)
    fields = _fields(front_matter) if front_matter else {}
    blocks = markdown_blocks(text[front_matter.end() if front_matter else 0 :], mdx)
    title = fields.get("title")
    documents = [Document(html.escape(title), blocks)] if title and isinstance(title, str) else _articles(blocks)
    values = (value if isinstance(value := fields.get(field), list) else [value] for field in _NAMING_FIELDS)
    documents[0].names = tuple(name for names in values for name in names if name and isinstance(name, str))
    return documents
