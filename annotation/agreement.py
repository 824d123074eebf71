"""How far annotators agree."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from annotation.votes import Vote
from data.labels import ANNOTATOR_LABELS


@dataclass(frozen=True)
class Agreement:
    """Over each claim's first two votes. A third comes only after a dispute, so it would bias every figure."""

    claims: int
    percent: float | None
    cohens_kappa: float | None  # only where the same two people gave all the votes
    krippendorffs_alpha: float | None
    confusion: dict[str, dict[str, int]]  # rows are the annotator whose name sorts first


def _beyond_chance(observed: float, chance: float) -> float | None:
    return round((observed - chance) / (1 - chance), 4) if chance < 1 else None


def measure(votes_by_claim: Iterable[Sequence[Vote]]) -> Agreement:
    own = ([vote for vote in votes if not vote.joint][:2] for votes in votes_by_claim)
    pairs = [sorted(votes, key=lambda vote: vote.annotator) for votes in own if len(votes) == 2]
    table = Counter((one.label, other.label) for one, other in pairs)
    confusion = {row: {column: table[row, column] for column in ANNOTATOR_LABELS} for row in ANNOTATOR_LABELS}
    if not (count := len(pairs)):
        return Agreement(0, None, None, None, confusion)
    observed = sum(table[label, label] for label in ANNOTATOR_LABELS) / count
    first, second = (Counter(pair[side].label for pair in pairs) for side in (0, 1))
    kappa = _beyond_chance(observed, sum(first[label] * second[label] for label in ANNOTATOR_LABELS) / count**2)
    alpha = _beyond_chance(
        observed, sum(n * (n - 1) for n in (first + second).values()) / (2 * count * (2 * count - 1))
    )
    two_people = len({vote.annotator for pair in pairs for vote in pair}) == 2
    return Agreement(count, round(100 * observed, 1), kappa if two_people else None, alpha, confusion)
