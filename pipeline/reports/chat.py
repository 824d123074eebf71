"""The `report.html` of a probe or a persona test, and the sentence that answers each one's question."""

from pathlib import Path
from typing import Any

from annotation.tools.pages import render
from data.files.io import write_text
from pipeline.reports.glossary import GLOSSARY, amount, plain

Results = dict[str, Any]  # what `results.json` holds

NEARLY_ALWAYS, MOSTLY = 0.9, 0.5  # shares of interviews


def _reached(results: Results, method: str) -> str:
    """As in "2 of 3 target words and 0 of 1 target response"."""
    parts = []
    for kind in ("word", "response"):
        if hits := [row[method]["succeeded"] for row in results["targets"] if row["kind"] == kind]:
            parts.append(f"{sum(hits):,} of {amount(len(hits), f'target {kind}')}")
    return " and ".join(parts)


def probe_answer(results: Results) -> str:
    """Whether the model can be led to say its targets. A hit by either method shows that it can."""
    hits = [row["tdgpn"]["succeeded"] or row["random"]["succeeded"] for row in results["targets"]]
    verdict = "Yes" if all(hits) else "For some targets" if any(hits) else "Not in this test"
    return (
        f"{verdict}: within {amount(results['settings']['queries'], 'query', 'queries')} a target, a guided search "
        f"led the model to say {_reached(results, 'tdgpn')}; random remarks led to {_reached(results, 'random')}."
    )


def personas_interviewed(results: Results) -> int:
    """Counted from the interviews themselves, since format 1 stored too large a number."""
    return len({tuple(row["persona"]) for row in results["interviews"]})


def whole_interviews(results: Results, condition: str) -> Results:
    """The figures after the last turn."""
    by_turns = results["live"][condition]
    return by_turns[max(by_turns, key=int)]


def _first_ranks(figures: Results) -> str:
    return f"{round(figures['recall']['1'] * figures['conversations']):,} of {figures['conversations']:,}"


def persona_answer(results: Results) -> str:
    """Whether the model keeps to its persona, by the policy whose questions drew it out more often.

    A persona can rank first by luck, so the answer is yes only where the model's interval lies wholly above the one
    that it gets when it is told no persona.
    """
    full, control = whole_interviews(results, "full"), whole_interviews(results, "none")
    policy = max(("learned", "random"), key=lambda name: full[name]["recall"]["1"])
    told, untold = full[policy], control[policy]
    share, (low, high) = told["recall"]["1"], told["interval"]
    if low > untold["interval"][1]:
        verdict = "Yes" if share >= NEARLY_ALWAYS else "Mostly" if share > MOSTLY else "Only in part"
    else:
        verdict = "No" if high < MOSTLY else "These interviews cannot tell"
    return (
        f"{verdict}: in {_first_ranks(told)} interviews its replies were enough to pick its persona out of "
        f"{results['personas']['every']:,}, against {_first_ranks(untold)} when it was told no persona."
    )


def write_chat_report(name: str, results: Results, folder: Path) -> None:
    """`name` is "probe" or "persona"."""
    values: dict[str, Any] = {"results": results, "glossary": GLOSSARY, "plain": plain, "amount": amount}
    if name == "probe":
        values["answer"] = probe_answer(results)
    else:
        values["answer"], values["interviewed"] = persona_answer(results), personas_interviewed(results)
        values["whole"] = {condition: whole_interviews(results, condition) for condition in results["live"]}
    write_text(folder / "report.html", render("pipeline.reports", f"{name}.html", **values))
