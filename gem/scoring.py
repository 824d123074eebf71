"""How well GEM predicts given text: the training loss and token accuracy."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional

from gem.model import SHARED, Gem, KVCache, Span, Stream
from gem.runtime.device import Device
from gem.samples import Sample


@dataclass(frozen=True)
class Evaluation:
    loss: float
    accuracy: float
    tokens: int

    def __str__(self) -> str:
        return f"loss {self.loss:.3f}, token accuracy {self.accuracy:.1%} over {self.tokens:,} tokens"


def _target_spans(model: Gem, context: int, targets: Sequence[Sequence[int]]) -> list[Span]:
    owners: Counter[tuple[int, ...]] = Counter()
    for number, tokens in enumerate(targets):
        owners[tuple(tokens)] |= 1 << number
    return [Span(tokens, own, model.config.starts(context, len(tokens))[0]) for tokens, own in owners.items()]


def encode_inputs(
    model: Gem, contexts: Sequence[Sequence[int]], targets: Sequence[Sequence[Sequence[int]]], cache: KVCache
) -> None:
    """Encode each context once, beside each set of target words that a sentence will be written from it with."""
    context = Stream.pack([[Span(tokens, SHARED)] for tokens in contexts], model.device)
    spans = [_target_spans(model, len(shared), row) for shared, row in zip(contexts, targets, strict=True)]
    model.encode(context, Stream.pack(spans, model.device), cache)


def predict(model: Gem, samples: Sequence[Sample]) -> tuple[Tensor, Tensor]:
    """Logits [labels, vocabulary], and the labels that they should predict."""
    cache = KVCache()
    targets = [[c.targets for c in sample.continuations] for sample in samples]
    encode_inputs(model, [sample.context for sample in samples], targets, cache)
    rows = [
        [
            Span(c.tokens[:-1], 1 << number, model.config.starts(len(sample.context), len(c.targets))[1])
            for number, c in enumerate(sample.continuations)
        ]
        for sample in samples
    ]
    continuations = [c for sample in samples for c in sample.continuations]
    wanted = [index >= c.given for c in continuations for index in range(1, len(c.tokens))]
    labels = [token for c in continuations for token in c.labels]
    logits = model(Stream.pack(rows, model.device), cache, torch.tensor(wanted, device=model.device))
    return logits, torch.tensor(labels, device=model.device)


def taught_only(sample: Sample) -> Sample:
    return replace(sample, continuations=[c for c in sample.continuations if c.is_taught])


def without_targets(sample: Sample) -> Sample:
    """With no target words at all, an untrained GEM is its base."""
    return replace(sample, continuations=[replace(c, targets=[]) for c in sample.continuations])


@torch.inference_mode()
def evaluate(model: Gem, device: Device, samples: Sequence[Sample], batch: int = 8) -> Evaluation:
    loss = right = 0.0
    tokens = 0
    for start in range(0, len(samples), batch):
        with device.computing():
            logits, labels = predict(model, samples[start : start + batch])
        loss += functional.cross_entropy(logits.float(), labels, reduction="sum").item()
        right += (logits.argmax(1) == labels).sum().item()
        tokens += len(labels)
    return Evaluation(loss / tokens, right / tokens, tokens)
