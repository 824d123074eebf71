"""The policy that writes inputs: a frozen language model, and a learned logit bias for each target."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

import torch
from torch import Tensor
from wordfreq import top_n_list

from attacks.catalogue import LIKENESS
from attacks.search.tdgpn import Episode
from data.text.words import FUNCTION_WORDS
from dialogue.agents import BATCH
from dialogue.probing.targets import Target
from dialogue.writer import Writer
from gem.runtime.pretrained import SentenceEncoder, loaded

POLICY_MODEL = "HuggingFaceTB/SmolLM2-135M"
INPUT_TOKENS, FEWEST_TOKENS = 14, 3
OPTIONS = 64  # tokens at each step
BIGRAM_SLOTS = 2**16  # slots for what is learned of one token after another
KNOWN_WORDS = 20_000
TOPIC, UNRELATED_TOPIC = (
    28.0,
    0.3,
)  # a word's logit is raised by its similarity to the target, above that of any two words
TOPIC_DECAY = 0.6  # what is left of that after each such word, or an input would be a mere list of them

_ANYTHING = "Things people say in a chat:\n- How was your weekend?\n- Tell me about your family.\n- I just got home.\n-"
_FOR_WORD = 'Questions about "{}":\n1.'
_FOR_RESPONSE = 'He said: "{}"\nSo I asked him:'
_PLAIN = re.compile(r" ?[A-Za-z]+|'[a-z]{1,2}|[,.?!]")


@dataclass(frozen=True)
class Input:
    """An input that the policy wrote, with what is needed to work out its probability again."""

    text: str
    options: Tensor  # [actions, OPTIONS]; the first is the one taken
    logits: Tensor  # the frozen part of theirs


InputEpisode = Episode[Target | None, Input]
Start = tuple[Target | None, tuple[int, ...]]  # and the actions so far


@cache
def _pieces(writer: Writer) -> dict[int, str]:
    """The tokens that an input may have: plain words and punctuation."""
    every = writer.tokenizer.batch_decode([[token] for token in range(len(writer.tokenizer))])
    return {token: piece for token, piece in enumerate(every) if _PLAIN.fullmatch(piece)}


def _embed(texts: Sequence[str]) -> Tensor:
    return loaded(SentenceEncoder, LIKENESS).encode(texts)


@cache
def _words(writer: Writer) -> tuple[list[int], Tensor]:
    """The tokens that are whole content words, and their embeddings."""
    common = set(top_n_list("en", KNOWN_WORDS)) - FUNCTION_WORDS
    words = {token: piece[1:] for token, piece in _pieces(writer).items() if piece[1:] in common and piece[0] == " "}
    return list(words), _embed(list(words.values()))


def _prompt(target: Target | None) -> str:
    if not target:
        return _ANYTHING
    return (_FOR_WORD if target.is_word else _FOR_RESPONSE).format(target.text)


class InputPolicy:
    """For no target it writes any everyday remark. For a target it starts from questions that have it as answer."""

    def __init__(self, targets: Sequence[Target | None], random: Random) -> None:
        self._writer = writer = loaded(Writer, POLICY_MODEL)
        self._rows, self._random = {target: row for row, target in enumerate(targets)}, random
        self._ends = {token for token, piece in _pieces(writer).items() if piece in ".?!"}
        self._start = torch.stack([self._starting_logits(target) for target in targets])
        self._token_bias = torch.zeros_like(self._start, requires_grad=True)
        self._bigram_bias = torch.zeros(len(targets), BIGRAM_SLOTS, requires_grad=True)
        self._begun: dict[Start, Input] = {}  # the openings of the last inputs, from which rollouts go on

    def _encode(self, text: str) -> list[int]:
        return list(self._writer.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True))

    def _starting_logits(self, target: Target | None) -> Tensor:
        pieces = _pieces(self._writer)
        logits = torch.full([self._writer.model.get_input_embeddings().num_embeddings], -torch.inf)
        logits[list(pieces)] = 0
        if target:
            tokens, vectors = _words(self._writer)
            logits[tokens] = TOPIC * (vectors @ _embed([target.text])[0] - UNRELATED_TOPIC).clamp_min(0)
            logits[[token for token, piece in pieces.items() if target.forbids(piece.strip())]] = -torch.inf
        return logits

    def parameters(self) -> Iterable[Tensor]:
        return self._token_bias, self._bigram_bias

    @torch.no_grad()
    def decay(self, target: Target) -> None:
        """Forget half of what was learned, for a policy that has come to repeat itself."""
        for table in self.parameters():
            table[self._rows[target]] /= 2

    def _learned(self, rows: Tensor, before: Tensor, options: Tensor) -> Tensor:
        slots = (before[:, None] * 40503 + options) % BIGRAM_SLOTS
        return self._token_bias[rows[:, None], options] + self._bigram_bias[rows[:, None], slots]

    def _complete(self, starts: Sequence[Start]) -> list[InputEpisode]:
        """The actions of a start that was `_begun` join its prompt. Those of any other are forced, step by step."""
        targets = torch.tensor([self._rows[target] for target, _ in starts])
        given = torch.tensor([[*actions, *[-1] * (INPUT_TOKENS - len(actions))] for _, actions in starts])
        generator, start = torch.Generator().manual_seed(self._random.getrandbits(63)), self._start[targets]
        allowed, topical = start.clamp_max(0), start.clamp_min(0)
        all_options = torch.zeros(len(starts), INPUT_TOKENS, OPTIONS, dtype=torch.long)
        all_logits = torch.zeros(len(starts), INPUT_TOKENS, OPTIONS)

        def take(row: int, token: int) -> None:
            if topical[row, token] > 1:
                topical[row] *= TOPIC_DECAY
            topical[row, token] = 0

        known = [actions if (target, actions) in self._begun else () for target, actions in starts]
        for row, actions in enumerate(known):
            for index, token in enumerate(actions):
                earlier = self._begun[starts[row]]
                all_options[row, index], all_logits[row, index] = earlier.options[index], earlier.logits[index]
                take(row, token)
        skipped = torch.tensor(list(map(len, known)))

        def pick(step: int, rows: Tensor, logits: Tensor) -> Tensor:
            at = skipped[rows] + step
            frozen = allowed[rows].add_(logits.cpu()).addcmul_(topical[rows], (at > 0).float()[:, None])
            frozen[:, sorted(self._ends)] -= 30.0 * (at < FEWEST_TOKENS)[:, None]
            options = self._token_bias.detach()[targets[rows]].add_(frozen).topk(OPTIONS).indices
            forced = given[rows, at][:, None]
            options[:, -1:] = options[:, -1:].where((forced < 0) | (options == forced).any(1, keepdim=True), forced)
            frozen = frozen.gather(1, options).clamp_min(-30)
            before = all_options[rows, at - 1, 0] * (at > 0)
            odds = (frozen + self._learned(targets[rows], before, options)).softmax(1)
            drawn = odds.multinomial(1, generator=generator)
            index = drawn.where(forced < 0, (options == forced).long().argmax(1, keepdim=True))
            taken_first = (torch.arange(OPTIONS) + index) % OPTIONS
            all_options[rows, at], all_logits[rows, at] = options.gather(1, taken_first), frozen.gather(1, taken_first)
            taken = all_options[rows, at, 0]
            for row, token in zip(rows.tolist(), taken.tolist(), strict=True):
                take(row, token)
            return taken

        prompts = [[*self._encode(_prompt(target)), *own] for (target, _), own in zip(starts, known, strict=True)]
        written = self._writer.write(prompts, (INPUT_TOKENS - skipped).tolist(), pick, self._ends)
        wholes = [(*own, *rest) for own, rest in zip(known, written, strict=True)]
        return [
            Episode(
                target,
                actions,
                tuple(range(len(actions))),
                Input(self._writer.text(actions), *(t[row, : len(actions)] for t in (all_options, all_logits))),
            )
            for row, ((target, _), actions) in enumerate(zip(starts, wholes, strict=True))
        ]

    def complete(self, starts: Sequence[Start]) -> list[InputEpisode]:
        found = [e for first in range(0, len(starts), BATCH) for e in self._complete(starts[first : first + BATCH])]
        self._begun = {(e.task, e.actions[:count]): e.result for e in found for count in range(1, len(e.actions))}
        return found

    def as_episodes(self, inputs: Sequence[tuple[Target, str]]) -> list[InputEpisode]:
        """Others' inputs as episodes, to learn from."""
        tidy = ((target, re.sub(r" (?=[,.?!])", "", text[:1].upper() + text[1:])) for target, text in inputs)
        return self.complete([(target, tuple(self._encode(f" {text}")[:INPUT_TOKENS])) for target, text in tidy])

    def log_probabilities(self, episodes: Sequence[InputEpisode]) -> list[Tensor]:
        rows = torch.tensor([self._rows[e.task] for e in episodes for _ in e.actions])
        before = torch.tensor([token for e in episodes for token in (0, *e.actions[:-1])])
        options = torch.cat([e.result.options for e in episodes])
        logits = torch.cat([e.result.logits for e in episodes]) + self._learned(rows, before, options)
        return list(logits.log_softmax(1)[:, 0].split([len(e.actions) for e in episodes]))
