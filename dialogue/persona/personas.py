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


def gist(sentence: str) -> str:
    """The same for a sentence in any letter case and punctuation, with or without contractions."""
    full = re.sub("|".join(_CONTRACTIONS), lambda short: _CONTRACTIONS[short[0]], sentence.casefold().replace("’", "'"))
    return re.sub(r"\W+", "", full)


@dataclass(frozen=True)
class Persona:
    sentences: tuple[str, ...]  # of all its variants
    sides: tuple[Side, ...] = ()

    @property
    def gists(self) -> set[str]:
        return set(map(gist, self.sentences))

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

    def root(place: int) -> int:
        while parent[place] != place:
            parent[place] = parent[parent[place]]
            place = parent[place]
        return place

    first: dict[tuple[str, ...], int] = {}
    for place, side in enumerate(sides):
        gists = sorted(set(map(gist, side.persona)))
        for mark in (tuple(gists), *combinations(gists, 2)):
            parent[root(place)] = root(first.setdefault(mark, place))
    groups: defaultdict[int, list[Side]] = defaultdict(list)
    for place, side in enumerate(sides):
        groups[root(place)].append(side)
    if not FEWEST_PERSONAS <= len(groups) <= MOST_PERSONAS:
        raise UserError(
            f"--dialogues: these have {len(groups):,} personas, and {FEWEST_PERSONAS} to {MOST_PERSONAS:,} are needed."
        )
    return [
        Persona(tuple({gist(text): text for side in group for text in side.persona}.values()), tuple(group))
        for group in groups.values()
    ]


@dataclass(frozen=True)
class Split:
    every: list[Persona]  # the candidates
    training: list[Persona]
    held_out: list[Persona]
    tested: list[Persona]  # those that the agent is asked to be


def split_personas(personas: Sequence[Persona], seed: int, own: Persona | None = None) -> Split:
    """A persona that shares even one sentence with an unseen one is not trained on.

    A user's `own` persona is the one tested, and takes the place of its variants.
    """
    known = [persona for persona in personas if not own or len(persona.gists & own.gists) < min(2, len(own.gists))]
    held_out = Random(seed).sample(known, round(HELD_OUT_SHARE * len(known)))
    extra = [own] if own else []
    unseen = {text for persona in held_out + extra for text in persona.gists}
    training = [persona for persona in known if unseen.isdisjoint(persona.gists)]
    if len(training) < 2:
        raise UserError("--dialogues: the personas share so many sentences that none are left to train on.")
    return Split(known + extra, training, held_out, extra or held_out)
