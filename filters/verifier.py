"""The verifier: how likely a claim of GEM's is to read naturally, and to be supported by its premise.

A stock NLI model accepts most of GEM's fluent slips. The verifier is two linear heads on that model's hidden states
and on a few signs of a slip, fitted to rated output of GEM by `benchmarks/verifier.py`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor

from data.claims import LABELS
from data.index.search import stems
from filters.classifiers import classifier
from filters.language import copied_share
from filters.names import ENTAILMENT
from gem.bases import read_tensors

HEADS = Path(__file__).with_suffix(".safetensors")
LAYERS = (8, 10, 12)  # whose states, averaged over the claim, are features


@dataclass(frozen=True)
class Written:
    premise: str
    claim: str
    log_probabilities: Sequence[float]  # GEM's, of the claim's tokens


@dataclass(frozen=True)
class Verdict:
    natural: float
    supported: float
    stock: dict[str, float]  # the NLI model's own probability of each label


def _signs(written: Written) -> list[float]:
    """How sure GEM was, and how close the claim keeps to its premise."""
    odds, own = sorted(written.log_probabilities), stems(written.claim)
    new = set(own) - set(stems(written.premise))
    sure = [fmean(odds), fmean(odds[:3]), sum(odds) / 20]
    return [*sure, copied_share(written.claim, written.premise), len(new), len(own) - len(set(own)), len(own)]


def features(written: Sequence[Written]) -> Tensor:
    """For each claim: the NLI model's log-probability of each of LABELS, the signs, and the hidden states."""
    model = classifier(ENTAILMENT)

    def read(output: Any, batch: Any) -> Tensor:
        ends = batch["input_ids"] == model.tokenizer.sep_token_id
        in_claim = ((ends.cumsum(1) == 1) & ~ends)[..., None].float()
        means = [(output.hidden_states[layer] * in_claim).sum(1) / in_claim.sum(1).clamp_min(1) for layer in LAYERS]
        return torch.cat([output.logits.float().log_softmax(1), output.hidden_states[-1][:, 0], *means], dim=1)

    rows = model.run(
        [(one.premise, one.claim) for one in written], read, partial(model.model, output_hidden_states=True)
    )
    entailment, neutral, contradiction = rows[:, :3].unbind(1)
    signs = torch.tensor([_signs(one) for one in written])
    return torch.cat([torch.stack([entailment, contradiction, neutral], 1), signs, rows[:, 3:]], dim=1)


@cache
def _heads() -> dict[str, Tensor]:
    return read_tensors(HEADS)


def verify(written: Sequence[Written]) -> list[Verdict]:
    if not written:
        return []
    found = features(written)
    chances = (found @ _heads()["weight"].t() + _heads()["bias"]).sigmoid().tolist()
    stock = [dict(zip(LABELS, row, strict=True)) for row in found[:, :3].exp().tolist()]
    return [Verdict(natural, supported, odds) for (natural, supported), odds in zip(chances, stock, strict=True)]
