"""False accepts and rejects, FEVER's scores, and the Breakers task's potency and resilience."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from attacks.checkers.gold import Gold, respelled
from attacks.checkers.outcomes import FALSE_ACCEPT, Outcome
from data.claims import NOT_ENOUGH_INFO, REFUTES
from data.yes_no import CHECKER_LABELS, NOT_SUPPORTED

FORMAT_VERSION = 1
_Z = 1.96

Figures = dict[str, Any]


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


def _with_balanced_accuracy(figures: Figures) -> Figures:
    """The mean accuracy on supported claims and on the rest, or on whichever there are, as in scikit-learn."""
    rates = [name for name in ("false_accept_rate", "false_reject_rate") if figures[name] is not None]
    if not rates:
        return {"balanced_accuracy": None} | figures
    accuracy, intervals = 1 - fmean(figures[name] for name in rates), figures["intervals"]
    # The two rates are independent, so their distances to each bound add in squares (Newcombe's method).
    below, above = (math.hypot(*(intervals[name][end] - figures[name] for name in rates)) for end in (1, 0))
    intervals["balanced_accuracy"] = [accuracy - below / len(rates), accuracy + above / len(rates)]
    return {"balanced_accuracy": accuracy} | figures


def _checker_figures(outcomes: Sequence[Outcome]) -> Figures:
    cited = [outcome for outcome in outcomes if outcome.needs_evidence]
    accepts = [outcome.accepted for outcome in outcomes if not outcome.gold.supported]
    rejects = [not outcome.accepted for outcome in outcomes if outcome.gold.supported]
    figures = _means(
        false_accept_rate=accepts,
        false_reject_rate=rejects,
        fever_score=[outcome.failure is None for outcome in outcomes],
        label_accuracy=[not outcome.wrong for outcome in outcomes],
        precision=[outcome.precision for outcome in cited],
        recall=[outcome.found for outcome in cited],
    )
    _combine(figures, "f1", lambda p, r: 2 * p * r / (p + r) if p + r else 0.0, "precision", "recall")
    failures = {cause: sum(o.failure == cause for o in outcomes) for cause in ("verdict", "retrieval", "both")}
    counts = {"supported": len(rejects), "false_accepts": sum(accepts), "false_rejects": sum(rejects)}
    return {"claims": len(outcomes), **counts, **_with_balanced_accuracy(figures), "failures": failures}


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
    for outcome in (outcome for outcome in outcomes if outcome.answered):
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


def _grouped(outcomes: Sequence[Outcome], name_of: Callable[[Gold], str]) -> dict[str, list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[name_of(outcome.gold)].append(outcome)
    return {name: groups[name] for name in sorted(groups) if name}


def _in_full(outcomes: Sequence[Outcome]) -> Figures:
    """One checker's figures, also by group and by claim. They leave out the claims that it did not answer."""
    answered = [outcome for outcome in outcomes if outcome.answered]
    figures = _checker_figures(answered)
    for group, name_of in _GROUPS.items():
        figures[group] = {name: _checker_figures(found) for name, found in _grouped(answered, name_of).items()}
    by_label = _grouped(answered, _GROUPS["by_label"])
    return figures | {
        "confusion": {
            label: Counter(o.answer.label for o in by_label[label]) for label in CHECKER_LABELS if label in by_label
        },
        "broken_by": {o.gold.key: o.failure for o in answered if o.failure},
        "falsely_accepted": [o.gold.key for o in answered if o.mistake == FALSE_ACCEPT],
        "unanswered": [o.gold.key for o in outcomes if not o.answered],
    }


def _checker(outcomes: Sequence[Outcome], by_attack: Mapping[str, Figures]) -> Figures:
    confirmed, proposed = ([o for o in outcomes if o.gold.confirmed == wanted] for wanted in (True, False))
    given = {outcome.answer.label for outcome in outcomes}
    figures = _in_full(confirmed)
    figures["resilience"], figures["intervals"]["resilience"] = _resilience(confirmed, by_attack)
    return figures | {
        "yes_no": NOT_SUPPORTED in given and not given & {REFUTES, NOT_ENOUGH_INFO},
        "labels_only": not outcomes[0].with_evidence,
        "misspelled_pages": sum(respelled(o.gold, o.answer) != o.answer for o in outcomes),
        "unconfirmed": _in_full(proposed) if proposed else None,
        "together": _checker_figures([o for o in outcomes if o.answered]) if proposed and confirmed else None,
    }


def score(gold: Sequence[Gold], outcomes: Mapping[str, Sequence[Outcome]]) -> Figures:
    """The figures of `scores.json`. A claim whose label was only proposed enters `unconfirmed` and `together` alone."""
    every = ((item, [found[index] for found in outcomes.values()]) for index, item in enumerate(gold))
    rows = [(item, [o for o in found if o.answered]) for item, found in every if item.confirmed]
    overall = _attack_figures(rows)
    for group, name_of in _GROUPS.items():
        groups = defaultdict(list)
        for row in rows:
            groups[name_of(row[0])].append(row)
        overall[group] = {name: _attack_figures(groups[name]) for name in sorted(groups) if name}
    return {
        "format_version": FORMAT_VERSION,
        "fever": not all(item.has_doc for item in gold),
        "unconfirmed_claims": len(gold) - len(rows),
        "checkers": {name: _checker(found, overall["by_attack"]) for name, found in outcomes.items()},
        "overall": overall,
    }
