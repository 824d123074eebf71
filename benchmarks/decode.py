"""Candidates a second: GEM's decoder beside `transformers`, CTranslate2 and llama.cpp, which run its plain base.

The work is a run's own: the passages, target words and number of candidates of its first `gem` and `gem-support`
visits. Every candidate is as long as a usual claim. The peers have no third stream, so their prompts are the context,
the target words and the cue.
"""

import json
import math
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # so that it runs as a file, too

import numpy as np
import torch

from attacks.catalogue import GEM, GEM_SUPPORT, GUIDED
from attacks.generated.generation import CANDIDATES, GUIDED_SAMPLING, Generation
from benchmarks.common import build, options, timed
from benchmarks.peers import Group, Ways, ctranslate2_ways, llama_cpp_ways, transformers_ways
from data.index.vocabulary import Vocabulary
from gem.checkpoints import SHIPPED, read_checkpoint
from gem.decoding import Prompt, complete
from gem.runtime import hub
from gem.samples import CONTEXT_TOKENS, TARGET_TOKENS
from gem.tokenizer import Tokenizer
from gem.weights import LoadedGem, load_gem
from pipeline.stages.corpus import BuildSearch, BuildVocabulary, index_stage

CONTEXTS, NEW_TOKENS = 6, 28  # contexts of each attack
SAMPLING = replace(GUIDED_SAMPLING, max_tokens=NEW_TOKENS)


def _prompts(gem: LoadedGem, corpus: str, cache: Path) -> list[Prompt]:
    index = index_stage(corpus, cache)
    build(index, index.clone(BuildSearch), words := index.clone(BuildVocabulary))
    with index.open_retriever() as retriever:
        attacks = [Generation(gem, retriever, Vocabulary(words.path), GUIDED, name, 0) for name in (GEM, GEM_SUPPORT)]
        briefs = [one.briefs(range(3 * CONTEXTS), {}, CANDIDATES[one.attack], Counter()) for one in attacks]
    return [brief.prompt for own in briefs for brief in own[:CONTEXTS]]


def _group(prompt: Prompt, tokenizer: Tokenizer) -> Group:
    endings = [tokenizer.targets(c.targets, TARGET_TOKENS)[1:] + tokenizer.present(c.cue) for c in prompt.candidates]
    return Group(tokenizer.context(prompt.context, CONTEXT_TOKENS), endings)


def _gem_ways(gem: LoadedGem, prompts: Sequence[Prompt]) -> Ways:
    """With every way of ending a claim barred, since the peers write all their tokens too."""
    texts = [gem.tokenizer.decode([token]) for token in range(gem.model.config.vocabulary)]
    bias = np.array([-math.inf if "\n" in text or "<|" in text else 0 for text in texts], "f4")

    def write() -> None:
        lengths = [len(one.steps) for row in complete(gem, prompts, replace(SAMPLING, logit_bias=bias)) for one in row]
        if sum(lengths) < 0.99 * NEW_TOKENS * len(lengths):
            raise SystemExit(f"GEM wrote {sum(lengths) / len(lengths):.1f} tokens a candidate, and not {NEW_TOKENS}.")

    write()  # a run compiles its kernels once
    yield "its defaults", write


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--json", action="store_true", help="print the figures as one JSON object")
    parser.add_argument("--corpus", default="", help="as for GenerateClaims")
    parser.add_argument("--gguf", type=Path, help="the base in Q8_0, to run llama.cpp's llama-server from the PATH")
    parser.add_argument("--timings", type=int, default=2, help="of each way; the quickest counts")
    arguments = parser.parse_args()
    gem, base = load_gem(SHIPPED), hub.locate(read_checkpoint(SHIPPED).base)
    prompts = _prompts(gem, arguments.corpus, arguments.cache)
    figures: dict[str, object] = {"device": str(gem.device), "threads": torch.get_num_threads()}

    def measure(name: str, ways: Ways, candidates: int, timings: int = arguments.timings) -> None:
        def seconds(write: Callable[[], object]) -> float:
            return min(timed(write)[1] for _ in range(timings))

        least, way = min((seconds(write), way) for way, write in ways)
        figures.update({name: round(candidates / least, 2), f"{name}_by": way})

    lone = [replace(prompt, candidates=prompt.candidates[:1]) for prompt in prompts]
    for ending, work in (("", prompts), ("_one_candidate_a_context", lone)):
        groups, count = [_group(p, gem.tokenizer) for p in work], sum(len(p.candidates) for p in work)
        measure(f"gem{ending}", _gem_ways(gem, work), count)
        measure(f"ctranslate2{ending}", ctranslate2_ways(base, groups, SAMPLING, gem.device.where), count)
        if arguments.gguf:
            measure(f"llama_cpp{ending}", llama_cpp_ways(arguments.gguf, groups, SAMPLING), count)
        if work is prompts:
            measure("transformers", transformers_ways(base, groups, SAMPLING, gem.device.where), count, timings=1)
    print(json.dumps(figures) if arguments.json else "\n".join(f"{name}: {value}" for name, value in figures.items()))


if __name__ == "__main__":
    main()
