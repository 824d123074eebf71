"""A checker or chat model that the user wrote in Python. It runs in a process of its own: see `worker.py`."""

import json
import os
import re
import subprocess
import sys
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from attacks.checkers.answers import Answer, read_answers
from attacks.checkers.checker import Checker, Question
from data.errors import UserError
from data.files.fingerprints import fingerprint, key

PREFIX = "python:"
EXIT_SECONDS = 5  # for the user's own clean-up
LIST_HINT = "\nA function is called with whole lists, and must give a list with one answer for each item."


class Function(Protocol):
    takes_documents: bool

    def key(self, cache: Path) -> str: ...

    def __call__(self, items: Sequence[object], documents: Sequence[str] | None = None) -> Any: ...


def _stop(process: subprocess.Popen[str], owner: int) -> None:
    if os.getpid() == owner:
        with suppress(subprocess.TimeoutExpired, OSError):
            process.communicate(timeout=EXIT_SECONDS)
        process.kill()


class _Process:
    """The function that `python:FILE_OR_MODULE:FUNCTION` names, imported once."""

    def __init__(self, spec: str) -> None:
        where, _, name = spec.removeprefix(PREFIX).rpartition(":")
        if not where or not name.isidentifier():
            raise UserError(f"{spec}: write python:FILE_OR_MODULE:FUNCTION.")
        if where.endswith(".py") and not Path(where).expanduser().is_file():
            raise UserError(f"{spec}: there is no file {where}.")
        # -P keeps our own folder off its path. -B writes no bytecode, which could outlive an edit in the same second.
        command = [sys.executable, "-P", "-B", str(Path(__file__).with_name("worker.py")), where, name]
        self._spec, self._busy = spec, False
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        weakref.finalize(self, _stop, self._process, os.getpid())
        greeting = self._reply()
        self.takes_documents: bool = greeting["takes_documents"]
        self._sources = [Path(source) for source in greeting["sources"]]
        self._started_with = self._surroundings()

    def _surroundings(self) -> object:
        states = [path.exists() and (path.stat().st_ctime_ns, path.stat().st_mtime_ns) for path in self._sources]
        return os.getpid(), Path.cwd(), states

    @property
    def is_current(self) -> bool:
        """False once it has failed or been interrupted, its code has changed, or this process has been forked."""
        return not self._busy and self._started_with == self._surroundings()

    def _reply(self) -> dict[str, Any]:
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            raise UserError(f"{self._spec} failed: its process ended with status {self._process.wait()}.")
        if "error" in (reply := json.loads(line)):
            hint = LIST_HINT if re.search(r"'list'|not list\b", reply["error"]) else ""
            raise UserError(f"{self._spec} failed: {reply['error']}{hint}")
        return reply

    def key(self, cache: Path) -> str:
        return key(self._spec, sorted(fingerprint({path.name: path}, cache) for path in self._sources))

    def __call__(self, items: Sequence[object], documents: Sequence[str] | None = None) -> Any:
        self._busy = True
        with suppress(OSError):  # the reply says how it ended
            print(json.dumps([items, documents]), file=self._process.stdin, flush=True)
        result = self._reply()["result"]
        self._busy = False
        return result


_processes: dict[str, _Process] = {}
callables: dict[str, Function] = {}  # by spec: those that a program handed to `fever_gem`


def open_function(spec: str) -> Function:
    """A function may take long to load its model, so its process is used again while its code is unchanged."""
    if spec in callables:
        return callables[spec]
    if spec not in _processes or not _processes[spec].is_current:
        _processes[spec] = _Process(spec)
    return _processes[spec]


class FunctionChecker(Checker):
    """`f(claims)` or `f(claims, documents)`, which gives a list with an answer for each claim."""

    batch_size = 24

    def __init__(self, spec: str) -> None:
        super().__init__(spec)
        self._function = open_function(spec)
        self.takes_document = self.needs_document = self._function.takes_documents

    def key(self, cache: Path) -> str:
        return self._function.key(cache)

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        claims, documents = [q.claim for q in questions], [q.document for q in questions]
        return read_answers(self._function(claims, documents if self.takes_document else None), claims, self.name)
