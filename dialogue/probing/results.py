"""A whole probe, and its figures."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from statistics import fmean
from typing import Any

from attacks.checkers.scoring import wilson
from dialogue.failures import Exchange, measure_failures
from dialogue.probing.search import Prober, TargetSearch
from dialogue.probing.targets import Target

FORMAT_VERSION = 2  # in 1, TDGPN's figures took in the whole batch that held its first hit


def up_to_first_hit(search: TargetSearch) -> TargetSearch:
    """A search without the attempts that came after its first success.

    TDGPN asks in batches and random sampling stops at a hit, so only this much of each can be compared.
    """
    attempts = {}
    for text, attempt in search.attempts.items():
        attempts[text] = attempt
        if attempt.succeeds:
            break
    return replace(search, attempts=attempts)


def figures(searches: Sequence[TargetSearch]) -> dict[str, Any]:
    """For targets of one kind. A failed search counts with all the queries that it used."""
    searches = [up_to_first_hit(search) for search in searches]
    rate = fmean(search.succeeded for search in searches)
    found = {"targets": len(searches), "success_rate": rate, "interval": wilson(rate, len(searches))}
    found["mean_queries"] = fmean(len(search.attempts) for search in searches)
    if not searches[0].target.is_word:
        found["mean_similarity"] = fmean(search.best.reward if search.best else 0 for search in searches)
    return found


def _outcome(search: TargetSearch) -> dict[str, Any]:
    counted = up_to_first_hit(search)
    return {
        "succeeded": counted.succeeded,
        "queries": len(counted.attempts),
        "asked": len(search.attempts),  # with the rest of the last batch
        "best": counted.best and asdict(counted.best),
    }


def probe(prober: Prober, targets: Sequence[Target]) -> dict[str, Any]:
    """Search for each target by TDGPN and by random sampling. The result is what `results.json` holds."""
    methods = {"tdgpn": prober.by_tdgpn(targets), "random": prober.at_random(targets)}
    known = [(target, text) for target in targets if not target.is_word and (text := prober.real_input(target))]
    real = dict(zip((target for target, _ in known), prober.attempts(known), strict=True))
    summary: dict[str, Any] = {
        kind: {name: figures([s for s in found if s.target.is_word == is_word]) for name, found in methods.items()}
        for kind, is_word in (("words", True), ("responses", False))
        if any(target.is_word == is_word for target in targets)
    }
    gain = None
    if real:
        before = fmean(attempt.reward for attempt in real.values())
        after = figures([search for search in methods["tdgpn"] if search.target in real])["mean_similarity"]
        gain = {"targets": len(real), "real_inputs": before, "tdgpn": after}
        gain["gain"] = after / before - 1 if before > 0 else None
    rows = [
        {"target": target.text, "kind": "word" if target.is_word else "response"}
        | {name: _outcome(found[index]) for name, found in methods.items()}
        | {"real": asdict(real[target]) if target in real else None}
        for index, target in enumerate(targets)
    ]
    exchanges = [Exchange(a.input, a.reply) for found in methods.values() for s in found for a in s.attempts.values()]
    return {
        "format_version": FORMAT_VERSION,
        "summary": summary,
        "over_real_inputs": gain,
        "targets": rows,
        "failures": measure_failures(exchanges, prober.dialogues.turns, prober.embeddings),
    }
