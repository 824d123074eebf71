"""TDGPN (Liu et al., "Chat as Expected"), for any policy and reward.

REINFORCE with Monte Carlo rollouts alternates with a supervised step on the best samples, the pacesetters.
It departs from the paper in rolling out from only a few of a sample's choices, since every rollout costs a query.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean
from typing import Generic, Protocol, TypeVar

import torch
from torch import Tensor

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Episode(Generic[Task, Result]):
    task: Task
    actions: tuple[int, ...]
    choices: tuple[int, ...]  # the indices in `actions` at which the policy had a choice
    result: Result


class Policy(Protocol[Task, Result]):
    def complete(self, starts: Sequence[tuple[Task, tuple[int, ...]]]) -> list[Episode[Task, Result]]:
        """Sample each episode to its end, from its task and the actions taken so far."""

    def log_probabilities(self, episodes: Sequence[Episode[Task, Result]]) -> list[Tensor]:
        """For each episode, those of its actions at its choices."""

    def parameters(self) -> Iterable[Tensor]: ...


@dataclass(frozen=True)
class Settings:
    learning_rate: float
    cuts: int = 1  # choices of each sample to roll out from
    rollouts: int = 2  # from each cut
    pacesetters: int = 3
    by_task: bool = False  # each task has a baseline and pacesetters of its own, and not the whole batch


class Tdgpn(Generic[Task, Result]):
    def __init__(
        self,
        policy: Policy[Task, Result],
        reward: Callable[[Sequence[Episode[Task, Result]]], list[float]],
        settings: Settings,
        random: Random,
    ) -> None:
        self._policy, self._reward, self._settings, self._random = policy, reward, settings, random
        self._optimiser = torch.optim.Adam(policy.parameters(), settings.learning_rate)

    def _ascend(self, episodes: Sequence[Episode[Task, Result]], weights: Sequence[Sequence[float]]) -> None:
        """One step up the weighted log-probabilities of the episodes' choices."""
        if not (useful := [(episode, each) for episode, each in zip(episodes, weights, strict=True) if any(each)]):
            return
        found = self._policy.log_probabilities([episode for episode, _ in useful])
        gains = [logs @ logs.new_tensor(each) for logs, (_, each) in zip(found, useful, strict=True)]
        self._optimiser.zero_grad()
        (-torch.stack(gains).mean()).backward()
        self._optimiser.step()

    def imitate(self, episodes: Sequence[Episode[Task, Result]]) -> None:
        """One supervised step."""
        self._ascend(episodes, [[1.0] * len(episode.choices) for episode in episodes])

    def iterate(self, tasks: Sequence[Task]) -> list[tuple[Episode[Task, Result], float]]:
        """Learn from one sample for each task. Answers every episode tried, with its reward."""
        return self.improve(self._policy.complete([(task, ()) for task in tasks]))

    def improve(self, samples: list[Episode[Task, Result]]) -> list[tuple[Episode[Task, Result], float]]:
        """Roll out from some choices of each sample, and learn from the rewards of them all."""
        settings, tasks = self._settings, [sample.task for sample in samples]
        cuts = [
            (index, choice)
            for index, sample in enumerate(samples)
            for choice in self._random.sample(sample.choices[:-1], min(settings.cuts, len(sample.choices[:-1])))
            for _ in range(settings.rollouts)
        ]
        tried = samples + self._policy.complete([(tasks[p], samples[p].actions[: choice + 1]) for p, choice in cuts])
        rewards = self._reward(tried)
        rolled = list(zip(cuts, rewards[len(samples) :], strict=True))

        def value(index: int, choice: int) -> float:
            """The mean reward of all the episodes known to share this sample's actions up to this choice."""
            return fmean([rewards[index], *(reward for (p, cut), reward in rolled if p == index and cut >= choice)])

        scored = list(zip(tried, rewards, strict=True))
        rivals: defaultdict[object, list[tuple[Episode[Task, Result], float]]] = defaultdict(list)
        for episode, reward in sorted(scored, key=lambda pair: -pair[1]):
            rivals[settings.by_task and episode.task].append((episode, reward))
        baselines = {group: fmean(reward for _, reward in ranked) for group, ranked in rivals.items()}
        leads = [
            [max(0, value(index, choice) - baselines[settings.by_task and sample.task]) for choice in sample.choices]
            for index, sample in enumerate(samples)
        ]
        self._ascend(samples, leads)
        self.imitate([e for g, ranked in rivals.items() for e, r in ranked[: settings.pacesetters] if r > baselines[g]])
        return scored
