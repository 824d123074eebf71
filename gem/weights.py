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
from gem.bases import from_base, read_tensors, reset_target_encoder
from gem.checkpoints import WEIGHTS, read_checkpoint
from gem.lora import add_lora, merge_lora
from gem.model import Gem
from gem.runtime import hub
from gem.runtime.device import Device, quickest_device
from gem.runtime.int8 import CALIBRATION_TEXT, quantise
from gem.samples import TARGET_TOKENS, Continuation, Sample
from gem.scoring import predict
from gem.tokenizer import Tokenizer


@dataclass(frozen=True)
class LoadedGem:
    model: Gem
    tokenizer: Tokenizer
    device: Device
    cues: tuple[str, ...]


def write_tensors(path: Path, tensors: dict[str, Tensor]) -> None:
    with publishing(path) as partial:
        try:
            save_file({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}, partial)
        except SafetensorError as error:
            raise OSError(f"{path}: {error}") from None
        partial.chmod(path.parent.stat().st_mode & 0o666)  # the library keeps it from those who share the folder


def trained_weights(model: Gem) -> dict[str, Tensor]:
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


def untrained_gem(base: Path, rank: int, seed: int = 0, precision: torch.dtype = torch.float32) -> Gem:
    """With a rank, the base under LoRA. With none, the paper's start: a target encoder with random weights."""
    model = from_base(base, precision if rank else torch.float32)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        if rank:
            add_lora(model, rank)
        else:
            reset_target_encoder(model)
    return model


def trainable_gem(checkpoint: Path, precision: torch.dtype = torch.float32) -> Gem:
    """A checkpoint's model, with its low-rank changes still apart from the base's matrices."""
    described, stored = read_checkpoint(checkpoint), read_tensors(checkpoint / WEIGHTS)
    model = untrained_gem(hub.locate(described.base), described.rank, precision=precision)
    if {n: w.shape for n, w in stored.items()} != {n: w.shape for n, w in trained_weights(model).items()}:
        raise UserError(f"{checkpoint / WEIGHTS}: these weights do not fit {described.base} at rank {described.rank}.")
    if not all(weight.isfinite().all() for weight in stored.values()):
        raise UserError(f"{checkpoint / WEIGHTS}: some weights are not numbers. Fetch or train it again.")
    model.load_state_dict(stored, strict=False)
    return model


def _quantise(model: Gem, tokenizer: Tokenizer, largest_weight: int) -> None:
    model.head = nn.Linear(model.config.width, model.config.vocabulary, bias=False, device="meta")
    # Embeddings have a large part in common, which adds the same to every logit.
    model.head.weight = nn.Parameter(model.tokens.weight - model.tokens.weight.mean(0), requires_grad=False)
    targets = tokenizer.targets(Targets(tuple(CALIBRATION_TEXT.split()[::4])), TARGET_TOKENS)
    sample = Sample(
        tokenizer.context(CALIBRATION_TEXT, 40), [Continuation(targets, tokenizer.present(CALIBRATION_TEXT), 1)]
    )
    quantise(model, lambda: predict(model, [sample]), largest_weight)


def load_gem(checkpoint: Path, device: Device | None = None) -> LoadedGem:
    """A checkpoint's model, ready to decode."""
    described, device = read_checkpoint(checkpoint), device or quickest_device()
    model = trainable_gem(checkpoint, torch.float16 if device.largest_weight else torch.float32)
    merge_lora(model)
    tokenizer = Tokenizer(hub.locate(described.base))
    if device.largest_weight:
        model.tokens.float()
        _quantise(model, tokenizer, device.largest_weight)
    device.move(model.requires_grad_(False))
    return LoadedGem(model, tokenizer, device, described.cues)
