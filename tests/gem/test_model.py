import pytest
import torch

from data.targets import Targets
from gem.bases import from_base
from gem.runtime import hub
from gem.samples import Continuation, Sample
from gem.scoring import predict
from gem.tokenizer import Tokenizer
from gem.training.recipes import RECIPES
from gem.weights import trainable_gem, untrained_gem


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gpt2", "smollm2"])
@torch.no_grad()
def test_with_no_target_words_and_no_training_gem_is_its_real_base(name):
    from transformers import AutoModelForCausalLM

    base = hub.locate(name)
    tokenizer, reference = Tokenizer(base), AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32)
    texts = [
        ("Paris is the capital of France, and its largest city.", "It lies on the Seine."),
        ("Hi.", "Oslo is cold in May."),
    ]
    samples = [Sample(tokenizer.context(c, 99), [Continuation([], tokenizer.present(p), 1)]) for c, p in texts]
    expected = [
        reference(torch.tensor([s.context + s.continuations[0].tokens])).logits[0, len(s.context) : -1] for s in samples
    ]
    torch.testing.assert_close(predict(from_base(base), samples)[0], torch.cat(expected), atol=1e-3, rtol=1e-4)


@pytest.mark.slow
def test_the_papers_model_is_165_to_195_percent_of_gpt2():
    model = untrained_gem(hub.locate("gpt2"), RECIPES["paper"].rank)
    assert 1.65 <= sum(weight.numel() for weight in model.parameters()) / 124_439_808 <= 1.95
    assert [name for name, weight in model.named_parameters() if not weight.requires_grad] == ["tokens.weight"]
    assert model.target.blocks[0].feed_in.weight.std().item() == pytest.approx(0.02, rel=0.01)


def _sentence(gem, words):
    return Continuation(gem.tokenizer.targets(Targets(words), 99), gem.tokenizer.present("Oslo is a port"), 1)


@torch.no_grad()
def test_sentences_that_share_a_context_see_only_their_own_target_words(tiny_gem):
    context = tiny_gem.tokenizer.context("Norway is long.", 99)
    sentences = [_sentence(tiny_gem, ("port",)), _sentence(tiny_gem, ("cold", "wet", "town"))]
    together = predict(tiny_gem.model, [Sample(context, sentences)])[0]
    one, other = (predict(tiny_gem.model, [Sample(context, [sentence])])[0] for sentence in sentences)
    torch.testing.assert_close(together, torch.cat([one, other]), atol=1e-4, rtol=1e-4)
    assert not torch.allclose(one, other, atol=1e-2)


@torch.no_grad()
def test_merging_low_rank_changes_keeps_the_logits(tiny_gem, tiny_checkpoint):
    samples = [Sample([5, 6], [_sentence(tiny_gem, ("port",))])]
    apart, merged = (predict(model, samples)[0] for model in (trainable_gem(tiny_checkpoint), tiny_gem.model))
    block = tiny_gem.model.text.blocks[0]
    assert tiny_gem.model.target.blocks[0].feed_in.base is block.feed_in
    torch.testing.assert_close(apart, merged, atol=1e-4, rtol=1e-4)
