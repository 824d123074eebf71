"""Target words: what GEM is asked to use in a sentence."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from data.text.words import phrase_spans, words

GAP = "..."


@dataclass(frozen=True)
class Targets:
    """Single words as in the paper or, with `whole_phrases`, a sentence's phrases in order.

    Between phrases GEM writes only function words, except at a GAP, where it adds content of its own.
    """

    items: tuple[str, ...] = ()
    whole_phrases: bool = False

    @property
    def wanted(self) -> tuple[str, ...]:
        return tuple(item for item in self.items if item != GAP)

    @property
    def text(self) -> str:
        """As the target encoder reads them."""
        return "".join(f"{item} | " for item in self.items).strip() if self.whole_phrases else " ".join(self.items)


def in_order(items: Sequence[str], count: int, random: Random) -> tuple[str, ...]:
    """A random choice of at most `count` items that keeps their order."""
    return tuple(items[i] for i in sorted(random.sample(range(len(items)), min(count, len(items)))))


def random_words(sentence: str, random: Random, noise: Sequence[str] = ()) -> Targets:
    """The paper's choice: 20-60% of a sentence's words and, in training, up to 10% more from `noise`."""
    own = words(sentence)
    fewest = -(-len(own) // 5)
    chosen = list(in_order(own, random.randint(fewest, max(fewest, len(own) * 3 // 5)), random))
    present = {word.casefold() for word in own}
    foreign = [word for word in noise if word.casefold() not in present]
    # Rounded at random, so that short lists get their share of noise too.
    for _ in range(int(random.uniform(0, 0.1) * len(chosen) + random.random()) if foreign else 0):
        chosen.insert(random.randint(0, len(chosen)), random.choice(foreign))
    return Targets(tuple(chosen))


def _chunks(text: str, binds: Callable[[str], bool]) -> list[str]:
    """A text's phrases, run together across the function words for which `binds` holds."""
    spans: list[tuple[int, int]] = []
    for start, end in phrase_spans(text):
        since = spans[-1][1] if spans else len(text) - len(text.lstrip())
        if binds(text[since:start]):
            start = spans.pop()[0] if spans else since
        spans.append((start, end))
    return [text[start:end] for start, end in spans]


def random_phrases(sentence: str, random: Random) -> Targets:
    """For training: a sentence's phrases, some run together, and some left out with a GAP to show where."""
    binding, dropping = random.choice((0, 0.3, 0.6, 0.8)), random.choice((0, 0, 0.15, 0.4))
    items: list[str] = []
    # Where clauses are joined is always GEM's to write.
    for chunk in _chunks(sentence, lambda between: random.random() < binding and not re.search(r"and \w|wh", between)):
        if len(chunk) > 40 or random.random() >= dropping:
            items.append(chunk)
        elif items[-1:] != [GAP]:
            items.append(GAP)
    return Targets(tuple(items), whole_phrases=True)
