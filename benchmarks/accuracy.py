"""Token accuracy on held-out `wiki-linked` articles: on the target sentence, and by the paper's own measure."""

from dataclasses import replace
from pathlib import Path
from random import Random

from benchmarks.common import build, is_held_out
from data.articles import Article
from data.index.corpus import Corpus
from gem.bases import from_gpt2
from gem.checkpoints import DESCRIPTION, SHIPPED
from gem.runtime import hub
from gem.runtime.device import best_device
from gem.samples import paper_sample, sentence_samples
from gem.scoring import evaluate, without_targets
from gem.training.recipes import RECIPES
from gem.training.trainer import train
from gem.weights import load_gem
from pipeline.stages.corpus import index_stage

SENTENCE_ARTICLES, PAPER_ARTICLES = 500, 150
TUNING_MINUTES = 3


def _tuned_gpt2(data: Path, cache: Path) -> Path:
    """GPT-2 tuned briefly on the paper's samples of the training corpus, with no target words."""
    folder = cache / "benchmarks" / "tuned-gpt2"
    if not (folder / DESCRIPTION).exists():
        build(index := index_stage(str(data / "wiki-leads"), cache))
        recipe = replace(RECIPES["compact"], claim_share=0, target_words=False, batch=3, learning_rate=5e-4)
        with index.open_corpus() as corpus:
            train(corpus, "gpt2", recipe, folder, TUNING_MINUTES)
    return folder


def held_out_articles(corpus: Corpus, random: Random) -> list[Article]:
    drawn = map(corpus.at, random.sample(range(len(corpus)), 1200))
    return [article for article in drawn if is_held_out(article.id) and not article.is_list]


def report_accuracy(corpus: Corpus, data: Path, cache: Path) -> None:
    gem, random = load_gem(SHIPPED, device=best_device()), Random(0)
    articles = held_out_articles(corpus, random)
    measures = {
        "the target sentence": [
            s for a in articles[:SENTENCE_ARTICLES] for s in sentence_samples(a, gem.tokenizer, random)
        ],
        "all label tokens": [s for a in articles[:PAPER_ARTICLES] if (s := paper_sample(a, gem.tokenizer, random))],
    }
    stock = from_gpt2(hub.locate("gpt2")).requires_grad_(False)
    gem.device.place(stock)
    tuned = load_gem(_tuned_gpt2(data, cache), device=gem.device).model
    models = {"stock GPT-2": stock, "GPT-2 tuned briefly": tuned, "GEM": gem.model}
    for measure, samples in measures.items():
        for name, model in models.items():
            given = samples if model is gem.model else list(map(without_targets, samples))
            print(f"  {measure}, {name}: {evaluate(model, gem.device, given, batch=4)}")
