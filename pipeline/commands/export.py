"""Exporting labelled claims as a dataset."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import luigi

from attacks.checkers.export import document_of, export_row, split_by_document
from attacks.checkers.gold import Gold, read_gold
from data.errors import UserError
from data.files.io import write_jsonl
from data.text.words import counted
from data.yes_no import NOT_SUPPORTED
from pipeline.base import Number
from pipeline.commands.labelled import ClaimsCommand

SPLITS = ("train", "test")


class ExportClaims(ClaimsCommand):
    """Write rows of doc, claim and label for training or testing a checker, split by document."""

    classes = Number(default="2", description="2 (default): 1 is supported and 0 is not. 3: FEVER's three labels.")
    test_share = Number(default="0.2", description="The share of claims for test.jsonl, from 0 to 1 (default: 0.2).")
    confirmed_only = luigi.BoolParameter(description="Leave out claims whose label a model only proposed.")
    seed = Number(default="0", description="Another seed gives another split (default: 0).")
    out = luigi.Parameter(default="export", description="Folder for train.jsonl and test.jsonl (default: export).")

    def result(self) -> Path:
        return Path(self.out).expanduser()

    def reads(self) -> object:
        return self.input_key()

    def writes(self) -> list[Path]:
        return [self.result() / f"{split}.jsonl" for split in SPLITS]

    def _check_out(self) -> None:
        """Only an earlier export may be replaced."""
        for path in filter(Path.exists, self.writes()):
            with path.open("rb") as stream:
                first = stream.readline()
            if path.samefile(self.claims_path) or not (first.startswith(b'{"doc": ') and b'"label_source"' in first):
                raise UserError(f"--out {self.out}: this would write over {path}. Name another folder.")

    def _left_out(self, item: Gold, classes: int) -> str | None:
        if self.confirmed_only and not item.confirmed:
            return item.left_out or "unconfirmed"
        if classes == 3 and item.claim.label == NOT_SUPPORTED:
            raise UserError(f"--classes 3: {self.claims} says only that {item.claim.text[:60]!r} is not supported.")
        return item.left_out or (None if item.claim.context else "no_document")

    def _write(self, gold: Sequence[Gold], classes: int, share: float, seed: int) -> Iterator[str]:
        for path, items in zip(self.writes(), split_by_document(gold, share, seed).values(), strict=True):
            if rows := [export_row(item, classes) for item in items]:
                write_jsonl(path, rows)
                labels = counted(Counter(f"label {row['label']}" for row in rows))
                yield f"{path}: {len(rows):,} claims ({labels})."
            else:
                path.unlink(missing_ok=True)  # `datasets` cannot load an empty split
                yield from [f"No {path.name}: the claims all share documents."] * (0 < share < 1)

    def steps(self) -> Iterator[Any]:
        classes, share, seed = self.whole("classes", 2, 3), self.share("test_share"), self.whole("seed", 0, 2**32 - 1)
        every = read_gold(self.claims_path)
        self._check_out()
        index = None if all(item.claim.context for item in every) else self.index(every, needed=False)
        yield [index] if index else []
        with index.open_corpus() if index else nullcontext() as corpus:
            every = [replace(item, claim=replace(item.claim, context=document_of(item, corpus))) for item in every]
        reasons = [self._left_out(item, classes) for item in every]
        gold = [item for item, reason in zip(every, reasons, strict=True) if not reason]
        left_out = counted(Counter(filter(None, reasons)))
        if not gold:
            raise UserError(f"{self.claims}: no claim can be exported ({left_out}).")
        print(*self._write(gold, classes, share, seed), sep="\n")
        sources = counted(Counter(export_row(item, classes)["label_source"] for item in gold))
        print(f"Labels from: {sources}. Left out: {left_out}.")
        if not all(item.confirmed for item in gold):
            print("A model's labels are unconfirmed, and some are wrong. --confirmed-only leaves them out.")
