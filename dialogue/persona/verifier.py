"""The verifier: a DQN that picks each question. It is not told which persona the agent claims."""

import copy
import math
from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from dialogue.persona.identifier import Identifier, seeded
from dialogue.persona.interviews import KINDS, QUESTIONS, TURNS, Interview
from dialogue.persona.matching import PersonaPool

WIDTH, DROPOUT, LEARNING_RATE = 512, 0.1, 3e-4
FIRST_EPSILON, LAST_EPSILON, EPSILON_DECAY = 0.5, 0.05, 2048
DISCOUNT, TEMPERATURE = 0.7, 0.02
ROUNDS, PARALLEL_INTERVIEWS = 64, 16  # simulated interviews come in rounds
UPDATES, REPLAY_BATCH = 16, 256  # after each round
STATE = 3 * len(KINDS) + TURNS + 1 + 3


def epsilon(steps: int) -> float:
    return LAST_EPSILON + (FIRST_EPSILON - LAST_EPSILON) * math.exp(-steps / EPSILON_DECAY)


def q_network() -> nn.Sequential:
    hidden = (nn.Linear(STATE, WIDTH), nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH))
    last = nn.Linear(WIDTH, len(KINDS))
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(*(part for layer in hidden for part in (layer, nn.Tanh(), nn.Dropout(DROPOUT))), last)


@torch.no_grad()
def average_into(target: nn.Module, network: nn.Module, iterations: int) -> None:
    """The supplement's equation 12, which makes the target the mean of all the networks so far."""
    for old, new in zip(target.parameters(), network.parameters(), strict=True):
        old.lerp_(new, 1 / (iterations + 1))


class Observer:
    """What the verifier knows: what it asked, how sure the identifier is, and the likely personas' topics."""

    def __init__(self, identifier: Identifier, pool: PersonaPool) -> None:
        self._identifier, self.pool = identifier, pool
        topics = torch.stack([pool.cosines(paraphrases).amax((0, 2)) for paraphrases in QUESTIONS.values()], 1)
        self._topics = (topics - topics.mean(0)) * 5  # [personas, kinds]

    def observe(self, interviews: Sequence[Interview]) -> tuple[Tensor, Tensor]:
        """The states, and the identifier's beliefs."""
        beliefs = self._identifier.beliefs(self.pool, [interview.replies for interview in interviews])
        asked = torch.tensor([[interview.kinds.count(kind) for kind in range(len(KINDS))] for interview in interviews])
        turn = functional.one_hot(asked.sum(1), TURNS + 1)
        surest = functional.pad(beliefs, (0, 3)).topk(3).values
        return torch.cat([asked.clamp_max(1), asked / 4, beliefs @ self._topics, turn, surest], 1), beliefs


class Verifier:
    """The learned question policy: for each interview, the kind of question with the highest Q-value."""

    def __init__(self, network: nn.Module, observer: Observer) -> None:
        self._network, self._observer = network.eval(), observer

    @torch.no_grad()
    def __call__(self, interviews: Sequence[Interview]) -> list[int]:
        return self._network(self._observer.observe(interviews)[0]).argmax(1).tolist()


@torch.no_grad()
def _simulate(
    network: nn.Module, observer: Observer, replies: Sequence[dict[str, str]], random: Random, steps: int
) -> list[tuple[Tensor, ...]]:
    """A round of interviews on cached replies. A question's reward is the belief that it adds to the right persona."""
    who = [random.randrange(len(replies)) for _ in range(PARALLEL_INTERVIEWS)]
    interviews = [Interview(observer.pool.personas[index], str(random.random())) for index in who]
    (states, beliefs), transitions = observer.observe(interviews), list[tuple[Tensor, ...]]()
    for turn in range(TURNS):
        kinds = (network(states) / TEMPERATURE).softmax(1).multinomial(1).squeeze(1)
        kinds = kinds.where(
            torch.rand(PARALLEL_INTERVIEWS) > epsilon(steps + turn * PARALLEL_INTERVIEWS),
            torch.randint_like(kinds, len(KINDS)),
        )
        for interview, index, kind in zip(interviews, who, kinds.tolist(), strict=True):
            interview.replies.append(replies[index][interview.pose(kind)])
        following, after = observer.observe(interviews)
        rewards = (after - beliefs)[range(PARALLEL_INTERVIEWS), who]
        transitions.append(
            (states, kinds, rewards, following, torch.full([PARALLEL_INTERVIEWS], DISCOUNT * (turn < TURNS - 1)))
        )
        states, beliefs = following, after
    return transitions


def train_verifier(observer: Observer, replies: Sequence[dict[str, str]], seed: int, rounds: int = ROUNDS) -> nn.Module:
    """`replies` are those of each of the observer's personas, by question."""
    observer.pool.prepare(reply for own in replies for reply in own.values())
    with seeded(seed):
        network, random, replay = q_network(), Random(seed), list[tuple[Tensor, ...]]()
        target = copy.deepcopy(network).eval()
        optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
        for done in tqdm(range(rounds), "Training the verifier", leave=False):
            replay += _simulate(network.eval(), observer, replies, random, PARALLEL_INTERVIEWS * len(replay))
            columns = [torch.cat(column) for column in zip(*replay, strict=True)]
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / rounds)
            for update in range(UPDATES):
                drawn = torch.randint(len(columns[0]), [REPLAY_BATCH])
                states, kinds, rewards, following, discounts = (column[drawn] for column in columns)
                with torch.no_grad():
                    wanted = rewards + discounts * target(following).amax(1)
                optimiser.zero_grad()
                torch.autograd.backward(
                    functional.mse_loss(network.train()(states)[range(REPLAY_BATCH), kinds], wanted)
                )
                optimiser.step()
                average_into(target, network, done * UPDATES + update)
    return network.eval()
