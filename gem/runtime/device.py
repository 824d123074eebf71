"""Where models run, and in what precision."""

import ctypes
import gc
import os
import platform
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache

import torch
from torch import nn


@dataclass(frozen=True)
class Device:
    where: torch.device
    precision: torch.dtype
    largest_weight: int = 0  # where linear layers are in 8-bit integers

    def computing(self) -> AbstractContextManager[object]:
        return torch.autocast(self.where.type, torch.bfloat16, enabled=self.precision == torch.bfloat16)

    def place(self, model: nn.Module) -> None:
        """Move a model here. Its frozen matrices take the working precision; all else stays in float32."""
        for module in model.modules():
            if isinstance(module, nn.Linear | nn.Embedding) and not module.weight.requires_grad:
                module.to(self.precision)
        model.to(self.where)

    def __str__(self) -> str:
        return f"{self.where.type}, {'int8' if self.largest_weight else str(self.precision).removeprefix('torch.')}"


EXACT = Device(torch.device("cpu"), torch.float32)


@cache
def best_device() -> Device:
    """A GPU if there is one. bfloat16 only where the hardware has it, since emulating it is slow."""
    for cache_size in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache_size, "128")  # kernels, one for each shape of input; the default keeps a gigabyte
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return Device(torch.device("cuda"), torch.bfloat16 if native else torch.float32)
    if torch.backends.mps.is_available():
        return Device(torch.device("mps"), torch.float32)
    return Device(torch.device("cpu"), torch.bfloat16) if torch.cpu._is_avx512_bf16_supported() else EXACT


@cache
def quickest_device() -> Device:
    """For models that neither learn nor are under test: 8-bit integers, on a processor that has kernels for them."""
    device = best_device()
    if device.where.type != "cpu" or not (torch.backends.mkldnn.is_available() and torch.cpu._is_avx2_supported()):
        return device
    # Without VNNI, two products are summed in 16 bits, which whole 8-bit weights would overflow.
    return replace(device, largest_weight=127 if torch.cpu._is_vnni_supported() else 63)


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
