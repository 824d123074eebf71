"""Scoring checkers on labelled claims."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import luigi
from tqdm import tqdm

from annotation.pages import render
from attacks.checkers.answers import Answer, Checker
from attacks.checkers.baseline import new_failures, read_baseline
from attacks.checkers.gold import Gold, read_gold, read_predictions, respelled
from attacks.checkers.scoring import Figures, outcomes_of, score
from attacks.checkers.specs import CHECKER_HELP, name_of, nli_models, open_checker, read_specs
from attacks.search.ledger import ASKED_AT_ONCE
from data.articles import page_title
from data.corpus import Corpus
from data.errors import UserError
from data.files import write_json, write_text
from data.labelled import raise_problems
from data.labels import Unreadable, check_evidence
from data.runs import Run
from data.words import counted
from pipeline.base import Command, Paths, cache_parameter, paths
from pipeline.corpus import BuildSearch, IndexCorpus, index_of_run, index_stage


def _ask(checker: Checker, gold: Sequence[Gold]) -> list[Answer]:
    answers: list[Answer] = []
    for start in tqdm(range(0, len(gold), ASKED_AT_ONCE), checker.name, leave=False):
        some = gold[start : start + ASKED_AT_ONCE]
        answers += map(respelled, some, checker.ask([item.claim.text for item in some]))
    return answers


def _check_corpus(gold: Sequence[Gold], corpus: Corpus, path: Path) -> None:
    """Against another corpus retrieval would always fail, and every claim would look like a break."""
    for item in gold:
        try:
            check_evidence(item.claim.evidence, corpus)
        except Unreadable as error:
            cure = "Give --corpus the corpus that its evidence is from."
            raise UserError(f"{path}: for the claim {item.claim.text[:60]!r}, {error} {cure}") from None


def _percent(figures: Figures, name: str) -> str:
    if figures[name] is None:
        return "–"
    low, high = figures["intervals"][name]
    return f"{figures[name]:.2%} ({low:.0%}–{high:.0%})"


def _summary(scores: Figures) -> Iterator[str]:
    overall = scores["overall"]
    yield f"Scored {overall['claims']:,} claims. Left out: {counted(scores['left_out'])}. In brackets: 95% intervals."
    for name, figures in scores["checkers"].items():
        yield f"{name}: FEVER score {_percent(figures, 'fever_score')}, label accuracy {_percent(figures, 'label_accuracy')}"
        yield (
            "  It gives no evidence, so it is scored on labels alone."
            if figures["labels_only"]
            else f"  Failed on: {counted(figures['failures'])}."
        )
        if count := figures["misspelled_pages"]:
            yield f"  {count:,} answers name a gold page in another Unicode form. As in the official scorer, that is a miss."
    for name, figures in {"All": overall, **overall["by_split"]}.items():
        yield f"{name}: " + ", ".join(
            f"{key.replace('_', ' ')} {_percent(figures, key)}" for key in ("raw_potency", "correct_rate", "potency")
        )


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

    def steps(self) -> Iterator[Any]:
        path, out = (
            Path(self.required("claims", "a submission or labels.jsonl")).expanduser(),
            Path(self.out).expanduser(),
        )
        if (
            (out / "run.json").exists()
            or self.baseline
            and Path(self.baseline).resolve() == (out / "scores.json").resolve()
        ):
            raise UserError(f"--out {out}: this would write over the baseline or a run's report. Name another folder.")
        every, specs = read_gold(path), read_specs(self.checker)
        gold, answers = [item for item in every if not item.claim.unusable], self._predicted(every)
        if not gold:
            raise UserError(f"{path}: no claim here has a label that can be scored. Collect labels first.")
        if not specs and not answers and all(item.correct is None for item in gold):
            raise UserError("ScoreClaims needs --checker or --predictions.")
        before = read_baseline(Path(self.baseline), [*answers, *map(name_of, specs)]) if self.baseline else None
        search = self._index(path).clone(BuildSearch) if nli_models(specs) or self.corpus else None
        if search:
            yield search
        with search.open_retriever() if search else nullcontext() as retriever:
            if retriever and nli_models(specs):
                _check_corpus(gold, retriever.corpus, path)
            answers |= {name_of(spec): _ask(open_checker(spec, retriever), gold) for spec in specs}
            outcomes = {name: outcomes_of(gold, given) for name, given in answers.items()}
            scores = score(gold, outcomes) | {
                "left_out": Counter(filter(None, (item.claim.unusable for item in every)))
            }

            def sentence(page: str, line: int) -> str:
                article = retriever.corpus.get(page) if retriever else None
                return f"[{page_title(page)}:{line}] {article and article.line(line) or ''}"

            page = render(
                "pipeline",
                "scores.html",
                name=path.name,
                scores=scores,
                gold=gold,
                outcomes=outcomes,
                percent=_percent,
                sentence=sentence,
            )
        write_json(out / "scores.json", scores)
        write_text(out / "report.html", page)
        print(*_summary(scores), f"Scores: {out / 'scores.json'}", f"Each break: {out / 'report.html'}", sep="\n")
        if failures := new_failures(before, outcomes) if before is not None else []:
            raise_problems([f"New failures since {self.baseline}: {len(failures):,}", *failures], shown=200)
