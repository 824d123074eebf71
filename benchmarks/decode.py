"""Candidates a second: GEM's decoder beside `transformers` and CTranslate2, which run its plain base.

16 contexts of 128 tokens, 4 candidates each with 12 target tokens, and 24 new tokens for every candidate. The peers
have no third stream, so their prompts are the context and then the target tokens.
"""

import json
import math
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # so that it runs as a file, too

import numpy as np
import torch

from attacks.generated.generation import GUIDED_SAMPLING
from benchmarks.common import build, options, timed
from data.articles import Article
from data.targets import Targets
from data.text.words import content_words
from gem import cues
from gem.checkpoints import SHIPPED, read_checkpoint
from gem.decoding import Candidate, Prompt, complete
from gem.runtime import hub
from gem.samples import TARGET_TOKENS
from gem.tokenizer import Tokenizer
from gem.weights import LoadedGem, load_gem
from pipeline.stages.corpus import index_stage

CONTEXTS, CONTEXT_TOKENS, CANDIDATES, TARGETS, NEW_TOKENS = 16, 128, 4, 12, 24
SAMPLING = replace(GUIDED_SAMPLING, max_tokens=NEW_TOKENS)
TIMINGS = 3


def _targets(article: Article, tokenizer: Tokenizer, random: Random) -> Targets:
    """Words of the article, so many that the target encoder reads 12 tokens."""
    words = [word for word in content_words(article.text) if word.isascii() and word.isalpha()]
    while True:
        targets = Targets(tuple(random.sample(words, random.randint(6, TARGETS))))
        if len(tokenizer.targets(targets, TARGET_TOKENS)) == TARGETS + 2:  # and its start and end tokens
            return targets


def _prompts(tokenizer: Tokenizer, articles: list[Article], each: int) -> Iterator[Prompt]:
    random = Random(0)
    for article in articles:
        candidates = [Candidate(_targets(article, tokenizer, random), seed, cues.TRUE) for seed in range(each)]
        yield Prompt(tokenizer.decode(tokenizer.encode(article.text)[: CONTEXT_TOKENS - 1]), "", candidates)


def _rate(candidates: int, write: Callable[[], object], timings: int = TIMINGS) -> float:
    """By the quickest of several runs."""
    return round(candidates / min(timed(write)[1] for _ in range(timings)), 2)


def _gem(gem: LoadedGem, prompts: list[Prompt]) -> float:
    """With every way of ending a claim barred, since the peers write all 24 tokens too."""
    texts = [gem.tokenizer.decode([token]) for token in range(gem.model.config.vocabulary)]
    bias = np.array([-math.inf if "\n" in text or "<|" in text else 0 for text in texts], "f4")

    def write() -> list[int]:
        return [len(one.steps) for row in complete(gem, prompts, replace(SAMPLING, logit_bias=bias)) for one in row]

    lengths = write()
    if sum(lengths) < 0.99 * NEW_TOKENS * len(lengths):
        raise SystemExit(f"GEM wrote {sum(lengths) / len(lengths):.1f} tokens a candidate, and not {NEW_TOKENS}.")
    return _rate(len(lengths), write)


def _transformers(rows: list[list[int]], device: torch.device) -> float:
    from transformers import AutoModelForCausalLM

    model = AutoModelForCausalLM.from_pretrained(
        hub.locate(read_checkpoint(SHIPPED).base), use_safetensors=True, dtype=torch.float32
    )
    settings = {"do_sample": True, "top_k": SAMPLING.top_k, "temperature": SAMPLING.temperature, "pad_token_id": 0}
    settings |= {"min_new_tokens": NEW_TOKENS, "max_new_tokens": NEW_TOKENS}
    generate, tokens = model.to(device).generate, torch.tensor(rows, device=device)
    generate(tokens[:1, :8], **settings)
    return _rate(len(rows), lambda: [generate(batch, **settings).cpu() for batch in tokens.split(32)], 1)


def _ctranslate2(rows: list[list[int]], device: torch.device) -> tuple[float, int]:
    """Its rate at its best batch size, and that size."""
    import ctranslate2
    from tokenizers import Tokenizer as Pairs

    base = hub.locate(read_checkpoint(SHIPPED).base)
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(str(base)).convert(folder, quantization="int8", force=True)
        where = "cuda" if device.type == "cuda" else "cpu"
        generator = ctranslate2.Generator(folder, where, compute_type="int8", intra_threads=torch.get_num_threads())
    name = Pairs.from_file(str(base / "tokenizer.json")).id_to_token
    prompts = [[name(token) for token in row] for row in rows]

    def rate(batch: int, timings: int) -> float:
        settings = {"sampling_topk": SAMPLING.top_k, "sampling_temperature": SAMPLING.temperature}
        settings |= {"min_length": NEW_TOKENS, "max_length": NEW_TOKENS, "include_prompt_in_result": False}
        return _rate(len(rows), lambda: generator.generate_batch(prompts, max_batch_size=batch, **settings), timings)

    best = max((8, 16, 32, 64), key=lambda batch: rate(batch, 1))
    return rate(best, TIMINGS), best


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--json", action="store_true", help="print the figures as one JSON object")
    arguments = parser.parse_args()
    build(stage := index_stage("", arguments.cache))
    gem = load_gem(SHIPPED)
    tokenizer = gem.tokenizer
    with stage.open_corpus() as corpus:
        pages = [a for a in corpus if not a.is_list]
    # The sample's articles are short, so each is lengthened by the next two.
    threes = zip(pages, pages[1:], pages[2:], strict=False)
    joined = (replace(a, sentences=a.sentences + b.sentences + c.sentences) for a, b, c in threes)
    articles = list(
        islice((a for a in joined if len(tokenizer.encode(a.text)) >= CONTEXT_TOKENS), CONTEXTS * CANDIDATES)
    )
    shared = list(_prompts(tokenizer, articles[:CONTEXTS], CANDIDATES))
    rows = [
        tokenizer.context(prompt.context, CONTEXT_TOKENS) + tokenizer.targets(candidate.targets, TARGET_TOKENS)[1:-1]
        for prompt in shared
        for candidate in prompt.candidates
    ]
    figures: dict[str, object] = {
        "gem": _gem(gem, shared),
        "gem_one_candidate_a_context": _gem(gem, list(_prompts(tokenizer, articles, 1))),
        "transformers": _transformers(rows, gem.device.where),
    }
    figures["ctranslate2"], figures["ctranslate2_batch"] = _ctranslate2(rows, gem.device.where)
    figures |= {"device": str(gem.device), "threads": torch.get_num_threads()}
    print(json.dumps(figures) if arguments.json else "\n".join(f"{name}: {value}" for name, value in figures.items()))


if __name__ == "__main__":
    main()
