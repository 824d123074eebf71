"""Blind rating: shuffled sheets for a rater, and their keys. docs/quality.md has the scale."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import fmean

from attacks.catalogue import GEM
from attacks.checkers.asking import OWN, KeptAnswers
from attacks.checkers.specs import open_checker
from benchmarks.common import REFERENCE
from data.claims import LABELS, SUPPORTS, Claim
from data.files.io import read_jsonl, write_jsonl, write_text

_LINE = re.compile(r"^#?(\d+) ([01]) ([01]) ([01]) ([SRN])\s*$", re.M)


@dataclass(frozen=True)
class Rated:
    group: str
    claim: Claim
    sound: bool  # grammatical, and makes sense
    natural: bool  # sound, and as a person might write it
    label: str


def report_ratings(rated: Sequence[Rated], cache: Path) -> None:
    """By group and attack. The reference checker is given each `gem` claim's context, as the rater was."""
    mixes = [one.claim for one in rated if one.claim.attack == GEM and one.natural]
    answers = KeptAnswers(open_checker(f"nli:{REFERENCE}"), mixes, OWN, cache).ask_all(None)
    said = {claim: answer.label for claim, answer in zip(mixes, answers, strict=True)}
    for group, attack in sorted({(one.group, one.claim.attack) for one in rated}):
        own = [one for one in rated if (one.group, one.claim.attack) == (group, attack)]
        measures: dict[str, Callable[[Rated], bool]] = {"sound": lambda o: o.sound, "natural": lambda o: o.natural}
        if attack == GEM:
            measures["natural and mislabelled"] = lambda o: o.natural and said[o.claim] != o.label
            measures["natural and wrongly accepted"] = lambda o: o.natural and said[o.claim] == SUPPORTS != o.label
        else:
            measures["supported or not as proposed"] = lambda o: (o.label == SUPPORTS) == (o.claim.label == SUPPORTS)
            measures["the very label"] = lambda o: o.label == o.claim.label
        figures = "; ".join(f"{name} {fmean(map(holds, own)):.1%}" for name, holds in measures.items())
        print(f"{group}, {attack} ({len(own)}): {figures}; labels {dict(Counter(one.label[0] for one in own))}")


def write_sheet(folder: Path, name: str, groups: Mapping[str, Sequence[Claim]]) -> None:
    """`NAME.sheet.txt` shows each claim under its context. Only `NAME.key.jsonl` says where it came from."""
    rows = [(group, claim) for group, claims in groups.items() for claim in claims]
    Random(0).shuffle(rows)
    shown = (
        f"#{n}\n{' | '.join(filter(None, c.context.splitlines()))}\nCLAIM: {c.text}\n" for n, (_, c) in enumerate(rows)
    )
    write_text(folder / f"{name}.sheet.txt", "".join(shown))
    write_jsonl(folder / f"{name}.key.jsonl", ({"group": group} | claim.as_row() for group, claim in rows))


def read_rated(folder: Path, name: str) -> list[Rated]:
    """The key joined to a rater's `NAME.ratings.txt`. A sheet that is not wholly rated stops the benchmark."""
    path, key = folder / f"{name}.ratings.txt", [row for _, row in read_jsonl(folder / f"{name}.key.jsonl")]
    lines = {int(n): rest for n, *rest in _LINE.findall(path.read_text(encoding="utf-8"))} if path.exists() else {}
    if sorted(lines) != list(range(len(key))):
        raise SystemExit(f"Have all {len(key)} claims of {folder / name}.sheet.txt rated into {path.name}.")
    rated = []
    for number, row in enumerate(key):
        grammatical, sense, natural, letter = lines[number]
        sound, label = grammatical == sense == "1", next(label for label in LABELS if label[0] == letter)
        rated.append(Rated(row["group"], Claim.from_row(row), sound, sound and natural == "1", label))
    return rated
