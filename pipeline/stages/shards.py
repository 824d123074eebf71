"""The stages that make a shard of claims: by GEM, or by construction."""

from functools import cached_property
from pathlib import Path
from typing import Any

import luigi

from attacks.catalogue import CONSTRUCTED, GEM_EDIT, GEM_SUPPORT, models_used, streams
from attacks.constructed.shards import construct_shard
from attacks.shards import Shard, visits
from data.files.fingerprints import key, source_key
from data.index.vocabulary import Vocabulary
from pipeline.stages.corpus import BuildSearch, BuildVocabulary, CorpusStage
from pipeline.stages.model import PrepareModel, pretrained_key


class ClaimStage(CorpusStage):
    """A stage that depends on the corpus, the model, the preset and the seed."""

    model = luigi.Parameter(significant=False)
    model_key = luigi.Parameter()
    preset = luigi.Parameter()
    seed = luigi.IntParameter()


class ShardStage(ClaimStage):
    attack = luigi.Parameter()
    shard = luigi.IntParameter()

    @property
    def stream_key(self) -> str:
        """All that a stream's shards depend on. It leaves out --count, --workers and --out."""
        (stream,) = streams(self.attack.split(","))
        helpers = [pretrained_key(name, Path(self.cache)) for name in models_used(self.preset)]
        model = stream != CONSTRUCTED and self.model_key
        settings = (self.chosen, self.preset, self.seed, self.attack)
        return key(source_key(__name__), self.corpus_key, model, helpers, settings)

    @cached_property
    def path(self) -> Path:
        return Path(self.cache) / "shards" / f"{self.stream_key}-{self.shard:05}-{self.name}.json"


class GenerateShard(ShardStage):
    name = "claims"

    def requires(self) -> Any:
        originals = [self.clone(attack=GEM_SUPPORT)] * (self.attack == GEM_EDIT)
        return [*originals, *(self.clone(stage) for stage in (PrepareModel, BuildSearch, BuildVocabulary))]

    def build(self) -> None:
        from attacks.generated.generation import Generation

        gem, vocabulary = self.clone(PrepareModel).load(), Vocabulary(self.clone(BuildVocabulary).path)
        made = visits(self.shard)
        originals = Shard.read(self.clone(attack=GEM_SUPPORT).path).kept(made.start) if self.attack == GEM_EDIT else {}
        with self.open_retriever() as retriever:
            generation = Generation(gem, retriever, vocabulary, self.preset, self.attack, self.seed)
            generation.shard(made, originals).write(self.path)


class ConstructShard(ShardStage):
    name = "constructed"

    def requires(self) -> Any:
        return [self.clone(BuildSearch), self.clone(BuildVocabulary)]

    def build(self) -> None:
        vocabulary = Vocabulary(self.clone(BuildVocabulary).path)
        with self.open_retriever() as retriever:
            construct_shard(retriever, vocabulary, self.attack.split(","), self.seed, self.shard).write(self.path)
