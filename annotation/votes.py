"""Reading annotators' files: the review page's JSON lines, a CSV, Label Studio's export, or doccano's zip."""

import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from annotation.tools import label_studio, spreadsheet
from data.claims import Evidence, claim_id
from data.errors import UserError
from data.files.io import is_hidden
from data.files.tables import MAX_FILE_BYTES, Row, read_rows
from data.labels import Unreadable, read_evidence, read_label

# These lie beside batches and hold no labels.
COMPANIONS = (".html", ".md", ".xml")

_KEYS = ("claim_id", "claim", "text")
_NOT_A_NAME = re.compile(
    r"batch[-_ ]?\d+|disputed(?:-[0-9a-f]+)?|\(\d+\)$"
    r"|(?:[-_ ]|^)(?:copy(?: of| \d+)?|labell?ed|labels|final|done|v\d+)(?![a-z])",
    re.I,
)


@dataclass(frozen=True)
class Vote:
    """One row of an annotator's file. With a `problem` and a label, the label stands but the evidence does not."""

    place: str
    claim_id: str = ""
    annotator: str = ""
    label: str | None = None
    evidence: Evidence = ()
    note: str = ""
    problem: str | None = None

    @property
    def is_joint(self) -> bool:
        """A decision that two annotators made together, signed "ann + bob"."""
        return bool(re.search(r"\S(?: and |\s*[+&]\s*)\S", self.annotator)) and "@" not in self.annotator


def _name(written: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", written).casefold().split()).rstrip(".")


def _claim_id(row: Row) -> str:
    """By its text, where a spreadsheet has mangled a claim's id or the column is gone."""
    written = row.text("claim_id").lower().removeprefix(spreadsheet.ID_PREFIX)
    text = row.text("claim", "text")
    return claim_id(text) if text and not re.fullmatch(r"[0-9a-f]{12}", written) else written


def _vote(row: Row, signed: str) -> Vote:
    if row.problem:
        return Vote(row.place, problem=row.problem)
    claim, annotator, note = _claim_id(row), _name(row.text("annotator")) or signed, row.text("note", "notes")
    try:
        label = read_label(row.cells.get("label", row.cells.get("labels")))
    except Unreadable as error:
        return Vote(row.place, claim, annotator, problem=str(error))
    if label is None:
        forgotten = row.cells.get("evidence") and row.text("evidence")
        return Vote(row.place, claim, annotator, problem="evidence but no label." if forgotten else None)
    if not annotator:
        return Vote(row.place, claim, problem="no annotator. Fill in that column, or name the file after them.")
    try:
        return Vote(row.place, claim, annotator, label, read_evidence(spreadsheet.evidence_cell(row)), note)
    except Unreadable as error:
        return Vote(row.place, claim, annotator, label, (), note, problem=str(error))


def _file_votes(content: bytes, name: str, shown: str) -> Iterator[Vote]:
    """A row with no annotator is by the one annotator whom the file names, or else by the file's own name."""
    rows = [plain for row in read_rows(content, shown, _KEYS) for plain in label_studio.plain_rows(row)]
    if any("settled_by" in row.cells for row in rows):
        raise UserError(f"{shown}: these are settled labels, not an annotator's votes. Give the annotators' own files.")
    if rows and not any(row.problem or row.text(*_KEYS) for row in rows):
        raise UserError(f'{rows[0].place}: no "claim_id" here or in any other row, so this is no file of labels.')
    named = {_name(row.text("annotator")) for row in rows} - {""}
    from_name = _name(_NOT_A_NAME.sub("", PurePosixPath(name).stem).strip(" -_."))
    signed = named.pop() if len(named) == 1 else "" if named else from_name
    return (_vote(row, signed) for row in rows)


def read_votes(content: bytes, name: str, shown: str) -> list[Vote]:
    """Every row of the file called `name`, unlabelled and faulty ones too. Messages call the file `shown`."""
    if not name.lower().endswith(".zip"):
        return list(_file_votes(content, name, shown))
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [m for m in archive.infolist() if not m.is_dir() and not is_hidden(m.filename)]
            if sum(member.file_size for member in members) > MAX_FILE_BYTES:
                raise UserError(f"{shown}: unpacks to more than {MAX_FILE_BYTES >> 20} MB. Split it.")
            return [
                vote
                for member in sorted(members, key=lambda member: (member.date_time, member.filename))
                if not member.filename.lower().endswith(COMPANIONS)
                for vote in _file_votes(archive.read(member), member.filename, f"{shown}: {member.filename}")
            ]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UserError(f"{shown}: cannot be unpacked ({error}). Export it again.") from None
