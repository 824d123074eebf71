"""Batched sampling with a key/value cache. Each context is encoded once for all its candidates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from data.targets import Targets
from data.text.sentences import finished_sentence
from gem.model import KVCache, Span, Stream
from gem.samples import TARGET_TOKENS
from gem.scoring import encode_inputs
from gem.tokenizer import END_OF_TEXT, Tokenizer
from gem.weights import LoadedGem

BATCH_CANDIDATES = 96
CONTEXT_TOKENS = 320
OPENING_TOKENS = 160


class Constraint(Protocol):
    """Steers one candidate. `text` is all that has been written, the opening included."""

    def choices(self, text: str) -> Sequence[int] | None:
        """The only tokens that can come next, or None where the model writes freely.

        A run of tokens without a choice costs the model one step, and a choice costs only its own logits.
        """

    def pulls(self, text: str) -> Mapping[int, float]:
        """In free writing, what to add to the logits of some tokens."""

    def allows(self, text: str, piece: str) -> bool:
        """In free writing, whether a token's text may follow."""


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.8  # 0 is greedy
    top_k: int = 40
    max_tokens: int = 64


@dataclass(frozen=True)
class Candidate:
    targets: Targets
    seed: int
    constraint: Constraint | None = None


@dataclass(frozen=True)
class Prompt:
    context: str
    opening: str  # every candidate's sentence starts with it
    candidates: Sequence[Candidate]


@dataclass
class _Writing:
    """A candidate's sentence as it grows."""

    row: int
    owner: int
    constraint: Constraint | None
    opening: str
    noise: Tensor  # [max tokens, top k] Gumbel noise, so that a sample depends on its own seed alone
    start: int  # its first token's position
    tokens: list[int]
    text: str
    written: int = 0  # tokens after the opening
    seen: int = 0  # tokens that the model has had
    done: bool = False
    choices: Sequence[int] | None = None  # for its next token

    def append(self, token: int, tokenizer: Tokenizer) -> None:
        """Stops inside the opening ("Warner Bros. Records") are no ends, so the rule is shown a stand-in for it."""
        self.tokens.append(token)
        self.written += 1
        self.text = tokenizer.decode(self.tokens).lstrip(" ")
        if token == tokenizer.end_of_text:
            # After a whole sentence this token is just the end. Within one it stays, for the filter to see.
            self.done, self.text = True, self.text.replace(f".{END_OF_TEXT}", ".")
        elif (sentence := finished_sentence(f"Subject{self.text[len(self.opening) :]}")) is not None:
            self.done, self.text = True, self.opening + sentence.removeprefix("Subject")
        self.done |= self.written == len(self.noise)

    def append_forced(self, tokenizer: Tokenizer) -> None:
        while not self.done and self.constraint:
            self.choices = self.constraint.choices(self.text)
            if not self.choices or len(self.choices) > 1:
                return
            self.append(self.choices[0], tokenizer)

    def append_first_allowed(self, ranked: list[int], tokenizer: Tokenizer) -> None:
        """Where a constraint allows none of the tokens, the sentence goes on and is left to the filters."""
        allowed = (t for t in ranked if not self.constraint or self.constraint.allows(self.text, tokenizer.pieces[t]))
        self.append(next(allowed, ranked[0]), tokenizer)


def _shuffled(logits: Tensor, tokens: Tensor, writings: Sequence[_Writing], sampling: Sampling) -> list[list[int]]:
    """Each candidate's likeliest tokens in sampled order: the first that is allowed is a fair draw."""
    best, places = logits.topk(min(sampling.top_k, logits.size(1)))
    noise = torch.stack([writing.noise[writing.written, : best.size(1)] for writing in writings])
    order = (best.cpu() + sampling.temperature * noise).argsort(descending=True, stable=True)
    return tokens.gather(1, places).cpu().gather(1, order).tolist()


def _choose(gem: LoadedGem, states: Tensor, writings: Sequence[_Writing], sampling: Sampling) -> None:
    """Each candidate takes one of its choices."""
    choices = [writing.choices or () for writing in writings]
    most = max(map(len, choices))
    tokens = torch.tensor([[*row, *[-1] * (most - len(row))] for row in choices], device=states.device)
    logits = gem.model.logits_among(states, tokens.clamp_min(0)).masked_fill_(tokens < 0, -torch.inf)
    for writing, ranked in zip(writings, _shuffled(logits, tokens, writings, sampling), strict=True):
        writing.append(ranked[0], gem.tokenizer)


def _write_freely(gem: LoadedGem, states: Tensor, writings: Sequence[_Writing], sampling: Sampling) -> None:
    logits = gem.model.logits(states).float()
    pulls = [
        (place, token, amount)
        for place, writing in enumerate(writings)
        if writing.constraint
        for token, amount in writing.constraint.pulls(writing.text).items()
    ]
    if pulls:
        places, tokens, amounts = (torch.tensor(column, device=logits.device) for column in zip(*pulls, strict=True))
        logits.index_put_((places, tokens), amounts.float(), accumulate=True)
    every = torch.arange(logits.size(1), device=logits.device).expand_as(logits)
    for writing, ranked in zip(writings, _shuffled(logits, every, writings, sampling), strict=True):
        writing.append_first_allowed(ranked, gem.tokenizer)


def _prefill(gem: LoadedGem, prompts: Sequence[Prompt], sampling: Sampling) -> tuple[KVCache, list[_Writing]]:
    tokenizer, contexts, targets, writings = gem.tokenizer, [], [], []
    for row, prompt in enumerate(prompts):
        opening = tokenizer.present(prompt.opening)[:OPENING_TOKENS]
        room = min(CONTEXT_TOKENS, gem.model.shape.positions - len(opening) - sampling.max_tokens)
        contexts.append(context := tokenizer.context(prompt.context, room))
        targets.append([tokenizer.targets(candidate.targets, TARGET_TOKENS) for candidate in prompt.candidates])
        for owner, candidate in enumerate(prompt.candidates, 1):
            noise = torch.tensor(
                np.random.default_rng(candidate.seed).gumbel(size=(sampling.max_tokens, sampling.top_k))
            )
            writings.append(
                _Writing(
                    row, owner, candidate.constraint, prompt.opening, noise, len(context), list(opening), prompt.opening
                )
            )
    memory = KVCache(spare=max(map(len, targets)) * sampling.max_tokens)
    encode_inputs(gem.model, contexts, targets, memory)
    return memory, writings


def _step(gem: LoadedGem, active: Sequence[_Writing], rows: int, memory: KVCache) -> Tensor:
    """Give the model the tokens that it has not had, and answer each candidate's last state."""
    spans: list[list[Span]] = [[] for _ in range(rows)]
    for writing in active:
        spans[writing.row].append(Span(writing.tokens[writing.seen :], writing.owner, writing.start + writing.seen))
        writing.seen = len(writing.tokens)
    ends = torch.tensor([len(span.tokens) for row in spans for span in row], device=gem.model.device).cumsum(0) - 1
    return gem.model.states(Stream.pack(spans, gem.model.device), memory, ends)


@torch.inference_mode()
def _decode_batch(gem: LoadedGem, prompts: Sequence[Prompt], sampling: Sampling) -> list[list[str]]:
    with gem.device.computing():
        memory, writings = _prefill(gem, prompts, sampling)
        while True:
            for writing in writings:
                writing.append_forced(gem.tokenizer)
            if not (active := [writing for writing in writings if not writing.done]):
                break
            states = _step(gem, active, len(prompts), memory)
            for write, bound in ((_choose, True), (_write_freely, False)):
                if places := [place for place, writing in enumerate(active) if bool(writing.choices) == bound]:
                    write(gem, states[places], [active[place] for place in places], sampling)
    return [[writing.text for writing in writings if writing.row == row] for row in range(len(prompts))]


def decode(gem: LoadedGem, prompts: Sequence[Prompt], sampling: Sampling) -> Iterator[list[str]]:
    """For each prompt, the first sentence that each of its candidates writes."""
    if not prompts:
        return
    most = max(1, BATCH_CANDIDATES // max(len(prompt.candidates) for prompt in prompts))
    for places in np.array_split(np.arange(len(prompts)), -(-len(prompts) // most)):
        yield from _decode_batch(gem, [prompts[place] for place in places], sampling)
