"""Label Studio's tasks, labelling config and export."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from annotation.rows import BatchRow
from annotation.tools.pages import guidelines, render
from data.claims import LABELS
from data.files.tables import Row
from data.labels import LANGUAGE_ERROR, cite


def config() -> str:
    paragraphs = [part.strip() for part in guidelines().split("\n\n")[1:]]
    return render("annotation.tools", "label-studio.xml", labels=(*LABELS, LANGUAGE_ERROR), paragraphs=paragraphs)


def tasks(rows: Sequence[BatchRow]) -> list[dict[str, Any]]:
    """Label Studio gives each task an id of its own, so ours goes inside `data`."""
    return [
        {
            "data": {
                "claim_id": row.claim_id,
                "text": row.text,
                "candidates": [{"value": cite(found.page, found.line, found.text)} for found in row.candidates],
            }
        }
        for row in rows
    ]


def _user(user: Any) -> str:
    """Exports name a user by number, by address, or by a record that has both."""
    name = str(user.get("email") or user["id"] if isinstance(user, dict) else user)
    return f"user {name}" if name.isdigit() else name


def _values(field: Any) -> list[str]:
    """A field's answers: one alone, or several under "choices" or "text", which a CSV holds as JSON."""
    if isinstance(field, str) and field.startswith(('{"', '["')):
        field = json.loads(field)
    if isinstance(field, dict):
        field = field.get("choices", field.get("text"))
    return field if isinstance(field, list) else [field] if field else []


def _answer(place: str, task: Mapping[str, Any], user: Any, given: Mapping[str, Any]) -> Row:
    cells = {
        "annotator": _user(user),
        "label": _values(given.get("label")),
        "evidence": _values(given.get("evidence")) + _values(given.get("other_evidence")),
        "note": " ".join(_values(given.get("note"))),
    }
    return Row(place, {**task, **cells})


def plain_rows(row: Row) -> list[Row]:
    """A row for each finished annotation in a row of any of Label Studio's exports. Other rows pass unchanged."""
    cells = row.cells
    try:
        if "annotation_id" in cells:
            return [_answer(row.place, cells, cells["annotator"], cells)]
        if not isinstance(cells.get("data"), dict):
            return [row]
        return [
            _answer(
                row.place, cells["data"], found["completed_by"], {r["from_name"]: r["value"] for r in found["result"]}
            )
            for found in cells.get("annotations", ())
            if not found.get("was_cancelled")
        ] or [Row(row.place, cells["data"])]
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        return [Row(row.place, {}, f"not an annotation as Label Studio exports them ({error!r}). Export as JSON.")]
