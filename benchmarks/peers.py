"""Other decoders, running GEM's plain base. Each offers its ways of doing the work, and is judged by the quickest."""

import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import requests
import torch

from gem.decoding import Sampling

Ways = Iterator[tuple[str, Callable[[], object]]]  # each one's name, and a call that writes every candidate


@dataclass(frozen=True)
class Group:
    """A context's tokens, and what follows them in each candidate's prompt."""

    context: list[int]
    endings: list[list[int]]

    @property
    def prompts(self) -> list[list[int]]:
        return [self.context + ending for ending in self.endings]


def transformers_ways(base: Path, groups: Sequence[Group], sampling: Sampling, device: torch.device) -> Ways:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model: Any = AutoModelForCausalLM.from_pretrained(base, use_safetensors=True, dtype=torch.float32)
    pad = partial(AutoTokenizer.from_pretrained(base, padding_side="left").pad, return_tensors="pt")
    prompts = sorted((prompt for group in groups for prompt in group.prompts), key=len)
    batches = [pad({"input_ids": prompts[start : start + 32]}).to(device) for start in range(0, len(prompts), 32)]
    generate = partial(model.to(device).generate, do_sample=True, top_k=sampling.top_k, pad_token_id=0)
    length = {"min_new_tokens": sampling.max_tokens, "max_new_tokens": sampling.max_tokens}
    yield "batches of 32", lambda: [generate(**b, **length, temperature=sampling.temperature).cpu() for b in batches]


def ctranslate2_ways(base: Path, groups: Sequence[Group], sampling: Sampling, device: torch.device) -> Ways:
    """Its prompt cache holds one context for a whole call, so it can have that or large batches."""
    import ctranslate2
    from tokenizers import Tokenizer

    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(str(base)).convert(folder, quantization="int8", force=True)
        where = "cuda" if device.type == "cuda" else "cpu"
        generator = ctranslate2.Generator(folder, where, compute_type="int8", intra_threads=torch.get_num_threads())
    name = Tokenizer.from_file(str(base / "tokenizer.json")).id_to_token

    def write(prompts: list[list[int]], **way: Any) -> object:
        way |= {"sampling_topk": sampling.top_k, "sampling_temperature": sampling.temperature}
        way |= {"min_length": sampling.max_tokens, "max_length": sampling.max_tokens, "include_prompt_in_result": False}
        return generator.generate_batch([list(map(name, prompt)) for prompt in prompts], **way)

    def cached(group: Group) -> object:
        """The context is read once for its candidates, and is not kept for the next timing."""
        return write(group.endings, static_prompt=list(map(name, group.context)), cache_static_prompt=False)

    yield "its prompt cache", lambda: list(map(cached, groups))
    for size in (8, 32):
        yield f"batches of {size}", partial(write, [p for group in groups for p in group.prompts], max_batch_size=size)


@contextmanager
def _llama_server(gguf: Path, slots: int) -> Iterator[str]:
    """The address of a server on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"model": gguf, "host": "127.0.0.1", "port": port, "threads": torch.get_num_threads()}
    settings |= {"parallel": slots, "ctx-size": 512 * slots, "cache-ram": 0}
    words = [word for name, value in settings.items() for word in (f"--{name}", str(value))]
    with subprocess.Popen(["llama-server", *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(requests.RequestException):
                    if requests.get(f"http://127.0.0.1:{port}/health", timeout=5).ok:
                        break
                time.sleep(0.2)
            else:
                raise SystemExit(f"llama-server could not serve {gguf}.")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def llama_cpp_ways(gguf: Path, groups: Sequence[Group], sampling: Sampling) -> Ways:
    """A context's candidates take turns in one slot, whose prompt cache holds it. The slots are one batch."""
    settings = {"n_predict": sampling.max_tokens, "top_k": sampling.top_k, "temperature": sampling.temperature}

    def fill(address: str, slots: int, slot: int) -> None:
        for group in groups[slot::slots]:
            for number, prompt in enumerate(group.prompts):
                asked = settings | {"prompt": prompt, "id_slot": slot, "cache_prompt": number > 0, "ignore_eos": True}
                requests.post(f"{address}/completion", json=asked, timeout=600).raise_for_status()

    def write(address: str, slots: int) -> None:
        with ThreadPoolExecutor(slots) as threads:
            list(threads.map(partial(fill, address, slots), range(slots)))

    for slots in (len(groups) // 2, len(groups)):
        with _llama_server(gguf, slots) as address:
            yield f"{slots} slots", partial(write, address, slots)
