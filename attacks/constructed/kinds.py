"""What class of thing an article is about."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from data.text.subjects import Subject


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "kinds.toml").read_text(encoding="utf-8"))


def class_of_noun(noun: str) -> str | None:
    return next((name for name, entry in _table().items() if noun in entry.split()), None)


def class_of(subject: Subject) -> str:
    """Person, place, work, organisation, event or other. "... Convention" says more than "a gathering" does."""
    if subject.is_person:
        return "person"
    return class_of_noun(subject.phrase.split()[-1].lower()) or class_of_noun(subject.kind) or "other"
