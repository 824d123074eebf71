"""The main job."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import luigi

from attacks.catalogue import ATTACKS, CONSTRUCTED, GUIDED, METHODS, PRESETS, TDGPN, choose_attacks, streams
from attacks.checkers.specs import CHECKER_HELP, checker_key, read_specs
from attacks.generated.pairs import check_pairs_exist
from data.errors import UserError
from data.runs import Run
from pipeline.base import Command, Number, absolute, cache_parameter
from pipeline.reports.summaries import summarise_run
from pipeline.stages.corpus import IndexCorpus, SurveyLinks, index_stage
from pipeline.stages.model import PrepareModel, model_stage
from pipeline.stages.run import WriteBatches

QUERIES_FOR_A_CLAIM = 8


class GenerateClaims(Command):
    """Pair linked articles, sample target words, generate and filter claims, and write batches for annotators."""

    corpus = luigi.Parameter(
        default="",
        description="FEVER wiki-pages, a MediaWiki dump, WikiExtractor's output or Markdown (default: the sample).",
    )
    articles = luigi.Parameter(
        default="", description="A file of titles, one a line, to make claims about (default: all)."
    )
    count = Number(default="100", description="How many claims to keep (default: 100).")
    seed = Number(default="0", description="Another seed gives other claims (default: 0).")
    preset = luigi.Parameter(default=GUIDED, description="guided (default), or paper for the paper's own procedure.")
    attacks = luigi.Parameter(
        default="all", description=f"Comma-separated, from {', '.join(ATTACKS)}; or constructed, or all (default)."
    )
    model = luigi.Parameter(default="", description="A checkpoint folder from TrainModel (default: the shipped one).")
    checker = luigi.Parameter(default="", description=f"Aim at these. {CHECKER_HELP}")
    queries = Number(default="", description="The most claims to put to --checker (default: 8 for each claim kept).")
    search = luigi.Parameter(default="", description="How to aim: tdgpn (default) or best-of-n.")
    batch_size = Number(default="50", description="Claims in each annotators' batch (default: 50).")
    out = luigi.Parameter(default="runs", description="Where the run folder is made (default: runs).")
    cache = cache_parameter()

    def _aim(self, preset: str, count: int) -> dict[str, Any]:
        if not (specs := read_specs(self.checker)):
            if self.queries or self.search:
                raise UserError("--queries and --search aim at a checker. Name one with --checker.")
            return {"checker": "", "checker_key": "", "queries": 0, "search": ""}
        if preset != GUIDED:
            raise UserError("--checker needs --preset guided: the paper's procedure has no search.")
        return {
            "queries": self.whole("queries", 1) if self.queries else QUERIES_FOR_A_CLAIM * count,
            "search": self.choice("search", METHODS) if self.search else TDGPN,
            "checker": ",".join(specs),
            "checker_key": checker_key(specs, self.cache_folder),
        }

    def _batches(self) -> WriteBatches:
        """The last stage, whose parameters settle all the others."""
        preset, count = self.choice("preset", PRESETS), self.whole("count", 1)
        attacks = choose_attacks(self.attacks, preset)
        settings = {
            "preset": preset,
            "attacks": ",".join(attacks),
            "count": count,
            "seed": self.whole("seed", 0, 2**32 - 1),
            "batch_size": self.whole("batch_size", 1, 2000),
            "out": str(absolute(self.out)),
            **self._aim(preset, count),
        }
        index = index_stage(self.corpus, self.cache_folder)
        if self.articles:
            index, settings["articles"] = index.restricted(absolute(self.articles)), str(absolute(self.articles))
        model = model_stage(self.model, self.cache_folder) if list(streams(attacks)) != [CONSTRUCTED] else None
        settings |= {"model": model.model if model else "", "model_key": model.model_key if model else ""}
        return index.clone(WriteBatches, **settings)

    def result(self) -> Path:
        return self._batches().path

    def steps(self) -> Iterator[Any]:
        batches = self._batches()
        absolute(self.out).mkdir(parents=True, exist_ok=True)
        yield batches.clone(IndexCorpus)
        if self.articles:
            batches.list_pages(Path(self.articles).expanduser())
        yield (links := batches.clone(SurveyLinks))
        if batches.model and not batches.complete():
            with links.open_corpus() as corpus:
                check_pairs_exist(self.articles or self.corpus, corpus, links.read(), batches.preset)
            yield batches.clone(PrepareModel)  # a bad checkpoint is refused before the corpus's long stages
        yield batches
        run = Run(Path(self.out).expanduser() / batches.path.name)
        print(summarise_run(run))
        if not run.claims:
            raise UserError(
                f"No candidate passed the filters. {run.folder / 'rejected.jsonl'} gives each one's reason."
            )
