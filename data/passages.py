"""Passages: the few sentences that a claim is written from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from data.articles import Article, Sentence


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

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


def as_context(passages: Sequence[Passage]) -> str:
    """The passages as GEM reads them, and as a checker would be given them."""
    return "\n\n".join(f"{passage.title}\n{passage.text}" for passage in passages)
