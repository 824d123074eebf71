"""Constructed claims on articles that nothing was tuned on, and on two handbooks: their variety, and how they break.

The first call of `rating` writes a sheet for blind rating. Once that is rated, the same call prints the figures.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from attacks.catalogue import CONSTRUCTED
from attacks.checkers.nli import infer
from attacks.constructed.templates import TEMPLATES
from benchmarks.common import REFERENCE, generate, options, percent
from benchmarks.corpora import corpora, held_out_corpus
from benchmarks.quality import SEED, claim_only_accuracy
from benchmarks.rating import read_rated, write_sheet
from data.claims import Claim
from data.files.io import read_jsonl

HANDBOOKS = ("18f", "site-policy")
CONTROLS, CHAINS = "controls", "chains from articles that were tuned on"
WIKIPEDIA_CLAIMS, HANDBOOK_CLAIMS = 300, 150
RATED, RATED_HANDBOOKS, RATED_CHAINS = 300, 90, 20

_BEGINNING = re.compile(
    r"\b(?:born|died|founded|established|incorporated|formed|created|launched|opened|began|started|released|published"
    r"|premiered|debuted|built|completed|introduced|turned \d+)\b"
)


def locations(arguments: argparse.Namespace) -> dict[str, Path]:
    wikipedia = arguments.wikipedia or held_out_corpus(arguments.data, arguments.cache)
    return {"wikipedia": wikipedia} | {name: arguments.data / "handbooks" / name for name in HANDBOOKS}


def _made(arguments: argparse.Namespace, corpus: Path, count: int, **settings: str) -> list[Claim]:
    return generate(
        arguments.cache, corpus=corpus, seed=SEED, count=count, **{"attacks": CONSTRUCTED} | settings
    ).claims


def describe(name: str, claims: Sequence[Claim]) -> None:
    labels = [claim.label or "" for claim in claims]
    accuracy = claim_only_accuracy(claims, labels, [claim.wiki_a for claim in claims])
    commonest = max(Counter(labels).values()) / len(labels)
    beginnings = sum(bool(_BEGINNING.search(claim.text)) for claim in claims)
    print(f"{name}: {len({c.text for c in claims})} distinct claims from {len({c.wiki_a for c in claims})} articles")
    print(f"  labels: {dict(Counter(labels))}; attacks: {dict(Counter(claim.attack for claim in claims))}")
    print(f"  about births, deaths and beginnings: {percent(beginnings, len(claims))}")
    print(f"  a claim-only classifier: {accuracy:.1%}; the commonest label: {commonest:.1%}")


def variety(arguments: argparse.Namespace) -> None:
    for name, corpus in locations(arguments).items():
        describe(name, _made(arguments, corpus, HANDBOOK_CLAIMS if name in HANDBOOKS else WIKIPEDIA_CLAIMS))


def rating(arguments: argparse.Namespace) -> None:
    """Of the handbooks, only the held-out files are rated. Wikipedia makes up for what they cannot give.

    The held-out articles seldom link to each other, so `chain` claims come from the others, and count apart.
    """
    folder = corpora(arguments.data, arguments.cache)
    handbooks = _made(arguments, folder / "held-out" / "handbooks", RATED_HANDBOOKS)
    groups = {
        "wikipedia": _made(arguments, locations(arguments)["wikipedia"], RATED - len(handbooks)),
        "handbooks": handbooks,
        CHAINS: _made(arguments, folder / "training" / "wiki-linked.jsonl", RATED_CHAINS, attacks="chain"),
        CONTROLS: [Claim.from_row(row) for _, row in read_jsonl(arguments.controls)] if arguments.controls else [],
    }
    write_sheet(arguments.sheets, CONSTRUCTED, groups)
    score(arguments)


def score(arguments: argparse.Namespace) -> None:
    """Needs only the sheet's key and its ratings."""
    rated = read_rated(arguments.sheets, CONSTRUCTED)
    ours = [one for one in rated if one.group not in (CONTROLS, CHAINS)]
    groups = {name: [one for one in rated if one.group == name] for name in sorted({one.group for one in rated})}
    attacks = {name: [one for one in ours if one.claim.attack == name] for name in TEMPLATES}
    for group, own in (groups | attacks | {"all that were held out": ours}).items():
        plain = [one for one in own if one.claim.attack != "double-negation"]
        print(
            f"{group}: rightly labelled {percent(sum(one.label == one.claim.label for one in own), len(own))}; "
            f"sound {percent(sum(one.sound for one in own), len(own))}; "
            f"natural, double negations aside, {percent(sum(one.natural for one in plain), len(plain))}"
        )


def search(arguments: argparse.Namespace) -> None:
    """The reference checker is given each claim's context."""
    for name, aim in (("no search", {}), (f"a search against {arguments.checker}", {"checker": arguments.checker})):
        started = time.process_time()
        claims = _made(arguments, locations(arguments)["wikipedia"], arguments.count, **aim)
        print(f"{name}: {time.process_time() - started:.0f} s of processor time, unless it was cached")
        describe(name, claims)
        answers = infer(REFERENCE, [(claim.context, claim.text) for claim in claims])
        wrong = [answer.label != claim.label for answer, claim in zip(answers, claims, strict=True)]
        print(f"  the reference checker mislabels {fmean(wrong):.1%} of {len(wrong)}")


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {p.__name__: p for p in (variety, search, rating, score)}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--parts", nargs="+", choices=list(PARTS), default=["variety", "search", "rating"])
    parser.add_argument("--wikipedia", type=Path, help="a corpus to use for the held-out articles")
    parser.add_argument("--count", type=int, default=150, help="claims to search for, at 8 queries each")
    parser.add_argument("--checker", default="panel", help="to search against")
    parser.add_argument("--controls", type=Path, help="an earlier release's claims, to mix into the sheet")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments)


if __name__ == "__main__":
    main()
