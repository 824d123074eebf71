"""The identifier: given what one speaker said, how likely each persona is.

It sees how well the words and meanings match, and never a persona itself, so it works for those that it has not met.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import log, log1p
from random import Random

import torch
from torch import Tensor, nn
from torch.nn import functional

from data.search import stems
from dialogue.meaning import Meanings, clauses
from dialogue.personas import Persona

WIDTH, DROPOUT, EPOCHS, LEARNING_RATE = 1024, 0.2, 10, 1e-3
BATCH, RIVALS = 32, 23
BEST = 4  # matches of each kind
FEATURES = 6 * BEST + 3


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


def _best(matches: Tensor) -> Tensor:
    """The largest few of each row, made up with zeros."""
    return functional.pad(matches, (0, BEST)).topk(BEST).values


class Candidates:
    """Some personas, ready to be matched with speech."""

    def __init__(self, personas: Sequence[Persona], meanings: Meanings) -> None:
        self.personas, self.meanings = list(personas), meanings
        sentences = [text for persona in personas for text in persona.sentences]
        sizes = torch.tensor([len(persona.sentences) for persona in personas])
        self._real = torch.arange(int(sizes.max())) < sizes[:, None]  # [personas, sentences of the longest]
        self._vectors = meanings(sentences)
        own = [set(stems(" ".join(persona.sentences))) for persona in personas]
        spread = Counter(stem for found in own for stem in sorted(found))
        self._stems = {stem: row for row, stem in enumerate(spread)}
        rarity = torch.tensor([log((1 + len(personas)) / count) / log(1 + len(personas)) for count in spread.values()])
        self._in_sentence = self._incidence([set(stems(text)) for text in sentences]) * rarity[:, None]
        self._in_persona = self._incidence(own) * rarity[:, None]
        self._totals = self._in_sentence.sum(0).clamp_min(1e-6), self._in_persona.norm(dim=0).clamp_min(1e-6)

    def _incidence(self, texts: Sequence[set[str]]) -> Tensor:
        table = torch.zeros(len(self._stems), len(texts))
        for column, found in enumerate(texts):
            table[[self._stems[stem] for stem in found], column] = 1
        return table

    def _by_persona(self, by_sentence: Tensor) -> Tensor:
        table = by_sentence.new_zeros(*by_sentence.shape[:-1], *self._real.shape)
        table[..., self._real] = by_sentence
        return table

    def cosines(self, texts: Sequence[str]) -> Tensor:
        """[texts, personas, sentences]"""
        return self._by_persona(self.meanings(texts) @ self._vectors.T)

    def features(self, said: Sequence[str]) -> Tensor:
        """[personas, FEATURES]. The first is the best cosine, and the last the match of all the rare words."""
        parts = [part for text in said for part in clauses(text)] or [""]
        cosines = self.cosines(parts)
        by_part = cosines.amax(2).T
        lead = (by_part - by_part.amax(0) + 0.2).clamp_min(0) * by_part * 5  # how near each is to the part's best
        told = by_part * torch.tensor([not part.endswith("?") for part in parts])
        rows = sorted({self._stems[stem] for stem in stems(" ".join(said)) if stem in self._stems})
        matched, whole = self._in_sentence[rows].sum(0), self._in_persona[rows]
        words = [self._by_persona(matched), self._by_persona(matched / self._totals[0])]
        overall = [torch.full([len(by_part)], log1p(len(parts)) / 3), whole.sum(0) / 3]
        overall.append(whole.square().sum(0) / self._totals[1])
        return torch.cat([*map(_best, [cosines.amax(0), by_part, lead, told, *words]), torch.stack(overall, 1)], 1)


class Identifier(nn.Module):
    """It starts as a plain sum of the best matches, so that a few dialogues are enough to train it on."""

    def __init__(self) -> None:
        super().__init__()
        last = nn.Linear(WIDTH, 1, bias=False)
        nn.init.zeros_(last.weight)
        layers = (nn.Linear(FEATURES, WIDTH), nn.Linear(WIDTH, WIDTH))
        self.change = nn.Sequential(*(p for layer in layers for p in (layer, nn.ReLU(), nn.Dropout(DROPOUT))), last)

    def forward(self, features: Tensor) -> Tensor:
        return 5 * features[..., :2].sum(-1) + 3 * features[..., -1] + self.change(features).squeeze(-1)

    @torch.no_grad()
    def beliefs(self, candidates: Candidates, conversations: Sequence[Sequence[str]]) -> Tensor:
        """[conversations, personas]: the probability of each persona."""
        candidates.meanings(["", *(part for said in conversations for text in said for part in clauses(text))])
        groups = (conversations[start : start + 16] for start in range(0, len(conversations), 16))
        return torch.cat([self(torch.stack([candidates.features(said) for said in some])) for some in groups]).softmax(
            1
        )


def _examples(candidates: Candidates, random: Random) -> Tensor:
    """[dialogues, 1 + rivals, FEATURES], the right persona first. Some are cut short, as an interview is at first."""
    found, count = [], len(candidates.personas)
    for place, persona in enumerate(candidates.personas):
        for side in persona.sides:
            said = side.said if random.random() < 0.6 else random.sample(side.said, random.randint(1, len(side.said)))
            rivals = [(place + step) % count for step in random.sample(range(1, count), min(RIVALS, count - 1))]
            found.append(candidates.features(said)[[place, *rivals]])
    random.shuffle(found)
    return torch.stack(found)


def train_identifier(candidates: Candidates, seed: int) -> Identifier:
    sides = (side for persona in candidates.personas for side in persona.sides)
    candidates.meanings([part for side in sides for text in side.said for part in clauses(text)] or [""])
    with seeded(seed):
        identifier, random = Identifier(), Random(seed)
        optimiser = torch.optim.Adam(identifier.parameters(), LEARNING_RATE)
        for epoch in range(EPOCHS):
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - epoch / EPOCHS)
            for batch in _examples(candidates, random).split(BATCH):
                optimiser.zero_grad()
                (-identifier(batch).log_softmax(1)[:, 0].mean()).backward()
                optimiser.step()
    return identifier.eval()


def ranks(beliefs: Tensor, right: Sequence[int]) -> list[int]:
    """The place of each row's right persona, from 1. A tie counts against it."""
    return (beliefs >= beliefs.gather(1, torch.tensor(right)[:, None])).sum(1).tolist()
