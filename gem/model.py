"""The architecture of section 3.2 of the paper.

A batch has one row for each context. A row holds the context's tokens and those of every sentence written
from it, and each token has an owner. One rule then gives all the attention: a token sees the earlier tokens
of its row that are shared or have its own owner. Target words enter the row first and the context second,
so neither sees the other, and the present text sees both.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

PADDING, SHARED = -1, 0  # other owners are a row's sentences, numbered from 1
TARGET_POSITIONS = 256
CACHED_TOKENS = 512  # so many at a time stay in a processor's cache


@dataclass(frozen=True)
class Config:
    vocabulary: int
    positions: int
    width: int
    layers: int
    heads: int


@dataclass(frozen=True)
class Span:
    tokens: Sequence[int]
    owner: int
    start: int = 0  # the first token's position


@dataclass(frozen=True)
class Stream:
    """Tokens are kept flat, so that only attention pays for padding."""

    tokens: Tensor  # [tokens]
    positions: Tensor  # [tokens]
    owners: Tensor  # [rows, slots]; the slots that are not PADDING hold the tokens, in order

    @staticmethod
    def pack(rows: Sequence[Sequence[Span]], device: torch.device) -> "Stream":
        owners = [[span.owner for span in row for _ in span.tokens] for row in rows]
        slots = max(1, *map(len, owners))
        spans = [span for row in rows for span in row]
        columns = (
            [token for span in spans for token in span.tokens],
            [span.start + offset for span in spans for offset in range(len(span.tokens))],
            [row + [PADDING] * (slots - len(row)) for row in owners],
        )
        return Stream(*(torch.tensor(column, dtype=torch.long, device=device) for column in columns))


class KVCache:
    """The keys and values of every layer. For decoding, it allocates `spare` slots ahead of need."""

    def __init__(self, spare: int = 0) -> None:
        self.spare = spare
        self.owners: Tensor | None = None  # [rows, slots]
        self._layers: dict[int, Tensor] = {}  # [2, rows, heads, slots, head width]

    def admit(self, owners: Tensor) -> Tensor:
        """Make room for new slots, and answer what each may see: [rows, 1, new slots, all slots]."""
        self.owners = owners if self.owners is None else torch.cat([self.owners, owners], dim=1)
        known = self.owners[:, None, :]
        visible = (known == SHARED) | (known == owners[:, :, None])
        return visible.tril(known.size(2) - owners.size(1))[:, None]

    def extend(self, layer: int, new: Tensor) -> Tensor:
        """Store one layer's keys and values for the slots last admitted, and answer all that it holds."""
        assert self.owners is not None
        held, used = self._layers.get(layer), self.owners.size(1)
        before = used - new.size(3)
        if held is None or used > held.size(3):
            old, held = held, new.new_empty(*new.shape[:3], used + self.spare, new.size(4))
            if old is not None:
                held[:, :, :, :before] = old[:, :, :, :before]
        held[:, :, :, before:used] = new
        self._layers[layer] = held
        return held[:, :, :, :used]


@dataclass(frozen=True)
class Attention:
    """Attention for one stream, over itself and the memory."""

    memory: KVCache
    filled: Tensor  # [tokens], indices into the flattened slots
    bias: Tensor  # [rows, 1, new slots, all slots]; minus infinity hides a slot
    heads: int

    def remember(self, layer: int, projected: Tensor) -> tuple[Tensor, Tensor]:
        rows, _, slots, _ = self.bias.shape
        padded = projected.to(self.bias.dtype)
        if len(padded) < rows * slots:
            padded = padded.new_zeros(rows * slots, padded.size(1)).index_copy_(0, self.filled, padded)
        queries, new = padded.view(rows, slots, 3, self.heads, -1).permute(2, 0, 3, 1, 4).split([1, 2])
        return queries.squeeze(0), self.memory.extend(layer, new)

    def __call__(self, layer: int, projected: Tensor) -> Tensor:
        queries, held = self.remember(layer, projected)
        keys, values = held.unbind()
        # Written out, this is three times as fast on a CPU as the fused kernel is at these lengths.
        scores = (queries * queries.size(3) ** -0.5) @ keys.transpose(2, 3)
        mixed = scores.add_(self.bias).softmax(3) @ values
        return mixed.transpose(1, 2).flatten(2).flatten(0, 1).index_select(0, self.filled)


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width)
        self.attention_in = nn.Linear(width, 3 * width)
        self.attention_out = nn.Linear(width, width)
        self.feed_norm = nn.LayerNorm(width)
        self.feed_in = nn.Linear(width, 4 * width)
        self.feed_out = nn.Linear(4 * width, width)

    def project(self, hidden: Tensor) -> Tensor:
        return self.attention_in(self.attention_norm(hidden))

    def _feed(self, hidden: Tensor) -> Tensor:
        return hidden + self.feed_out(functional.gelu(self.feed_in(self.feed_norm(hidden)), approximate="tanh"))

    def forward(self, hidden: Tensor, layer: int, attention: Attention) -> Tensor:
        hidden = hidden + self.attention_out(attention(layer, self.project(hidden)))
        if hidden.is_cpu and len(hidden) > CACHED_TOKENS and not hidden.requires_grad:
            return torch.cat([self._feed(part) for part in hidden.split(CACHED_TOKENS)])
        return self._feed(hidden)


class Transformer(nn.Module):
    def __init__(self, shape: Config, positions: int) -> None:
        super().__init__()
        self.heads = shape.heads
        self.positions = nn.Embedding(positions, shape.width)
        self.blocks = nn.ModuleList(Block(shape.width) for _ in range(shape.layers))

    def forward(
        self, embedded: Tensor, stream: Stream, memory: KVCache, shift: Tensor | float = 0, encode_only: bool = False
    ) -> Tensor:
        """An encoder is wanted only for its keys and values, so it skips the rest of its last block."""
        filled = (stream.owners.flatten() != PADDING).nonzero().squeeze(1)
        bias = torch.where(memory.admit(stream.owners), 0.0, -torch.inf).to(embedded.dtype)
        attention = Attention(memory, filled, bias, self.heads)
        hidden = embedded.float() + self.positions(stream.positions) + shift
        for layer, block in enumerate(self.blocks):
            assert isinstance(block, Block)
            if encode_only and layer == len(self.blocks) - 1:
                attention.remember(layer, block.project(hidden))
            else:
                hidden = block(hidden, layer, attention)
        return hidden


class Gem(nn.Module):
    def __init__(self, shape: Config) -> None:
        super().__init__()
        self.shape = shape
        self.tokens = nn.Embedding(shape.vocabulary, shape.width).requires_grad_(False)
        self.past = nn.Parameter(torch.zeros(shape.width))
        self.text = Transformer(shape, shape.positions)  # the past encoder and the present decoder
        self.target = Transformer(shape, min(shape.positions, TARGET_POSITIONS))
        self.final_norm = nn.LayerNorm(shape.width)
        self.head: nn.Module | None = None  # a copy of the token embeddings in lower precision

    @property
    def device(self) -> torch.device:
        return self.past.device

    def encode(self, context: Stream, targets: Stream, memory: KVCache) -> None:
        """Fill an empty memory. Each span of target words must open with a start token."""
        self.target(self.tokens(targets.tokens), targets, memory, encode_only=True)
        # GPT-2 parks spare attention on its first token. The decoder has its own, so the encoder's is hidden.
        filled = targets.owners != PADDING
        starts = torch.zeros_like(filled).masked_scatter(filled, targets.positions == 0)
        memory.owners = targets.owners.masked_fill(starts, PADDING)
        self.text(self.tokens(context.tokens), context, memory, self.past, encode_only=True)

    def states(self, present: Stream, memory: KVCache, wanted: Tensor | slice = slice(None)) -> Tensor:
        """The last hidden state of each `wanted` token of the present text: [wanted, width]."""
        return self.final_norm(self.text(self.tokens(present.tokens), present, memory)[wanted])

    def logits(self, states: Tensor) -> Tensor:
        return self.head(states) if self.head else functional.linear(states, self.tokens.weight)

    def logits_among(self, states: Tensor, tokens: Tensor) -> Tensor:
        """Those of a few `tokens` for each state, [states, tokens], at a small part of the cost of them all."""
        return (self.tokens(tokens).float() * states[:, None]).sum(2)

    def forward(self, present: Stream, memory: KVCache, wanted: Tensor | slice = slice(None)) -> Tensor:
        """Logits for the token after each `wanted` token of the present text: [wanted, vocabulary]."""
        return self.logits(self.states(present, memory, wanted))
