"""Sentence embeddings, and the cosine similarity of texts."""

import re
from collections.abc import Sequence

import torch
from torch import Tensor

from attacks.catalogue import LIKENESS
from gem.runtime.pretrained import SentenceEncoder, loaded


def clauses(text: str) -> list[str]:
    """Sentences, in chat that may have no capitals. Each keeps its closing mark."""
    return [part for part in re.split(r"(?<=[.!?])\s+(?![.!?])|\n+", text.strip()) if any(map(str.isalpha, part))]


class Embeddings:
    """A cache of texts' embeddings, as unit vectors. Call it with many texts to encode them in one batch."""

    def __init__(self) -> None:
        self._known: dict[str, Tensor] = {}

    def __call__(self, texts: Sequence[str]) -> Tensor:
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._known |= zip(new, loaded(SentenceEncoder, LIKENESS).encode(new).clone(), strict=True)
        return torch.stack([self._known[text] for text in texts])

    def similarity(self, text: str, others: Sequence[str]) -> list[float]:
        return (self(others) @ self([text])[0]).tolist() if others else []
