"""GEM as it is before training: built from any size of GPT-2."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from data.errors import UserError
from data.files.io import read_json
from gem.model import Config, Gem
from gem.runtime.hub import WEIGHTS

_BLOCK_PARTS = {
    "attention_norm": "ln_1",
    "attention_in": "attn.c_attn",
    "attention_out": "attn.c_proj",
    "feed_norm": "ln_2",
    "feed_in": "mlp.c_fc",
    "feed_out": "mlp.c_proj",
}


def read_tensors(path: Path) -> dict[str, Tensor]:
    try:
        return load_file(path)
    except (SafetensorError, OSError) as error:
        raise UserError(f"{path}: not a whole safetensors file ({error}). Fetch or train it again.") from None


def empty_gem(base: Path) -> Gem:
    """A model of the size of the GPT-2 in `base`, with no storage behind its weights yet."""
    config = read_json(base / "config.json")
    if config.get("model_type") != "gpt2":
        raise UserError(f"{base}: GEM is built on GPT-2, but this model is of type {config.get('model_type')!r}.")
    shape = Config(*(config[key] for key in ("vocab_size", "n_positions", "n_embd", "n_layer", "n_head")))
    with torch.device("meta"):
        return Gem(shape)


def from_gpt2(base: Path) -> Gem:
    """Both Transformers start as copies of GPT-2, and the past embedding as zeros."""
    model = empty_gem(base)
    gpt2 = {name.removeprefix("transformer."): value.float() for name, value in read_tensors(base / WEIGHTS).items()}
    state = {"tokens.weight": gpt2["wte.weight"], "past": torch.zeros(model.shape.width)}
    for kind in ("weight", "bias"):
        state[f"final_norm.{kind}"] = gpt2[f"ln_f.{kind}"].clone()
    for side, transformer in (("text", model.text), ("target", model.target)):
        state[f"{side}.positions.weight"] = gpt2["wpe.weight"][: transformer.positions.num_embeddings].clone()
        for name, _ in transformer.blocks.named_parameters():
            layer, part, kind = name.split(".")
            stored = gpt2[f"h.{layer}.{_BLOCK_PARTS[part]}.{kind}"]  # GPT-2 stores its matrices transposed
            state[f"{side}.blocks.{name}"] = stored.t().clone(memory_format=torch.contiguous_format)
    model.load_state_dict(state, assign=True)
    return model


def reset_target_encoder(model: Gem) -> None:
    """The paper's start for the target encoder: normal weights with a deviation of 0.02."""
    for module in model.target.modules():
        if isinstance(module, nn.LayerNorm):
            module.reset_parameters()
        elif isinstance(module, nn.Linear | nn.Embedding):
            nn.init.normal_(module.weight, std=0.02)
        if isinstance(module, nn.Linear):
            nn.init.zeros_(module.bias)
