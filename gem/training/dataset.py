"""What training sees, in what order, and what is held out."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from random import Random

import numpy as np

from data.errors import UserError
from data.index.corpus import Corpus
from data.passages import Passage
from gem.samples import Sample
from gem.scoring import taught_only
from gem.tokenizer import Tokenizer
from gem.training.contrast_sets import ContrastSet
from gem.training.recipes import Recipe
from gem.training.tasks import contrast_sample, paper_sample

HELD_OUT = 60
SELF_SUPERVISED_SHARE = 0.04  # of the samples, beside contrast sets


class Dataset:
    """An item is the contrast sets of some passages or, without any, an article of the corpus.

    A visit's sample depends on the seed and the visit's number alone, so that training can resume anywhere.
    """

    def __init__(
        self, corpus: Corpus, sets: Sequence[ContrastSet], tokenizer: Tokenizer, recipe: Recipe, seed: int
    ) -> None:
        by_passages: defaultdict[tuple[Passage, ...], list[ContrastSet]] = defaultdict(list)
        for one in sets:
            by_passages[one.passages].append(one)
        self._groups = list(by_passages.values())
        if (items := len(self._groups) or len(corpus)) < 2:
            lone = "The claims are all about one passage" if sets else "The corpus has one article"
            raise UserError(f"{lone}. Training needs another to hold out.")
        self._corpus, self._tokenizer, self._recipe, self._seed = corpus, tokenizer, recipe, seed
        order = np.random.default_rng(seed).permutation(items)
        self.held_out, self.training = np.split(order, [min(HELD_OUT, max(1, items // 10))])
        self.visits = max(1, round(recipe.epochs * len(self.training)))

    def _sample(self, item: int, random: Random) -> Sample | None:
        if self._groups:
            return contrast_sample(self._groups[item], self._tokenizer, random)
        return paper_sample(self._corpus.at(item), self._tokenizer, random)

    def batch(self, visit: int) -> tuple[list[Sample], int]:
        """The batch that starts at a visit, and the visit at which the next one starts."""
        samples: list[Sample | None] = []
        while sum(map(bool, samples)) < self._recipe.batch and visit < self.visits:
            random = Random(f"{self._seed} {visit}")
            samples.append(self._sample(self.training[visit % len(self.training)], random))
            if self._groups and random.random() < SELF_SUPERVISED_SHARE:
                article = self._corpus.at(random.randrange(len(self._corpus)))
                samples.append(paper_sample(article, self._tokenizer, random))
            visit += 1
        return list(filter(None, samples)), visit

    @cached_property
    def evaluation(self) -> list[Sample]:
        random = Random(self._seed)
        samples = (taught_only(sample) for item in self.held_out if (sample := self._sample(item, random)))
        return [sample for sample in samples if sample.continuations]
