"""Training a checkpoint."""

import math
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import luigi

from data.errors import UserError
from data.files.fingerprints import key
from gem.checkpoints import DESCRIPTION, read_checkpoint
from gem.runtime import hub
from gem.training.recipes import RECIPES
from pipeline.base import Command, Number, absolute, cache_parameter
from pipeline.stages.corpus import CorpusStage, index_stage
from pipeline.stages.model import pretrained_key

TRAINING_VERSION = 1


class FitModel(CorpusStage):
    preset = luigi.Parameter()
    base = luigi.Parameter()
    minutes = luigi.FloatParameter()
    seed = luigi.IntParameter()
    folder = luigi.Parameter()

    @property
    def path(self) -> Path:
        return Path(self.folder) / DESCRIPTION

    def build(self) -> None:
        from gem.training.trainer import train

        with self.open_corpus() as corpus:
            train(corpus, self.base, RECIPES[self.preset], Path(self.folder), self.minutes, self.seed)


class TrainModel(Command):
    """Train GEM on a corpus. The same command resumes a run that was stopped."""

    corpus = luigi.Parameter(
        default="", description="Articles to train on; links are not needed (default: the sample)."
    )
    preset = luigi.Parameter(default="compact", description="compact (default): low-rank changes; paper: every block.")
    base = luigi.Parameter(
        default="gpt2", description="gpt2 (default), gpt2-medium, -large, -xl, a hub id or a folder."
    )
    minutes = Number(default="", description="A time budget for training (default: none; every epoch is run).")
    seed = Number(default="0", description="Fixes the order of articles and the start of new weights (default: 0).")
    out = luigi.Parameter(default="models", description="Where the checkpoint folder is made (default: models).")
    cache = cache_parameter()

    def result(self) -> Path:
        return Path(self.planned(FitModel).folder)

    def _budget(self) -> float:
        try:
            if (minutes := float(self.minutes or math.inf)) > 0:
                return minutes
        except ValueError:
            pass
        raise UserError(f"--minutes {self.minutes}: give a number above 0.")

    def steps(self) -> Iterator[Any]:
        settings = {
            "preset": self.choice("preset", tuple(RECIPES)),
            "minutes": self._budget(),
            "seed": self.whole("seed", 0),
        }
        index = index_stage(self.corpus, self.cache_folder)
        yield index
        name = key(TRAINING_VERSION, index.corpus_key, pretrained_key(self.base, self.cache_folder), settings)
        folder = Path(self.out).expanduser() / name
        yield index.clone(FitModel, base=hub.full_name(self.base), folder=str(absolute(str(folder))), **settings)
        record = read_checkpoint(folder).training
        before, after = record["held_out_before"], record["held_out"]
        print(f"Trained for {record['steps']:,} steps on {record['sentences']:,} sentences ({record['device']}).")
        print(
            f"Held out: loss {before['loss']:.3f} -> {after['loss']:.3f}, "
            f"token accuracy {before['accuracy']:.1%} -> {after['accuracy']:.1%}."
        )
        print(f"Checkpoint: {folder}\nNext: luigi --module pipeline GenerateClaims --model {shlex.quote(str(folder))}")
