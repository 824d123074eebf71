"""A checkpoint folder: `gem.json` names its base model, and `weights.safetensors` holds what was trained."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from data.errors import UserError
from data.files.io import read_json, write_json

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "compact"
SHIPPED_GPT2 = Path(__file__).parent / "compact-gpt2"  # for the paper's preset
DESCRIPTION, WEIGHTS = "gem.json", "weights.safetensors"


@dataclass(frozen=True)
class Checkpoint:
    base: str
    rank: int  # of the low-rank changes; 0 where whole matrices are stored
    training: dict[str, Any] = field(default_factory=dict)
    cues: tuple[str, ...] = ()  # the kinds of claim that it has learnt to write, from gem.cues
    format_version: int = FORMAT_VERSION

    def describe(self, folder: Path) -> None:
        """Written after the weights, so a folder with a description is whole."""
        write_json(folder / DESCRIPTION, asdict(self))


def read_checkpoint(folder: Path) -> Checkpoint:
    path = folder / DESCRIPTION
    for needed in (DESCRIPTION, WEIGHTS):
        if not (folder / needed).is_file():
            raise UserError(f"{folder}: not a GEM checkpoint, as it has no {needed}. TrainModel writes one.")
    described = read_json(path)
    if not isinstance(described, dict) or described.get("format_version") != FORMAT_VERSION:
        raise UserError(f"{path}: not checkpoint format {FORMAT_VERSION}. A newer fever-gem may be able to read it.")
    base, rank = described.get("base"), described.get("rank")
    if not isinstance(base, str) or not isinstance(rank, int) or not 0 <= rank <= 1024:
        raise UserError(f'{path}: "base" must name a model, and "rank" must be a number from 0 to 1024.')
    return Checkpoint(base, rank, described.get("training", {}), tuple(described.get("cues", ())))
