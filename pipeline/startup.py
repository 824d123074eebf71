"""Defaults that make `luigi --module pipeline` behave like an ordinary tool. A luigi.cfg or a flag overrides each.

A program that imports `pipeline` gets none of them.
"""

import argparse
import io
import logging
import multiprocessing
import signal
import sqlite3
import sys

import luigi
import luigi.configuration

from data.errors import UserError

_SCHEDULER_SETTINGS = ("scheduler_host", "scheduler_port", "scheduler_url")
_FAILURES = ("already_running", "missing_data", "not_run", "task_failed", "scheduling_error", "unhandled_exception")


def flag_values(flag: str) -> list[str]:
    """Each value that the command line gives a flag. A spawned worker has its parent's command line."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument(flag, action="append", dest="values", default=[], nargs="?")
    return parser.parse_known_args(sys.argv[1:])[0].values


def is_our_command() -> bool:
    return flag_values("--module")[-1:] == ["pipeline"]


class _PlainErrors(logging.Filter):
    """A user's mistake or a failing disk is shown once, as a message and not as a traceback."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        if isinstance(error, luigi.parameter.MissingParameterException):
            error = UserError(str(error))
        if not isinstance(error, UserError | OSError | sqlite3.OperationalError):
            return True
        record.msg, record.args, record.exc_info = str(error), (), None
        fresh = record.msg not in self._shown
        self._shown.add(record.msg)
        return fresh


def _stop(number: int, frame: object) -> None:
    """Ctrl-C gets one line. Half-written files are removed on the way out, and a second Ctrl-C ends at once."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if multiprocessing.parent_process():
        signal.raise_signal(signal.SIGINT)  # a worker leaves the talking to its parent
    logging.disable()
    sys.excepthook = lambda *_: print("\nStopped. The same command goes on from here.", file=sys.stderr)
    raise KeyboardInterrupt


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
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a background job ignores it
        signal.signal(signal.SIGINT, _stop)
    logger = logging.getLogger("luigi-interface")
    logger.addFilter(_PlainErrors())
    if multiprocessing.current_process().name != "MainProcess":  # spawned: Luigi sets up its log only in the parent
        logging.basicConfig(format="%(levelname)s: %(message)s")
        logger.setLevel([config.get("core", "log_level", "WARNING"), *flag_values("--log-level")][-1])
