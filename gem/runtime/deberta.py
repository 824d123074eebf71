"""Quicker attention for DeBERTa-v3, the family of most NLI models. Only the rounding differs.

Each layer adds to the score of two tokens a term for their distance. The stock code projects all 512 distances for
every batch, and gathers each term by its index. Here they are projected once, and the terms are read off diagonals.
"""

from typing import Any

import torch
from torch import Tensor, nn


def _by_position(by_distance: Tensor) -> Tensor:
    """From [heads, n, 2n - 1], whose column n - 1 + d is for the token d places on, to [heads, n, n]."""
    heads, tokens, distances = by_distance.shape
    return by_distance.as_strided((heads, tokens, tokens), (tokens * distances, distances - 1, 1), tokens - 1)


class _Attention(nn.Module):
    def __init__(self, stock: Any, distances: Tensor, precision: torch.dtype) -> None:
        super().__init__()
        self.query, self.key, self.value = stock.query_proj, stock.key_proj, stock.value_proj
        self._heads, self._precision = stock.num_attention_heads, precision
        self._scale = (3 * stock.attention_head_size) ** -0.5
        self._distance_queries = self._split(self.query(distances) * self._scale)
        self._distance_keys = self._split(self.key(distances))

    def _split(self, hidden: Tensor) -> Tensor:
        """[..., heads, tokens, head width]"""
        return hidden.to(self._precision).unflatten(-1, (self._heads, -1)).transpose(-3, -2).contiguous()

    def forward(self, hidden: Tensor, mask: Tensor, *_: object, relative_pos: Tensor, **__: object) -> Any:
        """One text at a time, so that its scores stay in the processor's cache. Padding must be on the right."""
        slots, size = hidden.size(1), self._distance_keys.size(1)
        buckets = torch.cat([relative_pos[0, :, 0].flip(0), relative_pos[0, 0, 1:]])
        on, back = ((size // 2 + own).clamp(0, size - 1) for own in (buckets, -buckets))
        distance_keys, distance_queries = self._distance_keys[:, on].mT, self._distance_queries[:, back].mT
        parts = map(self._split, (self.query(hidden) * self._scale, self.key(hidden), self.value(hidden)))
        mixed = torch.zeros_like(hidden).unflatten(2, (self._heads, -1))
        for out, length, *own in zip(mixed, mask[:, 0, 0].sum(1).tolist(), *parts, strict=True):
            queries, keys, values = (part[:, :length] for part in own)
            near = slice(slots - length, slots + length - 1)
            scores = (queries @ keys.mT).add_(_by_position(queries @ distance_keys[..., near]))
            scores.add_(_by_position(keys @ distance_queries[..., near]).mT)
            out[:length] = (scores.softmax(2) @ values).transpose(0, 1)
        return mixed.flatten(2), None


@torch.no_grad()
def speed_up_deberta(model: nn.Module, precision: torch.dtype) -> None:
    """Any other model is left as it is."""
    encoder = getattr(getattr(model, "deberta", None), "encoder", None)
    config: Any = model.config
    if encoder and getattr(config, "share_att_key", False) and sorted(config.pos_att_type) == ["c2p", "p2c"]:
        for layer in encoder.layer:
            layer.attention.self = _Attention(layer.attention.self, encoder.get_rel_embedding(), precision)
