"""An NLI or groundedness classifier as a checker: `nli:MODEL`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from attacks.checkers.answers import Answer
from attacks.checkers.checker import Checker, Question
from attacks.checkers.options import split_options
from data.articles import page_title
from data.claims import NOT_ENOUGH_INFO, SUPPORTS, Reference
from data.files.fingerprints import fingerprint, key
from data.files.io import read_json
from data.index.corpus import Corpus
from gem.runtime import hub

PREFIX = "nli:"


def premise(corpus: Corpus, evidence: Iterable[Reference]) -> str:
    """Each page's title, so that "He" has a meaning, and then its sentences in their order."""
    lines: dict[str, set[int]] = {}
    for page, line in evidence:
        lines.setdefault(page, set()).add(line)
    return " ".join(
        f"{page_title(page)}: {' '.join(corpus[page].line(line) or '' for line in sorted(found))}"
        for page, found in lines.items()
    )


def _best(chunks: Sequence[Answer]) -> Answer:
    """One chunk that supports a claim is enough. Failing that, so is one that refutes it."""

    def rank(answer: Answer) -> tuple[bool, bool, float]:
        assert answer.probabilities
        return answer.label == SUPPORTS, answer.label != NOT_ENOUGH_INFO, answer.probabilities[SUPPORTS]

    return max(chunks, key=rank)


def infer(model: str, pairs: Sequence[tuple[str, str]], names: Sequence[str] = ()) -> list[Answer]:
    """The answer for each document and claim. `names` are those of the model's classes, in their order."""
    from filters.classifiers import classifier

    by_chunk = classifier(model, under_test=True).inference_by_chunk(pairs, names)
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
        self._folder = hub.locate(self._model)
        self.prefers_retrieval = len(read_json(self._folder / "config.json").get("id2label", ())) == 3

    def key(self, cache: Path) -> str:
        files = {path.name: path for path in sorted(self._folder.iterdir()) if path.is_file()}
        return key(fingerprint(files, cache), self._names, "minicheck" in self._model.lower())

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        return infer(self._model, [(q.document, q.claim) for q in questions], self._names)
