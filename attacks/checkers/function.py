"""A checker that the user wrote in Python: a function from a list of claims to a list of answers."""

import importlib
import importlib.util
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from attacks.checkers.answers import Answer, read_answers
from data.errors import UserError


def split_target(target: str) -> tuple[str, str]:
    where, _, function = target.rpartition(":")
    if not where or not function.isidentifier():
        raise UserError(f"python:{target}: write python:FILE_OR_MODULE:FUNCTION.")
    return where, function


def source_file(target: str) -> Path:
    """The `luigi` command does not import from the current folder, but a user expects that of their own module."""
    where, _ = split_target(target)
    for path in (Path(where).expanduser(), Path(*where.split(".")).with_suffix(".py")):
        if path.is_file():
            return path.absolute()
    try:
        found = None if where.endswith(".py") else importlib.util.find_spec(where)
    except (ImportError, ValueError):
        found = None
    if not found or not found.origin:
        raise UserError(f"python:{target}: {where} is neither a file nor a module.")
    return Path(found.origin)


def _import(target: str) -> ModuleType:
    where, path = split_target(target)[0], source_file(target)
    if not where.endswith(".py") and not path.is_relative_to(Path.cwd()) or "site-packages" in path.parts:
        return importlib.import_module(where)
    sys.path.append(str(path.parent))  # last, so that its neighbours can be imported but hide no package
    specification = importlib.util.spec_from_file_location(f"checker_{path.stem}", path)
    if not specification or not specification.loader:
        raise ImportError("the file's name must end in .py")
    module = sys.modules[specification.name] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


@cache
def _function(target: str) -> Callable[[list[Any]], Any]:
    return getattr(_import(target), split_target(target)[1])


def call(target: str, items: Sequence[object]) -> Any:
    try:
        return _function(target)(list(items))
    except UserError:
        raise
    except (Exception, SystemExit) as error:  # whatever goes wrong in the user's code
        raise UserError(f"python:{target} failed: {type(error).__name__}: {error}") from None


def check(target: str, claims: Sequence[str]) -> list[Answer]:
    return read_answers(call(target, claims), claims, f"python:{target}")
