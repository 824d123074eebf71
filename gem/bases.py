"""GEM as it is before training: built from a base model of the GPT-2 or the Llama family, such as SmolLM2."""

from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from data.errors import UserError
from data.files.io import read_json
from gem.model import Config, Gem
from gem.runtime.hub import WEIGHTS

Tensors = dict[str, Tensor]

_GPT2_PARTS = {
    "attention_norm": "ln_1",
    "attention_in": "attn.c_attn",
    "attention_out": "attn.c_proj",
    "feed_norm": "ln_2",
    "feed_in": "mlp.c_fc",
    "feed_out": "mlp.c_proj",
}
_LLAMA_PARTS = {
    "attention_norm": ["input_layernorm"],
    "attention_in": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "attention_out": ["self_attn.o_proj"],
    "feed_norm": ["post_attention_layernorm"],
    "feed_in": ["mlp.gate_proj", "mlp.up_proj"],
    "feed_out": ["mlp.down_proj"],
}


def read_tensors(path: Path) -> Tensors:
    try:
        return load_file(path)
    except (SafetensorError, OSError) as error:
        raise UserError(f"{path}: not a whole safetensors file ({error}). Fetch or train it again.") from None


def read_config(base: Path) -> Config:
    given = read_json(base / "config.json")
    if given.get("model_type") == "gpt2":
        width, heads = given["n_embd"], given["n_head"]
        sizes = given["vocab_size"], given["n_positions"], width, given.get("n_inner") or 4 * width, given["n_layer"]
        return Config(*sizes, heads, heads, given.get("layer_norm_epsilon", 1e-5))
    if given.get("model_type") != "llama":
        raise UserError(f"{base}: GEM is built on GPT-2 or SmolLM2, but this is of type {given.get('model_type')!r}.")
    rope = given.get("rope_parameters") or given
    scaled = given.get("rope_scaling") or rope.get("rope_type", "default") != "default"
    if scaled or given.get("attention_bias") or given.get("mlp_bias") or not given.get("tie_word_embeddings"):
        raise UserError(f"{base}: GEM needs a Llama like SmolLM2, with tied embeddings, plain RoPE and no biases.")
    names = "vocab_size max_position_embeddings hidden_size intermediate_size num_hidden_layers num_attention_heads"
    keys = (*names.split(), "num_key_value_heads", "rms_norm_eps")
    return Config(*(given[key] for key in keys), rope["rope_theta"])  # type: ignore[call-arg]


def _gpt2_weights(stored: Tensors, model: Gem) -> Iterator[tuple[str, Tensor]]:
    stored = {name.removeprefix("transformer."): value for name, value in stored.items()}
    yield "tokens.weight", stored["wte.weight"]
    yield "text.positions.weight", stored["wpe.weight"]
    for kind in ("weight", "bias"):
        yield f"final_norm.{kind}", stored[f"ln_f.{kind}"]
    for name, _ in model.text.blocks.named_parameters():
        layer, part, kind = name.split(".")
        yield f"text.blocks.{name}", stored[f"h.{layer}.{_GPT2_PARTS[part]}.{kind}"].t()  # it stores them transposed


def _llama_weights(stored: Tensors, model: Gem) -> Iterator[tuple[str, Tensor]]:
    def read(layer: str, part: str) -> Tensor:
        weight = stored[f"model.layers.{layer}.{part}.weight"]
        if not part.endswith(("q_proj", "k_proj")):
            return weight
        # A head's two halves are the pairs that turn together. Side by side, a pair is one complex number.
        return weight.unflatten(0, (-1, 2, model.config.head_width // 2)).transpose(1, 2).flatten(0, 2)

    yield "tokens.weight", stored["model.embed_tokens.weight"]
    yield "final_norm.weight", stored["model.norm.weight"]
    for name, _ in model.text.blocks.named_parameters():
        layer, part, _ = name.split(".")
        yield f"text.blocks.{name}", torch.cat([read(layer, piece) for piece in _LLAMA_PARTS[part]])


def from_base(base: Path, precision: torch.dtype = torch.float32) -> Gem:
    """Both Transformers start as the base, and share its matrices, which take `precision`. The past embedding is 0."""
    with torch.device("meta"):
        model = Gem(read_config(base))
    stored: Tensors = {}
    for path in sorted(base.glob("model-*-of-*.safetensors")) or [base / WEIGHTS]:
        stored |= read_tensors(path)
    state = {"past": torch.zeros(model.config.width)}
    for name, weight in (_llama_weights if model.config.is_llama else _gpt2_weights)(stored, model):
        is_matrix = weight.dim() == 2 and "positions" not in name
        state[name] = weight.to(
            precision if is_matrix else torch.float32, memory_format=torch.contiguous_format, copy=True
        )
    for name, weight in model.target.named_parameters():
        own = state[f"text.{name}"][: len(weight)]
        state[f"target.{name}"] = own.clone() if "norm" in name or "positions" in name else own
    model.load_state_dict(state, assign=True)
    for name, module in model.text.named_modules():
        if isinstance(module, nn.Linear):
            model.target.set_submodule(name, module)
    return model


def reset_target_encoder(model: Gem) -> None:
    """The paper's start for the target encoder: weights of its own, normal with a deviation of 0.02."""
    for name, module in list(model.target.named_modules()):
        if isinstance(module, nn.LayerNorm | nn.RMSNorm):
            module.reset_parameters()
        elif isinstance(module, nn.Embedding):
            nn.init.normal_(module.weight, std=0.02)
        elif isinstance(module, nn.Linear):
            fresh = nn.Linear(module.in_features, module.out_features, module.bias is not None)
            nn.init.normal_(fresh.weight, std=0.02)
            if fresh.bias is not None:
                nn.init.zeros_(fresh.bias)
            model.target.set_submodule(name, fresh)
