"""The training loss: cross-entropy on the claims to be learnt, and direct preference optimisation (DPO) on rated ones.

DPO compares two claims about the same passages. It asks that the better one has gained more in probability, since
training began, than the worse. So GEM also learns from its faults, which imitation alone never shows it.
"""

from collections.abc import Sequence
from itertools import permutations

import torch
from torch import Tensor
from torch.nn import functional

from gem.model import Gem
from gem.samples import Sample
from gem.scoring import predict

LEAST_GAP = 0.25  # closer scores are a tie
BETA = 0.2
PREFERENCE_WEIGHT = 0.5


def preferences(samples: Sequence[Sample]) -> list[tuple[int, int, float]]:
    """Each better and worse continuation, numbered through the batch, with a weight. A sample's weights sum to 1."""
    found, first = [], 0
    for sample in samples:
        rated = [(number, c.score) for number, c in enumerate(sample.continuations, first) if c.score is not None]
        gaps = [(a, b, high - low) for (a, high), (b, low) in permutations(rated, 2) if high - low >= LEAST_GAP]
        found += [(better, worse, gap / sum(gap for _, _, gap in gaps)) for better, worse, gap in gaps]
        first += len(sample.continuations)
    return found


def log_probabilities(model: Gem, samples: Sequence[Sample]) -> Tensor:
    """Of each continuation's labels, together."""
    logits, labels = predict(model, samples)
    each = -functional.cross_entropy(logits.float(), labels, reduction="none")
    lengths = [len(c.labels) for sample in samples for c in sample.continuations]
    return torch.stack([own.sum() for own in each.split(lengths)])


def training_loss(samples: Sequence[Sample], now: Tensor, at_first: Tensor | None) -> Tensor:
    """From `log_probabilities` now and, for a batch with preferences, under the weights that training began with."""
    continuations = [c for sample in samples for c in sample.continuations]
    taught = [number for number, c in enumerate(continuations) if c.is_taught]
    loss = -now[taught].sum() / max(1, sum(len(continuations[number].labels) for number in taught))
    if at_first is None:
        return loss
    better, worse, weights = map(list, zip(*preferences(samples), strict=True))
    gained = now - at_first
    liked = functional.logsigmoid(BETA * (gained[better] - gained[worse]))
    return loss - PREFERENCE_WEIGHT * liked @ now.new_tensor(weights) / len(samples)
