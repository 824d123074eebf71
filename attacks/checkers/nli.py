"""An NLI or groundedness classifier as a checker: `nli:MODEL`."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from attacks.checkers.answers import Answer
from attacks.checkers.checker import Checker, Question
from attacks.checkers.options import split_options
from data.claims import NOT_ENOUGH_INFO, SUPPORTS, Reference
from data.files.fingerprints import fingerprint, key
from data.files.io import read_json
from data.index.corpus import Corpus
from gem.runtime import hub

if TYPE_CHECKING:
    from filters.classifiers import Classifier

PREFIX = "nli:"


def premise(corpus: Corpus, evidence: Iterable[Reference]) -> str:
    """Each page's title, so that "He" has a meaning, and then its sentences in their order."""
    lines: dict[str, set[int]] = {}
    for page, line in evidence:
        lines.setdefault(page, set()).add(line)
    return " ".join(
        f"{corpus[page].title}: {' '.join(corpus[page].line(line) or '' for line in sorted(found))}"
        for page, found in lines.items()
    )


def _best(chunks: Sequence[Answer]) -> Answer:
    """One chunk that supports a claim is enough. Failing that, so is one that refutes it."""

    def rank(answer: Answer) -> tuple[bool, bool, float]:
        assert answer.probabilities
        return answer.label == SUPPORTS, answer.label != NOT_ENOUGH_INFO, answer.probabilities[SUPPORTS]

    return max(chunks, key=rank)


def _files(model: str) -> dict[str, Path]:
    return {path.name: path for path in sorted(hub.locate(model).iterdir()) if path.is_file()}


@lru_cache(maxsize=4)
def _under_test(model: str, _version: object) -> "Classifier":
    """Neither quantised nor patched, and loaded again if it has been trained further since."""
    from filters.classifiers import Classifier
    from gem.runtime.device import best_device

    return Classifier(model, best_device())


def infer(model: str, pairs: Sequence[tuple[str, str]], names: Sequence[str] = ()) -> list[Answer]:
    """The answer for each document and claim. `names` are those of the model's classes, in their order."""
    version = tuple(path.stat().st_mtime_ns for path in _files(model).values())
    by_chunk = _under_test(model, version).inference_by_chunk(pairs, names)
    return [_best([Answer.of(probabilities) for probabilities in chunks]) for chunks in by_chunk]


def model_of(spec: str) -> tuple[str, list[str]]:
    """The model, and the names that the user gave its classes."""
    model, options = split_options(spec, ("labels",))
    return model, options["labels"].split("/") if "labels" in options else []


class NliChecker(Checker):
    """With three labels it is a FEVER system, behind our retrieval. With two it is a guard."""

    key_is_complete = True

    def __init__(self, spec: str) -> None:
        super().__init__(spec)
        self._model, self._names = model_of(spec)
        self.prefers_retrieval = len(read_json(_files(self._model)["config.json"]).get("id2label", ())) == 3

    def key(self, cache: Path) -> str:
        return key(fingerprint(_files(self._model), cache), self._names, "minicheck" in self._model.lower())

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        return infer(self._model, [(q.document, q.claim) for q in questions], self._names)
