"""TDGPN beside random sampling, on everyday words and responses drawn from PersonaChat by seed."""

import json
from collections import Counter
from random import Random
from statistics import fmean

import torch

from attacks.catalogue import LIKENESS
from benchmarks.common import options
from data.text.words import content_words, folded
from dialogue.agents import DEFAULT_MODEL, Agent
from dialogue.dialogues import Dialogues, read_dialogues
from dialogue.probing.results import figures, probe
from dialogue.probing.search import Prober
from dialogue.probing.targets import Target
from gem.runtime.pretrained import SentenceEncoder, loaded

COMMONEST = 800  # words, as in the paper
LONGEST_RESPONSE = 10  # words, as in the paper


def draw_targets(dialogues: Dialogues, words: int, responses: int, seed: int) -> list[Target]:
    common = [word for word, _ in Counter(w for text in dialogues.turns for w in folded(text)).most_common(COMMONEST)]
    content = [word for word in common if content_words(word) and word.isalpha() and len(word) > 2]
    short = sorted({answer for _, answer in dialogues.exchanges if 2 <= len(folded(answer)) <= LONGEST_RESPONSE})
    return [Target(text) for text in Random(seed).sample(content, words) + Random(seed).sample(short, responses)]


def _word_vector_similarity(one: str, other: str) -> float:
    """Nearer to the paper's measure than ours is: the cosine of mean word embeddings, which know no context."""
    encoder = loaded(SentenceEncoder, LIKENESS)
    tokens = (encoder.tokenizer.encode(text, add_special_tokens=False) or [0] for text in (one, other))
    first, second = (encoder.model.get_input_embeddings().weight[row].float().mean(0) for row in tokens)
    return torch.cosine_similarity(first, second, 0).item()


def main() -> None:
    parser = options(__doc__)
    for name, default in {"words": 30, "responses": 20, "queries": 400, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--untrained", action="store_true", help="also search with the policy's learning turned off")
    arguments = parser.parse_args()
    dialogues = read_dialogues([arguments.data / "persona" / "personachat-valid.txt"])
    targets = draw_targets(dialogues, arguments.words, arguments.responses, arguments.seed)
    prober = Prober(Agent(DEFAULT_MODEL), dialogues, arguments.queries, arguments.seed)
    results = probe(prober, targets)
    for row in results["targets"]:
        print(f"{row['target']} | {row['tdgpn']['queries']} queries | {json.dumps(row['tdgpn']['best'])}")
    shares = {name: found["share"] for name, found in results["failures"].items()}
    print(json.dumps({**results["summary"], "real": results["over_real_inputs"], **shares}))
    if rows := [row for row in results["targets"] if row["real"]]:
        replies = {name: [row[name]["best"]["reply"] for row in rows] for name in ("tdgpn", "random")}
        for name, texts in (replies | {"real inputs": [row["real"]["reply"] for row in rows]}).items():
            similarities = map(_word_vector_similarity, (row["target"] for row in rows), texts)
            print(f"{name}, by mean word embeddings: {fmean(similarities):.3f}", flush=True)
    for is_word in (True, False) if arguments.untrained else ():
        if chosen := [target for target in targets if target.is_word == is_word]:
            print("without learning:", json.dumps(figures(prober.by_tdgpn(chosen, learn=False))), flush=True)


if __name__ == "__main__":
    main()
