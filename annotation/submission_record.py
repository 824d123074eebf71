"""What `BuildSubmission` remembers, so that building again loses no claim and gives no id to another claim."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from data.claims import Claim
from data.errors import UserError
from data.files.io import read_json, write_json
from data.files.labelled import read_labelled
from data.runs import Run

MOST_CLAIMS = 1000
SUBMISSION = "submission.jsonl"
HALVES = ("submission-dev.jsonl", "submission-test.jsonl")
_RECORD = "submission-record.json"


@dataclass
class SubmissionRecord:
    ids: dict[str, int] = field(default_factory=dict)  # by claim, every id that was ever given out
    manual: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # claims, by the file that they came from
    size: int = MOST_CLAIMS
    split: bool = False
    breaks: dict[str, int] = field(default_factory=dict)  # by claim, how many of the checkers asked it breaks

    def add_manual(self, files: Mapping[Path, Sequence[Claim]]) -> None:
        """A file replaces what it held before, and a claim replaces its earlier self from any other file."""
        given = {claim.id for claims in files.values() for claim in claims}
        kept = {name: [row for row in rows if row["claim_id"] not in given] for name, rows in self.manual.items()}
        every = kept | {str(path.resolve()): [claim.as_row() for claim in claims] for path, claims in files.items()}
        self.manual = {name: rows for name, rows in every.items() if rows}

    def manual_claims(self) -> list[Claim]:
        return [Claim.from_row(row) for rows in self.manual.values() for row in rows]

    def options(self) -> Iterator[str]:
        """Those that differ from the defaults."""
        yield from (f"{len(rows):,} manual claims from {name}" for name, rows in self.manual.items())
        yield from [f"--size {self.size}"] * (self.size != MOST_CLAIMS) + ["--split"] * self.split
        yield from [f"a checker's answers to {len(self.breaks):,} claims"] * bool(self.breaks)

    def describe_breaks(self, chosen: Sequence[Claim]) -> Iterator[str]:
        if self.breaks:
            broken, unasked = (
                sum(bool(self.breaks.get(c.id)) for c in chosen),
                sum(c.id not in self.breaks for c in chosen),
            )
            more = f" {unasked:,} were labelled since it was asked: give --checker again." if unasked else ""
            yield f"{broken:,} of the {len(chosen):,} claims break a checker.{more}"

    def number(self, claims: Sequence[Claim]) -> list[Claim]:
        """The claims in the order of their ids. New ones get new ids, in an order that says nothing of labels."""
        new = sorted(claim.id for claim in claims if claim.id not in self.ids)
        self.ids |= {claim: number for number, claim in enumerate(new, max(self.ids.values(), default=0) + 1)}
        return sorted(claims, key=lambda claim: self.ids[claim.id])

    def store(self, folder: Path) -> None:
        write_json(folder / _RECORD, asdict(self))


def _of_bare_submission(path: Path, known: Container[str]) -> SubmissionRecord:
    """Release 0.2.0 kept no record, but its submission shows the ids and the manual claims."""
    rows = read_labelled(path, "manual")
    ids = {found.claim.id: int(found.row.text("id")) for found in rows if found.row.text("id").isdecimal()}
    record = SubmissionRecord(ids, split=path.with_name(HALVES[0]).is_file())
    record.add_manual({path: [found.claim for found in rows if found.claim.id not in known]})
    return record


def read_record(runs: Sequence[Run]) -> SubmissionRecord:
    """That of the last run with a submission, so that a run which tops up another goes on from it."""
    for folder in (run.folder for run in reversed(runs)):
        if (folder / _RECORD).is_file():
            try:
                return SubmissionRecord(**read_json(folder / _RECORD))
            except TypeError as error:
                raise UserError(f"{folder / _RECORD}: not as fever-gem wrote it ({error}).") from None
        if (folder / SUBMISSION).is_file():
            return _of_bare_submission(folder / SUBMISSION, {claim.id for run in runs for claim in run.claims})
    return SubmissionRecord()
