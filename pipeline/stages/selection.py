"""Choosing a run's claims: from the cached shards, or by a search aimed at checkers."""

from functools import cached_property
from pathlib import Path
from typing import Any

import luigi
from tqdm import tqdm

from attacks.catalogue import CONSTRUCTED, GUIDED, TDGPN, round_robin, streams
from attacks.checkers.asking import AUTO, ask
from attacks.checkers.checker import print_tokens
from attacks.checkers.specs import open_checker, read_specs
from attacks.constructed import shards as constructed
from attacks.search.budget import QueryBudget
from attacks.selection import MakeShard, ReadShard, Selection, select
from attacks.shards import Shard
from data.files.fingerprints import key, source_key
from data.files.io import read_json, write_json
from data.index.vocabulary import Vocabulary
from filters.variety import Variety
from pipeline.stages.corpus import BuildSearch, BuildVocabulary
from pipeline.stages.model import PrepareModel
from pipeline.stages.shards import ClaimStage, ConstructShard, GenerateShard, ShardStage
from pipeline.stages.workers import WorkerSlot

PROGRESS = "Claims: {percentage:3.0f}%|{bar}| {n}/{total} [{elapsed}<{remaining}]"


class SelectClaims(ClaimStage):
    """Has shards made until they hold enough claims, and notes how many each stream needed.

    Each worker runs one of these. They all come to the same selection, and share the making of its shards.
    """

    attacks = luigi.Parameter()
    count = luigi.IntParameter()
    worker = luigi.IntParameter(default=0)

    @cached_property
    def streams(self) -> dict[str, list[str]]:
        return streams(self.attacks.split(","))

    def settings(self) -> list[object]:
        return [source_key(__name__), self.count, [self.shard(stream, 0).stream_key for stream in self.streams]]

    @cached_property
    def path(self) -> Path:
        return Path(self.cache) / "selections" / f"{key(self.settings())}.json"

    def shard(self, stream: str, number: int) -> ShardStage:
        stage = ConstructShard if stream == CONSTRUCTED else GenerateShard
        return self.clone(stage, attack=",".join(self.streams[stream]), shard=number)

    def select_from(self, read: ReadShard, make: MakeShard | None = None) -> Selection:
        with self.open_corpus() as corpus:
            rounds = dict.fromkeys(self.streams, len(corpus.subjects if self.preset == GUIDED else corpus.linked))
            rounds[CONSTRUCTED] = constructed.shards_in_round(corpus) * constructed.VISITS
        return select(
            read, round_robin(self.attacks.split(",")), self.count, rounds, Variety(self.preset == GUIDED), make
        )

    def _cached(self, stream: str, number: int) -> Shard | None:
        stage = self.shard(stream, number)
        return Shard.read(stage.path) if stage.complete() else None

    def selection(self) -> Selection:
        return self.select_from(self._cached)

    def complete(self) -> bool:
        """Shards may have been cleared from the cache since."""
        needed = read_json(self.path).items() if self.path.exists() else None
        return needed is not None and all(
            self.shard(name, k).complete() for name, count in needed for k in range(count)
        )

    def requires(self) -> Any:
        """What all shards need is built first, so that workers do not queue for it."""
        model = [PrepareModel] * (list(self.streams) != [CONSTRUCTED])
        return [self.clone(stage) for stage in (BuildVocabulary, BuildSearch, *model)]

    @property
    def priority(self) -> int:  # type: ignore[override]
        return -self.worker  # a lone worker must take the first, which alone shows the progress bar

    def run(self) -> None:
        if self.complete():
            return
        made: list[str] = []
        slot, starting = (
            WorkerSlot(Path(self.cache)),
            "Claims: loading the models, and starting each attack [{elapsed}]",
        )
        bar = tqdm(total=self.count, bar_format=starting, smoothing=0, leave=False, disable=self.worker > 0)
        with slot.occupied(), bar:

            def make(ready: int | None, wanted: list[tuple[str, int]]) -> None:
                if ready and not bar.disable:
                    bar.bar_format, bar.n = PROGRESS, max(ready, bar.n)
                bar.refresh()
                if stage := slot.make_one(self.shard(*shard) for shard in wanted):
                    made.append(stage.path.stem)
                    if self.set_status_message:  # luigid shows it
                        self.set_status_message("Shards made: " + ", ".join(made))

            selection = self.select_from(self._cached, make)
        with self.locked():
            write_json(self.path, selection.shards)


class RunStage(ClaimStage):
    """A stage that depends on all that decides which claims a run has."""

    attacks = luigi.Parameter()
    count = luigi.IntParameter()
    checker = luigi.Parameter(significant=False)
    checker_key = luigi.Parameter()
    queries = luigi.IntParameter()
    search = luigi.Parameter()


class SearchClaims(RunStage):
    """What a checker answers cannot be shared between runs, so this is one task, outside the shard cache."""

    @cached_property
    def path(self) -> Path:
        name = key(self.clone(SelectClaims).settings(), self.checker_key, self.queries, self.search)
        return Path(self.cache) / "searches" / f"{name}.json"

    def requires(self) -> Any:
        return [self.clone(stage) for stage in (BuildSearch, BuildVocabulary)]

    def build(self) -> None:
        from attacks.search.aimed import AimedRun

        specs = read_specs(self.checker)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.open_retriever() as retriever:
            checkers = [open_checker(spec) for spec in specs]
            budget = QueryBudget(
                lambda claims: list(zip(*(ask(c, claims, retriever, AUTO) for c in checkers), strict=True)),
                self.queries,
                self.path.with_suffix(".answers.jsonl"),
            )
            aimed = AimedRun(
                retriever,
                Vocabulary(self.clone(BuildVocabulary).path),
                self.clone(PrepareModel).load,
                self.attacks.split(","),
                self.count,
                self.seed,
                budget,
                self.search == TDGPN,
            )
            selection = self.clone(SelectClaims).select_from(aimed.shard)
            selection.rejected += aimed.passed_over()
            selection.search = aimed.figures(selection.kept)
        print_tokens(checkers)
        write_json(self.path, selection.as_row())

    def selection(self) -> Selection:
        return Selection.from_row(read_json(self.path))
