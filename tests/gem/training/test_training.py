import json
import shutil
from dataclasses import replace
from random import Random

import pytest
import torch

from data.errors import UserError
from gem.bases import from_gpt2, read_tensors
from gem.checkpoints import DESCRIPTION, SHIPPED, WEIGHTS
from gem.runtime import hub
from gem.runtime.device import best_device
from gem.samples import paper_sample, sentence_samples
from gem.scoring import evaluate, without_targets
from gem.tokenizer import Tokenizer
from gem.training import dataset
from gem.training import trainer as training
from gem.training.dataset import Dataset
from gem.training.recipes import RECIPES
from gem.training.trainer import Trainer, train, untrained_gem
from gem.weights import load_gem
from tests.support import article

BRIEF = replace(RECIPES["compact"], epochs=0.3, batch=2)


@pytest.fixture(autouse=True)
def few_held_out(monkeypatch):
    monkeypatch.setattr(dataset, "HELD_OUT", 3)


def test_the_papers_samples(tiny_gem):
    tokenizer = tiny_gem.tokenizer
    page = article("A", *(f"Sentence number {n} tells of many a long and winding road." for n in range(40)))
    starts = set()
    for seed in range(30):
        sample = paper_sample(page, tokenizer, Random(seed))
        (written,) = sample.continuations
        assert len(sample.context) + len(written.targets) + len(written.tokens) <= 256
        assert tokenizer.decode(sample.context[1:] + written.tokens).replace("<|endoftext|>", "").strip() in page.text
        starts.add(tokenizer.decode(written.tokens[1:5]))
    assert len(starts) > 15
    assert all(start.startswith(" Sentence number") for start in starts)


def test_a_short_run_of_the_papers_preset_lowers_its_loss(sample):
    base, recipe = hub.locate("gpt2"), replace(RECIPES["paper"], batch=2)
    lessons = Dataset(sample, Tokenizer(base), recipe, seed=0)
    trainer = Trainer(untrained_gem(base, recipe, seed=0), recipe, best_device())
    embeddings = trainer.model.tokens.weight.clone()
    before = evaluate(trainer.model, trainer.device, lessons.evaluation)
    for step in range(4):
        trainer.step(lessons.batch(2 * step)[0], done=0)
    assert evaluate(trainer.model, trainer.device, lessons.evaluation).loss < before.loss
    assert torch.equal(trainer.model.tokens.weight, embeddings)
    assert set(lessons.held_out).isdisjoint(lessons.training)


def test_an_interrupted_run_resumes_to_the_same_weights(sample, tiny_gpt2, tmp_path, monkeypatch):
    whole = train(sample, str(tiny_gpt2), BRIEF, tmp_path / "whole")
    step, steps = Trainer.step, []

    def dies_once(self, samples, done):
        steps.append(self.progress.steps)
        if len(steps) == 4:
            raise KeyboardInterrupt
        return step(self, samples, done)

    monkeypatch.setattr(training, "SAVE_SECONDS", 0)
    monkeypatch.setattr(Trainer, "step", dies_once)
    with pytest.raises(KeyboardInterrupt):
        train(sample, str(tiny_gpt2), BRIEF, tmp_path / "resumed")
    assert not (tmp_path / "resumed" / DESCRIPTION).exists()
    train(sample, str(tiny_gpt2), BRIEF, tmp_path / "resumed")
    assert len(steps) == whole.training["steps"] + 1
    torch.testing.assert_close(*(read_tensors(tmp_path / name / WEIGHTS) for name in ("whole", "resumed")))


def test_a_time_budget_ends_training(sample, tiny_gpt2, tmp_path):
    assert train(sample, str(tiny_gpt2), RECIPES["compact"], tmp_path, minutes=1e-6).training["steps"] == 1


def _cut_weights(folder):
    (folder / WEIGHTS).write_bytes((folder / WEIGHTS).read_bytes()[:999])


def _described(**changes):
    return lambda folder: (folder / DESCRIPTION).write_text(
        json.dumps(json.loads((folder / DESCRIPTION).read_text()) | changes)
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (_cut_weights, "not a whole safetensors file"),
        (_described(rank=4), "do not fit"),
        (_described(format_version=2), "not checkpoint format 1"),
        (lambda folder: (folder / WEIGHTS).rename(folder / "weights.bin"), "has no weights.safetensors"),
    ],
)
def test_a_damaged_checkpoint_is_refused(tiny_checkpoint, tmp_path, damage, message):
    damage(shutil.copytree(tiny_checkpoint, tmp_path / "model"))
    with pytest.raises(UserError, match=message):
        load_gem(tmp_path / "model")


def test_the_shipped_checkpoint_is_small_and_far_ahead_of_gpt2(linked):
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 12_000_000
    gem, random = load_gem(SHIPPED), Random(0)
    samples = [
        s for number in range(0, len(linked), 60) for s in sentence_samples(linked.at(number), gem.tokenizer, random)
    ]
    stock = from_gpt2(hub.locate("gpt2")).requires_grad_(False)
    gem.device.place(stock)
    assert evaluate(gem.model, gem.device, samples).accuracy >= 0.6
    assert evaluate(stock, gem.device, list(map(without_targets, samples[::3]))).accuracy < 0.48
