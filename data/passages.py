"""Passages: the few sentences that a claim is written from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from data.articles import Article, Sentence

SHORTEST_PASSAGE, LONGEST_PASSAGE = 70, 450  # characters
PASSAGE_SENTENCES = 2  # with more, GEM mixes up what each of them says
_ENOUGH_ALONE = 160  # a shorter paragraph is read with the next one under its heading


@dataclass(frozen=True)
class Passage:
    """Sentences of one article, under the title and heading that they need to be understood."""

    page: str
    title: str
    sentences: tuple[Sentence, ...]

    @staticmethod
    def of(article: Article, sentences: Iterable[Sentence]) -> "Passage":
        ordered = tuple(sorted(set(sentences), key=lambda sentence: sentence.line))
        heading = ordered[-1].heading
        return Passage(article.id, f"{article.title}: {heading}" if heading else article.title, ordered)

    @staticmethod
    def at(article: Article, lines: Sequence[int]) -> "Passage":
        """Raises KeyError for a line that is none of the article's sentences."""
        by_line = {sentence.line: sentence for sentence in article.sentences}
        return Passage.of(article, [by_line[line] for line in lines])

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


def is_statement(sentence: Sentence) -> bool:
    """A finished sentence that is no question, and that fits a passage."""
    return 20 <= len(sentence.text) <= LONGEST_PASSAGE and sentence.text.rstrip("\"”’')").endswith((".", "!"))


def _continues(run: Sequence[Sentence], sentence: Sentence) -> bool:
    length = sum(len(earlier.text) for earlier in run)
    return (
        len(run) < PASSAGE_SENTENCES
        and length + len(sentence.text) <= LONGEST_PASSAGE
        and sentence.heading == run[-1].heading
        and (sentence.paragraph == run[-1].paragraph or length < _ENOUGH_ALONE)
    )


@lru_cache(maxsize=512)
def passages_of(article: Article) -> tuple[Passage, ...]:
    """An article's statements, in reading order, cut into runs of neighbours."""
    runs: list[list[Sentence]] = []
    for sentence in filter(is_statement, article.sentences):
        if runs and _continues(runs[-1], sentence):
            runs[-1].append(sentence)
        else:
            runs.append([sentence])
    passages = (Passage.of(article, run) for run in runs)
    return tuple(passage for passage in passages if len(passage.text) >= SHORTEST_PASSAGE)


def as_context(passages: Sequence[Passage]) -> str:
    """The passages as GEM reads them, and as a checker would be given them."""
    return "\n\n".join(f"{passage.title}\n{passage.text}" for passage in passages)
