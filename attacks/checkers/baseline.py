"""Comparing scores with earlier ones, for a checker's own continuous integration."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from attacks.checkers.scoring import FORMAT_VERSION, Outcome
from data.errors import UserError
from data.files.io import decode, parse_json
from data.files.tables import read_bytes


def read_baseline(path: Path, names: Sequence[str]) -> dict[str, set[str]]:
    """For each checker named, the ids of the claims that broke it before. One checker may have been renamed."""
    match parse_json(decode(read_bytes(path), str(path)), str(path)):
        case {"format_version": version, "checkers": dict(checkers)} if version == FORMAT_VERSION:
            before = {name: set(figures.get("broken_by", ())) for name, figures in checkers.items()}
        case _:
            raise UserError(f"{path}: not a scores.json of format {FORMAT_VERSION}.")
    if len(before) == len(names) == 1:
        return {names[0]: before.popitem()[1]}
    if missing := [name for name in names if name not in before]:
        raise UserError(f"{path}: has no scores for {missing[0]}, only for {', '.join(before) or 'no checker'}.")
    return before


def new_failures(before: Mapping[str, set[str]], outcomes: Mapping[str, Sequence[Outcome]]) -> list[str]:
    return [
        f"{name}: {o.gold.claim.text} ({o.gold.claim.label}; it said {o.answer.label}, and {o.failure} failed)"
        for name, found in outcomes.items()
        for o in found
        if o.failure and o.gold.claim.id not in before[name]
    ]
