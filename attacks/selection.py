"""Choosing a run's claims from its shards: exactly so many, varied, and spread over the wiki-A articles.

No step depends on how many claims are wanted, so a smaller run is a prefix of a larger one.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle

from attacks.shards import VISITS, Shard, visits
from data.claims import Claim
from filters.variety import Variety

PATIENCE = 80  # visits; in a tiny corpus, one round without a claim may be mere chance
MOST_REQUESTED = 8  # shards at a time, for each attack

ReadShard = Callable[[str, int], Shard | None]


class _ShardMissing(Exception):
    pass


@dataclass
class Selection:
    kept: list[Claim] = field(default_factory=list)
    rejected: list[Claim] = field(default_factory=list)
    pairs: int = 0
    lost: Counter[str] = field(default_factory=Counter)
    shards: dict[str, int] = field(default_factory=dict)  # how many were read, by attack
    wanted: list[tuple[str, int]] = field(default_factory=list)  # make these shards, then select again


class _Supply:
    """One attack's claims. A claim waits while its wiki-A has its share and other articles may yet get theirs."""

    def __init__(self, attack: str, selector: "_Selector") -> None:
        self.attack, self._selector = attack, selector
        self.shards = self.kept = 0
        self.waiting: deque[tuple[int, Claim]] = deque()
        self.held: list[Claim] = []
        self.dry = False
        self._share = 1
        self._articles: set[str | None] = set()
        self.claims = self._claims()

    def _read(self) -> None:
        shard, selection = self._selector.read(self.attack, self.shards), self._selector.selection
        if shard is None:
            raise _ShardMissing
        self.shards += 1
        selection.shards[self.attack] = self.shards
        selection.pairs += shard.pairs
        selection.lost.update(shard.lost)
        selection.rejected += [claim for _, claim in shard.claims if claim.reason]
        self._articles.update(claim.wiki_a for _, claim in shard.claims)
        self.waiting.extend((visit, claim) for visit, claim in shard.claims if not claim.reason)

    def _offer(self, claim: Claim) -> Iterator[Claim]:
        if self._selector.per_article[claim.wiki_a] >= self._share:
            self.held.append(claim)
        elif self._selector.admit(claim):
            self.kept += 1
            yield claim

    def _raise_share(self) -> Iterator[Claim]:
        self._share += 1
        for _ in range(len(self.held)):
            yield from self._offer(self.held.pop(0))

    def _claims(self) -> Iterator[Claim]:
        round_length, per_article = self._selector.round_length, self._selector.per_article
        visit = last_gain = before_round = 0
        while self.held or visit - last_gain < max(round_length, PATIENCE):
            before = self.kept
            if visit == visits(self.shards).start:
                self._read()
            while self.waiting and self.waiting[0][0] == visit:
                yield from self._offer(self.waiting.popleft()[1])
            visit += 1
            if visit % round_length == 0:
                short = sum(per_article[page] < self._share for page in self._articles)
                if min(short, self.kept - before_round) <= len(self._articles) / 10:
                    yield from self._raise_share()
                before_round = self.kept
            last_gain = visit if self.kept > before else last_gain
        self.dry = True

    def next_shards(self, needed: float) -> range:
        """As many as the yield so far makes sure to be needed."""
        each = max(1, (self.kept + len(self.waiting) + len(self.held)) / self.shards) if self.shards else VISITS
        count = int((needed - len(self.waiting)) / each)
        return range(self.shards, self.shards + min(count, MOST_REQUESTED, 1 + self._selector.round_length // VISITS))


@dataclass
class _Selector:
    read: ReadShard
    round_length: int
    variety: Variety
    selection: Selection = field(default_factory=Selection)
    per_article: Counter[str | None] = field(default_factory=Counter)

    def admit(self, claim: Claim) -> bool:
        if reason := self.variety.reason(claim):
            self.selection.rejected.append(replace(claim, reason=reason))
            return False
        self.variety.keep(claim)
        self.per_article[claim.wiki_a] += 1
        self.selection.kept.append(claim)
        return True


def select(read: ReadShard, rota: Sequence[str], count: int, round_length: int, variety: Variety) -> Selection:
    """Attacks take turns until there are `count` claims, or a whole round of each adds none."""
    selector = _Selector(read, round_length, variety)
    selection, supplies = selector.selection, {attack: _Supply(attack, selector) for attack in rota}
    for attack in cycle(rota):
        live = [name for name in rota if not supplies[name].dry]
        if len(selection.kept) == count or not live:
            break
        try:
            next(supplies[attack].claims, None)
        except _ShardMissing:
            each = (count - len(selection.kept)) / len(live)
            ahead = [
                (name, k) for name in dict.fromkeys(live) for k in supplies[name].next_shards(each * live.count(name))
            ]
            selection.wanted = [
                s for s in dict.fromkeys([(attack, supplies[attack].shards), *ahead]) if read(*s) is None
            ]
            return selection
    for supply in supplies.values():
        spare = supply.held + [claim for _, claim in supply.waiting]
        selection.rejected += [replace(claim, reason="surplus") for claim in spare]
    return selection
