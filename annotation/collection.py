"""Collecting labels: everything is worked out afresh from all the files that the runs have received."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from annotation.agreement import Agreement, measure
from annotation.batches import batch_rows, write_batch, write_instructions
from annotation.received import RECEIVED, Receipt, receive, remember_joined, stored_votes
from annotation.settling import Settled, settle
from annotation.tally import Tally, tally
from data.claims import Claim, read_claims
from data.files.fingerprints import key
from data.files.io import publishing, write_json, write_jsonl
from data.index.retrieval import Retriever
from data.runs import Run


@dataclass(frozen=True)
class Collection:
    settled: list[Settled]
    disputed: list[Claim]
    unlabelled: int
    agreement: Agreement
    tally: Tally
    receipt: Receipt
    second_look: Path | None  # the batch of disputed claims and those that lack evidence

    def problems(self, fresh_only: bool = False) -> list[str]:
        faults = [f"{vote.place}: {vote.problem}" for vote, fresh in self.tally.problems if fresh or not fresh_only]
        return self.receipt.refused + faults

    def figures(self) -> dict[str, Any]:
        votes = Counter(annotator for by_annotator in self.tally.votes.values() for annotator in by_annotator)
        return {
            "agreement": asdict(self.agreement),
            "votes": dict(sorted(votes.items())),
            "labels": dict(Counter(settled.claim.label for settled in self.settled).most_common()),
            "settled_by": dict(Counter(settled.settled_by for settled in self.settled).most_common()),
            "disputed": len(self.disputed),
            "lacking_evidence": sum(settled.lacks_evidence for settled in self.settled),
            "unlabelled": self.unlabelled,
            "superseded": self.tally.superseded,
            "unusable": self.problems(),
        }


def _write_second_look(folder: Path, claims: Sequence[Claim], retriever: Retriever) -> Path | None:
    """Each set of claims gets a folder of its own, so a sheet that someone is filling in is never written over."""
    rows = batch_rows(claims, retriever)
    write_jsonl(folder / "disputed.jsonl", map(asdict, rows))
    if not rows:
        return None
    name = f"disputed-{key([row.claim_id for row in rows])[:6]}"
    batch = folder / "disputes" / name
    if not batch.exists():
        with publishing(batch) as partial:
            write_instructions(partial)
            write_batch(partial, name, rows, retriever.corpus)
    return batch / f"{name}.html"


def _keep_orphans(labels: Path, voted: Container[str]) -> list[str]:
    """Labels whose votes have left `received/` cannot be worked out again, so their file is set aside."""
    orphans = [claim for claim in read_claims(labels) if claim.id not in voted] if labels.is_file() else []
    if not orphans:
        return []
    copy = labels.with_name(f"labels-earlier-{key(labels.read_text(encoding='utf-8'))}.jsonl")
    labels.replace(copy)
    return [f"{len(orphans):,} claims in {labels} have no vote in {RECEIVED}/ any more. That file is kept as {copy}."]


def collect(runs: Sequence[Run], handed_in: Sequence[Path], retriever: Retriever) -> Collection:
    """Store the files, and write `labels.jsonl`, `disputed.jsonl` and `agreement.json` in the last run."""
    folder, claims = (
        runs[-1].folder,
        {claim.id: claim for run in runs for claim in run.claims if not claim.is_constructed},
    )
    (folder / RECEIVED).mkdir(exist_ok=True)
    with FileLock(folder / RECEIVED / ".lock"):
        remember_joined(runs)
        receipt = receive(runs, handed_in)
        counted = tally(stored_votes(runs, receipt), claims, retriever.corpus)
        votes = {claim: list(counted.votes[claim].values()) for claim in claims if claim in counted.votes}
        verdicts = {claim: settle(claims[claim], given) for claim, given in votes.items()}
        settled = [verdict for verdict in verdicts.values() if verdict]
        disputed = [claims[claim] for claim, verdict in verdicts.items() if not verdict]
        again = disputed + [verdict.claim for verdict in settled if verdict.lacks_evidence]
        second_look = _write_second_look(folder, again, retriever)
        collection = Collection(
            settled, disputed, len(claims) - len(votes), measure(votes.values()), counted, receipt, second_look
        )
        receipt.notices += _keep_orphans(folder / "labels.jsonl", votes)
        write_jsonl(folder / "labels.jsonl", (verdict.as_row(retriever.corpus) for verdict in settled))
        write_json(folder / "agreement.json", collection.figures())
    return collection
