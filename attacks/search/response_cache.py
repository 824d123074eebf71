"""Answers that were costly to get, written down so that none is paid for twice."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from data.files.io import read_jsonl

Question = TypeVar("Question")


class ResponseCache:
    """A search that was killed starts again, takes the same steps with the answers in `path`, and goes on."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self.answers: dict[str, Any] = {}  # as JSON holds them
        if path and path.exists():
            with path.open("rb+") as stream:
                stream.truncate(stream.read().rfind(b"\n") + 1)  # a kill may have cut the last line short
            self.answers = {key: answer for _, row in read_jsonl(path) for key, answer in row.items()}

    def obtain(
        self, questions: Mapping[str, Question], ask: Callable[[list[Question]], Sequence[Any]], at_once: int
    ) -> None:
        """Ask those that have no answer yet. Each call is one line, so that a resumed run has the same batches."""
        unpaid = [key for key in questions if key not in self.answers]
        for keys in (unpaid[start : start + at_once] for start in range(0, len(unpaid), at_once)):
            line = json.dumps(dict(zip(keys, ask([questions[key] for key in keys]), strict=True)))
            self.answers |= json.loads(line)
            if self._path:
                with self._path.open("a", encoding="utf-8") as stream:
                    stream.write(line + "\n")
