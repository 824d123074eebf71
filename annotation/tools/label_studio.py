"""Label Studio's tasks, labelling config and export."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from annotation.names import normal_name
from annotation.rows import BatchRow
from annotation.tools.pages import guidelines, render
from data.files.tables import Row
from data.labels import ANNOTATOR_LABELS

TRACE = "label studio trace"  # the cell that holds a Trace; no column's name has spaces


@dataclass(frozen=True)
class Trace:
    """Label Studio's own ids, by which an annotation is known again in another export."""

    task: str
    annotation: str = ""
    names: tuple[str, ...] = ()  # the user's number, address, or both
    # Only the full JSON export has these two, which show that an annotation has been deleted.
    task_time: str = ""
    task_annotations: frozenset[str] = frozenset()


def config() -> str:
    paragraphs = [part.strip() for part in guidelines().split("\n\n")[1:]]
    return render("annotation.tools", "label-studio.xml", labels=ANNOTATOR_LABELS, paragraphs=paragraphs)


def tasks(rows: Sequence[BatchRow]) -> list[dict[str, Any]]:
    """Label Studio gives each task an id of its own, so ours goes inside `data`."""
    return [
        {
            "data": {name: value for name, value in row.as_row().items() if name != "label"}
            | {"candidates": [{"value": candidate.cited} for candidate in row.candidates]}
        }
        for row in rows
    ]


def _names(user: Any) -> tuple[str, ...]:
    """Exports name a user by address, by number, or by a record that has both."""
    given = [user.get("email"), user.get("id")] if isinstance(user, dict) else [user]
    names = (normal_name(str(name)) for name in given if name not in (None, ""))
    return tuple(f"user {name}" if name.isdigit() else name for name in names)


def addresses(traces: Iterable[Trace]) -> dict[str, str]:
    """For each user's number, the address that any export gives with it or for one of the same annotations."""
    names: dict[object, set[str]] = {}
    for trace in traces:
        names.setdefault((trace.task, trace.annotation) if trace.annotation else trace.names, set()).update(trace.names)
    return {
        number: address
        for found in names.values()
        for number in sorted(found)
        for address in sorted(found)
        if number.startswith("user ") and not address.startswith("user ")
    }


def _values(field: Any) -> list[str]:
    """A field's answers: one alone, or several under "choices" or "text", which a CSV holds as JSON."""
    if isinstance(field, str) and field.startswith(('{"', '["')):
        field = json.loads(field)
    if isinstance(field, dict):
        field = field.get("choices", field.get("text"))
    return field if isinstance(field, list) else [field] if field else []


def _answer(row: Row, data: Mapping[str, Any], given: Mapping[str, Any], trace: Trace) -> Row:
    cells = {
        "annotator": trace.names[0] if trace.names else "",
        "label": _values(given.get("label")),
        "evidence": _values(given.get("evidence")) + _values(given.get("other_evidence")),
        "note": " ".join(_values(given.get("note"))),
        "time": given.get("updated_at") or given.get("created_at"),
        TRACE: trace,
    }
    return Row(row.place, {**data, **cells})


def _task_rows(row: Row) -> list[Row]:
    finished = [found for found in row.cells.get("annotations", ()) if not found.get("was_cancelled")]
    task, time, ids = row.text("id"), row.text("updated_at"), [str(found.get("id", "")) for found in finished]
    return [
        _answer(
            row,
            row.cells["data"],
            found | {result["from_name"]: result["value"] for result in found["result"]},
            Trace(task, annotation, _names(found["completed_by"]), time, frozenset(ids)),
        )
        for annotation, found in zip(ids, finished, strict=True)
    ] or [Row(row.place, row.cells["data"] | {"withdrawn": False, TRACE: Trace(task, task_time=time)})]


def plain_rows(row: Row) -> list[Row]:
    """A row for each finished annotation in a row of any of Label Studio's exports. Other rows pass unchanged."""
    cells = row.cells
    try:
        if "annotation_id" in cells:
            trace = Trace(row.text("id"), row.text("annotation_id"), _names(cells["annotator"]))
            skipped = {} if _values(cells.get("label")) else {"withdrawn": False}  # these exports list skips too
            return [_answer(row, {**cells, **skipped}, cells, trace)]
        return _task_rows(row) if isinstance(cells.get("data"), dict) else [row]
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        return [Row(row.place, {}, f"not an annotation as Label Studio exports them ({error!r}). Export as JSON.")]
