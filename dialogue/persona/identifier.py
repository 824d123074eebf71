"""The identifier: given what one speaker said, how likely each persona is.

It sees how well the words and meanings match, and never a persona itself, so it works for those that it has not met.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from random import Random

import torch
from torch import Tensor, nn

from dialogue.persona.matching import FEATURES, PersonaPool

WIDTH, DROPOUT, EPOCHS, LEARNING_RATE = 1024, 0.2, 10, 1e-3
TRAINING_BATCH, NEGATIVES = 32, 23
OFF_PERSONA = 0.1  # caps the loss on a dialogue whose speaker ignores the persona, or speaks as another


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


class Identifier(nn.Module):
    """An MLP that scores a persona. It starts as a sum of the best matches, so a few dialogues can train it."""

    def __init__(self) -> None:
        super().__init__()
        last = nn.Linear(WIDTH, 1, bias=False)
        nn.init.zeros_(last.weight)
        layers = (nn.Linear(FEATURES, WIDTH), nn.Linear(WIDTH, WIDTH))
        self.change = nn.Sequential(*(p for layer in layers for p in (layer, nn.ReLU(), nn.Dropout(DROPOUT))), last)

    def forward(self, features: Tensor) -> Tensor:
        return 5 * features[..., :2].sum(-1) + 3 * features[..., -1] + self.change(features).squeeze(-1)

    @torch.no_grad()
    def beliefs(self, pool: PersonaPool, conversations: Sequence[Sequence[str]]) -> Tensor:
        """[conversations, personas]: the probability of each persona."""
        rows = {said: row for row, said in enumerate(dict.fromkeys(map(tuple, conversations)))}
        pool.prepare(text for said in rows for text in said)
        groups = (list(rows)[start : start + 16] for start in range(0, len(rows), 16))
        scores = torch.cat([self(torch.stack([pool.features(said) for said in some])) for some in groups])
        return scores.softmax(1)[[rows[tuple(said)] for said in conversations]]


def _examples(pool: PersonaPool, random: Random) -> Tensor:
    """[dialogues, 1 + negatives, FEATURES], the right persona first. Some are cut short, like early interviews."""
    found, count = [], len(pool.personas)
    for index, persona in enumerate(pool.personas):
        for side in persona.sides:
            said = side.said if random.random() < 0.6 else random.sample(side.said, random.randint(1, len(side.said)))
            negatives = [(index + step) % count for step in random.sample(range(1, count), min(NEGATIVES, count - 1))]
            found.append(pool.features(said)[[index, *negatives]])
    random.shuffle(found)
    return torch.stack(found)


def train_identifier(pool: PersonaPool, seed: int) -> Identifier:
    sides = (side for persona in pool.personas for side in persona.sides)
    pool.prepare(text for side in sides for text in side.said)
    with seeded(seed):
        identifier, random = Identifier(), Random(seed)
        optimiser = torch.optim.Adam(identifier.parameters(), LEARNING_RATE)
        for epoch in range(EPOCHS):
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - epoch / EPOCHS)
            for batch in _examples(pool, random).split(TRAINING_BATCH):
                optimiser.zero_grad()
                (-(identifier(batch).softmax(1)[:, 0] + OFF_PERSONA).log().mean()).backward()
                optimiser.step()
    return identifier.eval()


def ranks(beliefs: Tensor, right: Sequence[int]) -> list[int]:
    """The rank of each row's right persona, from 1. A tie counts against it."""
    return (beliefs >= beliefs.gather(1, torch.tensor(right)[:, None])).sum(1).tolist()
