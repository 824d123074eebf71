"""Batches for annotators, each as a review page, a workbook, a CSV, JSON lines, and Label Studio's tasks."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from tqdm import tqdm

from annotation.ordering import in_batches, shuffled
from annotation.rows import BatchRow, Candidate
from annotation.tools import label_studio, spreadsheet
from annotation.tools.pages import guidelines, render
from data.articles import Article
from data.claims import Claim
from data.files.fingerprints import key
from data.files.io import publishing, write_json, write_jsonl, write_text
from data.index.corpus import Corpus
from data.index.retrieval import Retriever


def _source(article: Article, line: int) -> str:
    return "" if article.encyclopedic else article.where(line)


def _candidates(claim: Claim, retriever: Retriever) -> Iterator[Candidate]:
    """They follow from the claim's words and articles alone: its proposed evidence would hint at its label."""
    for found in retriever.candidates(claim.text, filter(None, (claim.wiki_a, claim.wiki_b))):
        yield Candidate(found.page, found.line, found.text, _source(retriever.corpus[found.page], found.line))


def _rows(claims: Sequence[Claim], retriever: Retriever, sent_out: str = "") -> list[BatchRow]:
    return [BatchRow(claim.id, claim.text, list(_candidates(claim, retriever)), sent_out) for claim in claims]


def batch_rows(claims: Sequence[Claim], retriever: Retriever, sent_out: str = "") -> list[BatchRow]:
    return _rows(shuffled(claims), retriever, sent_out)


def _sections(article: Article) -> Iterator[list[Any]]:
    """Each run of sentences that have one source, as `[source, [[line, text], ...]]`."""
    for _, group in groupby(article.sentences, lambda sentence: (sentence.heading, sentence.page)):
        lines = [(sentence.line, sentence.text) for sentence in group]
        yield [_source(article, lines[0][0]), lines]


def _review_page(name: str, rows: Sequence[BatchRow], corpus: Corpus) -> str:
    articles = [corpus[page] for page in dict.fromkeys(found.page for row in rows for found in row.candidates)]
    batch = {
        "name": name,
        "id": key(name, [row.claim_id for row in rows]),
        "sentOut": max((row.sent_out for row in rows), default=""),
        "claims": [
            {"id": row.claim_id, "text": row.text, "candidates": [[found.page, found.line] for found in row.candidates]}
            for row in rows
        ],
        "articles": [[article.id, article.title, article.source, list(_sections(article))] for article in articles],
    }
    rules = MarkdownIt().render(guidelines())
    return render("annotation.tools", "review.html", batch=batch, guidelines=rules)


def write_batch(folder: Path, name: str, rows: Sequence[BatchRow], corpus: Corpus) -> None:
    write_jsonl(folder / f"{name}.jsonl", (row.as_row() for row in rows))
    write_text(folder / f"{name}.html", _review_page(name, rows, corpus))
    write_text(folder / f"{name}.csv", spreadsheet.sheet(rows))
    with publishing(folder / f"{name}.xlsx") as partial:
        partial.write_bytes(spreadsheet.workbook(rows))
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
        rows = batch_rows(claims, retriever, sent_out=datetime.now(UTC).isoformat())
        with publishing(folder / name) as partial:
            write_instructions(partial)
            write_batch(partial, name, rows, retriever.corpus)
    return folder / name / f"{name}.html"
