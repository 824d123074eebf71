"""Target words: what GEM is asked to use in a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from data.words import words


@dataclass(frozen=True)
class Targets:
    """Single words as in the paper or, with `whole_phrases`, phrases that other words must come between."""

    items: tuple[str, ...] = ()
    whole_phrases: bool = False

    @property
    def text(self) -> str:
        """As the target encoder reads them."""
        return (" | " if self.whole_phrases else " ").join(self.items)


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
