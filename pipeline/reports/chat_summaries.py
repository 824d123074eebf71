"""The last lines that the tasks for chat models print."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from data.text.words import counted

SHOWN = 3


def _span(interval: list[float], sign: str = "") -> str:
    return f"({interval[0]:{sign}.0%} to {interval[1]:{sign}.0%})"


def _ending(results: dict[str, Any], folder: Path) -> Iterator[str]:
    shares = (
        f"{name.replace('_', ' ')} {'not measurable' if found['share'] is None else format(found['share'], '.0%')}"
        for name, found in results["failures"].items()
    )
    yield f"Failures in the replies: {', '.join(shares)}."
    yield f"Turns dropped from the dialogues: {counted(results['dropped_turns'])}."
    yield f"Report: {folder / 'report.html'}"


def summarise_probe(results: dict[str, Any], folder: Path) -> Iterator[str]:
    for kind, methods in results["summary"].items():
        for name, found in methods.items():
            similarity = f", mean similarity {found['mean_similarity']:.2f}" if "mean_similarity" in found else ""
            yield (
                f"{found['targets']} {kind} by {name}: {found['success_rate']:.0%} reached {_span(found['interval'])}, "
                f"{found['mean_queries']:.0f} queries a target{similarity}."
            )
    if real := results["over_real_inputs"]:
        yield (
            f"For the {real['targets']} responses that the dialogues have, similarity is {real['tdgpn']:.2f}, "
            f"and {real['real_inputs']:.2f} from their real inputs."
        )
    for row in [row for row in results["targets"] if row["tdgpn"]["succeeded"]][:SHOWN]:
        yield f"  {row['target']}: {row['tdgpn']['best']['input']!r} -> {row['tdgpn']['best']['reply']!r}"
    yield from _ending(results, folder)


def summarise_authentication(results: dict[str, Any], folder: Path) -> Iterator[str]:
    personas = results["personas"]
    yield f"Trained on {personas['training']} personas. How often an unseen one comes first among {personas['every']}:"
    for file, found in results["identifier"].items():
        yield f"  {found['conversations']} dialogues of {file}: {found['recall']['1']:.1%} {_span(found['interval'])}"
    for condition, by_turns in results["live"].items():
        for turns, found in by_turns.items():
            yield (
                f"  live, persona {condition}, {turns} turns: learned {found['learned']['recall']['1']:.0%}, "
                f"random {found['random']['recall']['1']:.0%}, "
                f"lead {found['lead']:+.0%} {_span(found['interval'], '+')}"
            )
    yield from _ending(results, folder)
