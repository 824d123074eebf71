"""Full-text search over a corpus's pages."""

import math
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

import tantivy
from tqdm import tqdm

from data.articles import page_title
from data.files.io import publishing
from data.index.corpus import Corpus
from data.text.words import FUNCTION_WORDS

_ANALYSER = "stems"
_WRITER_BYTES = 512_000_000


@cache
def _analyser() -> tantivy.TextAnalyzer:
    steps = tantivy.Filter
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(steps.remove_long(60))
    builder = builder.filter(steps.lowercase()).filter(steps.ascii_fold())
    return builder.filter(steps.custom_stopword([*FUNCTION_WORDS, "s"])).filter(steps.stemmer("english")).build()


def stems(text: str) -> list[str]:
    """The terms that a text is indexed and searched by."""
    return _analyser().analyze(text)


def _write(corpus: Corpus, folder: Path) -> None:
    builder = tantivy.SchemaBuilder()
    builder.add_unsigned_field("number", stored=True)
    builder.add_text_field("text", tokenizer_name=_ANALYSER, index_option="freq")
    index = tantivy.Index(builder.build(), str(folder))
    index.register_tokenizer(_ANALYSER, _analyser())
    writer = index.writer(_WRITER_BYTES, num_threads=1)
    pages = tqdm(corpus.raw_pages(), "Search index", len(corpus), unit=" pages", leave=False, delay=1)
    for number, page in enumerate(pages):
        document = tantivy.Document()
        document.add_unsigned("number", number)
        # The title counts twice: it says more of a page than any of its sentences does.
        document.add_text("text", f"{page_title(page.id)} " * 2 + page.bare_text())
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()


def build_search(corpus: Corpus, folder: Path) -> None:
    with publishing(folder) as partial:
        partial.mkdir()
        try:
            _write(corpus, partial)
        except ValueError as error:  # tantivy's word for any fault of the disk
            raise OSError(f"cannot be written, perhaps as the disk is full ({error})") from None


class Search:
    """Queries are built from terms and never parsed, so no text in a claim acts as an operator."""

    def __init__(self, folder: Path) -> None:
        index = tantivy.Index.open(str(folder))
        self._schema, self._searcher = index.schema, index.searcher()
        self.rarity = lru_cache(maxsize=2**16)(self._rarity)

    def _rarity(self, stem: str) -> float:
        return math.log(1 + self._searcher.num_docs / (1 + self._searcher.doc_freq("text", stem)))

    def pages(self, terms: Iterable[str], limit: int, every: bool = False) -> list[int]:
        """The numbers of the best pages by BM25, among those with any of the terms, or with `every` one."""
        occur = tantivy.Occur.Must if every else tantivy.Occur.Should
        clauses = [(occur, tantivy.Query.term_query(self._schema, "text", term, "freq")) for term in sorted(set(terms))]
        hits = self._searcher.search(tantivy.Query.boolean_query(clauses), limit, count=False).hits
        scored = [(-round(score, 4), self._searcher.doc(address)["number"][0]) for score, address in hits]
        return [number for _, number in sorted(scored)]
