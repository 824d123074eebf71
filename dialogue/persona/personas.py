"""Personas: gathering the variants of each, and holding some out of training."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from random import Random

from data.errors import UserError
from dialogue.dialogues import Side

HELD_OUT_SHARE = 0.4
FEWEST_PERSONAS, MOST_PERSONAS, MOST_SENTENCES = 5, 2000, 40

_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "'m": " am"}
_CONTRACTIONS |= {"'ve": " have", "'re": " are", "'ll": " will", "'d": " would"}


def normalised(sentence: str) -> str:
    """The same for a sentence in any letter case and punctuation, with or without contractions."""
    full = re.sub("|".join(_CONTRACTIONS), lambda short: _CONTRACTIONS[short[0]], sentence.casefold().replace("’", "'"))
    return re.sub(r"\W+", "", full)


@dataclass(frozen=True)
class Persona:
    """The sentences that describe a speaker, and what that speaker said in each dialogue."""

    sentences: tuple[str, ...]  # of all its variants
    sides: tuple[Side, ...] = ()

    @property
    def normalised_sentences(self) -> set[str]:
        return set(map(normalised, self.sentences))

    @property
    def claimed(self) -> tuple[str, ...]:
        """What an agent is told: the variant that most of its dialogues have."""
        return Counter(side.persona for side in self.sides).most_common(1)[0][0] if self.sides else self.sentences


def gather_personas(sides: Sequence[Side]) -> list[Persona]:
    """Descriptions that share two sentences are variants of one persona. One, such as "I am married", may be chance."""
    sides = [side for side in sides if side.persona]
    if any(len(side.persona) > MOST_SENTENCES for side in sides):
        raise UserError(f"--dialogues: a persona has more than {MOST_SENTENCES} sentences.")
    parent = list(range(len(sides)))

    def root(index: int) -> int:
        while parent[index] != index:
            parent[index] = parent[parent[index]]
            index = parent[index]
        return index

    first: dict[tuple[str, ...], int] = {}
    for index, side in enumerate(sides):
        normalised_sentences = sorted(set(map(normalised, side.persona)))
        for mark in (tuple(normalised_sentences), *combinations(normalised_sentences, 2)):
            parent[root(index)] = root(first.setdefault(mark, index))
    groups: defaultdict[int, list[Side]] = defaultdict(list)
    for index, side in enumerate(sides):
        groups[root(index)].append(side)
    if not FEWEST_PERSONAS <= len(groups) <= MOST_PERSONAS:
        raise UserError(
            f"--dialogues: these have {len(groups):,} personas, and {FEWEST_PERSONAS} to {MOST_PERSONAS:,} are needed."
        )
    return [
        Persona(tuple({normalised(text): text for side in group for text in side.persona}.values()), tuple(group))
        for group in groups.values()
    ]


@dataclass(frozen=True)
class Split:
    """The personas, divided so that the identifier is tested on some that it never saw."""

    every: list[Persona]  # the candidates
    training: list[Persona]
    held_out: list[Persona]
    tested: list[Persona]  # those that the agent is asked to be


def split_personas(personas: Sequence[Persona], seed: int, own: Persona | None = None) -> Split:
    """A persona that shares even one sentence with an unseen one is not trained on.

    A user's `own` persona is the one tested, and takes the place of its variants.
    """
    known = [
        persona
        for persona in personas
        if not own
        or len(persona.normalised_sentences & own.normalised_sentences) < min(2, len(own.normalised_sentences))
    ]
    held_out = Random(seed).sample(known, round(HELD_OUT_SHARE * len(known)))
    extra = [own] if own else []
    unseen = {text for persona in held_out + extra for text in persona.normalised_sentences}
    training = [persona for persona in known if unseen.isdisjoint(persona.normalised_sentences)]
    if len(training) < 2:
        raise UserError("--dialogues: the personas share so many sentences that none are left to train on.")
    return Split(known + extra, training, held_out, extra or held_out)
