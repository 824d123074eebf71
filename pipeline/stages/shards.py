"""The stages of a shard: pairs, target words, generation and filtering for GEM's claims, or else construction."""

from collections import Counter
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import luigi

from attacks.catalogue import CONSTRUCTED, models_used, streams
from attacks.constructed.shards import construct_shard
from attacks.generated.briefs import Brief
from attacks.generated.pairing import Pair
from attacks.generated.pairs import pair_sequence
from attacks.shards import Shard, visits
from data.files.fingerprints import key
from data.files.io import read_json, write_json
from data.index.corpus import Corpus
from data.index.vocabulary import Vocabulary
from pipeline.stages.corpus import INDEX_VERSION, BuildSearch, BuildVocabulary, CorpusStage, SurveyLinks
from pipeline.stages.model import PrepareModel, pretrained_key

if TYPE_CHECKING:
    from attacks.generated.generation import Generation

SHARD_VERSION = 2  # raise it when pairing, target words, decoding or a filter changes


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
        helpers = [pretrained_key(name, Path(self.cache)) for name in models_used(self.preset, stream)]
        versions, model = (
            (INDEX_VERSION, BuildVocabulary.version, SHARD_VERSION),
            stream != CONSTRUCTED and self.model_key,
        )
        return key(versions, self.corpus_key, self.chosen, model, helpers, self.preset, self.seed, self.attack)

    @cached_property
    def path(self) -> Path:
        return Path(self.cache) / "shards" / f"{self.stream_key}-{self.shard:05}-{self.name}.json"

    def generation(self, corpus: Corpus) -> "Generation":
        from attacks.generated.generation import Generation

        return Generation(corpus, Vocabulary(self.clone(BuildVocabulary).path), self.preset, self.attack, self.seed)


class PairArticles(ShardStage):
    name = "pairs"

    def requires(self) -> Any:
        return self.clone(SurveyLinks)

    def build(self) -> None:
        lost: Counter[str] = Counter()
        with self.open_corpus() as corpus:
            sequence = pair_sequence(corpus, self.requires().read(), self.preset, self.attack, self.seed)
            pairs = [asdict(pair) for pair in sequence.pairs(visits(self.shard), lost)]
        write_json(self.path, {"pairs": pairs, "lost": lost})

    def read(self) -> tuple[list[Pair], dict[str, int]]:
        stored = read_json(self.path)
        return [Pair(**row) for row in stored["pairs"]], stored["lost"]


class SampleTargets(ShardStage):
    name = "targets"

    def requires(self) -> Any:
        return [self.clone(PairArticles), self.clone(BuildVocabulary)]

    def build(self) -> None:
        pairs, _ = self.clone(PairArticles).read()
        with self.open_corpus() as corpus:
            write_json(self.path, [brief.as_row() for brief in self.generation(corpus).briefs(pairs)])

    def read(self) -> list[Brief]:
        return [Brief.from_row(row) for row in read_json(self.path)]


class GenerateShard(ShardStage):
    name = "sentences"

    def requires(self) -> Any:
        return [self.clone(SampleTargets), self.clone(PrepareModel)]

    def build(self) -> None:
        briefs = self.clone(SampleTargets).read()
        with self.open_corpus() as corpus:
            write_json(self.path, self.generation(corpus).write(self.clone(PrepareModel).load(), briefs))


class FilterShard(ShardStage):
    name = "claims"

    def requires(self) -> Any:
        return self.clone(GenerateShard)

    def build(self) -> None:
        (pairs, lost), briefs = self.clone(PairArticles).read(), self.clone(SampleTargets).read()
        with self.open_corpus() as corpus:
            claims = self.generation(corpus).judge(briefs, read_json(self.requires().path))
        Shard.of_pairs(claims, visits(self.shard), len(pairs), lost).write(self.path)


class ConstructShard(ShardStage):
    name = "constructed"

    def requires(self) -> Any:
        return [self.clone(BuildSearch), self.clone(BuildVocabulary)]

    def build(self) -> None:
        vocabulary = Vocabulary(self.clone(BuildVocabulary).path)
        with self.open_retriever() as retriever:
            construct_shard(retriever, vocabulary, self.attack.split(","), self.seed, self.shard).write(self.path)


SHARD_STAGES = {
    "pairs": PairArticles,
    "target_words": SampleTargets,
    "generation": GenerateShard,
    "filters": FilterShard,
}
