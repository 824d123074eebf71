"""Choosing a run's claims from its shards: exactly so many, varied, and spread over the wiki-A articles.

No step depends on how many claims are wanted, so a smaller run is a prefix of a larger one.
"""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count as forever
from itertools import cycle
from typing import Any

from attacks.catalogue import CONSTRUCTED
from attacks.shards import VISITS, Shard
from data.claims import Claim
from data.errors import UserError
from filters.variety import Variety

PATIENCE = 80  # visits; in a tiny corpus, one round without a claim may be mere chance
MOST_AHEAD = 64  # shards of each stream that other workers may be making

ReadShard = Callable[[str, int], Shard | None]
# Makes at least one of the shards wanted: the one that is missing, and those likely to be needed next. It is also told
# how many of the run's claims are made, once every stream has begun.
MakeShard = Callable[[int | None, list[tuple[str, int]]], None]


@dataclass
class Selection:
    kept: list[Claim] = field(default_factory=list)
    rejected: list[Claim] = field(default_factory=list)
    pairs: int = 0
    lost: Counter[str] = field(default_factory=Counter)
    shards: dict[str, int] = field(default_factory=dict)  # how many were read, by stream
    search: dict[str, int] = field(default_factory=dict)  # figures, for a run that was aimed at checkers

    def as_row(self) -> dict[str, Any]:
        return vars(self) | {name: [claim.as_row() for claim in getattr(self, name)] for name in ("kept", "rejected")}

    @staticmethod
    def from_row(row: dict[str, Any]) -> "Selection":
        kept, rejected = ([Claim.from_row(claim) for claim in row[name]] for name in ("kept", "rejected"))
        return Selection(kept, rejected, row["pairs"], Counter(row["lost"]), search=row["search"])


@dataclass
class _Run:
    """What the streams share."""

    read: Callable[[str, int], Shard]
    variety: Variety
    selection: Selection = field(default_factory=Selection)


class _Stream:
    """One source of claims. A claim waits while its wiki-A has its share and other articles may yet get theirs."""

    def __init__(self, name: str, round_length: int, run: _Run) -> None:
        self.name, self._round_length, self._run = name, round_length, run
        self.shards = self._visits = self._kept = 0
        self.dry = False
        self._waiting: deque[list[Claim]] = deque()  # the rest of the shard in hand, visit by visit
        self._held: list[Claim] = []
        self._admitted: deque[Claim] = deque()
        self._share = 1
        self._per_article: Counter[str | None] = Counter()  # of GEM's claims
        self._articles: set[str | None] = set()
        self.claims = self._claims()

    def _read(self) -> None:
        shard, selection = self._run.read(self.name, self.shards), self._run.selection
        selection.shards[self.name] = self.shards = self.shards + 1
        self._visits += shard.visits
        selection.pairs += shard.pairs
        selection.lost.update(shard.lost)
        passing: defaultdict[int, list[Claim]] = defaultdict(list)
        for visit, claim in shard.claims:
            (selection.rejected if claim.reason else passing[visit]).append(claim)
        self._articles.update(claim.wiki_a for _, claim in shard.claims)
        self._waiting.extend(passing[visit] for visit in range(shard.visits))

    def _offer(self, group: list[Claim]) -> Iterator[Claim]:
        run, generated = self._run, [claim.wiki_a for claim in group if not claim.is_constructed]
        if any(self._per_article[page] >= self._share for page in generated):
            self._held += group
            return
        reasons = [run.variety.reason(claim, group[:index]) for index, claim in enumerate(group)]
        if any(reasons):
            run.selection.rejected += [c.rejected(r or "twin_rejected") for c, r in zip(group, reasons, strict=True)]
            return
        for claim in group:
            run.variety.keep(claim)
        self._per_article.update(generated)
        self._kept += len(group)
        self._admitted.extend(group)
        while self._admitted:
            yield self._admitted.popleft()

    def _end_round(self, gained: int) -> Iterator[Claim]:
        short = sum(self._per_article[page] < self._share for page in self._articles)
        if min(short, gained) <= len(self._articles) / 10:
            self._share += 1
            for _ in range(len(self._held)):
                yield from self._offer([self._held.pop(0)])

    def _claims(self) -> Iterator[Claim]:
        last_gain = before_round = 0
        for visit in forever(1):
            before = self._kept
            if not self._waiting:
                self._read()
            yield from self._offer(self._waiting.popleft())
            if visit % self._round_length == 0:
                yield from self._end_round(self._kept - before_round)
                before_round = self._kept
            last_gain = visit if self._kept > before else last_gain
            if not self._held and visit - last_gain >= max(self._round_length, PATIENCE):
                break
        self.dry = True

    def spare(self) -> list[Claim]:
        return [*self._admitted, *self._held, *(claim for group in self._waiting for claim in group)]

    def next_shards(self, needed: float) -> range:
        """As many as the yield so far says will be needed, and no more than a round."""
        if not self.shards:
            most = min(needed, self._round_length) * (self.name != CONSTRUCTED)  # a visit gives one of GEM's claims
            return range(min(MOST_AHEAD, 1 + int(most / VISITS)))
        spare = len(self.spare())
        count = math.ceil((needed - spare) * self.shards / max(self.shards, self._kept + spare))
        in_round = 1 + self._round_length * self.shards // self._visits
        return range(self.shards, self.shards + min(count, MOST_AHEAD, in_round))


def select(
    read: ReadShard,
    round_robin: Sequence[str],
    count: int,
    rounds: Mapping[str, int],
    variety: Variety,
    make: MakeShard | None = None,
) -> Selection:
    """Streams take turns until there are `count` claims, or a whole round of each, of `rounds` visits, adds none."""

    def ahead() -> list[tuple[str, int]]:
        each = (count - len(selection.kept)) / len(live)
        sure = [turn for turn in dict.fromkeys(live) if each * live.count(turn) >= 1]
        needed = [(turn, shard) for turn in sure for shard in streams[turn].next_shards(each * live.count(turn))]
        return sorted(needed, key=lambda wanted: wanted[1] - streams[wanted[0]].shards)

    def made() -> int | None:
        each = (count - len(selection.kept)) / len(live)
        ready = sum(min(len(streams[turn].spare()), each * live.count(turn)) for turn in set(live))
        return len(selection.kept) + int(ready) if all(stream.shards for stream in streams.values()) else None

    def obtain(name: str, number: int) -> Shard:
        while (shard := read(name, number)) is None:
            if not make:
                raise UserError("The cache was cleared while this run needed it. Run the command again.")
            make(made(), list(dict.fromkeys([(name, number), *ahead()])))
        return shard

    run = _Run(obtain, variety)
    selection, streams = run.selection, {name: _Stream(name, rounds[name], run) for name in round_robin}
    for name in cycle(round_robin):
        live = [turn for turn in round_robin if not streams[turn].dry]
        if len(selection.kept) == count or not live:
            break
        selection.kept += filter(None, [next(streams[name].claims, None)])
    selection.rejected += [claim.rejected("surplus") for stream in streams.values() for claim in stream.spare()]
    return selection
