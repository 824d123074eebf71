"""What the benchmarks share: their options, the public data, and cached stages."""

import argparse
import sys
import time
import zlib
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, TypeVar

from data.runs import Run
from pipeline import GenerateClaims
from pipeline.base import Stage, default_cache, make

Result = TypeVar("Result")

# For measuring only: no claim is made, ranked or searched with it.
REFERENCE = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the folder of public data")
    parser.add_argument("--cache", type=Path, default=Path(default_cache()))
    parser.add_argument("--sheets", type=Path, default=Path("runs/sheets"), help="for blind rating")
    return parser


def is_held_out(name: str) -> bool:
    """Tune on the files and claims for which this is false. Reported figures come from the other half."""
    return zlib.crc32(name.encode()) % 2 == 1


def build(*stages: Stage) -> None:
    for stage in stages:
        make(stage)


def generate(cache: Path, **parameters: Any) -> Run:
    """A run as users make it."""
    parameters |= {"cache": cache, "out": cache / "benchmarks" / "runs"}
    with redirect_stdout(sys.stderr):
        return Run(GenerateClaims(**parameters).execute())


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def percent(part: float, whole: float) -> str:
    return f"{part / whole:.1%} ({part:,.0f} of {whole:,.0f})" if whole else "none to count"
