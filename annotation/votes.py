"""Reading annotators' files: the review page's JSON lines, a spreadsheet, Label Studio's export, or doccano's zip.

A vote says who gave it and when only if its tool wrote that down. Nothing is taken from a file's name or date.
"""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import PurePosixPath

from annotation.names import normal_name
from annotation.tools import label_studio, spreadsheet
from data.claims import Evidence, claim_id
from data.errors import UserError
from data.files.io import is_hidden
from data.files.tables import Row, read_rows
from data.files.workbooks import is_workbook, opened_zip
from data.labels import Unreadable, read_evidence, read_label

# These lie beside batches and hold no labels.
COMPANIONS = (".html", ".md", ".xml")

_KEYS = ("claim_id", "claim", "text")


@dataclass(frozen=True)
class Vote:
    """One row of an annotator's file. With a `problem` and a label, the label and the readable evidence stand."""

    location: str  # the file and line, for messages
    claim_id: str = ""
    annotator: str = ""  # empty where the file does not say
    label: str | None = None
    evidence: Evidence = ()
    note: str = ""
    problem: str | None = None
    time: datetime | None = None
    sent_out: datetime | None = None  # when its batch was made, if that was a batch for a second look
    blank: bool = False  # the label is empty, which withdraws one that the same person gave before
    joint: bool = False  # several people decided it together; set once all names are known
    file: str = ""  # its file's name, or its member's in a zip
    trace: label_studio.Trace | None = None

    @property
    def answer(self) -> tuple[str | None, frozenset[frozenset[tuple[str, int]]], str]:
        """What the person said, in a form that can be compared."""
        return self.label, frozenset(map(frozenset, self.evidence)), self.note

    def extends(self, earlier: "Vote") -> bool:
        """Whether this only fills in what `earlier` left empty, or mends its faulty evidence."""
        label, evidence, note = earlier.answer
        return (
            label in (None, self.label)
            and (not evidence or evidence == self.answer[1] or bool(earlier.problem))
            and note in ("", self.note)
        )


def _claim_id(row: Row) -> str:
    """By its text, where a spreadsheet has mangled a claim's id or the column is gone."""
    written = row.text("claim_id").lower().removeprefix(spreadsheet.ID_PREFIX)
    text = row.text("claim", "text")
    return claim_id(text) if text and not re.fullmatch(r"[0-9a-f]{12}", written) else written


def read_time(written: str) -> datetime | None:
    """An ISO 8601 date with its time of day. Anything else, such as 01/02/2027, is too unsure to order votes by."""
    try:
        return datetime.fromisoformat(written).astimezone() if re.match(r"\d{4}-\d\d-\d\d[T ]\d", written) else None
    except (ValueError, OverflowError, OSError):
        return None


def _vote(row: Row, signed: str) -> Vote:
    if row.problem:
        return Vote(row.place, problem=row.problem)
    trace = row.cells.get(label_studio.TRACE)
    vote = Vote(
        row.place,
        _claim_id(row),
        normal_name(row.text("annotator")) or signed,
        time=read_time(row.text("time")),
        sent_out=read_time(row.text("sent_out")),
        trace=trace if isinstance(trace, label_studio.Trace) else None,
    )
    try:
        label = read_label(row.cells.get("label", row.cells.get("labels")))
    except Unreadable as error:
        return replace(vote, problem=str(error))
    if label is None and row.text("withdrawn").lower() == "false":
        return vote  # the review page's notes and marks on a claim that is not labelled yet
    if label is None:
        forgotten = row.cells.get("evidence") and row.text("evidence") and not row.text("withdrawn")
        return replace(vote, blank=True, problem="evidence but no label." if forgotten else None)
    faults: list[str] = []
    evidence = read_evidence(spreadsheet.evidence_cell(row, faults), faults)
    problem = " ".join(faults) or None
    return replace(vote, label=label, evidence=evidence, note=row.text("note", "notes"), problem=problem)


def _doccano_user(rows: list[Row], member: str) -> str:
    """doccano's zip has one `USER.jsonl` for each person, whose labels are lists. `all.jsonl` pools everyone's."""
    is_doccanos = all(row.problem or ("text" in row.cells and isinstance(row.cells.get("label"), list)) for row in rows)
    return normal_name(PurePosixPath(member).stem) if is_doccanos and PurePosixPath(member).stem != "all" else ""


def _file_votes(content: bytes, name: str, shown: str, zipped: bool = False) -> Iterator[Vote]:
    """A row with no annotator is by the one annotator whom the other rows name."""
    rows = [plain for row in read_rows(content, shown, _KEYS) for plain in label_studio.plain_rows(row)]
    if any("settled_by" in row.cells for row in rows):
        raise UserError(f"{shown}: these are settled labels, not an annotator's votes. Give the annotators' own files.")
    if rows and not any(row.problem or row.text(*_KEYS) for row in rows):
        raise UserError(f'{rows[0].place}: no "claim_id" here or in any other row, so this is no file of labels.')
    named = {normal_name(row.text("annotator")) for row in rows} - {""}
    signed = min(named) if len(named) == 1 else _doccano_user(rows, name) if zipped and not named else ""
    for vote in (_vote(row, signed) for row in rows):
        if vote.annotator or not named:
            yield replace(vote, file=name)
        else:
            problem = "no annotator, in a file that names several. Fill in that column." if vote.label else vote.problem
            yield Vote(vote.location, vote.claim_id, problem=problem, file=name, trace=vote.trace)


def read_votes(content: bytes, name: str, shown: str) -> list[Vote]:
    """Every row of the file called `name`, unlabelled and faulty ones too. Messages call the file `shown`."""
    if not name.lower().endswith(".zip") or is_workbook(content):
        return list(_file_votes(content, name, shown))
    with opened_zip(content, shown) as archive:
        return [
            vote
            for member in sorted(archive.infolist(), key=lambda member: (member.date_time, member.filename))
            if _holds_labels(member)
            for vote in _file_votes(archive.read(member), member.filename, f"{shown}: {member.filename}", zipped=True)
        ]


def _holds_labels(member: zipfile.ZipInfo) -> bool:
    return not (member.is_dir() or is_hidden(member.filename) or member.filename.lower().endswith(COMPANIONS))
