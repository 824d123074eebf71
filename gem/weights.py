"""Moving weights between a model and its files."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import save_file
from torch import Tensor, nn

from data.errors import UserError
from data.files.io import publishing
from data.targets import Targets
from gem.bases import empty_gem, from_gpt2, read_tensors
from gem.checkpoints import WEIGHTS, read_checkpoint
from gem.lora import add_lora, merge_lora
from gem.model import Gem
from gem.runtime import hub
from gem.runtime.device import Device, quickest_device
from gem.runtime.int8 import TRIAL_TEXT, quantise
from gem.samples import Continuation, Sample
from gem.scoring import predict
from gem.tokenizer import Tokenizer


@dataclass(frozen=True)
class LoadedGem:
    model: Gem
    tokenizer: Tokenizer
    device: Device


def write_tensors(path: Path, tensors: dict[str, Tensor]) -> None:
    with publishing(path) as partial:
        try:
            save_file({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}, partial)
        except SafetensorError as error:
            raise OSError(f"{path}: {error}") from None
        partial.chmod(path.parent.stat().st_mode & 0o666)  # the library keeps it from those who share the folder


def trained_weights(model: Gem) -> dict[str, Tensor]:
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


def trainable_gem(checkpoint: Path) -> Gem:
    """A checkpoint's model in float32, with its low-rank changes still apart from GPT-2's weights."""
    described, stored = read_checkpoint(checkpoint), read_tensors(checkpoint / WEIGHTS)
    model = from_gpt2(hub.locate(described.base))
    if described.rank:
        add_lora(model, described.rank)
    if {n: w.shape for n, w in stored.items()} != {n: w.shape for n, w in trained_weights(model).items()}:
        raise UserError(f"{checkpoint / WEIGHTS}: these weights do not fit {described.base} at rank {described.rank}.")
    if not all(weight.isfinite().all() for weight in stored.values()):
        raise UserError(f"{checkpoint / WEIGHTS}: some weights are not numbers. Fetch or train it again.")
    model.load_state_dict(stored, strict=False)
    return model


def merged_gem(checkpoint: Path) -> Gem:
    model = trainable_gem(checkpoint)
    merge_lora(model)
    return model


def store_merged(checkpoint: Path, path: Path) -> None:
    write_tensors(path, merged_gem(checkpoint).state_dict())


def _quantise(model: Gem, tokenizer: Tokenizer, largest_weight: int) -> None:
    model.head = nn.Linear(model.shape.width, model.shape.vocabulary, bias=False, device="meta")
    # Embeddings have a large part in common, which adds the same to every logit.
    model.head.weight = nn.Parameter(model.tokens.weight - model.tokens.weight.mean(0), requires_grad=False)
    targets = tokenizer.targets(Targets(tuple(TRIAL_TEXT.split()[::2])), model.target.positions.num_embeddings)
    sample = Sample(tokenizer.context(TRIAL_TEXT, 40), [Continuation(targets, tokenizer.present(TRIAL_TEXT), 1)])
    quantise(model, lambda: predict(model, [sample]), largest_weight)


def load_gem(checkpoint: Path, merged: Path | None = None, device: Device | None = None) -> LoadedGem:
    """A model ready to decode. `merged`, from `store_merged`, saves the work of merging again."""
    base, device = hub.locate(read_checkpoint(checkpoint).base), device or quickest_device()
    if merged:
        model = empty_gem(base)
        model.load_state_dict(read_tensors(merged), assign=True)
    else:
        with torch.no_grad():
            model = merged_gem(checkpoint)
    tokenizer = Tokenizer(base)
    if device.largest_weight:
        _quantise(model, tokenizer, device.largest_weight)
    device.place(model.requires_grad_(False))
    return LoadedGem(model, tokenizer, device)
