"""Which claims share a batch, and in what order. Neither may hint at a claim's attack or label.

A true claim and its edits form a contrast set. Side by side they would show what was changed, so they are kept apart.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from data.claims import Claim


def _set_of(claim: Claim) -> str:
    return claim.set_id or claim.id


def _spread(claims: Sequence[Claim]) -> list[Claim]:
    """Each set at even steps through the batch. Ids are hashes, so a true claim is as likely to come last as first."""
    sets = defaultdict(list)
    for claim in sorted(claims, key=lambda claim: claim.id):
        sets[_set_of(claim)].append(claim)
    positions: dict[str, float] = {}
    for members in sets.values():
        offset = sum(int(claim.id, 16) for claim in members) % 16**12 / 16**12
        positions |= {claim.id: (index + offset) / len(members) for index, claim in enumerate(members)}
    return sorted(claims, key=lambda claim: positions[claim.id])


def shuffled(claims: Sequence[Claim], after: Claim | None = None) -> list[Claim]:
    """No two claims of a set are neighbours, unless that set is more than half of them. `after` precedes the first."""
    waiting = _spread(claims)
    ordered: list[Claim] = []
    left, last = Counter(map(_set_of, claims)), after and _set_of(after)
    while waiting:
        largest, size = left.most_common(1)[0]
        urgent = 2 * size > len(waiting) and (largest != last or not ordered)
        fitting = (c for c in waiting if (_set_of(c) == largest if urgent else _set_of(c) != last))
        ordered.append(claim := next(fitting, waiting[0]))
        waiting.remove(claim)
        left[last := _set_of(claim)] -= 1
    return ordered


def _dilute(batch: list[Claim], previous: list[Claim]) -> None:
    """A short last batch may be mostly one set. It then trades claims with the batch before it."""
    for _ in range(len(batch)):
        largest, size = Counter(map(_set_of, batch)).most_common(1)[0]
        others = [index for index, claim in enumerate(previous) if _set_of(claim) != largest]
        if 2 * size <= len(batch) + 1 or not others:
            return
        index = max((claim.id, index) for index, claim in enumerate(batch) if _set_of(claim) == largest)[1]
        batch[index], previous[others[-1]] = previous[others[-1]], batch[index]


def in_batches(claims: Sequence[Claim], size: int) -> Iterator[list[Claim]]:
    """Cut in the order given, so that a larger run repeats the full batches of a smaller one."""
    batches = [list(claims[start : start + size]) for start in range(0, len(claims), size)]
    if len(batches) > 1:
        _dilute(batches[-1], batches[-2])
    last = None
    for batch in batches:
        ordered = shuffled(batch, last)
        last = ordered[-1]
        yield ordered
