"""The ways in which GEM may get from one target to the next, for the sentence to stay grammatical and make sense."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from data.text.subjects import Subject

Ways = tuple[str, ...]

DIRECT: Ways = ("",)
AND: Ways = (" and", ", and")
PREPOSITION: Ways = (" in", " at", " near")
# How a last phrase of GEM's own may open.
ELABORATION: Ways = (" in", " during", " after", " before")


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "relations.toml").read_text(encoding="utf-8"))


def class_of_noun(noun: str) -> str | None:
    return next((name for name, entry in _table().items() if noun in entry["kinds"].split()), None)


def class_of(subject: Subject) -> str:
    """Person, place, work, organisation, event or other. "... Convention" says more than "a gathering" does."""
    if subject.is_person:
        return "person"
    return class_of_noun(subject.phrase.split()[-1].lower()) or class_of_noun(subject.kind) or "other"


def after_definition(subject: Subject) -> Ways:
    return (" who" if subject.is_person else " that", *AND)


def relations(subject: Subject, name_kind: str) -> list[str]:
    """What can be said of this kind of subject and a name of this kind (PER, LOC or ORG)."""
    listed = " ".join(_table()[class_of(subject)].get(name_kind, "").split())
    return listed.split(", ") if listed else []
