"""The last two stages: selecting a run's claims, and writing its folder."""

import sys
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import luigi
from tqdm import tqdm

from annotation.batches import write_batches
from attacks.catalogue import GUIDED, rota
from attacks.pairs import relaxes
from attacks.selection import Selection, select
from attacks.shards import Shard
from data.claims import write_claims
from data.files import publishing, read_json, write_json
from data.fingerprints import key
from data.runs import CorpusRecord, Run, RunRecord
from data.sources import SAMPLE
from filters.variety import Variety
from gem.checkpoints import SHIPPED
from pipeline.corpus import BuildSearch, BuildVocabulary, IndexCorpus, SurveyLinks
from pipeline.model import PrepareModel
from pipeline.report import write_report
from pipeline.shards import SHARD_STAGES, ClaimStage, FilterShard

RUN_VERSION = 1  # raise it when selection, retrieval or a run's files change


class SelectClaims(ClaimStage):
    """Asks for shards until they hold enough claims, and notes how many each attack needed."""

    attacks = luigi.Parameter()
    count = luigi.IntParameter()

    @cached_property
    def path(self) -> Path:
        shards = [self.attack_key(attack) for attack in self.attacks.split(",")]
        return Path(self.cache) / "selections" / f"{key(RUN_VERSION, shards, self.count)}.json"

    def _read(self, attack: str, shard: int) -> Shard | None:
        stage = self.clone(FilterShard, attack=attack, shard=shard)
        return Shard.read(stage.path) if stage.complete() else None

    def select(self) -> Selection:
        with self.open_corpus() as corpus:
            linked = len(corpus.linked)
        return select(self._read, rota(self.attacks.split(",")), self.count, linked, Variety(self.preset == GUIDED))

    def complete(self) -> bool:
        """Shards may have been cleared from the cache since."""
        if not self.path.exists():
            return False
        needed = read_json(self.path).items()
        return all(self.clone(FilterShard, attack=a, shard=k).complete() for a, count in needed for k in range(count))

    def run(self) -> Iterator[Any]:
        while True:
            selection = self.select()
            print(
                tqdm.format_meter(
                    len(selection.kept), self.count, 0, 60, "Claims", bar_format="{l_bar}{bar}| {n}/{total}"
                ),
                file=sys.stderr,
            )
            if not selection.wanted:
                break
            yield [self.clone(FilterShard, attack=attack, shard=shard) for attack, shard in selection.wanted]
        write_json(self.path, selection.shards)


class WriteBatches(ClaimStage):
    """The run folder appears whole and is never written again, so annotators' work in it is safe."""

    attacks = luigi.Parameter()
    count = luigi.IntParameter()
    batch_size = luigi.IntParameter()
    out = luigi.Parameter()

    @property
    def path(self) -> Path:
        return Path(self.out) / key(self.clone(SelectClaims).path.stem, self.batch_size)

    def requires(self) -> Any:
        return [self.clone(SelectClaims), self.clone(BuildSearch)]

    def build(self) -> None:
        selection = self.clone(SelectClaims).select()
        with publishing(self.path) as folder, self.open_retriever() as retriever:
            write_claims(folder / "claims.jsonl", selection.kept)
            write_claims(folder / "rejected.jsonl", selection.rejected)
            write_batches(folder / "batches", selection.kept, retriever, self.batch_size)
            summary = retriever.corpus.summary
            location = "" if Path(self.corpus) == SAMPLE else self.corpus
            corpus = CorpusRecord(location, self.corpus_key, summary.pages, summary.repeated, summary.official)
            run = Run(folder)
            run.describe(self._record(selection, corpus))
            write_report(run, self.path.name)

    def _record(self, selection: Selection, corpus: CorpusRecord) -> RunRecord:
        settings = {name: getattr(self, name) for name in ("count", "seed", "preset", "attacks", "batch_size", "cache")}
        settings["model"] = "" if Path(self.model) == SHIPPED else self.model
        counts = {
            "pairs": selection.pairs,
            "pairs_lost": dict((+selection.lost).most_common()),
            "candidates": len(selection.kept) + len(selection.rejected),
            "rejected": dict(Counter(claim.reason for claim in selection.rejected).most_common()),
            "claims": len(selection.kept),
            "by_attack": dict(Counter(claim.attack for claim in selection.kept)),
            "wiki_a_articles": len({claim.wiki_a for claim in selection.kept}),
        }
        once = {"index": IndexCorpus, "vocabulary": BuildVocabulary, "search": BuildSearch, "model": PrepareModel}
        seconds = {name: self.clone(stage).seconds for name, stage in once.items()}
        shards = [{"attack": attack, "shard": k} for attack, count in selection.shards.items() for k in range(count)]
        for name, stage in SHARD_STAGES.items():
            seconds[name] = round(sum(self.clone(stage, **shard).seconds for shard in shards), 2)
        return RunRecord(settings, corpus, self.model_key, counts, seconds, list(self._notes(selection, corpus)))

    def _notes(self, selection: Selection, corpus: CorpusRecord) -> Iterator[str]:
        if corpus.caveat:
            yield corpus.caveat
        if corpus.repeated_pages:
            yield f"{corpus.repeated_pages:,} pages were left out because an earlier page has the same title."
        if relaxes(self.clone(SurveyLinks).read(), self.preset):
            yield "The paper's pairing rules leave too few pairs in this corpus, so they were relaxed."
        if len(selection.kept) < self.count:
            yield (
                f"The corpus gave only {len(selection.kept):,} of the {self.count:,} claims: a whole round of its "
                "pairs added none that passed the filters. More linked articles would give more."
            )
