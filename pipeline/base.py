"""The two kinds of task: commands that users call, and the cached stages behind them."""

import multiprocessing
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import luigi
import platformdirs
from filelock import FileLock

from data.errors import UserError
from data.files.fingerprints import contents, key, source_key
from data.files.io import discard_partials, write_text
from pipeline.startup import flag_values, is_our_command

MOST_REPEATS = 3  # of a command in one program, with the same result each time

_Stage = TypeVar("_Stage", bound="Stage")


def invocation() -> str:
    """A key that this program shares with its workers, forked or spawned, and with no other program."""
    return key(multiprocessing.current_process().authkey.hex())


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


class Paths(luigi.Parameter):
    """Comma-separated, a list, or the flag given again (of which Luigi alone would keep the last)."""

    def __set_name__(self, owner: type, name: str) -> None:
        super().__set_name__(owner, name)
        self.flag = f"--{name.replace('_', '-')}"

    def parse(self, x: str) -> str:
        given = flag_values(self.flag) if is_our_command() else []
        return ",".join(filter(None, given)) if given[-1:] == [x] else x

    def normalize(self, x: Any) -> str:
        return ",".join(map(str, x)) if isinstance(x, list | tuple) else str(x)


def paths(listed: str) -> list[Path]:
    names = [listed] if listed and len(listed) < 250 and Path(listed).exists() else listed.split(",")
    return [Path(name.strip()).expanduser() for name in names if name.strip()]


def make(task: luigi.Task) -> None:
    """Run a task and whatever it still needs in this process, with no scheduler. Errors reach the caller."""

    def make_missing(needs: Any) -> None:
        for need in luigi.task.flatten(needs):
            if not need.complete():
                make(need)

    make_missing(task.requires())
    for needs in task.run() or ():
        make_missing(needs)


class Command(luigi.Task):
    """A task that users call. It checks its parameters, yields the costly work as stages, and prints a summary.

    Its output may be there and yet be out of date, so a finished command leaves a stamp in the cache, and is complete
    while that stamp matches what it read and wrote. Typed as `luigi --module pipeline TASK` it runs in any case, to
    print its summary again.
    """

    cache: str
    _has_run = False

    def __init__(self, *arguments: Any, **parameters: Any) -> None:
        super().__init__(*arguments, **parameters)
        if is_our_command():  # each machine that is given the command sees it through, as it does a Stage
            self.task_id += f"_{invocation()}"

    @classmethod
    def get_param_values(cls, params: Any, args: Any, kwargs: Any) -> Any:
        """Paths are welcome wherever text is."""
        as_text = {name: str(value) if isinstance(value, os.PathLike) else value for name, value in kwargs.items()}
        return super().get_param_values(params, args, as_text)

    def steps(self) -> Iterator[Any] | None:
        """Do the work, yielding the stages that must be done before going on. Luigi may start it again after each."""
        raise NotImplementedError

    def result(self) -> Path:
        """The file or folder that the command makes. It is known before the command has run."""
        raise NotImplementedError

    def reads(self) -> object:
        """Keys for whatever the command reads that its parameters and the name of its result do not settle."""
        return None

    def writes(self) -> list[Path]:
        """The files that must still be as the command left them."""
        return []

    def planned(self, kind: type[_Stage]) -> _Stage:
        """The first stage of a kind that `steps` yields. None is run, so `steps` may not read one before then."""
        return next(step for step in self.steps() or () if isinstance(step, kind))

    def output(self) -> luigi.LocalTarget:
        return luigi.LocalTarget(self.result().absolute())

    @property
    def _stamp(self) -> Path:
        return self.cache_folder / "stamps" / key(self.get_task_family(), self.to_str_params(), str(Path.cwd()))

    def _state(self, read: object) -> str:
        code = source_key(*(kind.__module__ for kind in type(self).__mro__))
        return key(read, code, str(self.result()), contents(self.writes(), self.cache_folder))

    def _refuse_to_loop(self, state: str) -> None:
        """Two tasks with one output make each other incomplete, and Luigi would run them by turns for ever."""
        note, mark = self._stamp.with_suffix(".repeats"), key(invocation(), state)
        repeats = 1 + (note.read_text().count(mark) if note.exists() else 0)
        write_text(note, mark * repeats)
        if repeats > MOST_REPEATS:
            raise UserError(f"{self.result()}: another task keeps writing over this. Give each an output of its own.")

    def run(self) -> Iterator[Any]:
        read = self.reads()  # taken first, so that a file which is edited meanwhile counts as changed
        self._stamp.unlink(missing_ok=True)
        yield from self.steps() or ()
        self._refuse_to_loop(state := self._state(read))
        write_text(self._stamp, state)
        self._has_run = True

    def complete(self) -> bool:
        if is_our_command():
            return self._has_run
        try:
            return self._stamp.read_text() == self._state(self.reads()) and self.result().exists()
        except (UserError, OSError):  # it has not run, or a run will say what is wrong
            return False

    def execute(self) -> Path:
        """Run here and now, with no scheduler, and give the output's path. A mistake raises its UserError."""
        self._stamp.with_suffix(".repeats").unlink(missing_ok=True)
        make(self)
        return Path(self.output().path)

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


class Stage(luigi.Task):
    """One file or folder, built under a lock and published whole. Its name holds all that it depends on.

    Its id is this program's own, so a central scheduler never leaves it to another's worker: programs share stages by
    file locks. Through the scheduler an idle worker would exit without its result, and a dead worker's task would wait
    a quarter of an hour.
    """

    task_namespace = "fever_gem"  # an importer may have tasks of the same names
    cache = luigi.Parameter()

    def __init__(self, *arguments: Any, **parameters: Any) -> None:
        super().__init__(*arguments, **parameters)
        self.task_id += f"_{invocation()}"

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
