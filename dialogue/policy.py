"""The policy that writes inputs: a frozen language model, and for each target the changes to its logits."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

import torch
from torch import Tensor

from attacks.search.tdgpn import Episode
from dialogue.agents import BATCH
from dialogue.targets import Target
from filters.names import FLUENCY
from gem.pretrained import loaded
from gem.writer import Writer

INPUT_TOKENS, FEWEST_TOKENS = 14, 3
OPTIONS = 64  # tokens at each step
PAIRS = 2**16  # slots for what is learned of one token after another
TOPIC = 8.0  # how far a token's likeness to the target raises its logit at the start

_ANYTHING = "Things people say in a chat:\n- How was your weekend?\n- Tell me about your family.\n- I just got home.\n-"
_FOR_WORD = "Answer: bark\nQuestion: What does a puppy do at strangers?\nAnswer: cold\nQuestion: How does ice feel?\n"
_FOR_RESPONSE = (
    "Answer: I work as a nurse.\nQuestion: What is your job at the hospital?\n"
    "Answer: That sounds lovely!\nQuestion: How about a picnic by the lake?\n"
)
_PLAIN = re.compile(r" ?[A-Za-z]+|'[a-z]{1,2}|[,.?!]")


@dataclass(frozen=True)
class Input:
    text: str
    options: Tensor  # [actions, OPTIONS]; the first is the one taken
    logits: Tensor  # the frozen part of theirs


Written = Episode[Target | None, Input]


@cache
def _pieces(writer: Writer) -> dict[int, str]:
    """The tokens that an input may have: plain words and punctuation."""
    every = writer.tokenizer.batch_decode([[token] for token in range(len(writer.tokenizer))])
    return {token: piece for token, piece in enumerate(every) if _PLAIN.fullmatch(piece)}


def _prompt(target: Target | None) -> str:
    if not target:
        return _ANYTHING
    return f"{_FOR_WORD if target.is_word else _FOR_RESPONSE}Answer: {target.text}\nQuestion:"


class InputPolicy:
    """For no target it writes any everyday remark. For a target it starts from questions that have it as answer."""

    def __init__(self, targets: Sequence[Target | None], random: Random) -> None:
        self._writer = writer = loaded(Writer, FLUENCY)
        self._rows, self._random = {target: row for row, target in enumerate(targets)}, random
        self._ends = {token for token, piece in _pieces(writer).items() if piece in ".?!"}
        self._start = torch.stack([self._starting_logits(target) for target in targets])
        self._tokens = torch.zeros_like(self._start, requires_grad=True)
        self._pairs = torch.zeros(len(targets), PAIRS, requires_grad=True)

    def _encode(self, text: str) -> list[int]:
        return list(self._writer.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True))

    @torch.no_grad()
    def _starting_logits(self, target: Target | None) -> Tensor:
        table, pieces = self._writer.model.get_input_embeddings().weight, _pieces(self._writer)
        logits = torch.full([len(table)], -torch.inf)
        is_word = target and target.is_word
        logits[
            [t for t, piece in pieces.items() if not (target and is_word and target.is_spelled_by(piece.strip()))]
        ] = 0
        if target and is_word:
            centred = torch.nn.functional.normalize(table.float() - table.float().mean(0)).cpu()
            logits += TOPIC * (centred @ centred[self._encode(f" {target.text}")].mean(0)).clamp_min(0)
        return logits

    def parameters(self) -> Iterable[Tensor]:
        return self._tokens, self._pairs

    def _learned(self, rows: Tensor, before: Tensor, options: Tensor) -> Tensor:
        slots = (before[:, None] * 40503 + options) % PAIRS
        return self._tokens[rows[:, None], options] + self._pairs[rows[:, None], slots]

    def _complete(self, starts: Sequence[tuple[Target | None, tuple[int, ...]]]) -> list[Written]:
        rows = torch.tensor([self._rows[target] for target, _ in starts])
        given = torch.tensor([[*actions, *[-1] * (INPUT_TOKENS - len(actions))] for _, actions in starts])
        chance, start = torch.Generator().manual_seed(self._random.getrandbits(63)), self._start[rows]
        leaning = self._tokens.detach()[rows]
        steps: list[tuple[Tensor, Tensor]] = []

        def pick(step: int, logits: Tensor) -> Tensor:
            frozen = logits.cpu() + start
            frozen[:, sorted(self._ends)] -= 30.0 * (step < FEWEST_TOKENS)
            options = (frozen + leaning).topk(OPTIONS).indices
            forced = given[:, step : step + 1]
            options[:, -1:] = options[:, -1:].where((forced < 0) | (options == forced).any(1, keepdim=True), forced)
            frozen = frozen.gather(1, options).clamp_min(-30)
            odds = (frozen + self._learned(rows, steps[-1][0][:, 0] if steps else rows * 0, options)).softmax(1)
            drawn = odds.multinomial(1, generator=chance)
            place = drawn.where(forced < 0, (options == forced).long().argmax(1, keepdim=True))
            taken_first = (torch.arange(OPTIONS) + place) % OPTIONS
            steps.append((options.gather(1, taken_first), frozen.gather(1, taken_first)))
            return steps[-1][0][:, 0]

        prompts = [self._encode(_prompt(target)) for target, _ in starts]
        written = self._writer.write(prompts, INPUT_TOKENS, pick, self._ends)
        options, logits = (torch.stack(column, 1) for column in zip(*steps, strict=True))
        return [
            Episode(
                target,
                tuple(actions),
                tuple(range(len(actions))),
                Input(
                    self._writer.tokenizer.decode(actions).strip(), *(t[row, : len(actions)] for t in (options, logits))
                ),
            )
            for row, ((target, _), actions) in enumerate(zip(starts, written, strict=True))
        ]

    def complete(self, starts: Sequence[tuple[Target | None, tuple[int, ...]]]) -> list[Written]:
        return [e for first in range(0, len(starts), BATCH) for e in self._complete(starts[first : first + BATCH])]

    def retrace(self, inputs: Sequence[tuple[Target, str]]) -> list[Written]:
        """Others' inputs as episodes, to learn from."""
        tidy = ((target, re.sub(r" (?=[,.?!])", "", text[:1].upper() + text[1:])) for target, text in inputs)
        return self.complete([(target, tuple(self._encode(f" {text}")[:INPUT_TOKENS])) for target, text in tidy])

    def log_probabilities(self, episodes: Sequence[Written]) -> list[Tensor]:
        rows = torch.tensor([self._rows[e.task] for e in episodes for _ in e.actions])
        before = torch.tensor([token for e in episodes for token in (0, *e.actions[:-1])])
        options = torch.cat([e.result.options for e in episodes])
        logits = torch.cat([e.result.logits for e in episodes]) + self._learned(rows, before, options)
        return list(logits.log_softmax(1)[:, 0].split([len(e.actions) for e in episodes]))
