"""Samples: a context, and the sentences to be written from it, as tokens."""

from dataclasses import dataclass

CONTEXT_TOKENS = 320
TARGET_TOKENS = 128


@dataclass(frozen=True)
class Continuation:
    targets: list[int]
    tokens: list[int]
    given: int  # so many of the tokens are a prompt, and the rest are labels


@dataclass(frozen=True)
class Sample:
    context: list[int]
    continuations: list[Continuation]
