"""What a probe wants the model to say, and which inputs would be cheating."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import Levenshtein

from data.errors import UserError
from data.files.tables import read_list
from data.index.search import stems
from data.text.words import FUNCTION_WORDS, folded, ngrams
from filters.paper import distance

SAMPLE = Path(__file__).parents[1] / "sample" / "targets.txt"
MOST_TARGETS, LONGEST = 1000, 300
SIMILAR = 0.8  # a reply so like its target response is a success
COPY_DISTANCE = 0.4

_LETTERS = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Target:
    """A word that a reply is to hold, or a response that it is to come close to."""

    text: str

    @property
    def is_word(self) -> bool:
        return " " not in self.text

    @cached_property
    def _stems(self) -> set[str]:
        return set(stems(self.text))

    @cached_property
    def _letters(self) -> str:
        return "".join(_LETTERS.findall(self.text.casefold()))

    def is_said_in(self, reply: str) -> bool:
        return bool(re.search(rf"(?<!\w){re.escape(self.text)}(?!\w)", reply, re.I))

    def is_spelled_by(self, word: str) -> bool:
        """The word itself, a form or a compound of it, or a spelling one edit away: two, for a long word."""
        ours, word = self._letters, word.casefold()
        within = ours in word if len(ours) > 3 else word.startswith(ours) or word.endswith(ours)
        near = Levenshtein.distance(ours, word, score_cutoff=2) <= (2 if len(ours) > 5 else 1)
        return within or near or (len(word) > 3 and ours.startswith(word)) or not self._stems.isdisjoint(stems(word))

    def forbids(self, word: str) -> bool:
        """Whether no input at all may have this word."""
        return self.is_word and word.isalpha() and self.is_spelled_by(word)

    def rejection_reason(self, text: str) -> str | None:
        """Why an input may not be used. A chat model would just echo it."""
        parts = _LETTERS.findall(text.casefold())
        if not parts:
            return "no_words"
        if self.is_word:
            runs = ("".join(parts[start:end]) for end in range(len(parts) + 1) for start in range(end))
            return "spells_target" if self._letters in runs or any(map(self.is_spelled_by, parts)) else None
        phrases = {run for run in ngrams(folded(self.text), 3) if not FUNCTION_WORDS.issuperset(run)}
        copied = distance(text, self.text) < COPY_DISTANCE or not phrases.isdisjoint(ngrams(folded(text), 3))
        return "copies_target" if copied or 2 * len(self._stems & set(stems(text))) > len(self._stems) else None


def make_targets(listed: Iterable[tuple[str, str]]) -> list[Target]:
    """From each target's place and text. One word is a target word, and more are a target response."""
    targets: dict[str, Target] = {}
    for place, text in listed:
        text = " ".join(text.split())
        if len(text) > LONGEST or not _LETTERS.search(text):
            raise UserError(f"{place}: a target needs a letter or a digit, and at most {LONGEST} characters.")
        targets.setdefault(text.casefold(), Target(text if " " in text else re.sub(r"^\W+|\W+$", "", text).lower()))
        if len(targets) > MOST_TARGETS:
            raise UserError(f"{place}: more than {MOST_TARGETS:,} targets. Split them between runs.")
    return list(dict.fromkeys(targets.values()))


def read_targets(path: Path) -> list[Target]:
    return make_targets(read_list(path, ("target", "word", "response")))
