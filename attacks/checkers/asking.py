"""Asking any checker about claims: which document it gets, and keeping its answers as they come."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock
from tqdm import tqdm

from attacks.checkers.answers import NO_ANSWER, Answer, read_answer
from attacks.checkers.checker import Checker, Question
from attacks.checkers.nli import premise
from attacks.search.response_cache import ResponseCache
from data.claims import SUPPORTS, Claim
from data.errors import UserError
from data.files.fingerprints import key, source_key
from data.index.retrieval import FIRST, Retriever

AUTO, OWN, RETRIEVED = DOCUMENTS = ("auto", "own", "retrieved")
ASKED_AGAIN = 2  # for each label, how many kept answers a checker must repeat before the others are trusted
TRIAL_CLAIM = Claim("Oslo is in Norway.", "", context="Oslo is the capital of Norway.")


def _gets_own(checker: Checker, claim: Claim, documents: str) -> bool:
    wanted = documents == OWN or (documents == AUTO and not checker.prefers_retrieval)
    return checker.takes_document and wanted and bool(claim.context)


def needs_retrieval(checker: Checker, claims: Sequence[Claim], documents: str) -> bool:
    return checker.needs_document and not all(_gets_own(checker, claim, documents) for claim in claims)


def _question(checker: Checker, claim: Claim, retriever: Retriever | None, documents: str) -> Question:
    if not needs_retrieval(checker, [claim], documents):
        return Question(claim.text, claim.context if _gets_own(checker, claim, documents) else "")
    if retriever is None:
        raise UserError(f"{checker.name} needs a document, and the claim {claim.text[:60]!r} has none.")
    found = tuple((sentence.page, sentence.line) for sentence in retriever.candidates(claim.text)[:FIRST])
    return Question(claim.text, premise(retriever.corpus, found), found)


def _with_source(answer: Answer, question: Question) -> Answer:
    if question.retrieved is not None:
        return replace(answer, evidence=question.retrieved)
    return replace(answer, own_document=bool(question.document))


def _obtain(checker: Checker, questions: dict[str, Question], kept: ResponseCache) -> None:
    ids = [name for name in questions if name not in kept.answers]
    with tqdm(desc=checker.name, total=len(ids), leave=False, delay=2, disable=None) as bar:
        for answers in checker.stream([questions[name] for name in ids]):
            rows = {ids[index]: answer.as_row() for index, answer in answers.items() if answer.label != NO_ANSWER}
            kept.obtain(rows, list, len(answers))
            bar.update(len(answers))


def ask(
    checker: Checker,
    claims: Sequence[Claim],
    retriever: Retriever | None = None,
    documents: str = OWN,
    kept: ResponseCache | None = None,
) -> list[Answer]:
    """The checker's answer to each claim, with the claim's `context` as the document.

    A checker that needs a document gets the first five retrieved sentences for a claim without one, or for every
    claim if `documents` is RETRIEVED. AUTO is RETRIEVED for FEVER systems and OWN for the rest. What `kept` holds is
    not asked again, and each new answer is added to it as it comes.
    """
    questions = [_question(checker, claim, retriever, documents) for claim in claims]
    ids, kept = [key(q.claim, q.document) for q in questions], kept or ResponseCache(None)
    _obtain(checker, dict(zip(ids, questions, strict=True)), kept)
    answers = (read_answer(kept.answers.get(name, NO_ANSWER), checker.name) for name in ids)
    return list(map(_with_source, answers, questions))


def try_judge(judge: Checker) -> None:
    """Before the long work: one that cannot be used raises, and one that fails the plainest question is pointed out."""
    (answer,) = ask(judge, [TRIAL_CLAIM])
    if answer.label != SUPPORTS:
        print(
            f"Warning: given {TRIAL_CLAIM.context!r}, the judge {judge.name} says {answer.label} of "
            f"{TRIAL_CLAIM.text!r} Its labels will replace ours, and may be worse.",
            file=sys.stderr,
        )


class KeptAnswers:
    """A checker's answers on disk, so that a scoring that was cut short goes on where it stopped.

    A server, a chat model or what a function calls can change unseen. So their answers are kept only until the
    scoring ends, and are dropped sooner if the checker no longer repeats a sample of them.
    """

    def __init__(self, checker: Checker, claims: Sequence[Claim], documents: str, cache: Path) -> None:
        self.checker, self._claims, self._documents = checker, claims, documents
        self._path = cache / "answers" / f"{key(checker.key(cache), source_key(type(checker).__module__))}.jsonl"
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self.resumed = 0  # how many answers came from an earlier command

    @contextmanager
    def _opened(self) -> Iterator[ResponseCache]:
        with FileLock(self._path.with_suffix(".lock")):
            yield ResponseCache(self._path)

    def _sample(self, kept: ResponseCache, retriever: Retriever | None) -> list[tuple[Claim, str]]:
        """A few claims of each label that was answered. Sets `resumed`."""
        by_label: dict[str, list[Claim]] = {}
        for claim in self._claims if kept.answers else ():
            question = _question(self.checker, claim, retriever, self._documents)
            if row := kept.answers.get(key(question.claim, question.document)):
                by_label.setdefault(row["predicted_label"], []).append(claim)
        self.resumed = sum(map(len, by_label.values()))
        return [(claim, label) for label, claims in by_label.items() for claim in claims[:ASKED_AGAIN]]

    def try_out(self, retriever: Retriever | None) -> None:
        """One small call, which fails if the checker cannot be used."""
        with self._opened() as kept:
            if not self.checker.key_is_complete and (sample := self._sample(kept, retriever)):
                again = ask(self.checker, [claim for claim, _ in sample], retriever, self._documents)
                if [answer.label for answer in again] == [label for _, label in sample]:
                    return
                print(f"{self.checker.name} answers differently now, so it is asked afresh.", file=sys.stderr)
                self._path.unlink()
                kept, self.resumed = ResponseCache(self._path), 0
            ask(self.checker, self._claims[:1], retriever, self._documents, kept)

    def ask_all(self, retriever: Retriever | None) -> list[Answer]:
        with self._opened() as kept:
            try:
                return ask(self.checker, self._claims, retriever, self._documents, kept)
            except UserError as error:
                raise UserError(f"{error}\nIts answers so far are kept: the same command goes on from here.") from None

    def finish(self) -> None:
        if not self.checker.key_is_complete:
            self._path.unlink(missing_ok=True)
