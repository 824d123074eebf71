"""The filters' rules, applied while GEM writes, so that little is written only to be rejected."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from attacks.generated.briefs import Plan
from attacks.generated.joints import ELABORATION, Ways
from data.targets import GAP
from data.text.subjects import LEANS_ON_CONTEXT
from data.text.words import FUNCTION_WORDS, content_words, folded, numbers
from filters.language import repeats
from filters.paper import LONGEST, months
from filters.rule import Source
from filters.safety import sensitive_terms
from gem.tokenizer import Tokenizer

PULL = 30.0  # lifts the final dot above all other tokens
FREE_WORDS = 4  # content words that GEM may add after the last target
WRAP_UP = LONGEST - 20

_PLAIN_PIECE = re.compile(r" ?(?:[A-Za-z]+|\d+)")


@dataclass(frozen=True)
class _Target:
    ways: Ways
    tokens: list[int]
    starts: list[str]  # the text of its first token, its first two, and so on


class Guide:
    """The constraint for one candidate.

    GEM takes its targets in order, reaching each by one of the plan's ways. Then it ends the sentence or, where
    the plan ends in a gap, writes freely under the filters' rules.
    """

    def __init__(self, tokenizer: Tokenizer, source: Source, opening: str, plan: Plan) -> None:
        self._tokenizer, self._source, self._opening = tokenizer, source, opening
        self._targets = [self._target(*planned) for planned in zip(plan.ways, plan.targets.wanted, strict=True)]
        self._elaborates = plan.targets.items[-1] == GAP
        (self._dot,) = tokenizer.encode(".")

    def _target(self, ways: Ways, text: str) -> _Target:
        tokens = self._tokenizer.encode(text if text.startswith("'s ") else f" {text}")
        return _Target(ways, tokens, [self._tokenizer.decode(tokens[: end + 1]) for end in range(len(tokens))])

    def _unused(self, text: str) -> tuple[Sequence[_Target], str]:
        """The targets that remain, and what has been written since the last one."""
        written = text[len(self._opening) :]
        for place, target in enumerate(self._targets):
            done = next(
                (way + target.starts[-1] for way in target.ways if written.startswith(way + target.starts[-1])), None
            )
            if done is None:
                return self._targets[place:], written
            written = written[len(done) :]
        return [], written

    def _along(self, ways: Ways, since: str) -> list[int]:
        """The next token of each way that has been begun and not finished."""
        return [self._tokenizer.encode(way[len(since) :])[0] for way in ways if way.startswith(since) and way != since]

    def choices(self, text: str) -> list[int] | None:
        """The tokens that can come next, or None where GEM writes freely."""
        unused, since = self._unused(text)
        if unused:
            target, choices = unused[0], self._along(unused[0].ways, since)
            for way in filter(since.startswith, target.ways):
                begun = [place for place, start in enumerate(["", *target.starts]) if start == since[len(way) :]]
                choices += [target.tokens[place] for place in begun[-1:]]
            return sorted(set(choices))
        if text.endswith("."):
            return [self._tokenizer.newline]
        if not self._elaborates:
            return [self._dot]
        return None if since.startswith(ELABORATION) else sorted(set(self._along(ELABORATION, since)))

    def pulls(self, text: str) -> Mapping[int, float]:
        return {self._dot: PULL if len(text) > WRAP_UP else len(content_words(self._unused(text)[1]))}

    def allows(self, text: str, piece: str) -> bool:
        since = self._unused(text)[1]
        if piece == ".":
            last = folded(since)[-1]
            return last not in FUNCTION_WORDS and len(last) > 1 and self._is_sound(text, f"{since} ")
        # Plain words only, so that no line break, markup, quotation mark or bracket can get in.
        return (
            bool(_PLAIN_PIECE.fullmatch(piece))
            and len(text + piece) < LONGEST
            and self._is_sound(text + piece, since + piece)
        )

    def _is_sound(self, text: str, free: str) -> bool:
        """Whether the free words pass the rules. The last may be unfinished, unless a space follows it."""
        source = self._source
        finished, _, begun = free.rpartition(" ")
        if source.vocabulary.unknown(finished) or (begun.isalpha() and not source.vocabulary.can_become_word(begun)):
            return False
        if numbers(free) - source.numbers or any(month not in source.text for month in months(free)):
            return False
        full = len(content_words(finished)) >= FREE_WORDS and begun
        written = text[len(self._opening) :]
        unexplained = re.search(r"\bof the [a-z]|\band\b", free)  # "in the early days of the film"
        return not (full or unexplained or LEANS_ON_CONTEXT.search(free) or sensitive_terms(free) or repeats(written))
