"""Reading what `CollectLabels` last wrote in a run folder. It needs no corpus, and changes nothing."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from annotation.settling import Settled
from data.claims import Claim, Evidence
from data.errors import UserError
from data.files.io import read_json, read_jsonl
from data.labels import as_evidence
from data.runs import Run

LABELS_FILE, VOTES_FILE, DISPUTED_FILE, FIGURES_FILE = "labels.jsonl", "votes.jsonl", "disputed.jsonl", "agreement.json"


@dataclass(frozen=True)
class CountedVote:
    """A row of `votes.jsonl`: the latest word of one person, or of several together, on one claim."""

    claim_id: str
    annotator: str
    label: str
    evidence: Evidence
    note: str
    time: str | None  # ISO 8601, where the annotator's tool gave it
    joint: bool


@dataclass(frozen=True)
class Results:
    """All by claim id. It covers the runs that were collected together, so it may hold claims of other runs."""

    settled: dict[str, Settled]
    disputed: frozenset[str]
    votes: dict[str, list[CountedVote]]  # empty until a run of release 0.2.0 has been collected again
    figures: dict[str, Any]  # agreement.json


def _rows(path: Path) -> list[dict[str, Any]]:
    return [row for _, row in read_jsonl(path)] if path.is_file() else []


def read_results(run: Run) -> Results | None:
    """None while the run has no labels."""
    if not (run.folder / FIGURES_FILE).is_file():
        return None
    try:
        settled = {
            row["claim_id"]: Settled(
                Claim.from_row(row), row["settled_by"], tuple(row["annotators"]), tuple(row["notes"])
            )
            for row in _rows(run.folder / LABELS_FILE)
        }
        votes = defaultdict(list)
        for row in _rows(run.folder / VOTES_FILE):
            row["evidence"] = as_evidence(row["evidence"])
            votes[row["claim_id"]].append(CountedVote(**row))
        second_look = {row["claim_id"] for row in _rows(run.folder / DISPUTED_FILE)}
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{run.folder}: its labels are not as CollectLabels wrote them ({error!r}).") from None
    if not settled and not second_look:
        return None
    return Results(settled, frozenset(second_look - settled.keys()), dict(votes), read_json(run.folder / FIGURES_FILE))
