"""Where models run, and in what precision."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache

import torch
from torch import nn


@dataclass(frozen=True)
class Device:
    where: torch.device
    precision: torch.dtype

    def computing(self) -> AbstractContextManager[object]:
        return torch.autocast(self.where.type, torch.bfloat16, enabled=self.precision == torch.bfloat16)

    def place(self, model: nn.Module) -> None:
        """Move a model here. Its frozen matrices take the working precision; all else stays in float32."""
        for module in model.modules():
            if isinstance(module, nn.Linear | nn.Embedding) and not module.weight.requires_grad:
                module.to(self.precision)
        model.to(self.where)

    def __str__(self) -> str:
        return f"{self.where.type}, {str(self.precision).removeprefix('torch.')}"


EXACT = Device(torch.device("cpu"), torch.float32)


@cache
def best_device() -> Device:
    """A GPU if there is one. bfloat16 only where the hardware has it, since emulating it is slow."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return Device(torch.device("cuda"), torch.bfloat16 if native else torch.float32)
    if torch.backends.mps.is_available():
        return Device(torch.device("mps"), torch.float32)
    return Device(torch.device("cpu"), torch.bfloat16) if torch.cpu._is_avx512_bf16_supported() else EXACT
