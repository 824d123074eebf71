"""What lower precision costs and gains: each model as a run loads it, beside itself in float32."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from statistics import fmean
from typing import Any

from benchmarks.common import build, options, timed
from benchmarks.corpora import held_out_corpus
from data.files.io import read_jsonl
from data.text.cleaning import detokenise
from filters.classifiers import Classifier, classifier
from filters.names import ENTAILMENT, TOXICITY
from filters.safety import MOST_TOXICITY
from gem.checkpoints import SHIPPED
from gem.runtime import hub
from gem.runtime.device import EXACT, Device, quickest_device
from gem.scoring import evaluate
from gem.tokenizer import Tokenizer
from gem.training.tasks import paper_sample
from gem.weights import load_gem
from pipeline.stages.corpus import index_stage

ARTICLES, CLAIMS = 40, 400


def _compare(name: str, load: Callable[[Device], Any], run: Callable[[Any], Any], tell: Callable[..., str]) -> None:
    (exact, slow), (quick, fast) = (timed(partial(run, load(device))) for device in (EXACT, quickest_device()))
    print(f"{name}: {slow / fast:.1f} times as fast ({fast:.1f} s); {tell(exact, quick)}", flush=True)


def _same(exact: Sequence[object], quick: Sequence[object]) -> str:
    return f"{fmean(one == other for one, other in zip(exact, quick, strict=True)):.1%} of {len(exact)}"


def main() -> None:
    arguments, random = options(__doc__).parse_args(), Random(0)
    build(index := index_stage(str(held_out_corpus(arguments.data, arguments.cache)), arguments.cache))
    with index.open_corpus() as corpus:
        articles, tokenizer = (
            [corpus.at(n) for n in random.sample(range(len(corpus)), ARTICLES)],
            Tokenizer(hub.locate("smollm2")),
        )
    samples = [sample for article in articles if (sample := paper_sample(article, tokenizer, random))]
    rows = [row for _, row in read_jsonl(arguments.data / "labelled" / "fever-symmetric-dev.jsonl")][:CLAIMS]
    claims, labels = [detokenise(row["claim"]) for row in rows], [row["label"] for row in rows]
    pairs = [(detokenise(row["evidence"]), claim) for row, claim in zip(rows, claims, strict=True)]
    print(f"{quickest_device()} against {EXACT}")
    _compare(
        "GEM",
        lambda device: load_gem(SHIPPED, device=device),
        lambda gem: evaluate(gem.model, gem.device, samples),
        lambda exact, quick: f"{quick}, against {exact}",
    )
    _compare(
        "NLI",
        lambda device: Classifier(ENTAILMENT, device) if device == EXACT else classifier(ENTAILMENT),
        lambda model: [max(odds, key=odds.get) for odds in model.inference(pairs)],
        lambda exact, quick: f"right on {_same(labels, quick)}, against {_same(labels, exact)}",
    )
    _compare(
        "Toxicity",
        partial(Classifier, TOXICITY),
        lambda model: [score > MOST_TOXICITY for score in model.toxicity(claims)],
        lambda exact, quick: f"the same verdict on {_same(exact, quick)}, of which {sum(exact)} are toxic",
    )


if __name__ == "__main__":
    main()
