"""The model under test, as something that is asked and replies."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from attacks.checkers import endpoint, function
from attacks.checkers.network import concurrently
from attacks.checkers.options import split_options
from attacks.search.response_cache import ResponseCache
from data.errors import UserError
from data.files.fingerprints import key
from dialogue.queries import Query, Reply

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
BATCH = 128
REPLY_CHARACTERS = 2000  # of a function's or an endpoint's reply; the rest is cut


def _row(query: Query, reply: Reply) -> dict[str, Any]:
    return {"input": query.turns[-1]} | asdict(reply)


def _text_reply(text: str) -> Reply:
    return Reply(text[:REPLY_CHARACTERS].encode(errors="replace").decode().strip())


def _ask_function(spec: str, call: function.Function, queries: Sequence[Query]) -> list[Reply]:
    texts = call([query.messages for query in queries])
    if not isinstance(texts, list) or len(texts) != len(queries) or not all(isinstance(t, str) for t in texts):
        raise UserError(f"{spec}: must give a list with one string for each conversation, and gave {texts!r:.80}.")
    return [_text_reply(text) for text in texts]


def _ask_model(name: str, queries: Sequence[Query]) -> list[Reply]:
    from dialogue.chat import chat

    return chat(name, queries)


def _open_endpoint(spec: str) -> endpoint.Endpoint:
    return endpoint.Endpoint(spec, *split_options(spec, endpoint.OPTIONS))


def is_text_only(spec: str) -> bool:
    """True for a function or an endpoint, of which we see only the replies."""
    return spec.startswith((function.PREFIX, endpoint.PREFIX))


def text_only_key(spec: str, cache: Path) -> str:
    """A function is known by all that it imports, and an endpoint's model only by its name and address."""
    return _open_endpoint(spec).key if spec.startswith(endpoint.PREFIX) else function.open_function(spec).key(cache)


class Agent:
    """A Hugging Face model's name or folder, `chat:MODEL` or `python:FILE_OR_MODULE:FUNCTION`.

    Its replies are kept in the file `replies`, and what is there is not asked again.
    """

    def __init__(self, spec: str, replies: Path | None = None) -> None:
        self.text_only = is_text_only(spec)
        self._endpoint = _open_endpoint(spec) if spec.startswith(endpoint.PREFIX) else None
        self._ask = partial(_ask_model, spec)
        if spec.startswith(function.PREFIX):
            self._ask = partial(_ask_function, spec, function.open_function(spec))
        self._cache = ResponseCache(replies)

    @property
    def tokens(self) -> dict[str, int]:
        """What an endpoint has billed, for prompts and completions."""
        return dict(self._endpoint.tokens) if self._endpoint else {}

    def _rows(self, queries: list[Query]) -> list[dict[str, Any]]:
        return list(map(_row, queries, self._ask(queries)))

    def _ask_endpoint(self, server: endpoint.Endpoint, queries: dict[str, Query]) -> None:
        new = [name for name in queries if name not in self._cache.answers]
        for index, text in concurrently(server.reply, (queries[name].messages for name in new), server.parallel):
            self._cache.obtain({new[index]: _row(queries[new[index]], _text_reply(text))}, list, 1)

    def ask(self, queries: Sequence[Query]) -> list[Reply]:
        keys = [key(asdict(query)) for query in queries]
        if self._endpoint:
            self._ask_endpoint(self._endpoint, dict(zip(keys, queries, strict=True)))
        elif keys:
            even_batch = math.ceil(len(keys) / math.ceil(len(keys) / BATCH))
            self._cache.obtain(dict(zip(keys, queries, strict=True)), self._rows, even_batch)
        return [Reply(row["text"], row["margins"]) for row in map(self._cache.answers.__getitem__, keys)]
