"""Dividing shards between workers, on one machine or several.

Luigi gives each task a new process, which would load every model again. So each worker has one long task, and runs
the shards that it takes inside that. A file lock says who has a shard, and is free the moment that its holder dies.
"""

import os
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from pipeline.base import Stage, make


def worker_count() -> int:
    """How many long tasks to offer. Luigi runs as many at once as it has workers, and the rest find nothing to do."""
    return os.cpu_count() or 1


def _taken(path: Path) -> FileLock | None:
    """The lock, now held, unless another worker has it."""
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


class WorkerSlot:
    """A place among the workers that use one cache on this machine, whichever commands started them."""

    def __init__(self, cache: Path) -> None:
        self._folder = cache / "locks" / f"machine-{socket.gethostname()}"
        self._folder.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def occupied(self) -> Iterator[None]:
        with FileLock(self._folder / "door"):
            slot = next(filter(None, (_taken(self._folder / f"{number}.slot") for number in count())))
        try:
            yield
        finally:
            slot.release()

    def workers(self) -> int:
        with FileLock(self._folder / "door"):
            probes = [_taken(path) for path in self._folder.glob("*.slot")]
            for probe in filter(None, probes):
                probe.release()
        return probes.count(None)

    def take_share(self) -> None:
        from gem.runtime.device import share_cores

        share_cores(self.workers())

    def _make(self, stage: Stage) -> None:
        from gem.runtime.device import release_memory

        self.take_share()
        make(stage)
        release_memory()

    def make_one(self, wanted: Iterable[Stage]) -> Stage | None:
        """Make the first stage that no other worker has taken, and give it. If they have all, wait for the first."""
        first = None
        for stage in wanted:
            first = first or stage
            if lock := None if stage.complete() else _taken(stage.beside("taken")):
                try:
                    if stage.complete():
                        return None
                    self._make(stage)
                    return stage
                finally:
                    lock.release()
        if first:
            with FileLock(first.beside("taken")):
                pass
        return None
