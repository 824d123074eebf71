"""Lists as people write them: lettered paragraphs, and single sentences that are set out as items."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from data.readers.documents.blocks import Block, Kind
from data.readers.markup import without_links

MOST_WORDS = 100  # in a list that is kept as one sentence, and in an introduction that each item repeats
RUNS_ON = re.compile(r"(?:[,;]|[,;]? (?:and|or|and/or|AND|OR))$")

_LETTER = re.compile(r"(?:\(?(\d{1,2}|[a-z]|[ivx]{2,4})\)|([a-z]|[ivx]{2,4})\.) +")


def _style(marker: str, before: str) -> str:
    """An i is a Roman numeral, unless it follows an h."""
    if marker.isdigit():
        return "1"
    return "i" if len(marker) > 1 or (marker in "ivx" and before != chr(ord(marker) - 1)) else "a"


def _lettered(blocks: Iterable[Block]) -> Iterator[Block]:
    """Paragraphs that open with "(a)" or "ii." are items. Each new style of marker is a level deeper."""
    styles, before = list[str](), ""
    for block in blocks:
        if block.kind == Kind.PARAGRAPH and (found := _LETTER.match(block.text)):
            style, before = _style(found[1] or found[2], before), found[1] or found[2]
            styles = styles[: styles.index(style) + 1] if style in styles else [*styles, style]
            yield Block(Kind.ITEM, block.text[found.end() :], block.level + len(styles), page=block.page)
        else:
            styles, before = [], ""
            yield block


def _whole(blocks: Iterable[Block]) -> Iterator[Block]:
    """A list that is one sentence ("if: a; or b.") becomes one item, since "if: a" alone says something else."""
    for (kind, _), group in groupby(blocks, lambda block: (block.kind, block.level)):
        items = list(group)
        if kind == Kind.ITEM and len(items) > 1 and re.search(r"\b(?:and|or)$", items[-2].text, re.I):
            parts = [item.text if RUNS_ON.search(item.text) else f"{item.text.rstrip('.')};" for item in items[:-1]]
            text = " ".join([*parts, items[-1].text])
            if len(without_links(text).split()) <= MOST_WORDS:
                items = [Block(kind, text, items[0].level, page=items[0].page)]
        yield from items


def with_lists(blocks: Iterable[Block]) -> list[Block]:
    return list(_whole(_lettered(blocks)))
