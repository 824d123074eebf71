"""A `labels.jsonl` that the organiser has edited. Each changed row is a decision, which overrules the votes.

To tell an edit from a row that is merely out of date, a summary of every version that was written is kept.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from annotation.received import RECEIVED, digest_of
from data.claims import REFUTES, SUPPORTS, Claim, claim_id
from data.errors import UserError
from data.files.fingerprints import key
from data.files.io import read_json, write_json
from data.files.labelled import raise_problems
from data.files.tables import Row, read_bytes, read_rows
from data.index.corpus import Corpus
from data.labels import Unreadable, check_evidence, read_evidence, read_label
from data.runs import Run

_VERSIONS = ".versions"
_NOTHING: dict[str, Any] = {"label": None, "evidence": (), "notes": []}


@dataclass(frozen=True)
class Version:
    """A `labels.jsonl` as it was written."""

    digest: str
    rows: dict[str, str]  # by claim, a key of its label, evidence and notes

    @staticmethod
    def of(rows: Iterable[Mapping[str, Any]], digest: str = "") -> "Version":
        return Version(digest, {row["claim_id"]: _key(row) for row in rows})


def _key(row: Mapping[str, Any]) -> str:
    return key(row["label"], row["evidence"], row["notes"])


def stored_versions(run: Run) -> list[Version]:
    """Oldest first."""
    return [Version(**read_json(path)) for path in sorted((run.folder / RECEIVED / _VERSIONS).glob("[0-9]*.json"))]


def store_version(run: Run, version: Version) -> None:
    stored = stored_versions(run)
    if stored[-1:] != [version]:
        write_json(run.folder / RECEIVED / _VERSIONS / f"{len(stored) + 1:06}.json", asdict(version))


def holds_settled(path: Path) -> bool:
    """Whether a file is a `labels.jsonl`. In a note, JSON would have escaped these quotation marks."""
    with path.open("rb") as stream:
        return bool(re.search(rb'[{,]\s*"settled_by"\s*:', stream.read(2**16).replace(b"\0", b"")))  # UTF-16 too


def _decision(row: Row, claims: Mapping[str, Claim], corpus: Corpus) -> dict[str, Any]:
    if row.problem:
        raise Unreadable(row.problem)
    claim = row.text("claim_id") or claim_id(row.text("claim"))
    if claim not in claims:
        return {"claim_id": claim, **_NOTHING}
    if row.text("claim") and claim_id(row.text("claim")) != claim:
        raise Unreadable(
            "the claim's text was changed, which makes it a new claim. Give it to BuildSubmission --manual."
        )
    label, notes = read_label(row.cells.get("label")), row.cells.get("notes") or []
    evidence = check_evidence(read_evidence(row.cells.get("evidence")), corpus) if label in (SUPPORTS, REFUTES) else ()
    return {
        "claim_id": claim,
        "label": label,
        "evidence": evidence,
        "notes": notes if isinstance(notes, list) else [notes],
    }


def read_decisions(path: Path, claims: Mapping[str, Claim], corpus: Corpus) -> dict[str, dict[str, Any]]:
    decisions: dict[str, dict[str, Any]] = {}
    problems = []
    for row in read_rows(read_bytes(path), str(path), ("claim_id", "claim")):
        try:
            decision = _decision(row, claims, corpus)
            if decisions.setdefault(decision["claim_id"], decision) != decision:
                raise Unreadable("an earlier row has the same claim, with another answer. Keep one.")
        except Unreadable as error:
            problems.append(f"{row.place}: {error}")
    raise_problems(problems)
    return decisions


def changes(
    decisions: Mapping[str, dict[str, Any]], version: Version, claims: Mapping[str, Claim]
) -> list[dict[str, Any]]:
    """The rows that differ from a version's. A deleted row has no label, unless the file is also of other runs."""
    changed = [row for claim, row in decisions.items() if claim in claims and _key(row) != version.rows.get(claim)]
    deleted = sorted(version.rows.keys() - decisions.keys()) if decisions.keys() <= claims.keys() else []
    return changed + [{"claim_id": claim, **_NOTHING} for claim in deleted if claim in claims]


def edits_in(
    path: Path, versions: Sequence[Version], claims: Mapping[str, Claim], corpus: Corpus
) -> list[dict[str, Any]]:
    """What was changed in a copy of one of `versions`: the one that it differs from least, or the last of those."""
    decisions = read_decisions(path, claims, corpus)
    return min((changes(decisions, version, claims) for version in reversed(versions)), key=len)


def refuse_unsent_edits(run: Run, claims: Mapping[str, Claim], corpus: Corpus) -> None:
    """Stop before a run's `labels.jsonl` is written again, if it holds edits that have not been handed in."""
    path, versions = run.folder / "labels.jsonl", stored_versions(run)
    if not versions or not path.is_file() or digest_of(path.read_bytes()) in {v.digest for v in versions[-2:]}:
        return
    if edits := edits_in(path, versions[-1:], claims, corpus):
        raise UserError(
            f"{path} has been edited: {len(edits):,} of its rows differ, such as claim {edits[0]['claim_id']}. "
            f'To make the edits count, add --labels "{path}". To give them up, delete the file.'
        )
