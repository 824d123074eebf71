"""A shard: every candidate made for one slice of an attack's sequence of pairs."""

from dataclasses import dataclass
from pathlib import Path

from data.claims import Claim
from data.files import read_json, write_json

VISITS = 40


def visits(shard: int) -> range:
    return range(shard * VISITS, (shard + 1) * VISITS)


@dataclass(frozen=True)
class Shard:
    claims: list[tuple[int, Claim]]  # each with its visit; those with no reason are the best of their pairs
    pairs: int
    lost: dict[str, int]  # links that gave no pair, and pairs that gave no target words, by rule

    def write(self, path: Path) -> None:
        rows = [claim.as_row() | {"visit": visit} for visit, claim in self.claims]
        write_json(path, {"claims": rows, "pairs": self.pairs, "lost": self.lost})

    @staticmethod
    def read(path: Path) -> "Shard":
        stored = read_json(path)
        claims = [(row["visit"], Claim.from_row(row)) for row in stored["claims"]]
        return Shard(claims, stored["pairs"], stored["lost"])
