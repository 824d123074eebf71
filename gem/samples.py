"""Samples: a context, and the sentences to be written from it, as tokens."""

from dataclasses import dataclass

CONTEXT_TOKENS = 320
TARGET_TOKENS = 128
GOOD_SCORE = 0.75


@dataclass(frozen=True)
class Continuation:
    targets: list[int]
    tokens: list[int]
    given: int  # so many of the tokens are a prompt, and the rest are labels
    score: float | None = None  # of a rated claim, from 0 to 1

    @property
    def labels(self) -> list[int]:
        return self.tokens[self.given :]

    @property
    def is_taught(self) -> bool:
        """GEM learns to write it. A poorly rated claim is only there to be compared with better ones."""
        return self.score is None or self.score >= GOOD_SCORE


@dataclass(frozen=True)
class Sample:
    context: list[int]
    continuations: list[Continuation]
