"""What the benchmarks share: their options, the public data, and cached stages."""

import argparse
import time
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import Any, TypeVar

import luigi

from data.files.io import read_jsonl, write_jsonl
from pipeline.base import Stage, default_cache

Result = TypeVar("Result")


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the folder of public data")
    parser.add_argument("--cache", type=Path, default=Path(default_cache()))
    parser.add_argument("--sheets", type=Path, default=Path("runs/sheets"), help="for blind rating")
    return parser


def is_held_out(name: str) -> bool:
    """Tune on the pages and claims for which this is false. Reported figures come from the other half."""
    return zlib.crc32(name.encode()) % 2 == 1


def build(*stages: Stage) -> None:
    if not luigi.build(list(stages), local_scheduler=True) or not all(stage.complete() for stage in stages):
        raise SystemExit(1)


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def percent(part: float, whole: float) -> str:
    return f"{part / whole:.1%} ({part:,.0f} of {whole:,.0f})" if whole else "none to count"


def write_sheet(folder: Path, name: str, rows: Sequence[tuple[dict[str, Any], dict[str, Any]]]) -> None:
    """A shuffled sheet of what a rater may see, and a key with the rest. Each row is a pair of those."""
    shuffled = Random(0).sample(list(rows), len(rows))
    write_jsonl(folder / f"{name}.sheet.jsonl", ({"n": n} | shown for n, (shown, _) in enumerate(shuffled)))
    write_jsonl(folder / f"{name}.key.jsonl", ({"n": n} | shown | hidden for n, (shown, hidden) in enumerate(shuffled)))


def read_rated(folder: Path, name: str) -> list[dict[str, Any]]:
    """The key's rows joined to a rater's `NAME.ratings.jsonl`, whose rows repeat the start of each claim."""
    path = folder / f"{name}.ratings.jsonl"
    if not path.exists():
        print(f"  not rated yet: have {folder / name}.sheet.jsonl rated into {path.name}, as docs/quality.md says")
        return []
    ratings = {row["n"]: row for _, row in read_jsonl(path)}
    rows = [(row, ratings.get(row["n"], {})) for _, row in read_jsonl(folder / f"{name}.key.jsonl")]
    if any(not row["claim"].startswith(rating.get("start", "\0")) for row, rating in rows):
        raise SystemExit(f"{path}: these ratings are not for this sheet.")
    return [row | rating for row, rating in rows]
