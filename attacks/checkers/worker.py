"""The program in which a user's function runs: `python worker.py FILE_OR_MODULE FUNCTION`.

It imports only the standard library, so the user's project may have a `data` or a `pipeline` of its own. It answers
each line of JSON on its standard input with one on its standard output. What the function prints goes to stderr.
"""

import ast
import asyncio
import dataclasses
import importlib
import importlib.util
import inspect
import json
import os
import signal
import site
import sys
import sysconfig
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from queue import SimpleQueue
from types import ModuleType
from typing import IO, Any

OUR_PACKAGES = ("annotation", "attacks", "data", "dialogue", "filters", "gem", "pipeline")
_DOCUMENT_NAMES = ("doc", "context", "evidence", "passage", "source")


def plain(value: Any) -> Any:
    """What JSON can carry, from NumPy's, torch's and pandas' values among others."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = dataclasses.asdict(value)
    if hasattr(value, "model_dump"):  # Pydantic
        value = value.model_dump()
    if isinstance(value, Enum) and not isinstance(value, str | int):
        value = value.value if isinstance(value.value, str | bool) else value.name
    if isinstance(value, Mapping):
        return {str(plain(name)): plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple | Iterator):
        return [plain(item) for item in value]
    return value if isinstance(value, str | int | float | None) else str(value)


def document_parameter(function: Callable[..., Any]) -> inspect.Parameter | None:
    """The parameter that is named for documents, or else a second one that has no default."""
    parameters = [p for p in inspect.signature(function).parameters.values() if "VAR" not in p.kind.name]
    named = [p for p in parameters if p.name.lower().startswith(_DOCUMENT_NAMES) and len(parameters) > 1]
    return next(
        (p for p in [*named, *parameters[1:2]] if p.default is p.empty or p.name in ("documents", "docs")), None
    )


def call(function: Callable[..., Any], items: list[Any], documents: list[str] | None) -> Any:
    parameter = None if documents is None else document_parameter(function)
    if parameter is None:
        result = function(items)
    elif parameter.name == next(iter(inspect.signature(function).parameters)):
        result = function(documents, items)
    elif parameter.kind is parameter.POSITIONAL_ONLY:
        result = function(items, documents)
    else:
        result = function(items, **{parameter.name: documents})
    return plain(asyncio.run(result) if inspect.iscoroutine(result) else result)


class _UsersFirst:
    """A folder without `__init__.py` would lose to our package of the same name, wherever that is on the path."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: ModuleType | None = None) -> ModuleSpec | None:
        for folder in sys.path if name in OUR_PACKAGES else ():
            found = PathFinder.find_spec(name, [folder])
            if found and (found.origin or any(Path(folder, name).rglob("*.py"))):
                return found
        return None


def _import(where: str) -> ModuleType:
    """As `python FILE` or `python -m MODULE` would find it. A file within a package is imported as part of it."""
    sys.meta_path.insert(0, _UsersFirst)
    sys.path.insert(0, str(Path.cwd()))
    path = Path(where).expanduser().absolute()
    if not where.endswith(".py"):
        return importlib.import_module(where)
    root = next(folder for folder in path.parents if not (folder / "__init__.py").is_file())
    sys.path.insert(0, str(root))
    if root != path.parent:
        sys.path.insert(2, str(path.parent))
        return importlib.import_module(".".join(path.relative_to(root).with_suffix("").parts))
    specification = importlib.util.spec_from_file_location(path.stem, path)
    assert specification and specification.loader
    module = sys.modules[path.stem] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


def _files_of(name: str, folders: Iterable[str]) -> Iterator[Path]:
    """The files that importing a dotted name would run, found without running them."""
    for part in name.split("."):
        if not (found := _UsersFirst.find_spec(part) if folders is sys.path else None):
            found = PathFinder.find_spec(part, list(folders))
        if not found:
            return
        if found.origin:
            yield Path(found.origin)
        folders = found.submodule_search_locations or []


def _imported_by(path: Path) -> Iterator[Path]:
    """Also what is imported inside a function, which has not run yet."""
    with suppress(SyntaxError, ValueError, OSError):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Import(names=names):
                    yield from (file for alias in names for file in _files_of(alias.name, sys.path))
                case ast.ImportFrom(module=module, names=names, level=level):
                    folders = [str(path.parents[level - 1])] if level else sys.path
                    for alias in names:
                        yield from _files_of(f"{module}.{alias.name}" if module else alias.name, folders)
                case ast.Call(func=ast.Attribute(attr="import_module") | ast.Name(id="import_module"), args=[name]):
                    yield from _files_of(str(getattr(name, "value", "")), sys.path)


def _sources(module: ModuleType, opened: set[Path]) -> list[str]:
    """The user's modules, and the project's files that importing them read.

    An installed package is not followed: it is known by the file that is imported, and by the installer's record.
    """
    installed = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    own = Path(module.__file__ or "")
    loaded = (vars(other).get("__file__") for other in list(sys.modules.values()) if isinstance(other, ModuleType))
    waiting = [own, *(Path(file) for file in loaded if file and not file.startswith((*installed, __file__)))]
    found: set[Path] = set()
    while waiting:
        if (path := waiting.pop()) not in found and path.is_file():
            found.add(path)
            if path == own or not str(path).startswith(tuple(installed)):
                waiting += _imported_by(path)
    for folder in map(Path, installed):
        names = {path.relative_to(folder).parts[0].removesuffix(".py") for path in found if folder in path.parents}
        found |= {record for name in names for record in folder.glob(f"{name}-*.dist-info/RECORD")}
    for root in (Path.cwd(), own.parent):
        inside = (path for path in opened if root in path.parents and not str(path).startswith(tuple(installed)))
        visible = (
            p for p in inside if not any(part.startswith((".", "__pycache__")) for part in p.relative_to(root).parts)
        )
        found |= {path for path in visible if path.is_file()}
    return sorted(map(str, found))


def _load(where: str, name: str) -> tuple[Callable[..., Any], list[str]]:
    read: set[Path] = set()
    written: set[Path] = set()
    importing = True

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        if importing and event == "open" and isinstance(arguments[0], str | Path):
            (written if arguments[2] & (os.O_WRONLY | os.O_RDWR) else read).add(Path(arguments[0]).absolute())

    sys.addaudithook(watch)
    module = _import(where)
    importing = False
    return getattr(module, name), _sources(module, read - written)


def describe(error: BaseException) -> str:
    """The error, and the last line of the user's code that it passed through."""
    outside = ("<", __file__, sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(outside)]
    return f"{type(error).__name__}: {error}" + (
        f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    )


def private_pipes() -> tuple[IO[str], IO[str]]:
    """Standard input and output, taken out of the reach of other code in this process."""
    incoming, outgoing = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def _while_wanted(requests: IO[str]) -> Iterator[str]:
    """Each request. If the parent dies while one is being answered, this process ends too."""
    lines: SimpleQueue[str] = SimpleQueue()
    finished = threading.Event()

    def read() -> None:
        for line in requests:
            lines.put(line)
        lines.put("")
        if not finished.wait(1):
            os._exit(1)

    threading.Thread(target=read, daemon=True).start()
    yield from iter(lines.get, "")
    finished.set()


def main(where: str, name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is for the parent to explain
    requests, replies = private_pipes()

    def reply(**message: Any) -> None:
        sys.stdout.flush()
        print(json.dumps(message), file=replies, flush=True)

    try:
        function, sources = _load(where, name)
        reply(takes_documents=document_parameter(function) is not None, sources=sources)
        for line in _while_wanted(requests):
            reply(result=call(function, *json.loads(line)))
    except (Exception, SystemExit) as error:  # whatever goes wrong in the user's code
        with suppress(OSError):
            reply(error=describe(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
