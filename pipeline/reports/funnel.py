"""What became of a run's candidates: kept, rejected by a filter, or spare."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from data.claims import Claim, read_claims
from data.runs import Run
from pipeline.reports.glossary import GLOSSARY

EXAMPLES = 3


@dataclass(frozen=True)
class Reason:
    """One reason for not keeping a candidate, and the candidates that had it."""

    name: str
    count: int
    by_attack: list[tuple[str, int, int]]  # each attack, its candidates with this reason, and all of its candidates
    examples: list[Claim]


def split_reasons(run: Run) -> tuple[Counter[str], Counter[str]]:
    """The counts of real rejections, and of spare candidates, which no filter objected to."""
    counts = Counter[str](run.record.counts["rejected"])
    spare = Counter({name: count for name, count in counts.items() if name in GLOSSARY["spare"]})
    return counts - spare, spare


def _examples(claims: list[Claim]) -> list[Claim]:
    """From different articles where possible, since one pair's candidates are much alike."""
    firsts: dict[str | None, Claim] = {}
    for claim in claims:
        firsts.setdefault(claim.wiki_a, claim)
    return list({claim.text: claim for claim in (*firsts.values(), *claims)}.values())[:EXAMPLES]


def funnel(run: Run) -> tuple[list[Reason], list[Reason]]:
    """The reasons for rejection, and those for being spare, commonest first.

    The counts are the run's own record. Attacks and examples come from `rejected.jsonl`, unless it has been deleted.
    """
    path = run.folder / "rejected.jsonl"
    candidates = Counter(claim.attack for claim in run.claims)
    by_reason = defaultdict(list)
    for claim in read_claims(path) if path.is_file() else ():
        candidates[claim.attack] += 1
        by_reason[claim.reason].append(claim)

    def reason(name: str, count: int) -> Reason:
        attacks = Counter(claim.attack for claim in by_reason[name]).most_common()
        return Reason(name, count, [(a, hit, candidates[a]) for a, hit in attacks], _examples(by_reason[name]))

    rejected, spare = ([reason(*item) for item in counts.most_common()] for counts in split_reasons(run))
    return rejected, spare
