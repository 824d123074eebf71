import json
import math
import shutil
from dataclasses import replace
from random import Random

import pytest
import torch

from data.errors import UserError
from gem.bases import from_base, read_tensors
from gem.checkpoints import DESCRIPTION, SHIPPED, SHIPPED_GPT2, WEIGHTS
from gem.runtime import hub
from gem.runtime.device import EXACT, best_device
from gem.samples import Continuation, Sample
from gem.scoring import evaluate, without_targets
from gem.tokenizer import Tokenizer
from gem.training import dataset
from gem.training import trainer as training
from gem.training.contrast_sets import read_contrast_sets
from gem.training.dataset import Dataset
from gem.training.loss import PREFERENCE_WEIGHT, log_probabilities, preferences
from gem.training.recipes import RECIPES
from gem.training.tasks import contrast_sample, paper_sample
from gem.training.trainer import Trainer, train
from gem.weights import load_gem, untrained_gem
from tests.support import article, jsonl

BRIEF = replace(RECIPES["compact"], epochs=0.05, batch=2)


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


@pytest.mark.slow
def test_a_short_run_of_the_papers_preset_lowers_its_loss(sample):
    base, recipe = hub.locate("gpt2"), replace(RECIPES["paper"], batch=2)
    lessons = Dataset(sample, (), Tokenizer(base), recipe, seed=0)
    trainer = Trainer(untrained_gem(base, recipe.rank), recipe, best_device())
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


SET = {
    "passages": [{"title": "Oslo", "text": "Oslo is a port."}, {"page": "Paris", "lines": [0]}],
    "supports": "Oslo has a port.",
    "refutes": "Oslo has no port.",
    "mixes": ["Oslo is the largest port of France."],
}


def contrast_sets(tmp_path, sample, *rows):
    (tmp_path / "sets.jsonl").write_text(jsonl(*rows))
    return read_contrast_sets(tmp_path / "sets.jsonl", sample)


def test_a_contrast_set_teaches_each_claim_under_its_cue_with_its_own_words_as_targets(tmp_path, sample, tiny_gem):
    sets, text = contrast_sets(tmp_path, sample, SET), tiny_gem.tokenizer.decode
    samples = [contrast_sample(sets, tiny_gem.tokenizer, Random(seed)) for seed in range(20)]
    assert text(samples[0].context[1:]) == f"Oslo\nOslo is a port.\n\nParis\n{sample['Paris'].line(0)}"
    assert [(text(c.tokens[: c.given]), text(c.tokens[c.given :])) for c in samples[0].continuations] == [
        (" Fact:", " Oslo has a port.\nFalse: Oslo has no port.\n"),
        (" Summary:", " Oslo is the largest port of France.\n"),
    ]
    targets = {word for one in samples for word in text(one.continuations[1].targets[1:]).split()}
    assert {"France"} < targets <= {"Oslo", "largest", "port", "France"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"passages": [{"page": "Paris", "lines": [99]}]}, "has no page Paris with the lines"),
        ({"passages": [{"title": "Oslo"}]}, 'needs "text", or "page" and "lines"'),
        ({"passages": "Oslo"}, "not a contrast set"),
        ({"supports": ""}, "a true claim"),
        ({"rated": [{"claim": "Oslo is big.", "score": 5}]}, r"<= 1.0 - at `\$.rated\[0\].score"),
        ({"refutes": "long " * 99}, "at most 400 characters"),
    ],
)
def test_a_bad_contrast_set_is_refused_by_its_line(tmp_path, sample, change, message):
    with pytest.raises(UserError, match=f"sets.jsonl, line 2: .*{message}"):
        contrast_sets(tmp_path, sample, SET, SET | change)


def test_training_goes_on_from_a_checkpoint_and_notes_the_cues_that_it_learnt(tmp_path, sample, tiny_checkpoint):
    rows = [SET | {"passages": [{"text": f"Oslo has {count} quays."}]} for count in range(12)]
    recipe, sets = replace(RECIPES["compact"], decay=False), contrast_sets(tmp_path, sample, *rows)
    record = train(sample, str(tiny_checkpoint), recipe, tmp_path / "model", sets=sets).training
    assert record["held_out"]["loss"] < record["held_out_before"]["loss"]
    assert "earlier" in record
    assert load_gem(tmp_path / "model").cues == ("Fact:", "False:", "Summary:")


def test_a_poorly_rated_claim_loses_ground_to_a_better_one_though_neither_is_taught(tmp_path, sample, tiny_gpt2):
    rated = [{"claim": "Oslo is a cold port.", "score": 0.5}, {"claim": "Oslo is a port port.", "score": 0}]
    sets = contrast_sets(tmp_path, sample, {"passages": [{"text": "Oslo is a port."}], "rated": rated})
    samples = [contrast_sample(sets, Tokenizer(tiny_gpt2), Random(0))]
    trainer = Trainer(untrained_gem(tiny_gpt2, 4), replace(RECIPES["compact"], decay=False), EXACT)
    before = log_probabilities(trainer.model, samples)
    losses = [trainer.step(samples, done=0) for _ in range(5)]
    better, worse = log_probabilities(trainer.model, samples) - before
    assert losses[0] == pytest.approx(PREFERENCE_WEIGHT * math.log(2), rel=1e-4)  # nothing gained yet, and no imitation
    assert losses[-1] < losses[0]
    assert better > 0 > worse


def test_only_claims_about_the_same_passages_are_compared_and_near_scores_tie():
    def sample(*scores):
        return Sample([0], [Continuation([], [0, 0], 1, score) for score in scores])

    found = preferences([sample(None, 1.0, 0.9), sample(0.0), sample(0.25, 1.0, 0.0)])
    assert found == [(4, 6, 0.125), (5, 4, 0.375), (5, 6, 0.5)]


def test_the_shipped_checkpoints_take_25_mb_at_most():
    assert sum(path.stat().st_size for folder in (SHIPPED, SHIPPED_GPT2) for path in folder.iterdir()) < 25_000_000


def test_the_gpt2_checkpoint_is_ahead_of_gpt2_on_the_papers_task(linked):
    gem, random = load_gem(SHIPPED_GPT2), Random(0)
    samples = [paper_sample(linked.at(number), gem.tokenizer, random) for number in range(0, len(linked), 200)]
    stock = from_base(hub.locate("gpt2")).requires_grad_(False)
    gem.device.move(stock)
    plain = evaluate(stock, gem.device, list(map(without_targets, samples)))
    assert evaluate(gem.model, gem.device, samples).accuracy > plain.accuracy + 0.03
