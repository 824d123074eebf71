"""LoRA: low-rank changes to GEM's linear layers, which are all that a compact checkpoint needs to store."""

import torch
from torch import Tensor, nn

from gem.model import Gem


class LoRA(nn.Module):
    """A frozen layer, plus the product of two thin matrices."""

    def __init__(self, base: nn.Module, inputs: int, outputs: int, rank: int) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, hidden: Tensor) -> Tensor:
        changed = self.base(hidden)
        thin = hidden.to(changed.dtype) @ self.down.to(changed.dtype).t()
        return changed.addmm_(thin.to(changed.dtype), self.up.to(changed.dtype).t())


def add_lora(model: Gem, rank: int) -> None:
    """Freeze the base's matrices. The changes, the norms, the past embedding and the target positions still learn."""
    if model.text.positions:
        model.text.positions.requires_grad_(False)
    for name, module in list(model.named_modules(remove_duplicate=False)):
        if isinstance(module, nn.Linear):
            model.set_submodule(name, LoRA(module.requires_grad_(False), module.in_features, module.out_features, rank))


@torch.no_grad()
def merge_lora(model: Gem) -> None:
    """Fold the decoder's changes into the base's matrices, so that writing pays nothing for them.

    The target encoder goes on sharing those matrices, which halves the memory. Its own change now undoes the decoder's.
    """
    for name, text in list(model.text.named_modules()):
        if isinstance(text, LoRA):
            target, base = model.target.get_submodule(name), text.base
            assert isinstance(target, LoRA) and isinstance(base, nn.Linear)
            base.weight.copy_(torch.addmm(base.weight.float(), text.up, text.down))
            target.down = nn.Parameter(torch.cat([target.down, text.down]))
            target.up = nn.Parameter(torch.cat([target.up, -text.up], dim=1))
            model.text.set_submodule(name, base)
