"""The labelled claims that checkers are scored on: a run, a FEVER file, or rows of `doc`, `claim` and `label`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from attacks.checkers.answers import Answer
from data.articles import page_id, page_title
from data.claims import NOT_ENOUGH_INFO, SUPPORTS, Claim, Edit, Reference
from data.errors import UserError
from data.files.fingerprints import key
from data.files.labelled import raise_problems, read_claim, read_each
from data.files.tables import Row
from data.index.corpus import Corpus
from data.labels import Unreadable
from data.runs import Run
from data.yes_no import CHECKER_LABELS, read_any_label

UNNAMED = "unnamed"  # the attack of a row that names none
MISSING_SHARE = 0.05  # of the claims with evidence, how many may cite a page that the corpus lacks


@dataclass(frozen=True)
class Gold:
    """A claim with the label that answers are held against. Its `context` is its document."""

    claim: Claim
    id: str  # as the file gives it, or ""
    correct: bool | None = None  # the organisers' verdict on the claim itself
    split: str = ""
    has_doc: bool = False  # it came as a row with a `doc`, so it belongs to no corpus
    evidence_text: Mapping[Reference, str] = field(default_factory=dict, compare=False)
    left_out: str | None = None  # why it cannot be scored

    @property
    def key(self) -> str:
        """One claim may be true of one document and false of another."""
        return key(self.claim.id, self.claim.context) if self.has_doc else self.claim.id

    @property
    def confirmed(self) -> bool:
        return self.claim.label_source != "model"

    @property
    def supported(self) -> bool:
        return self.claim.label == SUPPORTS

    @property
    def kind(self) -> str:
        return f"{self.claim.attack} ({self.claim.edit.kind})" if self.claim.edit else self.claim.attack


def _verdict(annotation: str) -> bool | None:
    """Real files also hold "N/A", nothing, and stray text. None of those is a verdict."""
    code = re.match(r"(OK|GR|UN|NS)\b", annotation, re.I)
    return code and code[1].upper() == "OK"


def respelled(gold: Gold, answer: Answer) -> Answer:
    """The answer with its pages in the gold evidence's Unicode form: FEVER's own files mix NFC and NFD."""
    forms = {page_id(page): page for found in gold.claim.evidence for page, _ in found}
    return replace(
        answer, evidence=answer.evidence and tuple((forms.get(page_id(p), p), n) for p, n in answer.evidence)
    )


def row_id(row: Row) -> str:
    """pandas writes the id 1 as 1.0 in a column that has gaps."""
    return re.sub(r"^(\d+)\.0+$", r"\1", row.text("id"))


def _document(row: Row, *columns: str) -> str:
    """A list, such as the passages that a retriever returned, is read as paragraphs."""
    value = next(filter(None, map(row.cells.get, columns)), "")
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return "\n\n".join(value).strip()
    if isinstance(value, list | dict):
        raise Unreadable("the document must be a text, or a list of texts.")
    return row.text(*columns).replace("\r\n", "\n")


def _evidence_text(claim: Claim, row: Row) -> dict[Reference, str]:
    texts = row.cells.get("evidence_text")
    sets = zip(claim.evidence, texts if isinstance(texts, list) else (), strict=False)
    pairs = (pair for found, listed in sets if isinstance(listed, list) for pair in zip(found, listed, strict=False))
    return {reference: text for reference, text in pairs if isinstance(text, str)}


def _with_evidence(claim: Claim, texts: Mapping[Reference, str]) -> str:
    """An annotator may have found the evidence outside the context. The label holds only for a document with it."""
    lacking = [[ref for ref in found if texts.get(ref, "") not in claim.context] for found in claim.evidence]
    added = (f"{page_title(ref[0])}\n{texts[ref]}" for ref in min(lacking, key=len, default=[]))
    return "\n\n".join([claim.context, *added]) if claim.context else ""


def _edit(row: Row) -> Edit | None:
    written = row.cells.get("edit")
    names = ("old", "new", "kind", "original")
    return Edit(*(str(written.get(name) or "") for name in names)) if isinstance(written, dict) else None


def _gold(row: Row) -> Gold:
    claim = read_claim(row, row.text("dataset") or UNNAMED, read_any_label)
    doc, texts = _document(row, "doc", "document", "documents"), _evidence_text(claim, row)
    if not doc and any(column in row.cells for column in ("doc", "document", "documents")):
        raise Unreadable("no document.")
    claim = replace(
        claim,
        context=doc or _document(row, "context", "contexts"),
        wiki_b=row.text("wiki_b") or None,
        set_id=row.text("set_id") or None,
        edit=_edit(row),
    )
    claim = replace(claim, context=_with_evidence(claim, texts))
    return Gold(
        claim,
        row_id(row) or row.text("claim_id"),
        _verdict(row.text("annotation")),
        row.text("split"),
        bool(doc),
        texts,
    )


def _read_file(path: Path) -> list[Gold]:
    found = read_each(path, lambda row: (_gold(row), row.place))
    if any(item.has_doc for item, _ in found):
        raise_problems([f"{where}: no document, though others have one." for g, where in found if not g.claim.context])
    return [item for item, _ in found]


def _read_run(run: Run) -> dict[str, Gold]:
    """Annotators' labels take the place of proposals."""
    files = [run.folder / name for name in ("claims.jsonl", "labels.jsonl")]
    return {item.key: item for file in files if file.is_file() and file.stat().st_size for item in _read_file(file)}


def run_of(path: Path) -> Run | None:
    """The run whose folder this is, or holds this file."""
    run = Run(path if path.is_dir() else path.parent)
    return run if (path.is_dir() or (run.folder / "run.json").is_file()) and run.record else None


def _left_out(claim: Claim, labels_only: bool) -> str | None:
    if claim.label not in CHECKER_LABELS:
        return claim.unusable
    has_grounds = claim.label == NOT_ENOUGH_INFO or claim.evidence or claim.context or labels_only
    return None if has_grounds else "no_evidence"


def _with_origin(item: Gold, made: Gold | None) -> Gold:
    """A submission has no documents and no edits, but its run has."""
    if not made or item.claim.context:
        return item
    origin = {name: getattr(made.claim, name) for name in ("context", "edit", "set_id", "wiki_a", "wiki_b")}
    return replace(item, claim=replace(item.claim, **origin), evidence_text=made.evidence_text)


def read_gold(path: Path) -> list[Gold]:
    """Every claim of a run's folder or of a file, with the reason for each that cannot be scored."""
    made = _read_run(run) if (run := run_of(path)) else {}
    gold = list(made.values()) if path.is_dir() else [_with_origin(g, made.get(g.key)) for g in _read_file(path)]
    labels_only = not any(item.claim.evidence or item.claim.label_source for item in gold)
    return [replace(item, left_out=_left_out(item.claim, labels_only)) for item in gold]


def sentence(gold: Gold, reference: Reference, corpus: Corpus | None) -> str:
    """The text of a line of evidence, or "" where it is not at hand."""
    article = corpus.find(reference[0]) if corpus else None
    return gold.evidence_text.get(reference) or (article and article.line(reference[1])) or ""


def title(page: str, corpus: Corpus | None) -> str:
    article = corpus.get(page) if corpus else None
    return article.title if article else page_title(page)


def beyond_corpus(gold: Iterable[Gold], corpus: Corpus, path: Path) -> int:
    """How many claims have no set of evidence that retrieval could find. FEVER's own files have a few such.

    Against another corpus every claim would look like a break, so that is refused.
    """
    cited = [item.claim for item in gold if item.claim.evidence]
    lost = [c for c in cited if not any(all(corpus.find(page) for page, _ in found) for found in c.evidence)]
    if len(lost) > MISSING_SHARE * len(cited):
        page = next(page for page, _ in lost[0].evidence[0] if not corpus.find(page))
        raise UserError(
            f"{path}: {len(lost):,} of {len(cited):,} claims cite a page that the corpus lacks, such as "
            f"{page_title(page)!r}. Give --corpus the corpus that their evidence is from."
        )

    def exists(reference: Reference) -> bool:
        return bool((article := corpus.find(reference[0])) and article.line(reference[1]))

    return sum(not any(all(map(exists, found)) for found in claim.evidence) for claim in cited)
