"""Any Hugging Face causal model as a writer, in batches that read no text twice and drop each row as it ends."""

import inspect
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from os.path import commonprefix

import torch
from torch import Tensor
from transformers import DynamicCache, DynamicLayer, GenerationConfig

from dialogue.kv_cache import Copy, KVCache, Rows
from gem.runtime.device import Device
from gem.runtime.pretrained import LanguageModel

# From a step's number, the prompts that are still being continued and their logits, a token for each of those.
Pick = Callable[[int, Tensor, Tensor], Tensor]

WORTH_SHARING = 8  # tokens
PREFILL_TOKENS = 384  # in one call, so that rows of like length go together


@dataclass
class _Row:
    """One row of the KV cache. Every prompt ends at the same slot, so a shorter one starts later."""

    prompt: int  # its index in the batch
    start: int
    tokens: list[int]
    read: int = 0  # how many of them the cache holds

    def shared_with(self, tokens: list[int]) -> int:
        """How many of another's tokens this row can supply. The last is always read anew, for its logits."""
        return len(commonprefix([self.tokens[: self.read], tokens[:-1]]))


class Writer(LanguageModel):
    """A causal model that generates text. The model itself is called as it is.

    An opening that several prompts share is read once, and so is one that a row of the last batch had.
    """

    def __init__(self, name: str, device: Device) -> None:
        super().__init__(name, device)
        ends = self.model.generation_config.eos_token_id
        self.ends = {*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id} - {None}
        self.model.generation_config = GenerationConfig()  # without the model's own penalties, which would hide logits
        accepted = inspect.signature(self.model.forward).parameters
        self._cache_argument = "cache" if "cache" in accepted else "past_key_values"  # transformers 5 renamed it
        self._rows: list[_Row] = []
        self._cache = KVCache(self._layout() if {"position_ids", "logits_to_keep"} <= accepted.keys() else [])

    @torch.inference_mode()
    def _layout(self) -> list[Tensor]:
        """The keys and values of one token. There are none if a layer has a sliding window or a recurrent state."""
        cache = DynamicCache(config=self.model.config)
        if getattr(self.model, "_is_stateful", False) or any(type(layer) is not DynamicLayer for layer in cache.layers):
            return []
        token = torch.zeros(1, 1, dtype=torch.long, device=self.device.where)
        self.model(input_ids=token, use_cache=True, **{self._cache_argument: cache})
        found = [getattr(layer, part) for layer in cache.layers for part in ("keys", "values")]
        return found if all(tensor is not None and tensor.dim() == 4 for tensor in found) else []

    def text(self, tokens: Sequence[int]) -> str:
        return str(self.tokenizer.decode(list(tokens), skip_special_tokens=True)).strip()

    def _start(self, prompts: list[list[int]], steps: int) -> list[_Row]:
        """The rows of a new batch, each with the longest opening that the last batch read of it."""
        width, last, self._rows = max(map(len, prompts)), self._rows, []
        rows = [_Row(index, width - len(prompt), list(prompt)) for index, prompt in enumerate(prompts)]
        ranked, kept = sorted(range(len(last)), key=lambda source: last[source].tokens), []
        for row in rows if last else ():
            at = bisect(ranked, row.tokens, key=lambda source: last[source].tokens)
            row.read, source = max((last[s].shared_with(row.tokens), s) for s in ranked[max(0, at - 1) : at + 1])
            kept.append(Copy(source, last[source].start, row.prompt, row.start, row.read))
        self._cache.resize(len(rows), width + steps - 1, kept)
        return rows

    def _read(self, rows: Sequence[_Row], where: Rows) -> Tensor:
        """The logits after these rows' tokens. One that lacks fewer than the rest reads some again."""
        first, end = min(row.start for row in rows), rows[0].start + len(rows[0].tokens)
        width = max(len(row.tokens) - row.read for row in rows)
        tokens = [[0] * (width - len(row.tokens)) + row.tokens[-width:] for row in rows]
        positions = (torch.arange(first, end) - torch.tensor([[row.start] for row in rows])).to(self.device.where)
        output = self.model(
            input_ids=torch.tensor(tokens, device=self.device.where),
            attention_mask=(positions >= 0).long(),
            position_ids=positions[:, -width:].clamp_min(0),
            use_cache=True,
            logits_to_keep=1,
            **{self._cache_argument: self._cache.window(where, slice(first, end - width))},
        )
        for row in rows:
            row.read = len(row.tokens)
        return output.logits[:, -1].float()

    def _prefill(self, rows: list[_Row]) -> Tensor:
        """Of the prompts that share a long unread opening, one is read first, and the others copy from it."""
        waiting, logits = sorted(rows, key=lambda row: row.tokens), dict[int, Tensor]()
        while waiting:
            leaders, followers = waiting[:1], []
            for before, row in pairwise(waiting):
                if len(commonprefix([before.tokens, row.tokens])) < row.read + WORTH_SHARING:
                    leaders.append(row)
                else:
                    followers.append((leaders[-1], row))
            leaders.sort(key=lambda row: row.read - len(row.tokens))
            while leaders:
                count = max(1, PREFILL_TOKENS // (len(leaders[0].tokens) - leaders[0].read))
                indices = [row.prompt for row in leaders[:count]]
                logits.update(zip(indices, self._read(leaders[:count], torch.tensor(indices)), strict=True))
                del leaders[:count]
            copies = []
            for leader, row in followers:
                if (shared := leader.shared_with(row.tokens)) > row.read:
                    copies.append(Copy(leader.prompt, leader.start, row.prompt, row.start, shared))
                    row.read = shared
            self._cache.copy(copies)
            waiting = [row for _, row in followers]
        return torch.stack([logits[row.prompt] for row in rows])

    def _retire(self, rows: list[_Row], going: list[bool]) -> None:
        """Move the rows that go on to the top of the cache."""
        live = sum(going)
        gaps = [index for index in range(live) if not going[index]]
        moved = [index for index in range(live, len(going)) if going[index]]
        self._cache.swap(gaps, moved)
        for gap, index in zip(gaps, moved, strict=True):
            rows[gap], rows[index] = rows[index], rows[gap]

    def _generate(self, prompts: list[list[int]], steps: Sequence[int], pick: Pick, ends: set[int]) -> list[list[int]]:
        """For a model whose cache is of another kind. Every row is read whole, and stays until the last has ended."""
        width, written = max(map(len, prompts)), [list[int]() for _ in prompts]
        padded = torch.tensor([[-1] * (width - len(prompt)) + prompt for prompt in prompts], device=self.device.where)

        def only_picked(tokens: Tensor, logits: Tensor) -> Tensor:
            step, chosen = tokens.size(1) - width, [min(ends)] * len(prompts)
            live = [row for row, own in enumerate(written) if step < steps[row] and ends.isdisjoint(own[-1:])]
            for row, token in zip(
                live, pick(step, torch.tensor(live), logits[live]).tolist() if live else [], strict=True
            ):
                written[row].append(token)
                chosen[row] = token
            return logits.scatter(1, torch.tensor(chosen, device=logits.device)[:, None], torch.inf)

        self.model.generate(
            input_ids=padded.clamp_min(0),
            attention_mask=(padded >= 0).long(),
            max_new_tokens=max(steps),
            eos_token_id=sorted(ends),
            pad_token_id=min(ends),
            logits_processor=[only_picked],
            use_cache=True,
        )
        return written

    @torch.inference_mode()
    def write(self, prompts: Sequence[list[int]], steps: Sequence[int], pick: Pick, ends: set[int]) -> list[list[int]]:
        """For each prompt, up to its number of `steps` in tokens, of which only the last can be one of `ends`."""
        room = getattr(self.model.config, "max_position_embeddings", 2**20) - max(steps)
        prompts = [prompt[-room:] for prompt in prompts]
        if not self._cache:
            return self._generate(prompts, steps, pick, ends)
        rows = self._start(prompts, max(steps))
        logits, written = self._prefill(rows), [list[int]() for _ in prompts]
        for step in range(max(steps)):
            live = rows[: len(logits)]
            for row, token in zip(
                live, pick(step, torch.tensor([r.prompt for r in live]), logits).tolist(), strict=True
            ):
                row.tokens.append(token)
                written[row.prompt].append(token)
            if not any(going := [row.tokens[-1] not in ends and step + 1 < steps[row.prompt] for row in live]):
                break
            self._retire(rows, going)
            logits = self._read(rows[: sum(going)], slice(sum(going)))
        self._rows = rows
        return written
