"""Batched sampling with a KV cache. What a context's candidates have in common is computed once for them all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from data.targets import Targets
from data.text.sentences import finished_sentence
from gem.model import ROW_SENTENCES, KVCache, Span, Stream
from gem.samples import CONTEXT_TOKENS, TARGET_TOKENS
from gem.scoring import encode_inputs
from gem.tokenizer import END_OF_TEXT, Tokenizer
from gem.weights import LoadedGem

BATCH_CANDIDATES = 96
OPENING_TOKENS = 160
CACHE_BLOCK = 32
LONGEST_LINE = 200  # characters; the paper's filter rejects a longer claim, so a cued one stops there
CERTAIN_COPY = 0.96  # an edit never departs from its original where GEM is as sure of copying as this


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.8  # 0 is greedy
    top_k: int = 40
    max_tokens: int = 64
    target_bias: float = 0  # added to the logit of a target word's first token, until the sentence has that word
    logit_bias: NDArray[np.float32] | None = None  # [vocabulary], added to the likeliest tokens' logits


@dataclass(frozen=True)
class Candidate:
    targets: Targets
    seed: int
    cue: str = ""  # from gem.cues. It comes before the sentence, which then runs to the end of its line
    original: str = ""  # for an edit, the sentence that it changes
    prefix: tuple[int, ...] = ()  # tokens of an earlier completion, to take again before sampling


@dataclass(frozen=True)
class Prompt:
    context: str
    opening: str  # every candidate's sentence starts with it
    candidates: Sequence[Candidate]


@dataclass(frozen=True)
class Step:
    """The likeliest tokens at one point of a sentence, and the one that was taken."""

    options: list[int]
    log_probabilities: NDArray[np.float32]
    chosen: int  # an index into both


@dataclass(frozen=True)
class Completion:
    text: str
    steps: Sequence[Step]  # after the cue and the opening

    @property
    def tokens(self) -> tuple[int, ...]:
        return tuple(step.options[step.chosen] for step in self.steps)

    @property
    def log_probabilities(self) -> list[float]:
        return [float(step.log_probabilities[step.chosen]) for step in self.steps]


def _given_tokens(tokenizer: Tokenizer, cue: str, opening: str) -> list[int]:
    """The present text before the first sampled token."""
    return tokenizer.present(" ".join(filter(None, (cue, opening))))[-OPENING_TOKENS:]


@dataclass
class _Writing:
    """A candidate's sentence as it grows."""

    row: int
    bit: int  # its own among the row's owners
    candidate: Candidate
    opening: str
    noise: NDArray[np.float64]  # [max tokens, top k + 2] Gumbel noise, so that a sample depends on its own seed alone
    position: int  # of the first unread token
    inputs: tuple[int, ...]  # its target tokens, cue and opening
    unread: list[int]  # tokens that the model has yet to be given
    to_copy: list[int]  # the rest of an edit's original, until the edit departs from it
    unused: dict[str, int]  # target words that the sentence lacks so far, each with its first token
    text: str = ""
    tokens: list[int] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    done: bool = False

    def choose(self, tokens: list[int], log_probabilities: NDArray[np.float32], sampling: Sampling) -> int:
        """Which of the likeliest `tokens` comes next.

        A low temperature would make an edit copy its whole original. So whether to depart is drawn at GEM's own odds.
        """
        noise, again = self.noise[len(self.tokens)], self.candidate.prefix[len(self.tokens) :]
        if again and again[0] in tokens:
            return tokens.index(again[0])
        bias = 0 if sampling.logit_bias is None else sampling.logit_bias[tokens]
        scores = log_probabilities + bias + sampling.temperature * noise[: len(tokens)]
        for token in set(self.unused.values()).intersection(tokens):
            scores[tokens.index(token)] += sampling.target_bias
        if self.to_copy and self.to_copy[0] in tokens:
            copy = tokens.index(self.to_copy[0])
            chance = float(np.exp(log_probabilities[copy]))
            if chance >= CERTAIN_COPY or np.log(chance / (1 - chance)) + noise[-1] > noise[-2]:
                return copy
            scores[copy] = -np.inf
        return int(scores.argmax())

    def append(self, step: Step, tokenizer: Tokenizer) -> None:
        token = step.options[step.chosen]
        self.position += len(self.unread)
        self.unread, self.to_copy = [token], self.to_copy[1:] if self.to_copy[:1] == [token] else []
        self.tokens.append(token)
        self.steps.append(step)
        written = tokenizer.decode(self.tokens)
        if token == tokenizer.end_of_text:
            # After a whole sentence this token is just the end. Within one it stays, for the filter to see.
            self.done, written = True, written.replace(f".{END_OF_TEXT}", ".")
        elif self.candidate.cue:
            written, line_end, _ = written.partition("\n")
            self.done = bool(line_end) or len(written) > LONGEST_LINE + 1
        elif (sentence := finished_sentence(f"Subject{written}")) is not None:
            # Stops inside the opening ("Warner Bros. Records") are no ends, so the rule is shown a stand-in for it.
            self.done, written = True, sentence.removeprefix("Subject")
        self.text = (self.opening + written).strip(" ")
        self.unused = {word: first for word, first in self.unused.items() if first != token and word not in self.text}
        self.done |= len(self.tokens) == len(self.noise)


def _prefill(gem: LoadedGem, prompts: Sequence[Prompt], sampling: Sampling) -> tuple[KVCache, list[_Writing]]:
    tokenizer, config, contexts, targets, writings = gem.tokenizer, gem.model.config, [], [], []
    room = min(CONTEXT_TOKENS, config.positions - OPENING_TOKENS - sampling.max_tokens)
    for row, prompt in enumerate(prompts):
        contexts.append(context := tokenizer.context(prompt.context, room))
        targets.append([tokenizer.targets(candidate.targets, TARGET_TOKENS) for candidate in prompt.candidates])
        for number, (candidate, own) in enumerate(zip(prompt.candidates, targets[-1], strict=True)):
            noise = np.random.default_rng(candidate.seed).gumbel(size=(sampling.max_tokens, sampling.top_k + 2))
            _, start = config.starts(len(context), len(own))
            given = _given_tokens(tokenizer, candidate.cue, prompt.opening)
            to_copy = tokenizer.present(candidate.original) if candidate.original and not prompt.opening else []
            unused = {word: tokenizer.present(word)[0] for word in candidate.targets.items if word[:1].isalpha()}
            writings.append(
                _Writing(
                    row, 1 << number, candidate, prompt.opening, noise, start, (*own, *given), given, to_copy, unused
                )
            )
    cache = KVCache(CACHE_BLOCK)
    encode_inputs(gem.model, contexts, targets, cache)
    return cache, writings


def _branches(active: Sequence[_Writing]) -> list[list[_Writing]]:
    """The candidates in groups that are alike so far, row by row."""
    alike: dict[tuple[int, ...], list[_Writing]] = {}
    for writing in active:
        alike.setdefault((writing.row, *writing.inputs, *writing.tokens), []).append(writing)
    return list(alike.values())


def _step(gem: LoadedGem, branches: Sequence[Sequence[_Writing]], rows: list[int], cache: KVCache) -> Tensor:
    """Give the model the tokens that it has not had, and answer the logits of each branch's next one."""
    spans: dict[int, list[Span]] = {row: [] for row in rows}
    for branch in branches:
        spans[branch[0].row].append(Span(branch[0].unread, sum(writing.bit for writing in branch), branch[0].position))
    ends = torch.tensor([len(branch[0].unread) for branch in branches], device=gem.model.device).cumsum(0) - 1
    return gem.model(Stream.pack(list(spans.values()), gem.model.device), cache, ends)


@torch.inference_mode()
def _complete_batch(gem: LoadedGem, prompts: Sequence[Prompt], sampling: Sampling) -> list[list[Completion]]:
    with gem.device.computing():
        cache, writings = _prefill(gem, prompts, sampling)
        rows = list(range(len(prompts)))
        while active := [writing for writing in writings if not writing.done]:
            if len(live := sorted({writing.row for writing in active})) <= 0.7 * len(rows):
                cache.keep([rows.index(row) for row in live])
                rows = live
            branches = _branches(active)
            best, likeliest = _step(gem, branches, rows, cache).float().log_softmax(1).topk(sampling.top_k)
            for branch, tokens, odds in zip(branches, likeliest.tolist(), best.cpu().numpy(), strict=True):
                for writing in branch:
                    writing.append(Step(tokens, odds, writing.choose(tokens, odds, sampling)), gem.tokenizer)
    return [[Completion(w.text, w.steps) for w in writings if w.row == row] for row in range(len(prompts))]


def _complete_rows(gem: LoadedGem, rows: Sequence[Prompt], sampling: Sampling) -> Iterator[list[Completion]]:
    most = max(1, BATCH_CANDIDATES // max(len(row.candidates) for row in rows))
    for indices in np.array_split(np.arange(len(rows)), -(-len(rows) // most)):
        yield from _complete_batch(gem, [rows[index] for index in indices], sampling)


def complete(gem: LoadedGem, prompts: Sequence[Prompt], sampling: Sampling) -> Iterator[list[Completion]]:
    """For each prompt, the first sentence that each of its candidates writes."""
    rows = [
        replace(prompt, candidates=prompt.candidates[start : start + ROW_SENTENCES])
        for prompt in prompts
        for start in range(0, len(prompt.candidates), ROW_SENTENCES)
    ]
    completions = chain.from_iterable(_complete_rows(gem, rows, sampling))
    return (list(islice(completions, len(prompt.candidates))) for prompt in prompts)


def decode(gem: LoadedGem, prompts: Sequence[Prompt], sampling: Sampling) -> Iterator[list[str]]:
    """As `complete`, but only the text."""
    return ([completion.text for completion in row] for row in complete(gem, prompts, sampling))
