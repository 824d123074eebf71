"""False accepts and false rejects of checkers that are given the document: our confirmed claims beside outside sets."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

from attacks.checkers.asking import OWN, KeptAnswers
from attacks.checkers.gold import Gold, read_gold
from attacks.checkers.outcomes import outcomes_of
from attacks.checkers.scoring import Figures, score
from attacks.checkers.specs import open_checker, read_specs
from benchmarks.common import REFERENCE, options
from data.claims import Claim
from data.files.io import read_jsonl


def some(gold: Sequence[Gold], size: int) -> list[Gold]:
    """A seeded sample, of which a smaller one is a part."""
    return Random(0).sample(list(gold), len(gold))[:size]


def outside_sets(data: Path) -> dict[str, list[Gold]]:
    fool_me_twice = []
    for _, row in read_jsonl(data / "labelled" / "fool-me-twice-dev.jsonl"):
        document = f"{row['wikipedia_page']}\n{' '.join(found['text'] for found in row['gold_evidence'])}"
        fool_me_twice.append(Gold(Claim(row["text"], "outside", context=document, label=row["label"]), row["id"]))
    return {"Fool Me Twice": fool_me_twice, "SummEdits": read_gold(data / "grounded" / "summedits.jsonl.gz")}


def measure(spec: str, gold: Sequence[Gold], cache: Path) -> Figures:
    """A classifier's answers stay in the cache, so a larger size or another run asks only what is new."""
    kept = KeptAnswers(open_checker(spec), [item.claim for item in gold], OWN, cache)
    kept.try_out(None)
    answers = kept.ask_all(None)
    kept.finish()
    figures = score(gold, {spec: outcomes_of(gold, answers)})["checkers"][spec]
    return figures["together"] or figures["unconfirmed"] or figures


def print_table(specs: Mapping[str, str], sets: Mapping[str, Sequence[Gold]], cache: Path) -> None:
    """In Markdown, with 95% intervals."""
    print("| Checker | Claims | Answered | False accepts | False rejects | Balanced accuracy |\n" + "|---" * 6 + "|")
    for name, spec in specs.items():
        for title, gold in sets.items():
            figures = measure(spec, gold, cache)
            cells = [
                "–"
                if figures[rate] is None
                else "{:.1%} ({:.0%}–{:.0%})".format(figures[rate], *figures["intervals"][rate])
                for rate in ("false_accept_rate", "false_reject_rate", "balanced_accuracy")
            ]
            print(f"| {name} | {title} | {figures['claims']:,} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--claims", type=Path, required=True, help="a labelled run, or rows of doc, claim and label")
    parser.add_argument("--checker", default=f"panel,nli:{REFERENCE}", help="as for ScoreClaims; add a chat:MODEL")
    parser.add_argument("--size", type=int, default=300, help="the most claims from each set")
    arguments = parser.parse_args()
    ours = [item for item in read_gold(arguments.claims) if item.confirmed and item.claim.context and not item.left_out]
    if not ours:
        raise SystemExit(f"{arguments.claims}: no confirmed claim with a document.")
    sets = {name: some(gold, arguments.size) for name, gold in {"Ours": ours, **outside_sets(arguments.data)}.items()}
    print_table({spec: spec for spec in read_specs(arguments.checker)}, sets, arguments.cache)


if __name__ == "__main__":
    main()
