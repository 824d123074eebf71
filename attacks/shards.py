"""A shard: every candidate made for one slice of an attack's sequence of visits."""

from dataclasses import dataclass
from pathlib import Path

from data.claims import Claim
from data.files.io import read_json, write_json

VISITS = 40


def visits(shard: int) -> range:
    """Those of a shard of GEM's claims."""
    return range(shard * VISITS, (shard + 1) * VISITS)


@dataclass(frozen=True)
class Shard:
    """The claims of a visit that have no reason to be rejected are kept or dropped together."""

    claims: list[tuple[int, Claim]]  # each with its visit, counted from the shard's first
    visits: int
    pairs: int
    lost: dict[str, int]  # links that gave no pair, and pairs that gave no target words, by rule

    @staticmethod
    def of_pairs(claims: list[tuple[int, Claim]], made: range, pairs: int, lost: dict[str, int]) -> "Shard":
        """From claims that carry their pairs' places in the whole sequence."""
        silent = {"no_target_words": pairs - len({visit for visit, _ in claims})}
        return Shard([(visit - made.start, claim) for visit, claim in claims], len(made), pairs, {**lost, **silent})

    def write(self, path: Path) -> None:
        write_json(path, vars(self) | {"claims": [claim.as_row() | {"visit": visit} for visit, claim in self.claims]})

    @staticmethod
    def read(path: Path) -> "Shard":
        stored = read_json(path)
        return Shard([(row["visit"], Claim.from_row(row)) for row in stored.pop("claims")], **stored)
