"""The last stage: writing a run's folder."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import luigi

from annotation.batches import write_batches
from attacks.catalogue import CONSTRUCTED
from attacks.checkers.specs import name_of, read_specs
from attacks.generated.pairs import relaxes
from attacks.selection import Selection
from data.claims import write_claims
from data.files.fingerprints import key
from data.files.io import publishing
from data.readers.sources import SAMPLE
from data.runs import CorpusRecord, Run, RunRecord
from gem.checkpoints import SHIPPED
from pipeline.reports.run import write_report
from pipeline.stages.corpus import BuildSearch, BuildVocabulary, IndexCorpus, SurveyLinks
from pipeline.stages.model import PrepareModel
from pipeline.stages.selection import RunStage, SearchClaims, SelectClaims
from pipeline.stages.shards import SHARD_STAGES
from pipeline.stages.workers import worker_count

RUN_VERSION = 1  # raise it when retrieval or a run's files change


class WriteBatches(RunStage):
    """The run folder appears whole and is never written again, so annotators' work in it is safe."""

    batch_size = luigi.IntParameter()
    out = luigi.Parameter()
    articles = luigi.Parameter(default="", significant=False)

    @property
    def chooser(self) -> SelectClaims | SearchClaims:
        return self.clone(SearchClaims if self.checker else SelectClaims)

    @property
    def path(self) -> Path:
        return Path(self.out) / key(RUN_VERSION, self.chooser.path.stem, self.batch_size)

    def requires(self) -> Any:
        helpers = [] if self.checker else [self.clone(SelectClaims, worker=n) for n in range(1, worker_count())]
        return [self.chooser, *helpers, self.clone(BuildSearch)]

    def build(self) -> None:
        selection = self.chooser.selection()
        with publishing(self.path) as folder, self.open_retriever() as retriever:
            write_claims(folder / "claims.jsonl", selection.kept)
            write_claims(folder / "rejected.jsonl", selection.rejected)
            write_batches(folder / "batches", selection.kept, retriever, self.batch_size)
            summary = retriever.corpus.summary
            location = "" if Path(self.corpus) == SAMPLE else self.corpus
            corpus = CorpusRecord(location, self.corpus_key, summary.pages, summary.repeated, summary.official)
            notes = list(self._notes(selection, corpus))
            run = Run(folder)
            run.describe(
                RunRecord(self._settings(), corpus, self.model_key, _counts(selection), self._seconds(selection), notes)
            )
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
        model, checker = (
            "" if Path(self.model) == SHIPPED else self.model,
            ",".join(map(name_of, read_specs(self.checker))),
        )
        return {name: getattr(self, name) for name in names} | {"model": model, "checker": checker}

    def _seconds(self, selection: Selection) -> dict[str, float]:
        once = {"index": IndexCorpus, "vocabulary": BuildVocabulary, "search_index": BuildSearch, "model": PrepareModel}
        seconds = {name: self.clone(stage).seconds for name, stage in once.items()}
        seconds["search"] = self.chooser.seconds
        for stream, count in selection.shards.items():
            for shard in (self.clone(SelectClaims).shard(stream, number) for number in range(count)):
                stages = {"construction": type(shard)} if stream == CONSTRUCTED else SHARD_STAGES
                seconds |= {name: seconds.get(name, 0) + shard.clone(stage).seconds for name, stage in stages.items()}
        return {name: round(spent, 2) for name, spent in seconds.items() if spent}

    def _notes(self, selection: Selection, corpus: CorpusRecord) -> Iterator[str]:
        if corpus.caveat:
            yield corpus.caveat
        if corpus.repeated_pages:
            yield f"{corpus.repeated_pages:,} pages were left out because an earlier page has the same title."
        if selection.pairs and relaxes(self.clone(SurveyLinks).read(), self.preset):
            yield "The paper's pairing rules leave too few pairs in this corpus, so they were relaxed."
        if len(selection.kept) < self.count:
            yield (
                f"The corpus gave only {len(selection.kept):,} of the {self.count:,} claims: a whole round of its "
                "articles added none that passed the filters. More articles, with links and dates, would give more."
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
