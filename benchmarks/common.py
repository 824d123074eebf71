"""What the benchmarks share: their options, the public data, and cached stages."""

import argparse
import zlib
from pathlib import Path

import luigi

from pipeline.base import Stage, default_cache


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the folder of public data")
    parser.add_argument("--cache", type=Path, default=Path(default_cache()))
    return parser


def is_held_out(name: str) -> bool:
    """Half of all pages and claims are never looked at while tuning. Reported figures come from that half."""
    return zlib.crc32(name.encode()) % 2 == 1


def build(*stages: Stage) -> None:
    if not luigi.build(list(stages), local_scheduler=True) or not all(stage.complete() for stage in stages):
        raise SystemExit(1)


def percent(part: float, whole: float) -> str:
    return f"{part / whole:.1%} ({part:,.0f} of {whole:,.0f})" if whole else "none to count"
