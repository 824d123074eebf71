"""GEM: the architecture of section 3.2 of the paper, on a base of the GPT-2 or the Llama family.

A batch has one row for each context. A row holds the context's tokens and those of every sentence written
from it. Each token has a set of owners: the sentences that it is part of. One rule then gives all the attention:
a token sees the earlier tokens of its row that all its own owners own. So whatever sentences have in common is
computed once. Target words enter the row first and the context second, so neither sees the other, and the present
text sees both.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

ROW_SENTENCES = 62  # a set of owners is an integer, with a bit for each sentence of the row
PADDING, SHARED = 0, -1  # no bit, and every bit
TARGET_POSITIONS = 256
CACHED_TOKENS = 192  # so many at a time stay in a processor's cache
FEW_SLOTS = 24  # as in a step of decoding


@dataclass(frozen=True)
class Config:
    """The sizes of a base model. One with a `rope_base` is a Llama: rotary positions, RMSNorm, gates and no biases."""

    vocabulary: int
    positions: int
    width: int
    feed_width: int
    layers: int
    heads: int
    key_heads: int  # fewer than `heads` where several queries share a key and a value
    norm_epsilon: float
    rope_base: float = 0

    @property
    def is_llama(self) -> bool:
        return self.rope_base > 0

    @property
    def head_width(self) -> int:
        return self.width // self.heads

    def norm(self) -> nn.Module:
        return (nn.RMSNorm if self.is_llama else nn.LayerNorm)(self.width, self.norm_epsilon)

    def starts(self, context: int, targets: int) -> tuple[int, int]:
        """The first positions of the target words and of the present text, given the two inputs' lengths.

        GPT-2's target encoder has a table of positions of its own. Rotary positions have no table, so there the
        target words, less their hidden start token, take the positions between the context and the text.
        """
        return (context - 1, context + max(0, targets - 1)) if self.is_llama else (0, context)


@dataclass(frozen=True)
class Span:
    tokens: Sequence[int]
    owners: int
    start: int = 0  # the first token's position


@dataclass(frozen=True)
class Stream:
    """Tokens are kept flat, so that only attention pays for padding."""

    tokens: Tensor  # [tokens]
    positions: Tensor  # [tokens]
    owners: Tensor  # [rows, slots]; the slots that are not PADDING hold the tokens, in order

    @staticmethod
    def pack(rows: Sequence[Sequence[Span]], device: torch.device) -> "Stream":
        owners = [[span.owners for span in row for _ in span.tokens] for row in rows]
        slots = max(1, *map(len, owners))
        spans = [span for row in rows for span in row]
        columns = (
            [token for span in spans for token in span.tokens],
            [span.start + offset for span in spans for offset in range(len(span.tokens))],
            [row + [PADDING] * (slots - len(row)) for row in owners],
        )
        return Stream(*(torch.tensor(column, dtype=torch.long, device=device) for column in columns))


class KVCache:
    """The keys and values of every layer.

    It grows `block` slots at a time, and attention runs over the empty ones too. For decoding that is far quicker than
    a view of the used part, which the processor's kernels would copy, and compile anew, at every step.
    """

    def __init__(self, block: int = 1) -> None:
        self._block, self.used = block, 0
        self.owners: Tensor | None = None  # [rows, slots]
        self._layers: dict[int, Tensor] = {}  # [2, rows, key heads, slots, head width]

    def admit(self, owners: Tensor) -> Tensor:
        """Make room for new slots, and answer what each may see: [rows, 1, new slots, all slots]."""
        before, self.used = self.used, self.used + owners.size(1)
        known = owners if self.owners is None else torch.cat([self.owners[:, :before], owners], dim=1)
        self.owners = functional.pad(known, (0, -self.used % self._block), value=PADDING)
        visible = owners[:, :, None] & ~self.owners[:, None] == 0
        return visible.tril(before)[:, None]

    def extend(self, layer: int, new: Tensor) -> Tensor:
        """Store one layer's keys and values for the slots last admitted, and answer all that it holds."""
        assert self.owners is not None
        held, slots = self._layers.get(layer, new[:, :, :, :0]), self.owners.size(1)
        if held.size(3) < slots:
            held = self._layers[layer] = functional.pad(held, (0, 0, 0, slots - held.size(3))).contiguous()
        held[:, :, :, self.used - new.size(3) : self.used] = new
        return held

    def keep(self, rows: list[int]) -> None:
        """Forget the other rows, whose sentences are finished."""
        assert self.owners is not None
        self.owners = self.owners[rows]
        for layer, held in self._layers.items():
            self._layers[layer] = held[:, rows]


def _rotation(config: Config, positions: Tensor) -> Tensor:
    """Rotary positions as unit complex numbers: [tokens, 1, head width / 2]."""
    steps = torch.arange(0, config.head_width, 2, device=positions.device) / config.head_width
    angles = positions[:, None, None] * config.rope_base**-steps
    return torch.polar(torch.ones_like(angles), angles)


def _attend(queries: Tensor, held: Tensor, bias: Tensor) -> Tensor:
    """Queries are [rows, heads, slots, head width]. Answers [rows * slots, width].

    Written out, this is twice as fast on a CPU as the fused kernel is at these lengths.
    """
    keys, values = held.unbind()
    grouped = (queries * queries.size(3) ** -0.5).reshape(*keys.shape[:2], -1, queries.size(3))
    scores = (grouped @ keys.transpose(2, 3)).view(*queries.shape[:3], -1) + bias
    mixed = (scores.softmax(3).view(*grouped.shape[:3], -1) @ values).view(queries.shape)
    return mixed.transpose(1, 2).flatten(2).flatten(0, 1)


@dataclass(frozen=True)
class Attention:
    """Attention for one stream, over itself and the KV cache."""

    config: Config
    cache: KVCache
    filled: Tensor  # [tokens], indices into the flattened slots
    bias: Tensor  # [rows, 1, new slots, all slots]; minus infinity hides a slot
    rotation: Tensor | None

    def _rotated(self, heads: Tensor) -> Tensor:
        """Queries and keys turn by their position, in pairs of neighbouring channels. Values stay."""
        if self.rotation is None:
            return heads
        turning, values = heads.split([self.config.heads + self.config.key_heads, self.config.key_heads], dim=1)
        pairs = torch.view_as_complex(turning.float().unflatten(2, (-1, 2)))
        return torch.cat([torch.view_as_real(pairs * self.rotation).flatten(2).to(values.dtype), values], dim=1)

    def remember(self, layer: int, projected: Tensor) -> tuple[Tensor, Tensor]:
        """Store the stream's keys and values. Answers its queries, and all the keys and values of the layer."""
        config, (rows, _, slots, _) = self.config, self.bias.shape
        padded = self._rotated(projected.unflatten(1, (-1, config.head_width))).to(self.bias.dtype)
        if len(padded) < rows * slots:
            padded = padded.new_zeros(rows * slots, *padded.shape[1:]).index_copy_(0, self.filled, padded)
        queries, new = padded.unflatten(0, (rows, slots)).transpose(1, 2).tensor_split([config.heads], dim=1)
        return queries, self.cache.extend(layer, new.unflatten(1, (2, -1)).transpose(0, 1))

    def __call__(self, layer: int, projected: Tensor) -> Tensor:
        queries, held = self.remember(layer, projected)
        if not queries.is_cpu or (slots := queries.size(2)) <= FEW_SLOTS:
            return _attend(queries, held, self.bias).index_select(0, self.filled)
        # Row by row, long rows need no padding, and their scores stay in the processor's cache.
        lengths, before = (self.filled // slots).bincount(minlength=len(queries)).tolist(), self.cache.used - slots
        rows = zip(lengths, queries.split(1), held.split(1, dim=1), self.bias.split(1), strict=True)
        return torch.cat(
            [_attend(q[:, :, :n], h[..., : before + n, :], b[..., :n, : before + n]) for n, q, h, b in rows if n]
        )


class Block(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.gated, width, bias = config.is_llama, config.width, not config.is_llama
        self.attention_norm = config.norm()
        self.attention_in = nn.Linear(width, width + 2 * config.key_heads * config.head_width, bias)
        self.attention_out = nn.Linear(width, width, bias)
        self.feed_norm = config.norm()
        self.feed_in = nn.Linear(width, config.feed_width * (2 if self.gated else 1), bias)
        self.feed_out = nn.Linear(config.feed_width, width, bias)

    def project(self, hidden: Tensor) -> Tensor:
        return self.attention_in(self.attention_norm(hidden))

    def _activate(self, wide: Tensor) -> Tensor:
        if not self.gated:
            return functional.gelu(wide, approximate="tanh")
        gates, values = wide.chunk(2, dim=1)
        return functional.silu(gates) * values

    def _feed(self, hidden: Tensor) -> Tensor:
        return hidden + self.feed_out(self._activate(self.feed_in(self.feed_norm(hidden))))

    def forward(self, hidden: Tensor, layer: int, attention: Attention) -> Tensor:
        hidden = hidden + self.attention_out(attention(layer, self.project(hidden)))
        if hidden.is_cpu and len(hidden) > CACHED_TOKENS and not hidden.requires_grad:
            return torch.cat([self._feed(part) for part in hidden.split(CACHED_TOKENS)])
        return self._feed(hidden)


class Transformer(nn.Module):
    def __init__(self, config: Config, positions: int) -> None:
        super().__init__()
        self.config = config
        self.positions = None if config.is_llama else nn.Embedding(positions, config.width)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.layers))

    def forward(
        self, embedded: Tensor, stream: Stream, cache: KVCache, shift: Tensor | float = 0, encode_only: bool = False
    ) -> Tensor:
        """An encoder is wanted only for its keys and values, so it skips the rest of its last block."""
        filled = (stream.owners.flatten() != PADDING).nonzero().squeeze(1)
        bias = torch.where(cache.admit(stream.owners), 0.0, -torch.inf).to(embedded.dtype)
        rotation = None if self.positions else _rotation(self.config, stream.positions)
        attention = Attention(self.config, cache, filled, bias, rotation)
        hidden = embedded.float() + shift + (self.positions(stream.positions) if self.positions else 0)
        for layer, block in enumerate(self.blocks):
            assert isinstance(block, Block)
            if encode_only and layer == len(self.blocks) - 1:
                attention.remember(layer, block.project(hidden))
            else:
                hidden = block(hidden, layer, attention)
        return hidden


class Gem(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.tokens = nn.Embedding(config.vocabulary, config.width).requires_grad_(False)
        self.past = nn.Parameter(torch.zeros(config.width))
        self.text = Transformer(config, config.positions)  # the past encoder and the present decoder
        self.target = Transformer(config, min(config.positions, TARGET_POSITIONS))
        self.final_norm = config.norm()
        self.head: nn.Module | None = None  # a copy of the token embeddings in lower precision

    @property
    def device(self) -> torch.device:
        return self.past.device

    def encode(self, context: Stream, targets: Stream, cache: KVCache) -> None:
        """Fill an empty cache. Each span of target words must open with a start token."""
        self.target(self.tokens(targets.tokens), targets, cache, encode_only=True)
        # A Transformer parks spare attention on its first token. The decoder has its own, so the encoder's is hidden.
        starts = targets.owners != functional.pad(targets.owners[:, :-1], (1, 0), value=PADDING)
        assert cache.owners is not None
        cache.owners[:, : starts.size(1)].masked_fill_(starts, PADDING)
        self.text(self.tokens(context.tokens), context, cache, self.past, encode_only=True)

    def states(self, present: Stream, cache: KVCache, wanted: Tensor | slice = slice(None)) -> Tensor:
        """The last hidden state of each `wanted` token of the present text: [wanted, width]."""
        return self.final_norm(self.text(self.tokens(present.tokens), present, cache)[wanted])

    def logits(self, states: Tensor) -> Tensor:
        return self.head(states) if self.head else functional.linear(states, self.tokens.weight)

    def forward(self, present: Stream, cache: KVCache, wanted: Tensor | slice = slice(None)) -> Tensor:
        """Logits for the token after each `wanted` token of the present text: [wanted, vocabulary]."""
        return self.logits(self.states(present, cache, wanted))
