"""How links are written in the text that the index stores: as WikiExtractor writes them, in escaped HTML."""

import html
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from data.articles import Link
from data.text.sentences import sentence_spans

_LINK = re.compile(
    r'(?:&lt;|<)a href=(?:"|&quot;)([^"\n]{0,2000}?)(?:"|&quot;)(?:&gt;|>)(.{0,2000}?)(?:&lt;|<)/a(?:&gt;|>)'
)


def link_markup(link: Link) -> str:
    return f'<a href="{quote(link.target)}">{html.escape(link.anchor)}</a>'


def without_links(markup: str) -> str:
    return html.unescape(_LINK.sub(r"\2", markup))


def linked_sentences(paragraph: str) -> Iterator[tuple[str, tuple[Link, ...]]]:
    """The text of each sentence of a paragraph, and the links that start in it."""
    first, *parts = _LINK.split(paragraph)
    pieces, links = [html.unescape(first)], []
    offset = len(pieces[0])
    for target, anchor, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        link = Link(html.unescape(anchor), html.unescape(unquote(target)))
        links.append((offset, link))
        pieces.append(link.anchor + html.unescape(after))
        offset += len(pieces[-1])
    text = "".join(pieces)
    links.reverse()
    for start, end in sentence_spans(text):
        inside = []
        while links and links[-1][0] < end:
            inside.append(links.pop()[1])
        yield text[start:end], tuple(inside)
