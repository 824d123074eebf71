"""GEM as a policy: a logit bias learns which words break a checker. GEM's own weights stay as they are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from random import Random

import numpy as np
import torch
from torch import Tensor

from attacks.generated.briefs import Brief
from attacks.generated.drafts import Draft
from attacks.generated.generation import GUIDED_SAMPLING, Generation
from attacks.search.tdgpn import Episode
from gem.decoding import Candidate

SAMPLING = replace(GUIDED_SAMPLING, temperature=0.6)
OPEN_CHOICE = 0.7  # GEM has a real choice where its likeliest token is less likely than this


@dataclass(frozen=True)
class Task:
    """One set of target words for a brief."""

    brief: Brief
    candidate: Candidate


Attempt = Episode[Task, Draft]


class GemPolicy:
    def __init__(self, generation: Generation, random: Random) -> None:
        self._generation, self._random = generation, random
        self._bias = torch.zeros(generation.gem.model.config.vocabulary, requires_grad=True)

    def parameters(self) -> Iterable[Tensor]:
        return [self._bias]

    def complete(self, starts: Sequence[tuple[Task, tuple[int, ...]]]) -> list[Attempt]:
        """Neighbouring starts with the same brief share one reading of its context."""
        briefs = [
            brief.only(
                [replace(task.candidate, seed=self._random.getrandbits(63), prefix=so_far) for task, so_far in own]
            )
            for brief, own in groupby(starts, lambda start: start[0].brief)
        ]
        drafts = self._generation.write(briefs, replace(SAMPLING, logit_bias=self._bias.detach().numpy()))
        attempts = []
        for (task, _), draft in zip(starts, drafts, strict=True):
            best = np.exp([step.log_probabilities[0] for step in draft.completion.steps])
            attempts.append(
                Episode(task, draft.completion.tokens, tuple(np.flatnonzero(best < OPEN_CHOICE).tolist()), draft)
            )
        return attempts

    def log_probabilities(self, episodes: Sequence[Attempt]) -> list[Tensor]:
        found = []
        for episode in episodes:
            steps = [episode.result.completion.steps[index] for index in episode.choices]
            logits = torch.from_numpy(np.stack([step.log_probabilities for step in steps]))
            logits = (logits + self._bias[torch.tensor([step.options for step in steps])]) / SAMPLING.temperature
            found.append(logits.log_softmax(1)[range(len(steps)), [step.chosen for step in steps]])
        return found
