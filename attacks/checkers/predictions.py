"""Files of answers that a checker gave elsewhere."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from attacks.checkers.answers import NO_ANSWER, Answer, check_same_claim, read_answer
from attacks.checkers.gold import Gold, row_id
from data.errors import UserError
from data.files.labelled import raise_problems, read_table
from data.files.tables import Row

_LABEL = "predicted_label"


def _answer(row: Row | None, gold: Gold) -> Answer:
    if row is None:
        return Answer(NO_ANSWER)
    check_same_claim({"claim": row.text("claim")}, gold.claim.text, row.place)
    return read_answer({_LABEL: None} | dict(row.cells), row.place)  # a `label` here is the gold label


def _by_id(
    rows: Sequence[Row], ids: Sequence[str], gold: Sequence[Gold], known: Sequence[str], path: Path
) -> list[Row | None]:
    counts, known_counts = Counter(ids), Counter(known)
    problems = [
        f"The claims have id {name} {n} times, so {path} cannot be joined." for name, n in known_counts.items() if n > 1
    ]
    for row, name in zip(rows, ids, strict=True):
        if not name or counts[name] > 1:
            problems.append(f"{row.place}: {f'id {name} again' if name else 'no id'}.")
        elif name not in known_counts:
            problems.append(f"{row.place}: no claim has id {name}.")
    needed = (name for name, item in zip(known, gold, strict=True) if item.confirmed and not item.left_out)
    raise_problems(problems + [f"{path}: no prediction for id {name}." for name in needed if name not in counts])
    by_id = dict(zip(ids, rows, strict=True))
    return [by_id.get(name) for name in known]


def _joined(rows: Sequence[Row], gold: Sequence[Gold], path: Path) -> Sequence[Row | None]:
    ids, claim_ids = [row_id(row) for row in rows], [row.text("claim_id") for row in rows]
    if not any(ids) and set(claim_ids) & (keys := {item.key for item in gold}) and len(keys) == len(gold):
        return _by_id(rows, claim_ids, gold, [item.key for item in gold], path)
    if any(named := ids if any(ids) else claim_ids) and all(item.id for item in gold):
        return _by_id(rows, named, gold, [item.id for item in gold], path)
    if len(rows) != len(gold):
        raise UserError(f"{path}: {len(rows):,} predictions for {len(gold):,} claims, and no ids to join them by.")
    return rows


def read_predictions(path: Path, gold: Sequence[Gold]) -> list[Answer]:
    """An answer for each claim that can be scored, joined by id where both files have ids, and else by position."""
    rows = read_table(path, ("id", _LABEL), _LABEL)
    raise_problems([f"{row.place}: {row.problem}" for row in rows if row.problem])
    if rows and not any(_LABEL in row.cells or "probabilities" in row.cells for row in rows):
        raise UserError(f'{rows[0].place}: no "{_LABEL}".')
    return [_answer(row, item) for row, item in zip(_joined(rows, gold, path), gold, strict=True) if not item.left_out]
