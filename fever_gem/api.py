"""The three functions, which turn lists and callables into what the tasks read, and the tasks' files into records."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fever_gem.tasks import Error, run_task, worker

Row = dict[str, Any]
Location = str | PathLike[str]
Checker = str | Callable[..., Any]  # what `--checker` takes, or a function
Checkers = Checker | Iterable[Checker] | Mapping[str, Callable[..., Any]] | None


class Claims(list[Row]):
    """The rows of a run's `claims.jsonl`."""

    def __init__(self, folder: Path, summary: str) -> None:
        super().__init__(_rows(folder / "claims.jsonl"))
        self.folder, self.summary = folder, summary


@dataclass(frozen=True)
class Scores:
    summary: str  # what the command prints
    checkers: dict[str, Row] = field(repr=False)  # by name, each checker's part of `scores.json`
    overall: Row = field(repr=False)
    answers: list[Row] = field(repr=False)  # the rows of `answers.jsonl`: one for each checker and claim

    @property
    def breaks(self) -> list[Row]:
        return [row for row in self.answers if row["mistake"]]


def _rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


class _Call:
    """One task's parameters, with the functions and temporary files that stand behind them."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.functions: dict[str, Callable[..., Any]] = {}

    def _spec(self, checker: Checker, name: str = "") -> str:
        if isinstance(checker, str):
            return checker
        if not callable(checker):
            raise Error(f"{checker!r:.60} is no checker. Give a function, or a text such as 'nli:MODEL'.")
        name = re.sub(r"[,:]", "_", name or str(getattr(checker, "__name__", type(checker).__name__))).strip()
        spec = f"python:{name}"
        spec += f"-{len(self.functions) + 1}" * (spec in self.functions)
        self.functions[spec] = checker
        return spec

    def specs(self, checkers: Checkers) -> str:
        if isinstance(checkers, Mapping):
            return ",".join(self._spec(checker, name) for name, checker in checkers.items())
        one = isinstance(checkers, str) or callable(checkers) or not isinstance(checkers, Iterable)
        listed: Any = [] if checkers is None else [checkers] if one else checkers
        return ",".join(map(self._spec, listed))

    def file(self, name: str, rows: Any) -> str:
        """A path as it is, a run's unchanged claims as their folder, and other rows in a temporary file."""
        if isinstance(rows, str | PathLike):
            return str(fspath(rows))
        if isinstance(rows, Claims) and rows == _rows(rows.folder / "claims.jsonl"):
            return str(rows.folder)
        records = rows.to_dict("records") if hasattr(rows, "iterrows") else list(rows)
        path = self.scratch / f"{name}.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in worker().plain(records)))
        return str(path)

    def run(self, task: str, **parameters: Any) -> tuple[Path, str]:
        given = {name: _parameter(value) for name, value in parameters.items() if value is not None}
        return run_task(task, given, self.functions)


def _parameter(value: Any) -> str | bool:
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return value if isinstance(value, bool) else str(value)


@contextmanager
def _calling() -> Iterator[_Call]:
    with TemporaryDirectory(prefix="fever-gem-") as scratch:
        yield _Call(Path(scratch))


def _document(index: int, title: str | None, given: Location) -> tuple[str, bytes]:
    """A file's name and content. Text with no white space, such as "leave.md", names a file."""
    text = str(given)
    if title is None and (isinstance(given, PathLike) or not re.search(r"\s", text) or _is_file(text)):
        if not (path := Path(given).expanduser()).is_file():
            raise Error(f"{path}: no such file.")
        return f"{index}/{path.name}", path.read_bytes()
    heading = "" if title is None and text.lstrip().startswith("# ") else f"# {title or f'Document {index}'}\n\n"
    return f"{index}.md", f"{heading}{text}\n".encode()


def _is_file(text: str) -> bool:
    return len(text.encode()) < 250 and Path(text).expanduser().is_file()


def _corpus(corpus: Location | Iterable[Location] | Mapping[str, str] | None, out: Path) -> Location | None:
    """A run needs its corpus later, so texts and files are put in a folder beside the runs."""
    if corpus is None or isinstance(corpus, str | PathLike):
        return corpus
    listed = corpus.items() if isinstance(corpus, Mapping) else ((None, given) for given in corpus)
    if not (files := dict(_document(index, *entry) for index, entry in enumerate(listed, 1))):
        raise Error("The corpus holds no documents.")
    folder = out / f"documents-{hashlib.sha256(repr(files).encode()).hexdigest()[:12]}"
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def generate(
    corpus: Location | Iterable[Location] | Mapping[str, str] | None = None,
    *,
    checker: Checkers = None,
    judge: Checkers = None,
    out: Location = "runs",
    **parameters: Any,
) -> Claims:
    """Run `GenerateClaims`, with parameters such as `count=50`.

    `corpus` is a file or folder, a list of files or of texts, or a mapping from titles to texts. None is the sample.
    """
    with _calling() as call:
        named = {"checker": call.specs(checker) or None, "judge": call.specs(judge) or None}
        corpus = _corpus(corpus, Path(out).expanduser())
        return Claims(*call.run("GenerateClaims", corpus=corpus, out=out, **named, **parameters))


def score(
    claims: Location | Iterable[Row],
    checker: Checkers = None,
    *,
    predictions: Location | Iterable[Location] | Iterable[Row] | None = None,
    out: Location | None = None,
    **parameters: Any,
) -> Scores:
    """Run `ScoreClaims`. A failed `fail_under=0.8` or `baseline="scores.json"` raises `Error`.

    `claims` is what `generate` gave, a path, or rows of `doc`, `claim` and `label`. `checker` is a function, a text
    such as "nli:MODEL", a list of those, or a mapping from names to functions. The report is kept only with `out`.
    """
    with _calling() as call:
        listed: list[Any] = [predictions] if isinstance(predictions, str | PathLike) else list(predictions or ())
        files = [call.file("predictions", listed)] if any(isinstance(row, Mapping) for row in listed) else listed
        named = {"claims": call.file("claims", claims), "checker": call.specs(checker), "predictions": files}
        path, summary = call.run("ScoreClaims", out=out or call.scratch / "scores", **named, **parameters)
        scores, answers = json.loads(path.read_bytes()), _rows(path.with_name("answers.jsonl"))
    own = {spec: spec.removeprefix("python:") for spec in call.functions}
    return Scores(
        summary if out else summary.partition("\nScores: ")[0],
        {own.get(name, name): figures for name, figures in scores["checkers"].items()},
        scores["overall"],
        [row | {"checker": own.get(row["checker"], row["checker"])} for row in answers],
    )


def export(claims: Location | Iterable[Row], out: Location | None = None, **parameters: Any) -> dict[str, list[Row]]:
    """Run `ExportClaims`, and give the rows of "train" and "test". The files are kept only with `out`."""
    with _calling() as call:
        named = {"claims": call.file("claims", claims), "out": out or call.scratch / "export"}
        folder, _ = call.run("ExportClaims", **named, **parameters)
        files = {split: folder / f"{split}.jsonl" for split in ("train", "test")}
        return {split: _rows(path) if path.exists() else [] for split, path in files.items()}
