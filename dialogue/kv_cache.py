"""A preallocated KV cache for Hugging Face models, whose rows can be read in parts, copied and retired."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import Cache, DynamicLayer

Rows = slice | Tensor


class Copy(NamedTuple):
    """The keys and values of `length` tokens, from a slot of one row to a slot of another."""

    source: int
    source_slot: int
    row: int
    slot: int
    length: int


class _Window(DynamicLayer):
    """What one layer is shown of its keys and values. A `DynamicLayer` would copy them all at every step."""

    def __init__(self, tensors: Sequence[Tensor], rows: Rows, seen: slice) -> None:
        super().__init__()
        self._tensors, self._rows, self._first, self._end = tensors, rows, seen.start, seen.stop
        self.is_initialized = True

    def update(self, key_states: Tensor, value_states: Tensor, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        start, self._end = self._end, self._end + key_states.size(2)
        for tensor, new in zip(self._tensors, (key_states, value_states), strict=True):
            tensor[self._rows, :, start : self._end] = new
        keys, values = (tensor[self._rows, :, self._first : self._end] for tensor in self._tensors)
        return keys, values

    def get_seq_length(self) -> int:
        return int(self._end - self._first)


class KVCache:
    """Each layer's keys and then its values, as [rows, heads, slots, width]."""

    def __init__(self, tensors: list[Tensor]) -> None:
        self._tensors = tensors

    def __bool__(self) -> bool:
        return bool(self._tensors)

    def window(self, rows: Rows, seen: slice) -> Cache:
        """For one call of the model, which reads the `seen` slots of these rows and writes those that follow."""
        layers = zip(self._tensors[::2], self._tensors[1::2], strict=True)
        return Cache(layers=[_Window(layer, rows, seen) for layer in layers])

    def copy(self, copies: Sequence[Copy]) -> None:
        for tensor in self._tensors:
            _copy(tensor, tensor, copies)

    def resize(self, rows: int, slots: int, kept: Sequence[Copy]) -> None:
        """Start another batch with only what is `kept`. It goes layer by layer, so that two are never held whole."""
        for index, old in enumerate(self._tensors):
            self._tensors[index] = old.new_zeros(rows, old.size(1), slots, old.size(3))
            _copy(old, self._tensors[index], kept)

    def swap(self, ones: list[int], others: list[int]) -> None:
        before, after = (torch.tensor(rows, dtype=torch.long) for rows in (ones + others, others + ones))
        for tensor in self._tensors if ones else ():
            tensor[after] = tensor[before]


def _copy(old: Tensor, new: Tensor, copies: Sequence[Copy]) -> None:
    for source, start, row, slot, length in copies:
        new[row, :, slot : slot + length] = old[source, :, start : start + length]
