"""The stages that depend on the corpus alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self

import luigi

from data.errors import UserError
from data.files.fingerprints import contents, key, source_key
from data.files.io import read_json, write_json
from data.files.titles import read_titles
from data.index.corpus import Corpus
from data.index.indexing import build_index
from data.index.retrieval import Retriever
from data.index.search import Search, build_search
from data.index.vocabulary import build_vocabulary
from data.readers.editions import corpus_key, has_key
from data.readers.sources import SAMPLE
from data.runs import Run
from pipeline.base import Stage, absolute

# Raise it when an index's content changes. An index is not keyed on its code: runs cite its lines, may outlive their
# corpus, and must not lose it to an edit that changes nothing.
INDEX_VERSION = 1


class CorpusStage(Stage):
    corpus = luigi.Parameter(significant=False)
    corpus_key = luigi.Parameter()
    chosen = luigi.Parameter(default="")  # the key of the file that --articles names

    name: ClassVar[str]
    version: ClassVar[int] = 1  # raise it when a stage's output changes
    made_by: ClassVar[tuple[str, ...]] = ()  # the modules whose code and data files are part of its key

    @property
    def path(self) -> Path:
        name = key(self.corpus_key, INDEX_VERSION, self.version, *map(source_key, self.made_by))
        return Path(self.cache) / "corpora" / f"{name}-{self.name}"

    def requires(self) -> Any:
        return self.clone(IndexCorpus)

    def open_corpus(self) -> Corpus:
        return Corpus(self.clone(IndexCorpus).path, read_json(self._list(self.chosen)) if self.chosen else ())

    def _list(self, chosen: str) -> Path:
        return Path(self.cache) / "articles" / f"{chosen}.json"

    def restricted(self, articles: Path) -> Self:
        """This stage for the titles in a file alone. It can be built once `list_pages` has been called."""
        return self.clone(chosen=key(self.corpus_key, contents([articles], Path(self.cache))))

    def list_pages(self, articles: Path) -> None:
        """Look the titles up in the index, which must have been built."""
        with self.clone(chosen="").open_corpus() as corpus:
            write_json(self._list(self.chosen), read_titles(articles, corpus))

    @contextmanager
    def open_retriever(self) -> Iterator[Retriever]:
        with self.open_corpus() as corpus:
            yield Retriever(corpus, Search(self.clone(BuildSearch).path))


class IndexCorpus(CorpusStage):
    name = "index.sqlite"

    def requires(self) -> Any:
        return []

    def build(self) -> None:
        build_index(Path(self.corpus), self.path, self.corpus_key)


class BuildVocabulary(CorpusStage):
    name = "vocabulary.sqlite"
    made_by = (build_vocabulary.__module__,)

    def build(self) -> None:
        with self.open_corpus() as corpus:
            build_vocabulary(corpus, self.path)


class BuildSearch(CorpusStage):
    name = "search"
    made_by = (build_search.__module__,)

    def build(self) -> None:
        with self.open_corpus() as corpus:
            build_search(corpus, self.path)


def index_stage(corpus: str, cache: Path) -> IndexCorpus:
    """The index of the corpus that `--corpus` names: the sample, where it names none."""
    location = absolute(corpus) if corpus else SAMPLE
    found = corpus_key(Path(corpus).expanduser() if corpus else SAMPLE, cache)
    return IndexCorpus(cache=str(cache), corpus=str(location), corpus_key=found)


def index_of_run(run: Run, moved_to: str, cache: Path) -> IndexCorpus:
    """The index that a run was made from, wherever it still is. Its line numbers hold for that corpus alone."""
    recorded = run.record.corpus
    for folder in (str(cache), run.record.settings["cache"]):
        index = IndexCorpus(cache=folder, corpus=recorded.path, corpus_key=recorded.fingerprint)
        if index.complete():
            return index
    location = moved_to or recorded.path
    if (path := absolute(location) if location else SAMPLE).exists() and has_key(path, recorded.fingerprint, cache):
        return IndexCorpus(cache=str(cache), corpus=str(path), corpus_key=recorded.fingerprint)
    raise UserError(
        f"{location or 'The sample'}: this is not, or no longer, the corpus that {run.folder} was made from. "
        "Give an unchanged copy of that corpus with --corpus."
    )
