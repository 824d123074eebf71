"""The files that `ScoreClaims` writes, and what its page shows."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path

from annotation.tools.pages import render
from attacks.checkers.gold import UNNAMED, Gold, sentence, title
from attacks.checkers.outcomes import FALSE_ACCEPT, FALSE_REJECT, MISSED_EVIDENCE, MISTAKES, WRONG_REJECTION, Outcome
from attacks.checkers.scoring import Figures, wilson
from data.claims import Claim
from data.files.io import write_json, write_jsonl, write_text
from data.index.corpus import Corpus
from data.yes_no import CHECKER_LABELS
from pipeline.reports.glossary import GLOSSARY, amount

OUTPUTS = ("scores.json", "report.html", "answers.jsonl")
WEAKEST = 3
MISTAKE_WORDS = {
    FALSE_ACCEPT: "False accept",
    FALSE_REJECT: "False reject",
    WRONG_REJECTION: "Rejected with the wrong label",
    MISSED_EVIDENCE: "Right label, evidence missed",
}


@dataclass(frozen=True)
class Weakness:
    """How a checker does on the supported claims of one kind, or on the others."""

    kind: str
    mistake: str
    wrong: int
    claims: int


@dataclass(frozen=True)
class Break:
    gold: Gold
    outcomes: Sequence[Outcome]  # one for each checker


def weakest(outcomes: Sequence[Outcome], confirmed: bool) -> list[Weakness]:
    """By the low end of the 95% interval, so that one miss in one claim does not outrank thirty in forty."""
    chosen = [o for o in outcomes if o.answered and o.gold.confirmed == confirmed]
    claims = Counter((o.gold.kind, FALSE_REJECT if o.gold.supported else FALSE_ACCEPT) for o in chosen)
    wrong = Counter((o.gold.kind, o.mistake) for o in chosen)
    found = [Weakness(*group, wrong[group], count) for group, count in claims.items() if wrong[group]]
    return sorted(found, key=lambda weak: -wilson(weak.wrong / weak.claims, weak.claims)[0])[:WEAKEST]


def edit_parts(claim: Claim) -> list[tuple[str, str, str]]:
    """The claim in parts: the words that its edit left alone, then those that it removed, then those that it added."""
    if not claim.edit or not claim.edit.original:
        return [(claim.text, "", "")]
    old, new = (re.findall(r"\s*(?:\w+(?:[.,'’]\w+)*|\S)", text) for text in (claim.edit.original, claim.text))
    return [
        ("".join(new[c:d]), "", "") if change == "equal" else ("", "".join(old[a:b]), "".join(new[c:d]))
        for change, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    ]


def short_names(names: Sequence[str]) -> list[str]:
    """Without a model's owner or a function's folder, where that leaves them distinct."""
    short = [name if "://" in name else re.sub(r"^(?:nli:|python:)(?:[^+]*[/\\])?", "", name) for name in names]
    return short if len(set(short)) == len(names) else list(names)


def _breaks(gold: Sequence[Gold], outcomes: Mapping[str, Sequence[Outcome]]) -> list[Break]:
    """Confirmed ones first, then the gravest mistakes, then those that break the most checkers."""

    def order(found: Break) -> tuple[bool, int, int]:
        ranks = [MISTAKES.index(o.mistake) for o in found.outcomes if o.mistake]
        return not found.gold.confirmed, min(ranks), -len(ranks)

    every = (Break(item, [found[index] for found in outcomes.values()]) for index, item in enumerate(gold))
    return sorted((found for found in every if any(o.mistake for o in found.outcomes)), key=order)


def write_scores(
    out: Path, scores: Figures, gold: Sequence[Gold], outcomes: Mapping[str, Sequence[Outcome]], corpus: Corpus | None
) -> None:
    page = render(
        "pipeline.reports",
        "scores.html",
        scores=scores,
        outcomes=outcomes,
        breaks=_breaks(gold, outcomes),
        short=short_names(list(outcomes)),
        sentence=partial(sentence, corpus=corpus),
        weakest=weakest,
        edit_parts=edit_parts,
        page_title=partial(title, corpus=corpus),
        amount=amount,
        mistakes=MISTAKE_WORDS,
        labels=CHECKER_LABELS,
        attacks=GLOSSARY["attack"],
        unnamed=UNNAMED,
    )
    write_text(out / "report.html", page)
    write_jsonl(out / "answers.jsonl", ({"checker": name} | o.as_row() for name in outcomes for o in outcomes[name]))
    write_json(out / "scores.json", scores)
