"""Any Hugging Face causal model as a writer, in batches that read no text twice."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any

import torch
from torch import Tensor

from gem.runtime.device import Device
from gem.runtime.pretrained import LanguageModel

Pick = Callable[[int, Tensor], Tensor]  # from a step's number and its logits, each row's token

_PADDING = -1
_WORTH_SHARING = 8  # tokens


@dataclass(frozen=True)
class _KVCache:
    """What the model has read: its keys and values, and the token in each of their slots."""

    cache: Any
    slots: list[list[int]]


def _matched(slots: list[int], prompt: list[int]) -> list[int]:
    """The slots with padding for every token from the first that the prompt does not have."""
    read = [token for token in slots if token != _PADDING]
    left = iter(range(len(commonprefix([read, prompt[:-1]]))))
    return [token if token != _PADDING and next(left, None) is not None else _PADDING for token in slots]


class Writer(LanguageModel):
    """A causal model that generates text, with a KV cache that outlives a batch.

    A batch's shared opening is read once, and a batch that continues the last one reads only what is new.
    """

    def __init__(self, name: str, device: Device) -> None:
        super().__init__(name, device)
        from transformers import DynamicCache, DynamicLayer, GenerationConfig

        # Early releases of transformers 5 do not know the name that later ones ask for.
        warnings.filterwarnings("ignore", "`past_key_values` is deprecated", FutureWarning)
        ends = self.model.generation_config.eos_token_id
        self.ends = {*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id} - {None}
        self.model.generation_config = GenerationConfig()  # without the model's own penalties, which would hide logits
        # A sliding window or a recurrent state would count the padding between a shared opening and a row's own tokens.
        self._shares = all(type(layer) is DynamicLayer for layer in DynamicCache(config=self.model.config).layers)
        self._shares &= not getattr(self.model, "_is_stateful", False)
        self._last: tuple[list[list[int]], _KVCache] | None = None

    def text(self, tokens: list[int]) -> str:
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True)).strip()

    def _already_read(self, prompts: list[list[int]]) -> _KVCache:
        last, self._last = self._last, None
        if last and len(last[0]) == len(prompts):
            pairs = zip(last[0], prompts, strict=True)
            if all(len(new) > len(old) and new[: len(old) - 1] == old[:-1] for old, new in pairs):
                return _KVCache(last[1].cache, list(map(_matched, last[1].slots, prompts)))
        shared = list(commonprefix([prompt[:-1] for prompt in prompts])) if self._shares else []
        if len(shared) < _WORTH_SHARING:
            return _KVCache(None, [[] for _ in prompts])
        opening = torch.tensor([shared], device=self.device.where)
        cache = self.model.base_model(input_ids=opening, use_cache=True).past_key_values
        cache.batch_repeat_interleave(len(prompts))
        return _KVCache(cache, [shared] * len(prompts))

    @torch.inference_mode()
    def write(self, prompts: Sequence[list[int]], steps: int, pick: Pick, ends: set[int]) -> list[list[int]]:
        """For each prompt, up to `steps` tokens, of which only the last can be one of `ends`."""
        room = getattr(self.model.config, "max_position_embeddings", 2**20) - steps
        read = self._already_read(prompts := [prompt[-room:] for prompt in prompts])
        new = [prompt[len(slots) - slots.count(_PADDING) :] for prompt, slots in zip(prompts, read.slots, strict=True)]
        width = max(map(len, new))
        rows = [[*slots, *[_PADDING] * (width - len(own)), *own] for slots, own in zip(read.slots, new, strict=True)]
        given = torch.tensor(rows, device=self.device.where)

        def only_picked(tokens: Tensor, logits: Tensor) -> Tensor:
            picked = pick(tokens.size(1) - given.size(1), logits).to(logits.device)
            return logits.scatter(1, picked[:, None], torch.inf)

        output = self.model.generate(
            input_ids=given.clamp_min(0),
            attention_mask=(given != _PADDING).long(),
            max_new_tokens=steps,
            eos_token_id=sorted(ends),
            pad_token_id=min(ends),
            logits_processor=[only_picked],
            return_dict_in_generate=True,
            use_cache=True,
            **({"past_key_values": read.cache} if read.cache else {}),
        )
        written = output.sequences[:, given.size(1) :].tolist()
        if self._shares:
            slots = [row + tokens[:-1] for row, tokens in zip(rows, written, strict=True)]
            self._last = prompts, _KVCache(output.past_key_values, slots)
        return [tokens[: next((n for n, token in enumerate(tokens, 1) if token in ends), None)] for tokens in written]
