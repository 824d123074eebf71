"""Scoring checkers on labelled claims."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import luigi

from annotation.batches import write_review_batch
from annotation.results import read_results
from attacks.checkers.answers import NO_ANSWER, Answer
from attacks.checkers.asking import AUTO, DOCUMENTS, OWN, RETRIEVED, KeptAnswers, needs_retrieval
from attacks.checkers.baseline import gate, new_failures, read_baseline
from attacks.checkers.checker import Checker
from attacks.checkers.gold import Gold, beyond_corpus, read_gold, respelled, run_of
from attacks.checkers.outcomes import Outcome, outcomes_of
from attacks.checkers.predictions import read_predictions
from attacks.checkers.scoring import score
from attacks.checkers.specs import CHECKER_HELP, checker_key, open_checker, read_specs
from data.errors import UserError
from data.files.labelled import raise_problems
from data.index.retrieval import Retriever
from pipeline.base import Number, Paths, invocation, paths
from pipeline.commands.labelled import ClaimsCommand
from pipeline.reports.score_summary import summarise_review, summarise_scores
from pipeline.reports.scores import OUTPUTS, write_scores
from pipeline.stages.corpus import BuildSearch

UNLABELLED = "To score the claims that have no label, label their batches, or give GenerateClaims a --judge."


class ScoreClaims(ClaimsCommand):
    """Score checkers on labelled claims: false accepts and rejects, FEVER's scores, and a page of the breaks."""

    checker = luigi.Parameter(default="", description=CHECKER_HELP)
    predictions = Paths(default="", description="Files of predictions, comma-separated, each scored as a checker.")
    documents = luigi.Parameter(
        default=AUTO,
        description="What checkers read: own (each claim's document), retrieved, or auto (default: own for guards).",
    )
    fail_under = Number(default="", description="Fail if a checker's balanced accuracy, from 0 to 1, is below this.")
    baseline = luigi.Parameter(
        default="", description="An earlier scores.json, or its folder. New failures fail the command."
    )
    out = luigi.Parameter(default="scores", description="Folder for scores.json and report.html (default: scores).")

    def result(self) -> Path:
        return Path(self.out).expanduser() / "scores.json"

    @property
    def _baseline(self) -> Path:
        path = Path(self.baseline).expanduser()
        return path / "scores.json" if path.is_dir() else path

    def _other_files(self) -> list[Path]:
        return [*paths(self.predictions), *[self._baseline] * bool(self.baseline)]

    def reads(self) -> object:
        specs = read_specs(self.checker)
        remote = any(not spec.startswith(("nli:", "python:")) for spec in specs)  # a server may have changed since
        return self.input_key(self._other_files()), checker_key(specs, self.cache_folder), remote and invocation()

    def writes(self) -> list[Path]:
        return [self.result()]

    def _writable_out(self) -> Path:
        out = self.result().parent
        if (out / "run.json").exists():
            raise UserError(f"--out {out}: this would write over a run's report. Name another folder.")
        if self.baseline and self._baseline.resolve() == self.result().resolve():
            raise UserError(f"--out {out}: this would write over the baseline. Name another folder.")
        inputs = {path.resolve() for path in (self.claims_path, *self._other_files())}
        if taken := [name for name in OUTPUTS if (out / name).resolve() in inputs or (out / name).is_dir()]:
            raise UserError(f"--out {out}: this would write over {out / taken[0]}. Name another folder.")
        try:
            out.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=out).close()
        except OSError as error:
            raise UserError(f"--out {out}: cannot be written ({error.strerror}).") from None
        return out

    def _predicted(self, every: Sequence[Gold]) -> dict[str, list[Answer]]:
        files = paths(self.predictions)
        names = [path.stem if len({other.stem for other in files}) == len(files) else str(path) for path in files]
        return {name: read_predictions(path, every) for name, path in zip(names, files, strict=True)}

    def _documents(self, gold: Sequence[Gold]) -> str:
        chosen, without = self.choice("documents", DOCUMENTS), [item for item in gold if not item.claim.context]
        if chosen == OWN and len(without) == len(gold):
            raise UserError(f"--documents own: no claim in {self.claims} has a doc or a context.")
        if chosen == RETRIEVED and any(item.has_doc for item in gold) and not self.corpus:
            raise UserError("--documents retrieved: name the corpus to search with --corpus.")
        placed = self.corpus or run_of(self.claims_path) or any(item.claim.evidence for item in gold)
        return OWN if chosen == AUTO and (any(item.has_doc for item in gold) or not placed) else chosen

    def _ask(
        self, kept: Sequence[KeptAnswers], gold: Sequence[Gold], retriever: Retriever | None
    ) -> dict[str, list[Answer]]:
        """Every checker is tried before any is given the whole job."""
        for answers in kept:
            answers.try_out(retriever)
        return {answers.checker.name: list(map(respelled, gold, answers.ask_all(retriever))) for answers in kept}

    def _review(self, out: Path, outcomes: dict[str, list[Outcome]], retriever: Retriever | None) -> Iterator[str]:
        """A batch of the claims on which a checker and the proposed label disagree."""
        run = run_of(self.claims_path)
        results = read_results(run) if run else None
        found = (o.gold for each in outcomes.values() for o in each if o.wrong and not o.gold.confirmed)
        doubted = {item.key: item.claim for item in found if not (results and item.key in results.settled)}
        if doubted:
            page = write_review_batch(out, "review", [*doubted.values()], retriever) if run and retriever else None
            yield from summarise_review(len(doubted), page, run)

    def _notes(self, checkers: Sequence[Checker], gold: Sequence[Gold], documents: str) -> Iterator[str]:
        for checker in checkers:
            if documents == OWN and not checker.takes_document and any(item.claim.context for item in gold):
                yield f"{checker.name} takes claims alone, so it was not given their documents."

    def steps(self) -> Iterator[Any]:
        path, least = self.claims_path, self.share("fail_under") if self.fail_under else None
        every, checkers = read_gold(path), [open_checker(spec) for spec in read_specs(self.checker)]
        gold, answers = [item for item in every if not item.left_out], self._predicted(every)
        if not gold:
            raise UserError(f"{path}: no claim here has a label that can be scored. Collect labels first.")
        names = [*answers, *(checker.name for checker in checkers)]
        if not names and (least is not None or all(item.correct is None for item in gold)):
            raise UserError("ScoreClaims needs --checker or --predictions.")
        before = read_baseline(self._baseline, names) if self.baseline else None
        out, documents, claims = self._writable_out(), self._documents(gold), [item.claim for item in gold]
        retrieves = any(needs_retrieval(checker, claims, documents) for checker in checkers)
        index = self.index(gold, needed=retrieves)
        searches = retrieves or (run_of(path) and not all(item.confirmed for item in gold))
        yield [index.clone(BuildSearch) if searches else index] if index else []
        with ExitStack() as stack:
            retriever = stack.enter_context(index.open_retriever()) if index and searches else None
            corpus = stack.enter_context(index.open_corpus()) if index else None
            notes = list(self._notes(checkers, gold, documents))
            if retrieves and corpus and (count := beyond_corpus(gold, corpus, path)):
                notes.append(f"The evidence of {count:,} claims is no sentence of the corpus, so it cannot be found.")
            kept = [KeptAnswers(checker, claims, documents, self.cache_folder) for checker in checkers]
            answers |= self._ask(kept, gold, retriever)
            if silent := [name for name in names if all(answer.label == NO_ANSWER for answer in answers[name])]:
                raise UserError(f"{silent[0]}: none of its answers names a label.")
            outcomes = {name: outcomes_of(gold, given) for name, given in answers.items()}
            left_out = Counter(item.left_out for item in every if item.left_out)
            notes += [UNLABELLED] * ("not_labelled" in left_out)
            scores = score(gold, outcomes)
            scores.update(claims_file=path.resolve().name, left_out=left_out, notes=notes)
            for asked in kept:
                scores["checkers"][asked.checker.name] |= {"tokens": asked.checker.tokens, "resumed": asked.resumed}
            write_scores(out, scores, gold, outcomes, corpus)
            print(*summarise_scores(scores, out), *self._review(out, outcomes, retriever), sep="\n")
        for asked in kept:
            asked.finish()
        passed, failed = gate(scores, least) if least is not None else ([], [])
        if before is not None and (failures := new_failures(before, outcomes)):
            failed += [f"New failures since {self.baseline}: {len(failures):,}", *failures]
        elif before is not None:
            passed.append(f"No new failure since {self.baseline}.")
        for line in passed:
            print(line)
        raise_problems(failed, shown=200)
