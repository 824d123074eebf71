"""Batches for annotators, each in four forms: JSON lines, a review page, a CSV, and Label Studio's tasks."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from tqdm import tqdm

from annotation.tools import label_studio, spreadsheet
from annotation.tools.pages import guidelines, render
from data.claims import Claim
from data.files.fingerprints import key
from data.files.io import write_json, write_jsonl, write_text
from data.index.corpus import Corpus
from data.index.retrieval import Found, Retriever


@dataclass(frozen=True)
class BatchRow:
    """Neither a label nor the attack's name, so that annotators stay independent."""

    claim_id: str
    text: str
    candidates: list[Found]


def batch_rows(claims: Sequence[Claim], retriever: Retriever) -> list[BatchRow]:
    """In the order of their ids: the order in which claims were made would give their attacks away."""
    return [
        BatchRow(claim.id, claim.text, retriever.candidates(claim.text, filter(None, (claim.wiki_a, claim.wiki_b))))
        for claim in sorted(claims, key=lambda claim: claim.id)
    ]


def _review_page(name: str, rows: Sequence[BatchRow], corpus: Corpus) -> str:
    articles = [corpus[page] for page in dict.fromkeys(found.page for row in rows for found in row.candidates)]
    batch = {
        "name": name,
        "id": key(name, [row.claim_id for row in rows]),
        "claims": [
            {"id": row.claim_id, "text": row.text, "candidates": [[found.page, found.line] for found in row.candidates]}
            for row in rows
        ],
        "articles": [[a.id, a.title, [[s.line, s.text] for s in a.sentences]] for a in articles],
    }
    return render("annotation.tools", "review.html", batch=batch, guidelines=MarkdownIt().render(guidelines()))


def write_batch(folder: Path, name: str, rows: Sequence[BatchRow], corpus: Corpus) -> None:
    write_jsonl(folder / f"{name}.jsonl", map(asdict, rows))
    write_text(folder / f"{name}.html", _review_page(name, rows, corpus))
    write_text(folder / f"{name}.csv", spreadsheet.sheet(rows))
    write_json(folder / f"{name}.label-studio.json", label_studio.tasks(rows))


def write_instructions(folder: Path) -> None:
    write_text(folder / "guidelines.md", guidelines())
    write_text(folder / "label-studio.xml", label_studio.config())


def write_batches(folder: Path, claims: Sequence[Claim], retriever: Retriever, size: int) -> None:
    """Constructed claims have their labels, and go to nobody."""
    claims = [claim for claim in claims if not claim.is_constructed]
    write_instructions(folder)
    for start in tqdm(range(0, len(claims), size), "Batches", leave=False, delay=1):
        rows = batch_rows(claims[start : start + size], retriever)
        write_batch(folder, f"batch-{start // size + 1:03}", rows, retriever.corpus)
