"""The paper's measure: token accuracy on its self-supervised task, on held-out articles."""

from random import Random

from benchmarks.common import build, options
from benchmarks.corpora import held_out_corpus
from gem.bases import from_base
from gem.checkpoints import SHIPPED, SHIPPED_GPT2, read_checkpoint
from gem.runtime import hub
from gem.runtime.device import best_device
from gem.scoring import evaluate, without_targets
from gem.training.tasks import paper_sample
from gem.weights import load_gem
from pipeline.stages.corpus import index_stage

ARTICLES = 100


def main() -> None:
    arguments = options(__doc__).parse_args()
    build(index := index_stage(str(held_out_corpus(arguments.data, arguments.cache)), arguments.cache))
    with index.open_corpus() as corpus:
        articles = [corpus.at(number) for number in Random(0).sample(range(len(corpus)), ARTICLES)]
    for checkpoint in (SHIPPED_GPT2, SHIPPED):
        gem, base, random = load_gem(checkpoint, best_device()), read_checkpoint(checkpoint).base, Random(0)
        samples = [sample for article in articles if (sample := paper_sample(article, gem.tokenizer, random))]
        gem.device.move(stock := from_base(hub.locate(base)).requires_grad_(False))
        print(f"{base}: {evaluate(stock, gem.device, list(map(without_targets, samples)), batch=4)}")
        print(f"GEM on it: {evaluate(gem.model, gem.device, samples, batch=4)}")


if __name__ == "__main__":
    main()
