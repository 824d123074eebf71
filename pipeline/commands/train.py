"""Training a checkpoint."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import luigi

from data.errors import UserError
from data.files.fingerprints import fingerprint, key
from data.shell import command
from gem.checkpoints import DESCRIPTION, read_checkpoint
from gem.runtime import hub
from gem.training.recipes import RECIPES
from pipeline.base import Command, Number, Paths, absolute, cache_parameter, paths
from pipeline.stages.corpus import CorpusStage, index_stage
from pipeline.stages.model import checkpoint_key, pretrained_key

TRAINING_VERSION = 2


class FitModel(CorpusStage):
    preset = luigi.Parameter()
    base = luigi.Parameter()
    claims = luigi.ListParameter()
    minutes = luigi.FloatParameter()
    learning_rate = luigi.FloatParameter()
    seed = luigi.IntParameter()
    folder = luigi.Parameter()

    @property
    def path(self) -> Path:
        return Path(self.folder) / DESCRIPTION

    def build(self) -> None:
        from gem.training.contrast_sets import read_contrast_sets
        from gem.training.trainer import train

        with self.open_corpus() as corpus:
            sets = [one for file in self.claims for one in read_contrast_sets(Path(file), corpus)]
            recipe = replace(RECIPES[self.preset], learning_rate=self.learning_rate)
            train(corpus, self.base, recipe, Path(self.folder), self.minutes, self.seed, sets)


class TrainModel(Command):
    """Train GEM on contrast sets, or on a corpus alone. The same command resumes a run that was stopped."""

    corpus = luigi.Parameter(
        default="", description="Articles to train on; links are not needed (default: the sample)."
    )
    preset = luigi.Parameter(default="compact", description="compact (default): low-rank changes; paper: every block.")
    claims = Paths(default="", description="Files of contrast sets, comma-separated, which teach it to write claims.")
    base = luigi.Parameter(
        default="",
        description="A hub id or folder of the GPT-2 or SmolLM2 family, or a checkpoint to go on training "
        "(default: smollm2 with --claims, gpt2 without).",
    )
    minutes = Number(default="", description="A time budget for training (default: none; every epoch is run).")
    learning_rate = Number(default="", description="At its peak (default: 0.0012, or 0.00001 for --preset paper).")
    seed = Number(default="0", description="Fixes the order of articles and the start of new weights (default: 0).")
    out = luigi.Parameter(default="models", description="Where the checkpoint folder is made (default: models).")
    cache = cache_parameter()

    def result(self) -> Path:
        return Path(self.planned(FitModel).folder)

    def _positive(self, name: str, default: float) -> float:
        with suppress(ValueError):
            if (value := float(getattr(self, name) or default)) > 0:
                return value
        raise UserError(f"--{name.replace('_', '-')} {getattr(self, name)}: give a number above 0.")

    def steps(self) -> Iterator[Any]:
        preset = self.choice("preset", tuple(RECIPES))
        settings = {
            "preset": preset,
            "minutes": self._positive("minutes", math.inf),
            "learning_rate": self._positive("learning_rate", RECIPES[preset].learning_rate),
            "seed": self.whole("seed", 0),
        }
        index = index_stage(self.corpus, self.cache_folder)
        yield index
        base, claims = self.base or ("smollm2" if self.claims else "gpt2"), paths(self.claims)
        is_checkpoint = (absolute(base) / DESCRIPTION).is_file()
        base_key = checkpoint_key(absolute(base), self.cache_folder) if is_checkpoint else None
        name = key(
            TRAINING_VERSION,
            index.corpus_key,
            base_key or pretrained_key(base, self.cache_folder),
            fingerprint({str(number): file for number, file in enumerate(claims)}, self.cache_folder),
            settings,
        )
        folder = Path(self.out).expanduser() / name
        yield index.clone(
            FitModel,
            base=str(absolute(base)) if is_checkpoint else hub.full_name(base),
            claims=[str(file.absolute()) for file in claims],
            folder=str(absolute(str(folder))),
            **settings,
        )
        record = read_checkpoint(folder).training
        before, after = record["held_out_before"], record["held_out"]
        print(f"Trained for {record['steps']:,} steps on {record['sentences']:,} sentences ({record['device']}).")
        print(
            f"Held out: loss {before['loss']:.3f} -> {after['loss']:.3f}, "
            f"token accuracy {before['accuracy']:.1%} -> {after['accuracy']:.1%}."
        )
        print(f"Checkpoint: {folder}\nNext: {command('GenerateClaims', model=folder)}")
