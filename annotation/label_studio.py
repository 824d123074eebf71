"""Label Studio's tasks, labelling config and export."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from annotation.pages import guidelines, render
from data.claims import LABELS
from data.labels import LANGUAGE_ERROR, cite
from data.tables import Row

if TYPE_CHECKING:
    from annotation.batches import BatchRow


def config() -> str:
    paragraphs = [part.strip() for part in guidelines().split("\n\n")[1:]]
    return render("annotation", "label-studio.xml", labels=(*LABELS, LANGUAGE_ERROR), paragraphs=paragraphs)


def tasks(rows: Sequence["BatchRow"]) -> list[dict[str, Any]]:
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


def is_task(row: Row) -> bool:
    return isinstance(row.cells.get("data"), dict)


def user_name(user: Any) -> str:
    """Exports name a user by number, or by a record with an address."""
    return str(user.get("email") or f"user {user.get('id')}") if isinstance(user, dict) else f"user {user}"


def annotation_rows(task: Row) -> Iterator[Row]:
    """A plain row for each finished annotation of an exported task."""
    try:
        annotations = [found for found in task.cells.get("annotations", ()) if not found.get("was_cancelled")]
        for annotation in annotations:
            given = {result["from_name"]: result["value"] for result in annotation["result"]}
            cells = {
                "annotator": user_name(annotation["completed_by"]),
                "label": given.get("label", {}).get("choices"),
                "evidence": given.get("evidence", {}).get("choices", []) + given.get("other_evidence", {}).get("text", []),
                "note": " ".join(given.get("note", {}).get("text", [])),
            }
            yield Row(task.place, {**task.cells["data"], **cells})
        if not annotations:
            yield Row(task.place, task.cells["data"])
    except (KeyError, TypeError, AttributeError) as error:
        yield Row(task.place, {}, f"not an annotation as Label Studio exports them ({error!r}). Export as JSON.")
