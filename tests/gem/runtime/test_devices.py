"""Each device beside float32 on the CPU. The models are random and need no download, so any machine can run this."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from torch import nn

from data.errors import UserError
from data.targets import Targets
from filters.classifiers import Classifier
from gem.bases import from_base
from gem.checkpoints import WEIGHTS, Checkpoint
from gem.decoding import Candidate, Prompt, Sampling, decode
from gem.runtime.deberta import speed_up_deberta
from gem.runtime.device import EXACT, best_device, quickest_device
from gem.runtime.int8 import CALIBRATION_TEXT, Int8Linear
from gem.runtime.pretrained import loaded
from gem.samples import Continuation, Sample
from gem.scoring import predict, without_targets
from gem.tokenizer import END_OF_TEXT
from gem.training.recipes import RECIPES
from gem.training.trainer import Trainer
from gem.weights import load_gem, trained_weights, untrained_gem, write_tensors
from tests.support import ROOT

DEVICES = pytest.mark.parametrize("device", list(dict.fromkeys([best_device(), quickest_device()])), ids=str)
INT8 = pytest.mark.skipif(not quickest_device().largest_weight, reason="needs an x86 processor, and no GPU")
TEXTS = ["Oslo is a city.", "The Danube flows through ten countries.", "A"]
SIZE = {"vocab_size": 257, "num_hidden_layers": 2, "num_attention_heads": 4, "hidden_size": 128}


def saved(folder, kind, config):
    """With a tokenizer that has one token for each byte."""
    torch.manual_seed(0)
    kind(config).save_pretrained(folder, max_shard_size="500KB" if kind is transformers.LlamaForCausalLM else "1GB")
    pieces = [*sorted(pre_tokenizers.ByteLevel.alphabet()), END_OF_TEXT]
    tokenizer = Tokenizer(models.BPE({piece: token for token, piece in enumerate(pieces)}, []))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    wrapped = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token=END_OF_TEXT, pad_token=END_OF_TEXT
    )
    wrapped.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module", params=["gpt2", "llama"])
def base(request, tmp_path_factory):
    if request.param == "llama":
        config = transformers.LlamaConfig(
            **SIZE, intermediate_size=128, num_key_value_heads=2, initializer_range=0.1, tie_word_embeddings=True
        )
        return saved(tmp_path_factory.mktemp("tied"), transformers.LlamaForCausalLM, config)
    config = transformers.GPT2Config(**SIZE, initializer_range=0.1, bos_token_id=256, eos_token_id=256)
    return saved(tmp_path_factory.mktemp("gpt2"), transformers.GPT2LMHeadModel, config)


@pytest.fixture(scope="module")
def checkpoint(base, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gem")
    write_tensors(folder / WEIGHTS, trained_weights(untrained_gem(base, RECIPES["compact"].rank)))
    Checkpoint(str(base), RECIPES["compact"].rank).describe(folder)
    return folder


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    config = transformers.LlamaConfig(**SIZE, intermediate_size=128, initializer_range=0.1, eos_token_id=256)
    return str(saved(tmp_path_factory.mktemp("llama"), transformers.LlamaForCausalLM, config))


SAMPLE = Sample(list(range(60, 80)), [Continuation([256, 70, 71], list(range(64, 90)), 1)])


@torch.no_grad()
def test_with_no_target_words_and_no_training_gem_is_its_base(base):
    tokens, reference = SAMPLE.continuations[0].tokens, transformers.AutoModelForCausalLM.from_pretrained(base)
    expected = reference(torch.tensor([SAMPLE.context + tokens])).logits[0, len(SAMPLE.context) : -1]
    torch.testing.assert_close(predict(from_base(base), [without_targets(SAMPLE)])[0], expected, atol=1e-4, rtol=1e-4)


@DEVICES
@torch.inference_mode()
def test_gem_gives_nearly_the_same_odds(checkpoint, device):
    found = []
    for gem in (load_gem(checkpoint, device=EXACT), load_gem(checkpoint, device=device)):
        with gem.device.computing():
            found.append(predict(gem.model, [SAMPLE])[0].float().log_softmax(1).cpu())
    assert (found[0] - found[1]).abs().mean() < 0.05 * found[0].std()


@DEVICES
def test_decoding_obeys_its_logit_bias_and_its_seeds(checkpoint, device):
    gem, bias = load_gem(checkpoint, device=device), np.zeros(257, "f4")
    bias[64:90] = 30
    prompts = [Prompt(text, "Osl", [Candidate(Targets(("cold",)), seed) for seed in (1, 2)]) for text in TEXTS]
    sampling = Sampling(temperature=1, top_k=257, max_tokens=12, logit_bias=bias)
    written = list(decode(gem, prompts, sampling))
    assert written == list(decode(gem, prompts, sampling))
    for one, other in written:
        assert one != other
        assert (len(one), one.isalpha()) == (15, True)


def test_training_lowers_the_loss(base):
    recipe = replace(RECIPES["compact"], decay=False)
    trainer = Trainer(untrained_gem(base, recipe.rank), recipe, best_device())
    losses = [trainer.step([SAMPLE], 0) for _ in range(12)]
    assert losses[-1] < 0.7 * losses[0]


@pytest.mark.parametrize("device", list(dict.fromkeys([EXACT, best_device(), quickest_device()])), ids=str)
def test_debertas_shortcut_changes_no_result_and_spares_a_model_under_test(tmp_path, device):
    relative = {
        "relative_attention": True,
        "position_buckets": 256,
        "pos_att_type": ["p2c", "c2p"],
        "share_att_key": True,
    }
    config = transformers.DebertaV2Config(
        **SIZE, **relative, intermediate_size=128, pooler_hidden_size=128, initializer_range=0.1
    )
    saved(tmp_path, transformers.DebertaV2ForSequenceClassification, config)
    plain, ours = (
        transformers.AutoModelForSequenceClassification.from_pretrained(tmp_path),
        Classifier(str(tmp_path), device),
    )
    speed_up_deberta(ours.model, device.precision)
    for under_test in (True, False):
        modules = loaded(Classifier, str(tmp_path), under_test).model.modules()
        assert any(type(module).__module__.startswith("gem.") for module in modules) != under_test
    texts = [*TEXTS, CALIBRATION_TEXT[:200], CALIBRATION_TEXT]
    expected = [plain(**ours.tokenizer(text, return_tensors="pt")).logits.sigmoid().max().item() for text in texts]
    assert ours.toxicity(texts) == pytest.approx(expected, abs=1e-5 if device == EXACT else 0.05)


def int8_error(largest_weight):
    """With one channel a hundred times the size of the rest."""
    torch.manual_seed(0)
    linear, sizes = nn.Linear(256, 128), torch.ones(256).index_fill(0, torch.tensor([7]), 100)
    linear.weight.data = linear.weight.data.sign() / sizes
    with torch.no_grad():
        layer, rows = Int8Linear(linear, torch.randn(50, 256) * sizes, largest_weight), torch.randn(600, 256) * sizes
        assert torch.equal(layer(rows)[-3:], layer(rows[-3:]))
        return ((layer(rows) - linear(rows)).norm() / linear(rows).norm()).item()


@INT8
def test_int8_is_close_and_a_token_does_not_depend_on_its_batch():
    assert int8_error(quickest_device().largest_weight) < 0.02


@INT8
@pytest.mark.slow
def test_int8_does_not_overflow_on_a_processor_with_only_avx2():
    code = "from tests.gem.runtime.test_devices import int8_error; print(int8_error(63), int8_error(127))"
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=ROOT, env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    )
    narrow, whole = map(float, printed.split())
    assert narrow < 0.02 < whole


def test_a_gpu_that_cannot_compute_is_passed_over(monkeypatch, capsys):
    def no_kernel(*arguments, **options):
        raise RuntimeError("no kernel image is available")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: True)
    monkeypatch.setattr(nn.Linear, "to", no_kernel)
    assert best_device.__wrapped__() == EXACT
    assert "no kernel image" in capsys.readouterr().err


@INT8
@pytest.mark.parametrize("operator", [None, lambda rows, *_: torch.zeros(len(rows), 64)], ids=["gone", "wrong"])
def test_int8_is_passed_over_if_its_operator_has_changed(monkeypatch, operator):
    monkeypatch.setattr(torch.ops.onednn, "qlinear_pointwise", operator)
    assert quickest_device.__wrapped__() == EXACT


def test_a_model_that_lacks_weights_is_not_given_random_ones(llama):
    with pytest.raises(UserError, match="no weights for score.weight"):
        Classifier(llama, EXACT)
