"""Linear layers in 8-bit integers, for x86 processors.

Each token has a scale of its own, so its result does not depend on its batch. A few channels of a Transformer are far
larger than the rest and would set that scale, so calibration finds them, and their size is moved into the weights.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from gem.model import CACHED_TOKENS

CALIBRATION_TEXT = (
    "Lake Ohrid lies on the border between North Macedonia and Albania, and is over a million years old. "
    "Clara Schumann (13 September 1819 – 20 May 1896) was a German pianist, composer and teacher who toured Europe "
    'for 61 years. The film was released by Universal Pictures in 1982, and its song "Home" won two awards.'
)

_ZERO = 128  # inputs are unsigned: oneDNN has fast kernels only for those


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear, inputs: Tensor, largest_weight: int) -> None:
        """`inputs` are some that the layer has had: [tokens, width]."""
        super().__init__()
        weight, centre = linear.weight.to(torch.float32, copy=True), inputs.median(0).values
        centred = inputs - centre
        spread = (centred / centred.norm(dim=1, keepdim=True).clamp_min(1e-6)).norm(dim=0)
        # A channel that calibration left idle may not stay so.
        size = (
            spread.clamp_min(spread.mean() / 2 + 1e-6) / weight[:4096].square().sum(0).sqrt().clamp_min(1e-6)
        ).sqrt()
        self._calibration, self._shift = 1 / size, -centre / size
        self._bias = weight @ centre + (0 if linear.bias is None else linear.bias.float())
        weight *= size
        self._scales = torch.maximum(weight.amax(1), -weight.amin(1)).clamp_min(1e-12) / largest_weight
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        whole = weight.div_(self._scales[:, None]).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(whole, [64, linear.in_features])

    def _multiply(self, rows: Tensor, out: Tensor) -> None:
        rows = torch.addcmul(self._shift, rows.float(), self._calibration)
        steps = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).div_(127).add_(1e-12)
        # oneDNN compiles and keeps a kernel for every shape that it meets, so it is shown only a few.
        unit = 8 if len(rows) <= 32 else 16 if len(rows) <= 128 else 32
        whole = rows.new_empty(-(-len(rows) // unit) * unit, rows.size(1), dtype=torch.uint8)
        whole[: len(rows)] = rows.div_(steps).add_(_ZERO + 0.5)
        product = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, _ZERO, self._packed, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        torch.addcmul(self._bias, product[: len(rows)], steps, out=out)

    def forward(self, hidden: Tensor) -> Tensor:
        rows = hidden.flatten(0, -2)
        out = rows.new_empty(len(rows), len(self._bias), dtype=torch.float32)
        for start in range(0, len(rows), CACHED_TOKENS):
            self._multiply(rows[start : start + CACHED_TOKENS], out[start : start + CACHED_TOKENS])
        return out.view(*hidden.shape[:-1], len(self._bias))


class _Calibrating(nn.Module):
    """Notes its inputs. Its weights stay as they were stored, so that no whole model is ever held in float32."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear, self.inputs = linear, [torch.empty(0, linear.in_features)]

    def forward(self, hidden: Tensor) -> Tensor:
        self.inputs.append(hidden.flatten(0, -2).float())
        bias = self.linear.bias
        return functional.linear(hidden, self.linear.weight.float(), None if bias is None else bias.float())


@torch.no_grad()
def quantise(model: nn.Module, calibrate: Callable[[], object], largest_weight: int) -> None:
    """Replace the linear layers that `calibrate` runs on every token. A classifier's head is small, and stays exact."""
    names: dict[nn.Linear, list[str]] = {}  # a layer may be shared, and stays so
    for name, module in model.named_modules(remove_duplicate=False):
        if isinstance(module, nn.Linear):
            names.setdefault(module, []).append(name)

    def install(layer: nn.Module, under: list[str]) -> None:
        for name in under:
            model.set_submodule(name, layer)

    layers = [(_Calibrating(linear), under) for linear, under in names.items()]
    names.clear()
    for layer, under in layers:
        install(layer, under)
    calibrate()
    while layers:
        layer, under = layers.pop()
        linear, inputs = layer.linear, torch.cat(layer.inputs)
        worthwhile = len(inputs) > 1 and linear.out_features > 64
        install(Int8Linear(linear, inputs, largest_weight) if worthwhile else linear.float(), under)
    for weight in model.parameters():
        weight.data = weight.data.clone()  # one view of the file would keep all its pages in memory
