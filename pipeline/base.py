"""The two kinds of task: commands that users call, and the cached stages behind them."""

import argparse
import os
import sqlite3
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import luigi
import platformdirs
from filelock import FileLock

from data.errors import UserError
from data.files.io import discard_partials, write_text

_COMMAND = uuid.uuid4().hex[:8]


def default_cache() -> str:
    return os.environ.get("FEVER_GEM_CACHE") or platformdirs.user_cache_dir("fever-gem")


def absolute(path: str) -> Path:
    return Path(path).expanduser().absolute()


def cache_parameter() -> Any:
    return luigi.Parameter(default="", description="Folder for indexes, models and shards (default: your user cache).")


class Number(luigi.Parameter):
    """Luigi's own numbers answer a typo with a traceback, so these are checked when the command runs."""

    def serialize(self, x: object) -> str:
        return str(x)

    def normalize(self, x: object) -> str:
        return str(x)

    def _warn_on_wrong_param_type(self, param_name: str, param_value: object) -> None:
        """Both 100 and "100" are welcome."""


class Paths(luigi.Parameter):
    """Comma-separated, or the flag given again. Luigi alone would keep the last and drop the rest in silence."""

    @classmethod
    def _parser_kwargs(cls, param_name: str, task_name: str | None = None) -> dict[str, Any]:
        return {**super()._parser_kwargs(param_name, task_name), "action": _Join}


class _Join(argparse.Action):
    def __call__(
        self, parser: object, namespace: argparse.Namespace, values: Any, option_string: object = None
    ) -> None:
        setattr(namespace, self.dest, ",".join(filter(None, [getattr(namespace, self.dest), values])))


def paths(listed: str) -> list[Path]:
    names = [listed] if listed and len(listed) < 250 and Path(listed).exists() else listed.split(",")
    return [Path(name.strip()).expanduser() for name in names if name.strip()]


class _OwnTask(luigi.Task):
    """Belongs to the command that asked for it, so that a central scheduler never leaves it to another's worker.

    Commands share work by file locks. Through the scheduler, an idle worker would exit without its result, and a dead
    worker's task would wait a quarter of an hour.
    """

    def __init__(self, *arguments: Any, **parameters: Any) -> None:
        super().__init__(*arguments, **parameters)
        self.task_id += f"_{_COMMAND}"


class Command(_OwnTask):
    """Runs every time that it is called. Whatever is costly is a Stage."""

    cache: str
    _finished = False

    def steps(self) -> Iterator[Any] | None:
        """Do the work, yielding the stages that must be done before going on."""
        raise NotImplementedError

    def run(self) -> Iterator[Any]:
        yield from self.steps() or ()
        self._finished = True

    def complete(self) -> bool:
        finished, self._finished = self._finished, False
        return finished

    @property
    def cache_folder(self) -> Path:
        return absolute(self.cache or default_cache())

    def whole(self, name: str, least: int, most: int = 10**9) -> int:
        value = str(getattr(self, name)).strip()
        if not (value.isascii() and value.isdigit() and len(value) < 20 and least <= int(value) <= most):
            raise UserError(f"--{name.replace('_', '-')} {value}: give a whole number from {least} to {most:,}.")
        return int(value)

    def choice(self, name: str, options: tuple[str, ...]) -> str:
        value = str(getattr(self, name)).strip().lower()
        if value not in options:
            raise UserError(f"--{name} {getattr(self, name)}: choose {' or '.join(options)}.")
        return value

    def required(self, name: str, what: str) -> str:
        if not (value := str(getattr(self, name))):
            raise UserError(f"{self.get_task_family()} needs --{name.replace('_', '-')}: {what}.")
        return value


class Stage(_OwnTask):
    """One file or folder, built under a lock and published whole. Its name holds all that it depends on."""

    cache = luigi.Parameter()

    @property
    def path(self) -> Path:
        raise NotImplementedError

    def build(self) -> None:
        raise NotImplementedError

    def output(self) -> luigi.LocalTarget:
        return luigi.LocalTarget(self.path)

    def beside(self, suffix: str) -> Path:
        return Path(self.cache) / suffix / f"{self.path.parent.name}-{self.path.name}"

    @property
    def seconds(self) -> float:
        """How long it took to build, in whichever run built it."""
        note = self.beside("seconds")
        return float(note.read_text()) if note.is_file() else 0.0

    @contextmanager
    def locked(self) -> Iterator[None]:
        """No one else is writing this stage, and what a killed writer left is gone."""
        with FileLock(self.beside("locks")):
            for path in (self.path, self.beside("seconds")):
                discard_partials(path)
            try:
                yield
            except (OSError, sqlite3.OperationalError) as error:
                cause = getattr(error, "strerror", None) or error
                raise UserError(
                    f"{getattr(error, 'filename', None) or self.path}: {cause}. "
                    "Once that is put right, the same command goes on from here."
                ) from None

    def run(self) -> Any:
        with self.locked():
            if not self.path.exists():
                started = time.monotonic()
                self.build()
                with suppress(OSError):  # the stage itself is whole
                    write_text(self.beside("seconds"), f"{time.monotonic() - started:.2f}")
