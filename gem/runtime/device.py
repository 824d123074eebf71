"""Where models run, and in what precision."""

import ctypes
import gc
import os
import platform
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache

import torch
from torch import nn

from gem.runtime.int8 import Int8Linear


@dataclass(frozen=True)
class Device:
    """A processor or GPU, and the number format that models use on it."""

    where: torch.device
    precision: torch.dtype
    largest_weight: int = 0  # with 8-bit linear layers, the largest integer that a weight becomes; else 0

    def computing(self) -> AbstractContextManager[object]:
        return torch.autocast(self.where.type, torch.bfloat16, enabled=self.precision == torch.bfloat16)

    def move(self, model: nn.Module) -> None:
        """Move a model here. Its frozen matrices take the working precision; all else stays in float32."""
        for module in model.modules():
            if isinstance(module, nn.Linear | nn.Embedding) and not module.weight.requires_grad:
                module.to(self.precision)
        model.to(self.where)

    def __str__(self) -> str:
        return f"{self.where.type}, {'int8' if self.largest_weight else str(self.precision).removeprefix('torch.')}"


EXACT = Device(torch.device("cpu"), torch.float32)


@torch.no_grad()
def _check(device: Device) -> None:
    """Raise unless one linear layer gives nearly the same there as in float32. Its weights are the worst for int8."""
    chance = torch.Generator().manual_seed(0)
    layer = nn.utils.skip_init(nn.Linear, 64, 64, bias=False).requires_grad_(False)
    weight, rows = torch.randn(64, 64, generator=chance).sign(), torch.randn(64, 64, generator=chance)
    layer.weight.copy_(weight)
    if device.largest_weight:
        found = Int8Linear(layer, rows, device.largest_weight)(rows)
    else:
        found = layer.to(device.where, device.precision)(rows.to(device.where, device.precision))
    expected = rows @ weight.T
    if not (found.float().cpu() - expected).norm() < 0.05 * expected.norm():
        raise ArithmeticError("a trial computation came out wrong")


def _checked(choose: Callable[[], Device], what: str) -> Device:
    """The chosen device if it works, or else the processor in float32."""
    try:
        _check(device := choose())
    except Exception as error:  # a driver, a missing kernel and a changed operator each raise their own kind
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        print(f"{what} does not work here ({cause}). Using the processor in float32.", file=sys.stderr)
        return EXACT
    return device


def _has_avx512() -> bool:
    """Unless ATEN_CPU_CAPABILITY holds torch to less."""
    return torch.backends.cpu.get_cpu_capability() == "AVX512"


def _floating_point_device() -> Device:
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return Device(torch.device("cuda"), torch.bfloat16 if native else torch.float32)
    if torch.backends.mps.is_available():
        return Device(torch.device("mps"), torch.float32)
    native = _has_avx512() and torch.cpu._is_avx512_bf16_supported()
    return Device(torch.device("cpu"), torch.bfloat16) if native else EXACT


@cache
def best_device() -> Device:
    """A GPU if there is one that works. bfloat16 only where the hardware has it, since emulating it is slow."""
    for cache_size in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache_size, "128")  # kernels, one for each shape of input; the default keeps a gigabyte
    return _checked(_floating_point_device, "The GPU or bfloat16")


@cache
def quickest_device() -> Device:
    """For models that neither learn nor are under test: 8-bit integers, on a processor that has kernels for them."""
    device = best_device()
    has_kernels = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    if device.where.type != "cpu" or not has_kernels:
        return device
    # Without VNNI, two products are summed in 16 bits, which whole 8-bit weights would overflow.
    return _checked(
        lambda: replace(device, largest_weight=127 if _has_avx512() and torch.cpu._is_vnni_supported() else 63), "int8"
    )


@cache
def _cores() -> int:
    return torch.get_num_threads()


def share_cores(workers: int) -> None:
    """Use one worker's share of this machine. Threads that outnumber the cores wait on each other at every step."""
    torch.set_num_threads(max(1, _cores() // workers))


def release_memory() -> None:
    """Between pieces of a long job. The GNU allocator would keep every gap that tensors of changing sizes leave."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
