"""Batches for annotators, each in four forms: JSON lines, a review page, a CSV, and Label Studio's tasks."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from markdown_it import MarkdownIt
from tqdm import tqdm

from annotation.ordering import in_batches, shuffled
from annotation.rows import BatchRow
from annotation.tools import label_studio, spreadsheet
from annotation.tools.pages import guidelines, render
from data.claims import Claim
from data.files.fingerprints import key
from data.files.io import publishing, write_json, write_jsonl, write_text
from data.index.corpus import Corpus
from data.index.retrieval import Retriever


def _rows(claims: Sequence[Claim], retriever: Retriever) -> list[BatchRow]:
    return [
        BatchRow(claim.id, claim.text, retriever.candidates(claim.text, filter(None, (claim.wiki_a, claim.wiki_b))))
        for claim in claims
    ]


def batch_rows(claims: Sequence[Claim], retriever: Retriever) -> list[BatchRow]:
    return _rows(shuffled(claims), retriever)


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
    for number, batch in enumerate(tqdm(list(in_batches(claims, size)), "Batches", leave=False, delay=1), 1):
        write_batch(folder, f"batch-{number:03}", _rows(batch, retriever), retriever.corpus)


def write_review_batch(folder: Path, name: str, claims: Sequence[Claim], retriever: Retriever) -> Path:
    """One batch of claims for a second look, with its instructions. The result is its review page.

    Each set of claims gets a folder of its own inside `folder`, so a sheet that is being filled in is never replaced.
    """
    name = f"{name}-{key(sorted(claim.id for claim in claims))[:6]}"
    if not (folder / name).exists():
        with publishing(folder / name) as partial:
            write_instructions(partial)
            write_batch(partial, name, batch_rows(claims, retriever), retriever.corpus)
    return folder / name / f"{name}.html"
