"""Plain words for the names in results, such as a reason for rejection. They are all in `glossary.toml`."""

import tomllib
from pathlib import Path

GLOSSARY: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def plain(topic: str, name: str) -> str:
    """A name from another release, which the glossary lacks, stands for itself."""
    return GLOSSARY[topic].get(name, name.replace("_", " "))


def amount(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun: "1 claim", "1,200 claims"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
