"""What every kind of checker provides."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from attacks.checkers.answers import Answer
from data.claims import Reference


@dataclass(frozen=True)
class Question:
    claim: str
    document: str = ""
    retrieved: tuple[Reference, ...] | None = None  # the document's sentences, where our retrieval found them


class Checker:
    """A fact-checker, or a guard that checks a claim against a document."""

    takes_document = True  # it can be handed one
    needs_document = True  # it cannot answer without one
    prefers_retrieval = False  # as a FEVER system, it gets a claim's own document only on request
    key_is_complete = False  # nothing that `key` cannot see can change its answers
    batch_size = 32

    def __init__(self, name: str) -> None:
        self.name = name  # safe to print: it holds no password or token
        self.tokens: Counter[str] = Counter()  # what a chat model has been billed for

    def key(self, cache: Path) -> str:
        """A fingerprint of all that we can see of the checker."""
        raise NotImplementedError

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        """One call to the checker."""
        raise NotImplementedError

    def stream(self, questions: Sequence[Question]) -> Iterator[dict[int, Answer]]:
        """Answers as they come, by the index of their question."""
        for start in range(0, len(questions), self.batch_size):
            yield dict(enumerate(self.answer(questions[start : start + self.batch_size]), start))


def tokens_used(tokens: Mapping[str, int]) -> str:
    return f"Tokens used: {tokens['prompt']:,} in prompts and {tokens['completion']:,} in replies."


def print_tokens(checkers: Iterable[Checker]) -> None:
    for checker in checkers:
        if checker.tokens:
            print(f"{checker.name}: {tokens_used(checker.tokens)}")
