"""What a rule is, and what it may consult."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from data.articles import Article
from data.claims import Claim
from data.index.vocabulary import Vocabulary
from data.text.words import numbers


@dataclass(frozen=True)
class Source:
    wiki_a: Article
    wiki_b: Article
    vocabulary: Vocabulary

    @cached_property
    def text(self) -> str:
        """All of wiki-A, its title and headings included."""
        headings = dict.fromkeys(sentence.heading for sentence in self.wiki_a.sentences)
        return " ".join([self.wiki_a.title, *headings, self.wiki_a.text])

    @cached_property
    def numbers(self) -> set[str]:
        return numbers(self.text)


Rule = Callable[[Claim, Source], str | None]


def first_reason(rules: Iterable[Rule], claim: Claim, source: Source) -> str | None:
    return next(filter(None, (rule(claim, source) for rule in rules)), None)
