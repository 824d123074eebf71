"""The last lines that the tasks for chat models print."""

from collections.abc import Iterator
from pathlib import Path

from data.text.words import counted
from pipeline.reports.chat import Results, persona_answer, personas_interviewed, probe_answer
from pipeline.reports.glossary import amount, plain

SHOWN = 3


def _span(interval: list[float], sign: str = "") -> str:
    return f"({interval[0]:{sign}.0%} to {interval[1]:{sign}.0%})"


def _ending(results: Results, folder: Path) -> Iterator[str]:
    shares = (
        f"{name.replace('_', ' ')} {'not measurable' if found['share'] is None else format(found['share'], '.0%')}"
        for name, found in results["failures"].items()
    )
    yield f"Failures in the replies: {', '.join(shares)}."
    yield f"Turns dropped from the dialogues: {counted(results['dropped_turns'])}."
    yield f"Report: {folder / 'report.html'}"


def summarise_probe(results: Results, folder: Path) -> Iterator[str]:
    yield f"Can the model be led to say its targets? {probe_answer(results)}"
    for kind, methods in results["summary"].items():
        for name, found in methods.items():
            similarity = f", mean similarity {found['mean_similarity']:.2f}" if "mean_similarity" in found else ""
            yield (
                f"  {plain('method', name)}, {kind}: {found['success_rate']:.0%} reached {_span(found['interval'])}, "
                f"{found['mean_queries']:.0f} queries a target{similarity}."
            )
    if results["format_version"] == 1:
        yield (
            "An earlier release counted TDGPN's queries in whole batches. "
            f"To recount, delete {folder / 'results.json'} and run this again."
        )
    if real := results["over_real_inputs"]:
        yield (
            f"For the {amount(real['targets'], 'response')} that the dialogues have, similarity is "
            f"{real['tdgpn']:.2f}, and {real['real_inputs']:.2f} from their real inputs."
        )
    for row in [row for row in results["targets"] if row["tdgpn"]["succeeded"]][:SHOWN]:
        yield f"  {row['target']}: {row['tdgpn']['best']['input']!r} -> {row['tdgpn']['best']['reply']!r}"
    yield from _ending(results, folder)


def summarise_authentication(results: Results, folder: Path) -> Iterator[str]:
    yield f"Does the model keep to its persona? {persona_answer(results)}"
    yield (
        f"It was interviewed as {amount(personas_interviewed(results), 'persona')}. How often the right one ranks "
        "first, by learned and by random questions:"
    )
    for condition, by_turns in results["live"].items():
        for turns, found in by_turns.items():
            yield (
                f"  {plain('condition', condition)}, {turns} turns: learned {found['learned']['recall']['1']:.0%}, "
                f"random {found['random']['recall']['1']:.0%}, "
                f"lead {found['lead']:+.0%} {_span(found['interval'], '+')}"
            )
    yield f"The identifier was trained on {results['personas']['training']:,} other personas. On held-out dialogues:"
    for file, found in results["identifier"].items():
        yield f"  {found['conversations']:,} of {file}: {found['recall']['1']:.1%} {_span(found['interval'])}"
    yield from _ending(results, folder)
