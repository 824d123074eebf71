"""Which articles training sees, in what order, and which are held out."""

from collections import Counter
from functools import cached_property
from random import Random

import numpy as np

from data.articles import Article
from data.errors import UserError
from data.index.corpus import Corpus
from data.text.subjects import subject_of
from gem.samples import Sample, claim_sample, paper_sample, sentence_samples
from gem.scoring import without_targets
from gem.tokenizer import Tokenizer
from gem.training.recipes import Recipe

HELD_OUT = 150
KIND_SHARE = 0.01


class Dataset:
    """A visit's sample depends on the seed and the visit's number alone, so that training can resume anywhere."""

    def __init__(self, corpus: Corpus, tokenizer: Tokenizer, recipe: Recipe, seed: int) -> None:
        if len(corpus) < 2:
            raise UserError("The corpus has one article. Training needs another to hold out.")
        self._corpus, self._tokenizer, self._recipe, self._seed = corpus, tokenizer, recipe, seed
        order = np.random.default_rng(seed).permutation(len(corpus))
        self.held_out, self.training = np.split(order, [min(HELD_OUT, max(1, len(corpus) // 10))])
        self.visits = max(1, round(recipe.epochs * len(self.training)))

    @cached_property
    def _kinds(self) -> Counter[str]:
        return Counter(subject_of(self._corpus.at(number)).kind for number in self.training[:1000])

    def _is_surplus(self, article: Article, random: Random) -> bool:
        """Thin out the commonest kinds of article, or a short run would learn little but footballers."""
        return random.random() * self._kinds[subject_of(article).kind] > 1000 * KIND_SHARE

    def _sample(self, visit: int) -> Sample | None:
        random = Random(f"{self._seed} {visit}")
        article = self._corpus.at(self.training[visit % len(self.training)])
        if random.random() >= self._recipe.claim_share:
            return paper_sample(article, self._tokenizer, random)
        if article.is_list or self._is_surplus(article, random):
            return None
        return claim_sample(self._corpus, article, self._tokenizer, random)

    def _as_taught(self, samples: list[Sample]) -> list[Sample]:
        return samples if self._recipe.target_words else [without_targets(sample) for sample in samples]

    def batch(self, visit: int) -> tuple[list[Sample], int]:
        """The batch that starts at a visit, and the visit at which the next one starts."""
        samples: list[Sample] = []
        while len(samples) < self._recipe.batch and visit < self.visits:
            samples += filter(None, [self._sample(visit)])
            visit += 1
        return self._as_taught(samples), visit

    @cached_property
    def evaluation(self) -> list[Sample]:
        random, articles = Random(self._seed), [self._corpus.at(number) for number in self.held_out]
        claims = [s for a in articles for s in sentence_samples(a, self._tokenizer, random)]
        if self._recipe.claim_share and claims:
            return self._as_taught(claims)
        return self._as_taught([s for a in articles if (s := paper_sample(a, self._tokenizer, random))])
