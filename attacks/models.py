"""The pretrained models that guide and judge GEM. Each is loaded when first needed, once in a process."""

from functools import cache

from attacks.catalogue import FLUENCY, LIKENESS, NAMES
from filters.classifiers import Classifier
from gem.pretrained import LanguageModel, NameTagger, SentenceEncoder


@cache
def classifier(name: str) -> Classifier:
    return Classifier(name)


@cache
def language_model() -> LanguageModel:
    return LanguageModel(FLUENCY)


@cache
def name_tagger() -> NameTagger:
    return NameTagger(NAMES)


@cache
def sentence_encoder() -> SentenceEncoder:
    return SentenceEncoder(LIKENESS)
