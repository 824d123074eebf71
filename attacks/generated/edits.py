"""What an edit changed in its true claim."""

import re
from os.path import commonprefix

from data.claims import Edit
from data.text.cleaning import MONTH
from data.text.words import content_words, folded

_TOKEN = re.compile(r"\w+(?:[-.,'’]\w+)*|\S")
_DATE = re.compile(rf"\b(?:{MONTH}|(?:1\d|20)\d\ds?)\b")


def _kind(old: str, new: str) -> str:
    if not old or set(folded(old)) < set(folded(new)):
        return "addition"
    if sorted(folded(old)) == sorted(folded(new)):
        return "swap"
    if _DATE.search(old) and _DATE.search(new):
        return "date"
    if re.search(r"\d", old) and re.search(r"\d", new):
        return "number"
    return "name" if all(any(word[0].isupper() for word in side.split()) for side in (old, new)) else "wording"


def find_edit(original: str, edited: str) -> Edit:
    """The stretch of whole words between what the two claims share at their start and at their end."""
    sides = [list(_TOKEN.finditer(text)) for text in (original, edited)]
    spelt = [[token[0] for token in side] for side in sides]
    before = len(commonprefix(spelt))
    after = len(commonprefix([side[before:][::-1] for side in spelt]))
    changed = [side[before : len(side) - after] for side in sides]
    old, new = (side[0].string[side[0].start() : side[-1].end()] if side else "" for side in changed)
    return Edit(old, new, _kind(old, new), original)


def changed_words(edit: Edit) -> int:
    """How many content words one side of an edit has that the other lacks."""
    old, new = set(content_words(edit.old)), set(content_words(edit.new))
    return max(len(old - new), len(new - old))
