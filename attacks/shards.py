"""A shard: every candidate made for one slice of an attack's sequence of visits."""

from dataclasses import dataclass
from pathlib import Path

from data.claims import Claim
from data.files.io import read_json, write_json

VISITS = 12


def visits(shard: int) -> range:
    """Those of a shard of GEM's claims."""
    return range(shard * VISITS, (shard + 1) * VISITS)


@dataclass(frozen=True)
class Shard:
    """The claims of a visit that have no reason to be rejected are kept or dropped together."""

    claims: list[tuple[int, Claim]]  # each with its visit, counted from the shard's first
    visits: int
    pairs: int
    lost: dict[str, int]  # links and articles that gave nothing to write from, by reason

    def kept(self, start: int) -> dict[int, Claim]:
        """GEM's claims that passed, by their visit in the whole sequence, given the shard's first."""
        return {start + visit: claim for visit, claim in self.claims if not claim.reason}

    def write(self, path: Path) -> None:
        write_json(path, vars(self) | {"claims": [claim.as_row() | {"visit": visit} for visit, claim in self.claims]})

    @staticmethod
    def read(path: Path) -> "Shard":
        stored = read_json(path)
        return Shard([(row["visit"], Claim.from_row(row)) for row in stored.pop("claims")], **stored)
