"""Low-rank changes to GEM's linear layers: all that a compact checkpoint needs to store."""

import torch
from torch import Tensor, nn

from gem.model import Gem


class LoRA(nn.Module):
    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(rank, base.in_features) / base.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, hidden: Tensor) -> Tensor:
        changed = self.base(hidden)
        hidden, down, up = (part.to(changed.dtype) for part in (hidden, self.down, self.up))
        return changed.addmm_(hidden @ down.t(), up.t())


def add_lora(model: Gem, rank: int) -> None:
    """Freeze GPT-2's matrices. The changes, the norms, the past embedding and the target positions still learn."""
    model.text.positions.requires_grad_(False)
    for name, module in list(model.named_modules()):
        if isinstance(module, nn.Linear):
            model.set_submodule(name, LoRA(module.requires_grad_(False), rank))


@torch.no_grad()
def merge_lora(model: Gem) -> None:
    for name, module in list(model.named_modules()):
        if isinstance(module, LoRA):
            module.base.weight.addmm_(module.up, module.down)
            model.set_submodule(name, module.base)
