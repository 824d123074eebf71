"""The model under test, as something that is asked and replies."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from attacks.checkers.function import call
from attacks.search.response_cache import ResponseCache
from data.errors import UserError
from data.files.fingerprints import key

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FUNCTION = "python:"
BATCH = 64
REPLY_CHARACTERS = 2000  # of a function's reply; the rest is cut


@dataclass(frozen=True)
class Query:
    turns: tuple[str, ...]  # the user's and the model's by turns, ending with the user's
    system: str = ""
    tokens: int = 24  # the longest reply from a Hugging Face model
    nucleus: float = 0  # 0 is greedy
    seed: str = ""
    watched: tuple[str, ...] = ()  # words whose margins are wanted

    @property
    def messages(self) -> list[dict[str, str]]:
        said = [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(self.turns)]
        return [{"role": "system", "content": self.system}] * bool(self.system) + said


@dataclass(frozen=True)
class Reply:
    text: str
    # For a watched word, the most by which it led the likeliest other token. Missing where that cannot be seen.
    margins: dict[str, float] = field(default_factory=dict)


def _ask_function(target: str, queries: Sequence[Query]) -> list[Reply]:
    texts = call(target, [query.messages for query in queries])
    if not isinstance(texts, list | tuple) or len(texts) != len(queries) or not all(isinstance(t, str) for t in texts):
        raise UserError(
            f"{FUNCTION}{target}: must give a list with one string for each conversation, and gave {texts!r:.80}."
        )
    return [Reply(text[:REPLY_CHARACTERS].encode(errors="replace").decode().strip()) for text in texts]


def _ask_model(name: str, queries: Sequence[Query]) -> list[Reply]:
    from dialogue.chat import chat

    return chat(name, queries)


class Agent:
    """A Hugging Face model's name or folder, or `python:FILE_OR_MODULE:FUNCTION`. Its replies go into `journal`."""

    def __init__(self, spec: str, journal: Path | None = None) -> None:
        self.text_only = spec.startswith(FUNCTION)
        self._ask: Callable[[Sequence[Query]], list[Reply]] = partial(
            _ask_function if self.text_only else _ask_model, spec.removeprefix(FUNCTION)
        )
        self._journal = ResponseCache(journal)

    def _rows(self, queries: list[Query]) -> list[dict[str, Any]]:
        replies = zip(queries, self._ask(queries), strict=True)
        return [{"input": query.turns[-1]} | asdict(reply) for query, reply in replies]

    def ask(self, queries: Sequence[Query]) -> list[Reply]:
        keys = [key(asdict(query)) for query in queries]
        calls = -(-len(keys) // BATCH)
        self._journal.obtain(dict(zip(keys, queries, strict=True)), self._rows, -(-len(keys) // max(1, calls)) or 1)
        return [Reply(row["text"], row["margins"]) for row in map(self._journal.answers.__getitem__, keys)]
