"""Target words: what GEM is asked to use in a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from data.text.words import FUNCTION_WORDS, folded, phrases, words

PHRASE_WORDS = 3


@dataclass(frozen=True)
class Targets:
    items: tuple[str, ...] = ()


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


def content_phrases(text: str) -> list[tuple[str, ...]]:
    """A text's runs of content words, each cut to its last few: ("Boston", "Marathon")."""
    runs = ([word for word in words(phrase) if word.lower() not in FUNCTION_WORDS] for phrase in phrases(text))
    return list(dict.fromkeys(tuple(run[-PHRASE_WORDS:]) for run in runs if run))


def words_taken(claim: str, texts: Sequence[str], random: Random) -> Targets:
    """For training: up to three of the phrases that a claim took from its passages, most often from the last."""
    used = set(folded(claim))
    found = (tuple(w for w in phrase if w.casefold() in used) for text in texts for phrase in content_phrases(text))
    taken, earlier = list(dict.fromkeys(filter(None, found))), set(folded(" ".join(texts[:-1])))
    drawn = sorted(taken, key=lambda p: random.random() * (1 if earlier.isdisjoint(map(str.casefold, p)) else 3))
    chosen = drawn[: random.choice((0, 1, 1, 2, 2, 2, 3))]
    return Targets(tuple(dict.fromkeys(word for phrase in taken if phrase in chosen for word in phrase)))
