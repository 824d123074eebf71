"""The gates for a checker's own continuous integration: earlier scores, and a least balanced accuracy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from attacks.checkers.outcomes import FALSE_ACCEPT, Outcome
from attacks.checkers.scoring import FORMAT_VERSION, Figures
from data.errors import UserError
from data.files.io import decode, parse_json
from data.files.tables import read_bytes


@dataclass(frozen=True)
class Baseline:
    """How one checker did before, by claim."""

    broken_by: dict[str, str]
    false_accepts: set[str] | None  # release 0.2.0 did not list them
    unanswered: set[str]
    gave_evidence: bool
    has_unconfirmed: bool

    @staticmethod
    def of(figures: dict[str, Any]) -> "Baseline":
        parts = [figures, figures.get("unconfirmed") or {}]

        def listed(name: str) -> set[str]:
            return {claim for part in parts for claim in part.get(name, ())}

        return Baseline(
            {claim: failure for part in parts for claim, failure in part.get("broken_by", {}).items()},
            listed("falsely_accepted") if "falsely_accepted" in figures else None,
            listed("unanswered"),
            not figures.get("labels_only", True),
            bool(parts[1]),
        )

    def change_for_the_worse(self, now: Outcome) -> str | None:
        claim, before = now.gold.key, self.broken_by.get(now.gold.key)
        if claim in self.unanswered or not (now.gold.confirmed or self.has_unconfirmed):
            return None
        if now.wrong and before in (None, "retrieval"):
            return "its label is now wrong"
        if now.mistake == FALSE_ACCEPT and self.false_accepts is not None and claim not in self.false_accepts:
            return "a wrong rejection is now a wrong acceptance"
        if self.gave_evidence and before in (None, "verdict") and now.evidence_counts and not now.found:
            return "its evidence is lost"
        return None


def read_baseline(path: Path, names: Sequence[str]) -> dict[str, Baseline]:
    """One for each checker named. If there is only one, it may have been renamed."""
    stored = parse_json(decode(read_bytes(path), str(path)), str(path))
    try:
        before = {name: Baseline.of(figures) for name, figures in stored["checkers"].items()}
        readable = stored["format_version"] == FORMAT_VERSION
    except (AttributeError, KeyError, TypeError):
        readable = False
    if not readable:
        raise UserError(f"{path}: not a scores.json of format {FORMAT_VERSION}.")
    if len(before) == len(names) == 1:
        return {names[0]: before.popitem()[1]}
    if missing := [name for name in names if name not in before]:
        raise UserError(f"{path}: has no scores for {missing[0]}, only for {', '.join(before) or 'no checker'}.")
    return before


def new_failures(before: Mapping[str, Baseline], outcomes: Mapping[str, Sequence[Outcome]]) -> list[str]:
    return [
        f"{name}: {o.gold.claim.text} ({'' if o.gold.confirmed else 'unconfirmed '}{o.gold.claim.label}; "
        f"it said {o.answer.label}, and {change})"
        for name, found in outcomes.items()
        for o in found
        if (change := before[name].change_for_the_worse(o))
    ]


def _gated(figures: Figures) -> tuple[float, str]:
    """The balanced accuracy that --fail-under counts, and on which claims if some are unconfirmed.

    Confirmed claims that are all supported, or all not, would pass a checker that always gives one answer.
    """
    if not figures["unconfirmed"]:
        return figures["balanced_accuracy"], ""
    if 0 < figures["supported"] < figures["claims"]:
        return figures["balanced_accuracy"], f" on the {figures['claims']:,} confirmed claims"
    if figures["claims"]:
        return figures["together"]["balanced_accuracy"], " on confirmed and unconfirmed claims together"
    return figures["unconfirmed"]["balanced_accuracy"], " on unconfirmed claims"


def gate(scores: Figures, least: float) -> tuple[list[str], list[str]]:
    """A line for each checker that reaches `least`, and one for each that falls short."""
    passed, failed = [], []
    for name, figures in scores["checkers"].items():
        accuracy, where = _gated(figures)
        line = f"{name}: its balanced accuracy{where} is {accuracy:.4f}"
        if round(accuracy, 12) < least:
            failed.append(f"{line}, below --fail-under {least:g}.")
        else:
            passed.append(f"{line}, which passes --fail-under {least:g}.")
    return passed, failed
