"""Defaults that make the `luigi` command behave like an ordinary tool. A luigi.cfg or a flag overrides each."""

import io
import logging
import os
import sqlite3
import sys
import threading

import luigi
import luigi.configuration
import luigi.worker

from data.errors import UserError

_SCHEDULER_SETTINGS = ("scheduler_host", "scheduler_port", "scheduler_url")
_FAILURES = ("already_running", "missing_data", "not_run", "task_failed", "scheduling_error", "unhandled_exception")


class AlreadyShown(Exception):
    """Fails a task because one that it ran has failed, and has said why."""


class _PlainErrors(logging.Filter):
    """A user's mistake or a failing disk is shown once, as a message and not as a traceback."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        if isinstance(error, AlreadyShown):
            return False
        if isinstance(error, luigi.parameter.MissingParameterException):
            error = UserError(str(error))
        if not isinstance(error, UserError | OSError | sqlite3.OperationalError):
            return True
        record.msg, record.args, record.exc_info = str(error), (), None
        fresh = record.msg not in self._shown
        self._shown.add(record.msg)
        return fresh


def configure_luigi() -> None:
    config = luigi.configuration.get_config()

    def is_set(section: str, name: str) -> bool:
        return any(config.has_option(section, spelling) for spelling in (name, name.replace("_", "-")))

    def default(section: str, name: str, value: str) -> None:
        if not is_set(section, name):
            config.set(section, name, value)

    flagged = any(argument.startswith("--scheduler-") for argument in sys.argv)
    if not flagged and not any(
        is_set("core", f"{kind}{name}") for name in _SCHEDULER_SETTINGS for kind in ("", "default_")
    ):
        default("core", "local_scheduler", "true")
    default("core", "log_level", "WARNING")
    default("core", "no_lock", "true")  # every stage takes a file lock of its own
    for failure in _FAILURES:
        default("retcode", failure, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a claim may hold letters that the terminal lacks
    if hasattr(os, "register_at_fork"):
        # Luigi forks while it holds this lock, and a worker's own shards need it again.
        os.register_at_fork(after_in_child=lambda: setattr(luigi.worker, "fork_lock", threading.Lock()))
    logging.getLogger("luigi-interface").addFilter(_PlainErrors())
