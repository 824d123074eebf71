"""The writer beside the same model reading each text whole, on small random models."""

from dataclasses import replace
from random import Random

import pytest
import torch
import transformers
from tokenizers import Tokenizer, models

from dialogue.writer import Writer
from gem.runtime.device import best_device

SIZE = {"vocab_size": 24, "num_hidden_layers": 2, "num_attention_heads": 4, "hidden_size": 32, "initializer_range": 0.5}
TOKENS = {"bos_token_id": 0, "eos_token_id": 0}
GROUPED = SIZE | TOKENS | {"intermediate_size": 32, "num_key_value_heads": 2}
CONFIGS = {
    "rotary": lambda: transformers.LlamaConfig(**GROUPED),
    "learned positions": lambda: transformers.GPT2Config(**SIZE, **TOKENS),
    "sliding window": lambda: transformers.MistralConfig(**GROUPED, sliding_window=6),
}
ENDS = {0, 1, 2}


def random_writer(kind, folder):
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(CONFIGS[kind]()).save_pretrained(folder)
    tokenizer = Tokenizer(models.WordLevel({str(token): token for token in range(24)}, "0"))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="0").save_pretrained(folder)
    return Writer(str(folder), replace(best_device(), precision=torch.float32))


def greedy(step, rows, logits):
    return logits.argmax(1)


@pytest.mark.parametrize("kind", CONFIGS)
def test_it_writes_what_the_model_writes_for_each_prompt_alone(kind, tmp_path, monkeypatch):
    monkeypatch.setattr("dialogue.writer.PREFILL_TOKENS", 40)
    writer, random, lengths = random_writer(kind, tmp_path), Random(0), set()

    def some(count):
        return random.choices(range(3, 24), k=count)

    @torch.no_grad()
    def plainly(prompt, steps):
        written = []
        while len(written) < steps and ENDS.isdisjoint(written):
            logits = writer.model(torch.tensor([prompt + written], device=writer.device.where)).logits
            written.append(logits[0, -1].argmax().item())
        return written

    opening, middle = some(10), some(12)
    prompts = [opening + middle + some(n) for n in (0, 0, 3)] + [opening + some(n) for n in (1, 9)]
    prompts += [some(1), some(30)]
    for _ in range(4):
        steps = [random.randint(1, 7) for _ in prompts]
        written = writer.write(prompts, steps, greedy, ENDS)
        assert written == list(map(plainly, prompts, steps))
        lengths |= {(len(tokens) == most, tokens[-1] in ENDS) for tokens, most in zip(written, steps, strict=True)}
        # Rows go on from all, some or none of their reply, in another order, and one is new.
        said = (prompt + reply[: random.randint(0, 7)] for prompt, reply in zip(prompts, written, strict=True))
        prompts = [tokens + some(random.randint(0, 9)) for tokens in said]
        prompts = [*random.sample(prompts, 6), opening + some(4)]
    assert {(True, False), (False, True)} <= lengths


def test_no_opening_is_read_twice_and_no_row_after_its_end(tmp_path):
    writer, read = random_writer("rotary", tmp_path), []
    writer.model.get_input_embeddings().register_forward_hook(lambda _, given, __: read.append(given[0].numel()))
    prompts = [[*range(3, 23), last] for last in (3, 4, 5)]
    written = writer.write(prompts, [1, 2, 4], greedy, set())
    assert read == [21, 2, 2, 1, 1]
    read.clear()
    writer.write([prompts[2] + written[2] + [7]], [1], greedy, set())
    assert read == [2]
