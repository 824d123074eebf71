"""Reading labelled claims: those that people wrote, a submission, or `labels.jsonl`."""

from dataclasses import dataclass
from pathlib import Path

from data.claims import NOT_ENOUGH_INFO, Claim
from data.errors import UserError
from data.files.tables import Row, read_bytes, read_rows
from data.labels import Unreadable, read_evidence, read_label


@dataclass(frozen=True)
class Labelled:
    claim: Claim
    row: Row


def _claim(row: Row, attack: str) -> Claim:
    if row.problem:
        raise Unreadable(row.problem)
    text, label = " ".join(row.text("claim", "text").split()), read_label(row.cells.get("label"))
    if not text or not (label or "label_source" in row.cells):  # a run's own claims may be waiting for theirs
        raise Unreadable(f"no {'label' if text else 'claim'}.")
    evidence = () if label == NOT_ENOUGH_INFO else read_evidence(row.cells.get("evidence"))
    wiki_a = row.text("wiki_a") or (evidence[0][0][0] if evidence else None)
    source = row.text("label_source") or None
    return Claim(text, row.text("attack") or attack, wiki_a, label=label, label_source=source, evidence=evidence)


def raise_problems(problems: list[str], shown: int = 20) -> None:
    if problems:
        more = [f"... and {len(problems) - shown:,} more."] if len(problems) > shown else []
        raise UserError("\n".join([*problems[:shown], *more]))


def read_labelled(path: Path, attack: str) -> list[Labelled]:
    """A row that names no attack gets `attack`. Every faulty row is named in one error."""
    found, problems = [], []
    for row in read_rows(read_bytes(path), str(path), ("claim", "text")):
        try:
            found.append(Labelled(_claim(row, attack), row))
        except Unreadable as error:
            problems.append(f"{row.place}: {error}")
    raise_problems(problems if found or problems else [f"{path}: no claims in this file."])
    return found
