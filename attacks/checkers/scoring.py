"""FEVER's scores, and the Breakers task's potency and resilience."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from attacks.checkers.answers import Answer
from attacks.checkers.gold import Gold, respelled
from data.claims import NOT_ENOUGH_INFO
from data.index.retrieval import FIRST

FORMAT_VERSION = 1
_Z = 1.96

Figures = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    """One checker on one claim."""

    gold: Gold
    answer: Answer
    with_evidence: bool  # whether this checker gives evidence at all

    @property
    def needs_evidence(self) -> bool:
        return self.with_evidence and self.gold.claim.label != NOT_ENOUGH_INFO

    @property
    def found(self) -> bool:
        cited = set((self.answer.evidence or ())[:FIRST])
        return any(cited.issuperset(wanted) for wanted in self.gold.claim.evidence)

    @property
    def precision(self) -> float:
        wanted = {reference for found in self.gold.claim.evidence for reference in found}
        return fmean([reference in wanted for reference in (self.answer.evidence or ())[:FIRST]] or [1])

    @property
    def failure(self) -> str | None:
        """What failed: "verdict" with the evidence in hand, "retrieval" despite a right label, or "both"."""
        wrong, missed = self.answer.label != self.gold.claim.label, self.needs_evidence and not self.found
        return "both" if wrong and missed else "verdict" if wrong else "retrieval" if missed else None


def wilson(share: float, count: int) -> list[float]:
    """A 95% interval for a mean of values from 0 to 1. Where they are not all 0 or 1, it errs on the wide side."""
    spread = _Z * math.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
    return [min(1, max(0, (share + _Z**2 / (2 * count) + side) / (1 + _Z**2 / count))) for side in (-spread, spread)]


def _means(**columns: Sequence[float]) -> Figures:
    """Each column's mean, None for an empty one, and their intervals."""
    means = {name: fmean(values) if values else None for name, values in columns.items()}
    return means | {
        "intervals": {name: wilson(mean, len(columns[name])) for name, mean in means.items() if mean is not None}
    }


def _combine(figures: Figures, name: str, how: Callable[[float, float], float], one: str, other: str) -> None:
    """A figure that grows with each of two others, so their bounds bound it."""
    known = figures[one] is not None and figures[other] is not None
    figures[name] = how(figures[one], figures[other]) if known else None
    if known:
        figures["intervals"][name] = list(map(how, figures["intervals"][one], figures["intervals"][other]))


def _checker_figures(outcomes: Sequence[Outcome]) -> Figures:
    cited = [outcome for outcome in outcomes if outcome.needs_evidence]
    figures = _means(
        fever_score=[outcome.failure is None for outcome in outcomes],
        label_accuracy=[outcome.answer.label == outcome.gold.claim.label for outcome in outcomes],
        precision=[outcome.precision for outcome in cited],
        recall=[outcome.found for outcome in cited],
    )
    _combine(figures, "f1", lambda p, r: 2 * p * r / (p + r) if p + r else 0.0, "precision", "recall")
    failures = {cause: sum(o.failure == cause for o in outcomes) for cause in ("verdict", "retrieval", "both")}
    return {"claims": len(outcomes), **figures, "failures": failures}


def _verdicts(gold: Iterable[Gold]) -> list[bool]:
    return [item.correct for item in gold if item.correct is not None]


def _attack_figures(rows: Sequence[tuple[Gold, Sequence[Outcome]]]) -> Figures:
    """Where no claim has a verdict there is no correct rate, and potency takes every claim as correct."""
    broken = [fmean(outcome.failure is not None for outcome in outcomes) for _, outcomes in rows if outcomes]
    figures = _means(raw_potency=broken, potency=broken, correct_rate=_verdicts(item for item, _ in rows))
    if figures["correct_rate"] is not None:
        _combine(figures, "potency", lambda raw, rate: raw * rate, "raw_potency", "correct_rate")
    return {"claims": len(rows), "verdicts": len(_verdicts(item for item, _ in rows)), **figures}


def _resilience(outcomes: Sequence[Outcome], by_attack: Mapping[str, Figures]) -> tuple[float | None, list[float]]:
    """The mean of the FEVER scores on each attack, weighted by the attacks' correct rates."""
    groups: defaultdict[str, list[bool]] = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.gold.claim.attack].append(outcome.failure is None)
    weights = {name: 1.0 if (rate := by_attack[name]["correct_rate"]) is None else rate for name in groups}
    if not (total := sum(weights.values())):
        return None, []
    score = sum(weights[name] * fmean(passed) for name, passed in groups.items()) / total
    effective = total**2 / sum(weights[name] ** 2 / len(passed) for name, passed in groups.items())
    return score, wilson(min(1, score), round(effective))


_GROUPS: dict[str, Callable[[Gold], str]] = {
    "by_attack": lambda gold: gold.claim.attack,
    "by_label": lambda gold: gold.claim.label or "",
    "by_split": lambda gold: gold.split,
}


def outcomes_of(gold: Sequence[Gold], answers: Sequence[Answer]) -> list[Outcome]:
    """A checker that cites nothing for any claim is scored on its labels alone."""
    with_evidence = any(answer.evidence for answer in answers)
    return [Outcome(item, answer, with_evidence) for item, answer in zip(gold, answers, strict=True)]


def score(gold: Sequence[Gold], outcomes: Mapping[str, Sequence[Outcome]]) -> Figures:
    """All of `scores.json`."""
    rows = [(item, [found[place] for found in outcomes.values()]) for place, item in enumerate(gold)]
    names = {group: sorted({name_of(item) for item in gold} - {""}) for group, name_of in _GROUPS.items()}
    overall = _attack_figures(rows)
    for group, name_of in _GROUPS.items():
        overall[group] = {
            name: _attack_figures([row for row in rows if name_of(row[0]) == name]) for name in names[group]
        }
    checkers = {}
    for checker, found in outcomes.items():
        figures = checkers[checker] = {"labels_only": not found[0].with_evidence, **_checker_figures(found)}
        figures["resilience"], figures["intervals"]["resilience"] = _resilience(found, overall["by_attack"])
        for group, name_of in _GROUPS.items():
            figures[group] = {
                name: _checker_figures([o for o in found if name_of(o.gold) == name]) for name in names[group]
            }
        figures["misspelled_pages"] = sum(respelled(o.gold, o.answer) != o.answer for o in found)
        figures["broken_by"] = {outcome.gold.claim.id: outcome.failure for outcome in found if outcome.failure}
    return {"format_version": FORMAT_VERSION, "checkers": checkers, "overall": overall}
