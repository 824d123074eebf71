"""Markdown as an encyclopedia, as release 0.2.0 read it: each `# Title` starts an article, which is its paragraphs.

The sample is read this way, and so is the corpus of a run that 0.2.0 made. Their line numbers must never change.
"""

import html
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.front_matter import front_matter_plugin

from data.articles import Link, page_id
from data.readers.documents.markdown import WIKILINK
from data.readers.layouts import Layout, RawPage
from data.readers.markup import link_markup

SUFFIXES = (".md", ".markdown")

_FOOTNOTE = re.compile(r"\[\^[^\]\s]+\]")
_TITLE_FIELD = re.compile(r"^title:[ \t]*[\"']?(.+?)[\"']?[ \t]*$", re.I | re.M)
_TOML_FRONT_MATTER = re.compile(r"\A\+\+\+\s.*?^\+\+\+$", re.S | re.M)


def alias(name: str) -> str:
    """Markdown links find a title, a file's name or its path in any letter case."""
    return page_id(name).casefold()


def _wikilink(state: StateInline, silent: bool) -> bool:
    match = WIKILINK.match(state.src, state.pos)
    if not match:
        return False
    if not silent and not match[1]:  # ![[...]] embeds a file
        token = state.push("wikilink", "", 0)
        token.content, token.info = (match[3] or match[2].partition("#")[0]).strip(), match[2].strip()
    state.pos = match.end()
    return True


_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(front_matter_plugin)
_PARSER.inline.ruler.before("link", "wikilink", _wikilink)


def _file_target(href: str, path: str) -> str | None:
    """The path from the corpus's root that a link names, if it names a Markdown file."""
    file = unquote(href.partition("#")[0])
    if "://" in file or not file.lower().endswith(SUFFIXES):
        return None
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(path), file))


def _pieces(inline: Token, path: str) -> Iterator[str | Link]:
    target, anchor = None, ""
    for token in inline.children or []:
        if token.type == "wikilink":
            yield Link(token.content, token.info)
        elif token.type == "link_open":
            target, anchor = _file_target(str(token.attrs["href"]), path), ""
        elif token.type == "link_close" and target:
            yield Link(anchor, target)
            target = None
        elif token.type in ("text", "code_inline", "softbreak", "hardbreak"):
            text = _FOOTNOTE.sub("", token.content) if token.content else " "
            if target:
                anchor += text
            elif token.content or token.type != "text":
                yield text


def read_markdown(text: str, path: str) -> Iterator[RawPage]:
    """The articles of the file at `path` from the corpus's root.

    Text before any heading is an article too, named by the front matter's title or else the file.
    """
    file = PurePosixPath(path)
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").lstrip("\n")
    tokens = _PARSER.parse(_TOML_FRONT_MATTER.sub("", text))
    named = _TITLE_FIELD.search(tokens[0].content) if tokens and tokens[0].type == "front_matter" else None
    articles: list[tuple[str, list[str]]] = [(named[1] if named else file.stem, [])]
    for opening, inline in zip(tokens, tokens[1:], strict=False):
        pieces = list(_pieces(inline, path))
        if opening.type == "heading_open" and opening.tag == "h1":
            articles.append(("".join(p if isinstance(p, str) else p.anchor for p in pieces), []))
        elif opening.type == "paragraph_open" and not inline.content.startswith("[^"):
            articles[-1][1].append("".join(html.escape(p) if isinstance(p, str) else link_markup(p) for p in pieces))
    written = [(title, body) for title, body in articles if title.strip() and body]
    # A link to the file means its first article with a heading, not a line of tags above that heading.
    main = 1 if len(written) > 1 and articles[0][1] else 0
    if main and alias(written[0][0]) == alias(written[1][0]):
        written, main = written[1:], 0
    for number, (title, body) in enumerate(written):
        file_names = [f"/{file}", str(file.with_suffix("")), file.name, file.stem] if number == main else []
        yield RawPage(page_id(title), Layout.PROSE, "\n".join(body), tuple(map(alias, [title, *file_names])))
