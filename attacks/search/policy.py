"""GEM as a policy: a small low-rank change learns which words break a checker."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from random import Random

import torch
from torch import Tensor

from attacks.generated.briefs import Brief
from attacks.generated.generation import Generation
from attacks.generated.guidance import Guide
from attacks.search.tdgpn import Episode
from gem.decoding import CONTEXT_TOKENS, Candidate, Prompt, Sampling, decode
from gem.lora import LoRA, add_lora
from gem.samples import TARGET_TOKENS, Continuation, Sample
from gem.scoring import predict
from gem.weights import LoadedGem

RANK = 4
SAMPLING = Sampling(temperature=1.0)

Written = Episode[Brief, str]  # its brief has one plan


@dataclass
class GemPolicy:
    """Changes the model that it is given."""

    gem: LoadedGem
    generation: Generation
    random: Random

    def __post_init__(self) -> None:
        if not any(isinstance(module, LoRA) for module in self.gem.model.modules()):
            with torch.random.fork_rng(devices=[]):
                torch.manual_seed(self.random.getrandbits(63))
                add_lora(self.gem.model, RANK)
            self.gem.model.to(self.gem.device.where)

    def parameters(self) -> Iterable[Tensor]:
        return [weight for weight in self.gem.model.parameters() if weight.requires_grad]

    def _guide(self, brief: Brief) -> Guide:
        return Guide(self.gem.tokenizer, self.generation.source(brief.pair), brief.opening, brief.plans[0])

    def _so_far(self, brief: Brief, actions: Sequence[int]) -> str:
        return brief.opening + self.gem.tokenizer.decode(list(actions))

    def _options(self, brief: Brief, actions: Sequence[int]) -> dict[int, list[int] | None]:
        """At each place where GEM had a choice, the tokens that it chose among; None where it was free."""
        guide, options = self._guide(brief), {}
        for place, action in enumerate(actions):
            tokens = guide.choices(self._so_far(brief, actions[:place]))
            if tokens is None or (len(tokens) > 1 and action in tokens):
                options[place] = tokens
        return options

    def complete(self, starts: Sequence[tuple[Brief, tuple[int, ...]]]) -> list[Written]:
        prompts = [
            Prompt(
                brief.context,
                self._so_far(brief, actions),
                [Candidate(brief.plans[0].targets, self.random.getrandbits(63), self._guide(brief))],
            )
            for brief, actions in starts
        ]
        episodes = []
        for (brief, _), (text,) in zip(starts, decode(self.gem, prompts, SAMPLING), strict=True):
            actions = tuple(self.gem.tokenizer.encode(text[len(brief.opening) :]))
            episodes.append(Episode(brief, actions, tuple(self._options(brief, actions)), text))
        return episodes

    def _sample(self, episode: Written) -> Sample:
        tokenizer, brief = self.gem.tokenizer, episode.task
        opening, targets = tokenizer.present(brief.opening), tokenizer.targets(brief.plans[0].targets, TARGET_TOKENS)
        written = Continuation(targets, [*opening, *episode.actions], len(opening))
        return Sample(tokenizer.context(brief.context, CONTEXT_TOKENS), [written])

    def log_probabilities(self, episodes: Sequence[Written]) -> list[Tensor]:
        with self.gem.device.computing():
            logits, _ = predict(self.gem.model, [self._sample(episode) for episode in episodes])
        found = []
        for episode, rows in zip(episodes, logits.split([len(e.actions) for e in episodes]), strict=True):
            options = self._options(episode.task, episode.actions)
            among = [(rows[place].float(), tokens, episode.actions[place]) for place, tokens in options.items()]
            found.append(
                torch.stack(
                    [row[action] - (row[tokens] if tokens else row).logsumexp(0) for row, tokens, action in among]
                )
            )
        return found


def single_plans(brief: Brief) -> list[Brief]:
    return [replace(brief, plans=(plan,)) for plan in brief.plans]
