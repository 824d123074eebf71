"""The training loop: timed, evaluated on held-out samples, and resumable."""

import math
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm

from data.errors import UserError
from data.files.io import discard_partials
from data.index.corpus import Corpus
from gem.bases import read_tensors
from gem.checkpoints import DESCRIPTION, WEIGHTS, Checkpoint, read_checkpoint
from gem.model import Gem
from gem.runtime import hub
from gem.runtime.device import Device, best_device
from gem.samples import Sample
from gem.scoring import evaluate
from gem.tokenizer import Tokenizer
from gem.training.contrast_sets import ContrastSet
from gem.training.dataset import Dataset
from gem.training.loss import log_probabilities, preferences, training_loss
from gem.training.recipes import Recipe
from gem.weights import trainable_gem, trained_weights, untrained_gem, write_tensors

STATE = "resume.safetensors"
SAVE_SECONDS = 60
EVALUATE_SECONDS = 900
WARM_UP_STEPS = 20


@dataclass
class Progress:
    steps: int = 0
    visits: int = 0
    sentences: int = 0
    milliseconds: int = 0


class Trainer:
    def __init__(self, model: Gem, recipe: Recipe, device: Device) -> None:
        device.move(model)
        self.model, self.recipe, self.device = model, recipe, device
        self.weights = trained_weights(model)
        self.optimiser = torch.optim.Adam(self.weights.values(), recipe.learning_rate, (0.9, 0.99), fused=True)
        self.progress = Progress()
        self._first = [weight.detach().clone() for weight in self.weights.values()]

    def _swap_weights(self) -> None:
        for weight, first in zip(self.weights.values(), self._first, strict=True):
            weight.data, first.data = first.data, weight.data

    @torch.no_grad()
    def _at_first(self, samples: list[Sample]) -> Tensor:
        """The log-probabilities under the weights that training began with."""
        self._swap_weights()
        try:
            with self.device.computing():
                return log_probabilities(self.model, samples)
        finally:
            self._swap_weights()

    def step(self, samples: list[Sample], done: float) -> float:
        """One update, at the learning rate for a run of which the share `done` is over."""
        self.progress.steps += 1
        self.progress.sentences += sum(len(sample.continuations) for sample in samples)
        scale = min(self.progress.steps / WARM_UP_STEPS, 1 - done) if self.recipe.decay else 1
        self.optimiser.param_groups[0]["lr"] = self.recipe.learning_rate * scale
        at_first = self._at_first(samples) if preferences(samples) else None
        with self.device.computing():
            now = log_probabilities(self.model, samples)
        loss = training_loss(samples, now, at_first)
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self.weights.values(), 1.0, error_if_nonfinite=True)
        self.optimiser.step()
        self.optimiser.zero_grad()
        return loss.item()

    def save(self, path: Path) -> None:
        moments = self.optimiser.state_dict()["state"]
        write_tensors(
            path,
            {f"weight/{name}": weight for name, weight in self.weights.items()}
            | {f"adam/{number}/{key}": value for number, held in moments.items() for key, value in held.items()}
            | {f"progress/{key}": torch.tensor(value) for key, value in asdict(self.progress).items()},
        )

    def restore(self, path: Path) -> None:
        stored, state = read_tensors(path), self.optimiser.state_dict()
        self.model.load_state_dict({name: stored[f"weight/{name}"] for name in self.weights}, strict=False)
        for name, value in stored.items():
            if name.startswith("adam/"):
                _, number, key = name.split("/")
                state["state"].setdefault(int(number), {})[key] = value.clone()
        self.optimiser.load_state_dict(state)
        self.progress = Progress(**{key: int(stored[f"progress/{key}"]) for key in asdict(self.progress)})


def _run(trainer: Trainer, dataset: Dataset, minutes: float, state: Path) -> None:
    progress = trainer.progress
    saved = evaluated = time.monotonic()
    average = math.nan

    def done() -> float:
        return min(1, max(progress.visits / dataset.visits, progress.milliseconds / 60_000 / minutes))

    layout = "Training: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    with tqdm(total=1, initial=done(), bar_format=layout, mininterval=2) as bar:
        while (share := done()) < 1:
            started = time.monotonic()
            samples, progress.visits = dataset.batch(progress.visits)
            if samples:
                loss = trainer.step(samples, share)
                average = loss if math.isnan(average) else 0.98 * average + 0.02 * loss
            now = time.monotonic()
            progress.milliseconds += round(1000 * (now - started))
            bar.set_postfix_str(f"step {progress.steps}, loss {average:.3f}", refresh=False)
            bar.update(done() - bar.n)
            if now - saved > SAVE_SECONDS:
                trainer.save(state)
                saved = time.monotonic()
            if now - evaluated > EVALUATE_SECONDS:
                bar.write(
                    f"Step {progress.steps}, held out: {evaluate(trainer.model, trainer.device, dataset.evaluation)}"
                )
                evaluated = time.monotonic()


def _start(base: str, recipe: Recipe, seed: int) -> tuple[Gem, Checkpoint]:
    """The model that training starts from: a base model, or a checkpoint to go on with."""
    if (Path(base) / DESCRIPTION).is_file():
        earlier = read_checkpoint(Path(base))
        return trainable_gem(Path(base)), replace(earlier, training={"earlier": earlier.training})
    return untrained_gem(hub.locate(base), recipe.rank, seed), Checkpoint(hub.full_name(base), recipe.rank)


def train(
    corpus: Corpus,
    base: str,
    recipe: Recipe,
    out: Path,
    minutes: float = math.inf,
    seed: int = 0,
    sets: Sequence[ContrastSet] = (),
) -> Checkpoint:
    """Train for the recipe's epochs or `minutes`, whichever ends first. A killed run in `out` is resumed."""
    model, start = _start(base, recipe, seed)
    dataset = Dataset(corpus, sets, Tokenizer(hub.locate(start.base)), recipe, seed)
    if not dataset.evaluation:
        raise UserError("The held-out articles have no sentences. Give --corpus more articles of ordinary prose.")
    trainer = Trainer(model, recipe, best_device())
    before = evaluate(trainer.model, trainer.device, dataset.evaluation)
    tqdm.write(f"Training on {trainer.device}. Held out, before training: {before}")
    discard_partials(out / STATE)
    if (out / STATE).exists():
        trainer.restore(out / STATE)
        tqdm.write(f"Resuming after step {trainer.progress.steps}.")
    _run(trainer, dataset, minutes, out / STATE)
    if not trainer.progress.steps:
        raise UserError("The corpus has no sentences to train on. Give --corpus more articles of ordinary prose.")
    after = evaluate(trainer.model, trainer.device, dataset.evaluation)
    stored = torch.float16 if start.rank else torch.float32
    write_tensors(out / WEIGHTS, {name: weight.to(stored) for name, weight in trainer.weights.items()})
    record: dict[str, Any] = {"recipe": asdict(recipe), "seed": seed, "device": str(trainer.device)}
    record |= asdict(trainer.progress) | {"held_out_before": asdict(before), "held_out": asdict(after)}
    taught = {cue for one in sets for cue in one.cues}
    checkpoint = replace(start, training=record | start.training, cues=tuple(sorted({*start.cues, *taught})))
    checkpoint.describe(out)
    (out / STATE).unlink(missing_ok=True)
    return checkpoint
