"""Blender's seven rules for dialogue data. A rule whose field a turn lacks lets that turn pass."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from filters.language import URL

SHORTEST, LONGEST = 5, 2048
DEEPEST = 7

_BOT = re.compile(r"(?i:automoderator|.*[-_ ]bot|bot[-_ ].*|.*\[bot\]|autotldr|remindmebot|sneakpeekbot)|.*[a-z]Bot")
_OTHER_LANGUAGES = frozenset(
    (
        "argentina austria brasil chile china_irl croatia czech de denmark es france greece hungary italia italy "
        "mexico newsokur norge pikabu podemos polska portugal romania serbia suomi sweden thenetherlands turkey ukraina"
    ).split()
)


@dataclass(frozen=True)
class Turn:
    """One utterance, with the fields that the cleaning rules read."""

    text: str
    author: str = ""
    subreddit: str = ""
    language: str = ""
    depth: int = 0  # in a thread of comments; the length of a chat is no depth


def known_bot(turn: Turn) -> str | None:
    return "known_bot" if _BOT.fullmatch(turn.author) else None


def not_english(turn: Turn) -> str | None:
    named = turn.language and not re.fullmatch(r"en(?:g|glish|[-_]\w+)?", turn.language, re.I)
    return "not_english" if named or turn.subreddit.lower().rpartition("/")[2] in _OTHER_LANGUAGES else None


def deleted(turn: Turn) -> str | None:
    return "deleted" if turn.text.lower() in ("[deleted]", "[removed]") else None


def length(turn: Turn) -> str | None:
    return "too_short" if len(turn.text) < SHORTEST else "too_long" if len(turn.text) > LONGEST else None


def url(turn: Turn) -> str | None:
    return "url" if re.search(URL, turn.text, re.I) else None


def non_ascii_start(turn: Turn) -> str | None:
    return None if turn.text[:1].isascii() else "non_ascii_start"


def too_deep(turn: Turn) -> str | None:
    return "too_deep" if turn.depth > DEEPEST else None


RULES: tuple[Callable[[Turn], str | None], ...] = (
    known_bot,
    not_english,
    deleted,
    length,
    url,
    non_ascii_start,
    too_deep,
)


def reason(turn: Turn) -> str | None:
    return next(filter(None, (rule(turn) for rule in RULES)), None)
