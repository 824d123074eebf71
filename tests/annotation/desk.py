"""An organiser's desk: a run, the files that annotators send, and `collect` called as the command calls it."""

import csv
import os
from itertools import count
from pathlib import Path

from annotation.collection import collect
from annotation.intake import given_files
from annotation.joining import joined_runs
from annotation.names import read_aliases
from data.claims import Claim
from tests.support import jsonl, make_run, rows

CLAIMS = [Claim(f"Marie Curie was born in town {n}.", "gem", "Marie_Curie", "Warsaw") for n in range(4)]
A, B, C, D = (claim.id for claim in CLAIMS)
S, R, N, L = "SUPPORTS", "REFUTES", "NOT ENOUGH INFO", "LANGUAGE ERROR"
BIRTH, LIFE = ["Marie_Curie", 1], ["Marie_Curie", 0]


class Desk:
    def __init__(self, folder, retriever, claims=CLAIMS):
        self.folder, self.retriever, self._seconds = folder, retriever, count(1_700_000_000)
        self.run = make_run(folder / "runs" / "one", claims).folder

    def put(self, name, content):
        """Save or download a file, which dates it after all before it."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        os.utime(path, (next(self._seconds),) * 2)
        return path

    def sheet(self, name, annotator, *answers, sent_out=""):
        """Each answer is a claim and a label, and may go on to evidence and a note."""
        path = self.put(name, "")
        with path.open("w", newline="", encoding="utf-8") as stream:
            header = ["sent_out", "annotator", "claim_id", "label", "evidence", "note"]
            csv.writer(stream).writerows([header, *([sent_out, annotator, *answer] for answer in answers)])
        return self.put(name, path.read_bytes())

    def page_file(self, name, annotator, minute, *answers, **more):
        """As the review page saves them. Each answer is a claim, a label or None, and its evidence."""
        signed = {"annotator": annotator, "time": f"2026-01-01T10:{minute:02}:00.000Z", **more}
        return self.put(name, jsonl(*({"claim_id": c, "label": g, "evidence": e, **signed} for c, g, *e in answers)))

    def collect(self, *labels, latest=(), same_person="", runs=None):
        files = given_files(list(map(Path, labels)), list(map(Path, latest)))
        return collect(joined_runs(runs or [self.run]), files, self.retriever, read_aliases(same_person))

    def settled(self, field="label", run=None):
        return {row["claim_id"]: row[field] for row in rows((run or self.run) / "labels.jsonl")}

    def stored(self):
        return {p: p.read_bytes() for p in self.run.rglob("*") if p.is_file() and p.name != ".lock"}
