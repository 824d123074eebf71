"""Batched sampling with a key/value cache. Each context is encoded once for all its candidates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from data.sentences import finished_sentence
from data.targets import Targets
from gem.model import Memory, Span, Stream
from gem.samples import TARGET_TOKENS
from gem.scoring import encode_inputs
from gem.tokenizer import END_OF_TEXT
from gem.weights import LoadedGem

BATCH_CANDIDATES = 96
CONTEXT_TOKENS = 320
OPENING_TOKENS = 160


class Constraint(Protocol):
    """Steers one candidate. `text` is all that has been written, the opening included."""

    def pulls(self, text: str) -> Mapping[int, float]:
        """What to add to the logits of some tokens."""

    def allows(self, text: str, piece: str) -> bool: ...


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
    noise: Tensor  # [max tokens, top k] Gumbel noise, so that a sample depends on its own seed alone
    start: int
    tokens: list[int]
    text: str
    done: bool = False


def _rank(logits: Tensor, active: Sequence[_Writing], step: int, sampling: Sampling) -> list[list[int]]:
    """Each candidate's likeliest tokens in sampled order: the first that is allowed is a fair draw."""
    pulls = [
        (place, token, amount)
        for place, writing in enumerate(active)
        if writing.constraint
        for token, amount in writing.constraint.pulls(writing.text).items()
    ]
    if pulls:
        places, tokens, amounts = (torch.tensor(column, device=logits.device) for column in zip(*pulls, strict=True))
        logits.index_put_((places, tokens), amounts.float(), accumulate=True)
    best, choices = (part.cpu() for part in logits.topk(min(sampling.top_k, logits.size(1))))
    noise = torch.stack([writing.noise[step, : best.size(1)] for writing in active])
    return choices.gather(1, (best + sampling.temperature * noise).argsort(descending=True, stable=True)).tolist()


def _append(gem: LoadedGem, writing: _Writing, ranked: list[int]) -> None:
    """Where a constraint allows none of the tokens, the sentence goes on and is left to the filters."""
    pieces, constraint = gem.tokenizer.pieces, writing.constraint
    allowed = (token for token in ranked if not constraint or constraint.allows(writing.text, pieces[token]))
    writing.tokens.append(next(allowed, ranked[0]))
    writing.text = gem.tokenizer.decode(writing.tokens).lstrip(" ")


def _finish(writing: _Writing, opening: str) -> None:
    """Stops inside the opening ("Warner Bros. Records") are no ends, so the rule is shown a stand-in for it."""
    written = writing.text[len(opening) :]
    if written.endswith(END_OF_TEXT):
        # After a whole sentence this token is just the end. Within one it stays, for the filter to see.
        writing.done = True
        writing.text = writing.text.replace(f".{END_OF_TEXT}", ".")
    elif (sentence := finished_sentence(f"Subject{written}")) is not None:
        writing.done, writing.text = True, opening + sentence.removeprefix("Subject")


def _prefill(gem: LoadedGem, prompts: Sequence[Prompt], sampling: Sampling) -> tuple[Memory, list[_Writing], Tensor]:
    model, tokenizer = gem.model, gem.tokenizer
    openings = [tokenizer.present(prompt.opening)[:OPENING_TOKENS] for prompt in prompts]
    rooms = [min(CONTEXT_TOKENS, model.shape.positions - len(tokens) - sampling.max_tokens) for tokens in openings]
    contexts = [tokenizer.context(prompt.context, room) for prompt, room in zip(prompts, rooms, strict=True)]
    targets = [[tokenizer.targets(c.targets, TARGET_TOKENS) for c in prompt.candidates] for prompt in prompts]
    writings = []
    for row, prompt in enumerate(prompts):
        for owner, candidate in enumerate(prompt.candidates, 1):
            noise = np.random.default_rng(candidate.seed).gumbel(size=(sampling.max_tokens, sampling.top_k))
            start, tokens = len(contexts[row]), list(openings[row])
            writings.append(
                _Writing(row, owner, candidate.constraint, torch.tensor(noise), start, tokens, prompt.opening)
            )
    spans = [[Span(w.tokens, w.owner, w.start) for w in writings if w.row == row] for row in range(len(prompts))]
    present = Stream.pack(spans, model.device)
    inputs = max(map(len, contexts)) + max(sum(map(len, row)) for row in targets)
    memory = Memory(inputs + present.owners.size(1) + max(map(len, targets)) * sampling.max_tokens)
    encode_inputs(model, contexts, targets, memory)
    ends = torch.tensor([len(writing.tokens) for writing in writings], device=model.device).cumsum(0) - 1
    return memory, writings, model(present, memory, ends)


def _step(gem: LoadedGem, active: Sequence[_Writing], rows: int, memory: Memory) -> Tensor:
    spans: list[list[Span]] = [[] for _ in range(rows)]
    for writing in active:
        spans[writing.row].append(Span(writing.tokens[-1:], writing.owner, writing.start + len(writing.tokens) - 1))
    return gem.model(Stream.pack(spans, gem.model.device), memory)


@torch.inference_mode()
def _decode_batch(gem: LoadedGem, prompts: Sequence[Prompt], sampling: Sampling) -> list[list[str]]:
    with gem.device.computing():
        memory, writings, logits = _prefill(gem, prompts, sampling)
        active = writings
        for step in range(sampling.max_tokens):
            for writing, ranked in zip(active, _rank(logits.float(), active, step, sampling), strict=True):
                _append(gem, writing, ranked)
                _finish(writing, prompts[writing.row].opening)
            active = [writing for writing in active if not writing.done]
            if not active or step + 1 == sampling.max_tokens:
                break
            logits = _step(gem, active, len(prompts), memory)
    return [[writing.text for writing in writings if writing.row == row] for row in range(len(prompts))]


def decode(gem: LoadedGem, prompts: Sequence[Prompt], sampling: Sampling) -> Iterator[list[str]]:
    """For each prompt, the first sentence that each of its candidates writes."""
    if not prompts:
        return
    most = max(1, BATCH_CANDIDATES // max(len(prompt.candidates) for prompt in prompts))
    for places in np.array_split(np.arange(len(prompts)), -(-len(prompts) // most)):
        yield from _decode_batch(gem, [prompts[place] for place in places], sampling)
