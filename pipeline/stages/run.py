"""The last stage: writing a run's folder."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import luigi

from annotation.batches import write_batches
from attacks.catalogue import CONSTRUCTED
from attacks.checkers.asking import OWN, KeptAnswers
from attacks.checkers.checker import print_tokens
from attacks.checkers.specs import name_of, open_checker, read_specs
from attacks.generated.proposals import with_proposal
from attacks.selection import Selection
from data.claims import Claim, write_claims
from data.files.fingerprints import key
from data.files.io import publishing
from data.readers.sources import SAMPLE
from data.runs import CorpusRecord, Run, RunRecord
from data.text.words import counted
from gem.checkpoints import SHIPPED, SHIPPED_GPT2
from pipeline.reports.run import write_report
from pipeline.stages.corpus import BuildSearch, BuildVocabulary, IndexCorpus
from pipeline.stages.model import PrepareModel
from pipeline.stages.selection import RunStage, SearchClaims, SelectClaims
from pipeline.stages.workers import worker_count

RUN_VERSION = 1  # raise it when retrieval or a run's files change


class WriteBatches(RunStage):
    """The run folder appears whole and is never written again, so annotators' work in it is safe."""

    batch_size = luigi.IntParameter()
    out = luigi.Parameter()
    articles = luigi.Parameter(default="", significant=False)
    judge = luigi.Parameter(default="", significant=False)
    judge_key = luigi.Parameter(default="")

    @property
    def chooser(self) -> SelectClaims | SearchClaims:
        return self.clone(SearchClaims if self.checker else SelectClaims)

    @property
    def path(self) -> Path:
        return Path(self.out) / key(RUN_VERSION, self.chooser.path.stem, self.batch_size, self.judge_key)

    def requires(self) -> Any:
        helpers = [] if self.checker else [self.clone(SelectClaims, worker=n) for n in range(1, worker_count())]
        return [self.chooser, *helpers, self.clone(BuildSearch)]

    def _judged(self, claims: list[Claim]) -> list[Claim]:
        """With the judges' answers as the proposed labels of GEM's claims."""
        generated = [claim for claim in claims if not claim.is_constructed]
        judges = [KeptAnswers(open_checker(spec), generated, OWN, Path(self.cache)) for spec in read_specs(self.judge)]
        if not judges or not generated:
            return claims
        for judge in judges:
            judge.try_out(None)
        answers = dict(zip(generated, zip(*(judge.ask_all(None) for judge in judges), strict=True), strict=True))
        for judge in judges:
            judge.finish()
        print_tokens(judge.checker for judge in judges)
        with self.open_corpus() as corpus:
            return [with_proposal(claim, answers.get(claim, ()), corpus) for claim in claims]

    def build(self) -> None:
        selection = self.chooser.selection()
        selection.kept = self._judged(selection.kept)
        with publishing(self.path) as folder, self.open_retriever() as retriever:
            write_claims(folder / "claims.jsonl", selection.kept)
            write_claims(folder / "rejected.jsonl", selection.rejected)
            write_batches(folder / "batches", selection.kept, retriever, self.batch_size)
            summary = retriever.corpus.summary
            location = "" if Path(self.corpus) == SAMPLE else self.corpus
            corpus = CorpusRecord(location, self.corpus_key, summary.pages, summary.repeated, summary.official)
            notes = [*summary.notes, *self._notes(selection, corpus)]
            counts = _counts(selection) | {
                "files_not_read": {unread.name: unread.reason for unread in (*summary.skipped, *summary.empty)}
            }
            run = Run(folder)
            run.describe(RunRecord(self._settings(), corpus, self.model_key, counts, self._seconds(selection), notes))
            write_report(run, self.path.name, retriever.corpus)

    def _settings(self) -> dict[str, Any]:
        names = (
            "count",
            "seed",
            "preset",
            "attacks",
            "batch_size",
            "cache",
            "articles",
            *["queries", "search"] * bool(self.checker),
        )
        model = "" if Path(self.model) in (SHIPPED, SHIPPED_GPT2) else self.model
        checkers = {name: ",".join(map(name_of, read_specs(getattr(self, name)))) for name in ("checker", "judge")}
        return {name: getattr(self, name) for name in names} | {"model": model} | checkers

    def _seconds(self, selection: Selection) -> dict[str, float]:
        once = {"index": IndexCorpus, "vocabulary": BuildVocabulary, "search_index": BuildSearch, "model": PrepareModel}
        seconds = {name: self.clone(stage).seconds for name, stage in once.items()}
        seconds["search"] = self.chooser.seconds
        for stream, count in selection.shards.items():
            stage = "construction" if stream == CONSTRUCTED else "generation"
            shards = (self.clone(SelectClaims).shard(stream, number) for number in range(count))
            seconds[stage] = seconds.get(stage, 0) + sum(shard.seconds for shard in shards)
        return {name: round(spent, 2) for name, spent in seconds.items() if spent}

    def _notes(self, selection: Selection, corpus: CorpusRecord) -> Iterator[str]:
        if corpus.caveat:
            yield corpus.caveat
        if corpus.repeated_pages:
            yield f"{corpus.repeated_pages:,} pages were left out because an earlier page has the same title."
        if len(selection.kept) < self.count:
            yield f"The corpus gave only {len(selection.kept):,} of the {self.count:,} claims. {_shortage(selection)}"


def _shortage(selection: Selection) -> str:
    """What about the corpus kept a run short."""
    reasons, lost = Counter(claim.reason for claim in selection.rejected if claim.reason), +selection.lost
    del reasons["not_best"]
    if not selection.kept and not reasons:
        why = f" ({counted(lost)})" if lost else ""
        return f"It has no passage that these attacks can use{why}. They need whole sentences that state facts."
    return (
        f"Its passages are used up: {selection.pairs:,} were written from, and the commonest reasons for a rejection "
        f"were {counted(dict(reasons.most_common(3)))}. More text would give more claims."
    )


def _counts(selection: Selection) -> dict[str, Any]:
    return {
        "pairs": selection.pairs,
        "pairs_lost": dict((+selection.lost).most_common()),
        "candidates": len(selection.kept) + len(selection.rejected),
        "rejected": dict(Counter(claim.reason for claim in selection.rejected).most_common()),
        "claims": len(selection.kept),
        "by_attack": dict(Counter(claim.attack for claim in selection.kept)),
        "wiki_a_articles": len({claim.wiki_a for claim in selection.kept}),
        "search": selection.search,
    }
