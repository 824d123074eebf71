"""A run folder, and its record `run.json`."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from data.claims import Claim, read_claims
from data.errors import UserError
from data.files.io import read_json, write_json

FORMAT_VERSION = 1


@dataclass(frozen=True)
class CorpusRecord:
    path: str  # "" is the sample
    fingerprint: str
    pages: int
    repeated_pages: int
    official: bool

    @property
    def caveat(self) -> str | None:
        if not self.path:
            return "The corpus is the model-written sample, so its evidence is not valid for FEVER."
        if not self.official:
            return "The corpus is not the official FEVER dump, so its pages and line numbers differ from FEVER's."
        return None


@dataclass(frozen=True)
class RunRecord:
    settings: dict[str, Any]
    corpus: CorpusRecord
    model_fingerprint: str
    counts: dict[str, Any]
    seconds: dict[str, float]
    notes: list[str]


@dataclass(frozen=True)
class Run:
    folder: Path

    def describe(self, record: RunRecord) -> None:
        write_json(self.folder / "run.json", {"format_version": FORMAT_VERSION} | asdict(record))

    @cached_property
    def record(self) -> RunRecord:
        path = self.folder / "run.json"
        if not path.is_file():
            inside = sorted(str(found.parent) for found in self.folder.glob("*/run.json"))
            hint = f" It holds these runs: {', '.join(inside)}." if inside else " GenerateClaims prints the folder."
            raise UserError(f"{self.folder}: not a run folder, as it has no run.json.{hint}")
        stored = read_json(path)
        if not isinstance(stored, dict) or stored.pop("format_version", None) != FORMAT_VERSION:
            raise UserError(f"{path}: not run format {FORMAT_VERSION}. A newer fever-gem may be able to read it.")
        try:
            return RunRecord(corpus=CorpusRecord(**stored.pop("corpus")), **stored)
        except (KeyError, TypeError) as error:
            raise UserError(f"{path}: not as fever-gem wrote it ({error}).") from None

    @cached_property
    def claims(self) -> list[Claim]:
        return read_claims(self.folder / "claims.jsonl")

    @property
    def batches(self) -> list[Path]:
        return sorted((self.folder / "batches").glob("batch-*[0-9].jsonl"))
