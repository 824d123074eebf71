"""Annotators' names: when two spellings are one person, and when a name stands for several people together."""

import re
import unicodedata
from collections.abc import Container, Mapping

from data.errors import UserError

UNSIGNED = "unsigned "  # opens the stand-in name of a file that names nobody

_PLUS = re.compile(r" \+ (?![^(\[]*[)\]])")  # not inside brackets, as in "Eve (R + D)"
_LOOSELY_JOINED = re.compile(r" ?[+&] ?| and |, ")


def normal_name(written: str) -> str:
    """The review page's `normalName` does the same."""
    return " ".join(unicodedata.normalize("NFKC", written).casefold().split()).rstrip(".")


def true_name(name: str, aliases: Mapping[str, str]) -> str:
    seen = set()
    while name in aliases and name not in seen:
        seen.add(name)
        name = aliases[name]
    return name


def loosely_joined(name: str) -> list[str]:
    """The people that a name such as "ann and bob" might stand for."""
    return _LOOSELY_JOINED.split(name)


def signers(name: str, people: Container[str]) -> list[str]:
    """Those who signed: several for "ann + bob". Without its spaces, a plus joins only `people` who have voted."""
    tight = [part.strip() for part in name.split("+")]
    return tight if all(part in people for part in tight) else _PLUS.split(name)


def read_aliases(listed: str) -> dict[str, str]:
    """What `--same-person` gives: "user 1=Ann,Annie=Ann"."""
    aliases = {}
    for pair in filter(str.strip, listed.split(",")):
        other, _, name = map(normal_name, pair.partition("="))
        if not other or not name:
            raise UserError(f'--same-person {pair}: write the other name, "=", and the name to keep, as Annie=Ann.')
        aliases[other] = name
    return aliases
