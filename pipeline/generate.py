"""The main job."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import luigi

from attacks.catalogue import GUIDED, PRESETS, TURNS, choose_attacks
from attacks.pairs import check_pairs_exist
from data.errors import UserError
from data.runs import Run
from pipeline.base import Command, Number, absolute, cache_parameter
from pipeline.corpus import SurveyLinks, index_stage
from pipeline.model import model_stage
from pipeline.run import WriteBatches
from pipeline.summaries import summarise_run


class GenerateClaims(Command):
    """Pair linked articles, sample target words, generate and filter claims, and write batches for annotators."""

    corpus = luigi.Parameter(
        default="",
        description="FEVER wiki-pages, WikiExtractor JSON or Markdown: a folder, file or zip (default: the sample).",
    )
    count = Number(default="100", description="How many claims to keep (default: 100).")
    seed = Number(default="0", description="Another seed gives other claims (default: 0).")
    preset = luigi.Parameter(default=GUIDED, description="guided (default), or paper for the paper's own procedure.")
    attacks = luigi.Parameter(default="all", description=f"Comma-separated, from {', '.join(TURNS)} (default: all).")
    model = luigi.Parameter(default="", description="A checkpoint folder from TrainModel (default: the shipped one).")
    batch_size = Number(default="50", description="Claims in each annotators' batch (default: 50).")
    out = luigi.Parameter(default="runs", description="Where the run folder is made (default: runs).")
    cache = cache_parameter()

    def steps(self) -> Iterator[Any]:
        preset = self.choice("preset", PRESETS)
        settings = {
            "preset": preset,
            "attacks": ",".join(choose_attacks(self.attacks, preset)),
            "count": self.whole("count", 1),
            "seed": self.whole("seed", 0, 2**32 - 1),
            "batch_size": self.whole("batch_size", 1, 2000),
            "out": str(absolute(self.out)),
        }
        absolute(self.out).mkdir(parents=True, exist_ok=True)
        links = index_stage(self.corpus, self.cache_folder).clone(SurveyLinks)
        yield [links, links.requires()]
        with links.open_corpus() as corpus:
            check_pairs_exist(self.corpus, corpus, links.read(), preset)
        model = model_stage(self.model, self.cache_folder)
        batches = links.clone(WriteBatches, model=model.model, model_key=model.model_key, **settings)
        if not batches.complete():
            yield model
            yield batches
        run = Run(Path(self.out).expanduser() / batches.path.name)
        print(summarise_run(run))
        if not run.claims:
            raise UserError(
                f"No candidate passed the filters. {run.folder / 'rejected.jsonl'} gives each one's reason."
            )
