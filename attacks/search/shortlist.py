"""Choosing across visits: a search writes more claims than the run needs, and lets only the hardest through."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from attacks.search.generated import Trial
from attacks.shards import VISITS, Shard
from data.claims import Claim


@dataclass
class Shortlist:
    """One attack's claims. A likely break passes at once, and the others at the pace that spends the query budget."""

    trial: Callable[[Claim], Trial | None]
    held: list[Claim] = field(default_factory=list)  # the hardest first
    _passed: int = 0

    def _reward(self, claim: Claim) -> float:
        return trial.reward if (trial := self.trial(claim)) else 0

    def admit(self, shard: Shard, paid_for: float) -> Shard:
        """The shard, with the claims that now pass in place of its own. The queries so far `paid_for` so many claims.

        Once the corpus has nothing left to write from, all may pass: the run must not fall short for being choosy.
        """
        self.held = sorted([*self.held, *shard.kept(0).values()], key=self._reward, reverse=True)
        breaks = [claim for claim in self.held if (trial := self.trial(claim)) and trial.is_break]
        due = min(VISITS, max(len(breaks), paid_for - self._passed) if shard.pairs else VISITS)
        passing = list(dict.fromkeys([*breaks, *self.held]))[: int(due)]
        self.held = [claim for claim in self.held if claim not in passing]
        self._passed += len(passing)
        return replace(shard, claims=[*enumerate(passing), *((v, c) for v, c in shard.claims if c.reason)])
