"""Scoring checkers on labelled claims."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import luigi
from tqdm import tqdm

from attacks.checkers.answers import Answer
from attacks.checkers.asking import AUTO, ask
from attacks.checkers.baseline import new_failures, read_baseline
from attacks.checkers.checker import Checker
from attacks.checkers.gold import Gold, read_gold, read_predictions, respelled
from attacks.checkers.scoring import outcomes_of, score
from attacks.checkers.specs import CHECKER_HELP, checker_key, name_of, nli_models, open_checker, read_specs
from attacks.search.budget import ASKED_AT_ONCE
from data.errors import UserError
from data.files.fingerprints import contents
from data.files.labelled import raise_problems
from data.index.corpus import Corpus
from data.index.retrieval import Retriever
from data.labels import Unreadable, check_evidence
from data.runs import Run
from pipeline.base import Command, Paths, cache_parameter, invocation, paths
from pipeline.reports.scores import summarise_scores, write_scores
from pipeline.stages.corpus import BuildSearch, IndexCorpus, index_of_run, index_stage


def _ask(checker: Checker, gold: Sequence[Gold], retriever: Retriever | None) -> list[Answer]:
    answers: list[Answer] = []
    for start in tqdm(range(0, len(gold), ASKED_AT_ONCE), checker.name, leave=False):
        some = gold[start : start + ASKED_AT_ONCE]
        answers += map(respelled, some, ask(checker, [item.claim for item in some], retriever, AUTO))
    return answers


def _check_corpus(gold: Sequence[Gold], corpus: Corpus, path: Path) -> None:
    """Against another corpus retrieval would always fail, and every claim would look like a break."""
    for item in gold:
        try:
            check_evidence(item.claim.evidence, corpus)
        except Unreadable as error:
            cure = "Give --corpus the corpus that its evidence is from."
            raise UserError(f"{path}: for the claim {item.claim.text[:60]!r}, {error} {cure}") from None


class ScoreClaims(Command):
    """Score checkers on labelled claims: FEVER score, potency and resilience, and a page that shows each break."""

    claims = luigi.Parameter(default="", description="A submission, or a run's labels.jsonl or claims.jsonl.")
    checker = luigi.Parameter(default="", description=CHECKER_HELP)
    predictions = Paths(
        default="", description="Files of FEVER predictions, comma-separated, each scored as a checker."
    )
    corpus = luigi.Parameter(
        default="", description="What NLI checkers search (default: the claims' run's, or the sample)."
    )
    baseline = luigi.Parameter(
        default="", description="An earlier scores.json. New failures are listed, and fail the command."
    )
    out = luigi.Parameter(default="scores", description="Folder for scores.json and report.html (default: scores).")
    cache = cache_parameter()

    def result(self) -> Path:
        return Path(self.out).expanduser() / "scores.json"

    def reads(self) -> object:
        specs, files = read_specs(self.checker), [self.claims, self.baseline]
        remote = any(not spec.startswith(("nli:", "python:")) for spec in specs)  # a server may have changed since
        named = [*(Path(file).expanduser() for file in files if file), *paths(self.predictions)]
        cache = self.cache_folder
        corpus = self.corpus and index_stage(self.corpus, cache).corpus_key
        return contents(named, cache), corpus, checker_key(specs, cache), remote and invocation()

    def writes(self) -> list[Path]:
        return [self.result()]

    def _index(self, claims: Path) -> IndexCorpus:
        if not self.corpus and (claims.parent / "run.json").is_file():
            return index_of_run(Run(claims.parent), "", self.cache_folder)
        return index_stage(self.corpus, self.cache_folder)

    def _predicted(self, gold: Sequence[Gold]) -> dict[str, list[Answer]]:
        files = paths(self.predictions)
        names = [path.stem if len({other.stem for other in files}) == len(files) else str(path) for path in files]
        read = (zip(read_predictions(path, gold), gold, strict=True) for path in files)
        return {
            name: [a for a, item in rows if a and not item.claim.unusable]
            for name, rows in zip(names, read, strict=True)
        }

    def _out(self) -> Path:
        out = Path(self.out).expanduser()
        if (out / "run.json").exists():
            raise UserError(f"--out {out}: this would write over a run's report. Name another folder.")
        if self.baseline and Path(self.baseline).resolve() == (out / "scores.json").resolve():
            raise UserError(f"--out {out}: this would write over the baseline. Name another folder.")
        return out

    def steps(self) -> Iterator[Any]:
        path = Path(self.required("claims", "a submission or labels.jsonl")).expanduser()
        out, every, specs = self._out(), read_gold(path), read_specs(self.checker)
        gold, answers = [item for item in every if not item.claim.unusable], self._predicted(every)
        if not gold:
            raise UserError(f"{path}: no claim here has a label that can be scored. Collect labels first.")
        if not specs and not answers and all(item.correct is None for item in gold):
            raise UserError("ScoreClaims needs --checker or --predictions.")
        before = read_baseline(Path(self.baseline), [*answers, *map(name_of, specs)]) if self.baseline else None
        search = self._index(path).clone(BuildSearch) if nli_models(specs) or self.corpus else None
        yield [search] if search else []
        with search.open_retriever() if search else nullcontext() as retriever:
            if retriever and nli_models(specs):
                _check_corpus(gold, retriever.corpus, path)
            answers |= {name_of(spec): _ask(open_checker(spec), gold, retriever) for spec in specs}
            outcomes = {name: outcomes_of(gold, given) for name, given in answers.items()}
            left_out = Counter(filter(None, (item.claim.unusable for item in every)))
            scores = score(gold, outcomes) | {"claims_file": path.name, "left_out": left_out}
            write_scores(out, scores, gold, outcomes, retriever.corpus if retriever else None)
        print(*summarise_scores(scores, out), sep="\n")
        if failures := new_failures(before, outcomes) if before is not None else []:
            raise_problems([f"New failures since {self.baseline}: {len(failures):,}", *failures], shown=200)
