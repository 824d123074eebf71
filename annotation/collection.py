"""Collecting labels: everything is worked out afresh from all the files that the runs have received."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from annotation import edits
from annotation.agreement import Agreement, measure
from annotation.batches import batch_rows, write_review_batch
from annotation.entries import entries_of
from annotation.intake import Given, Intake
from annotation.joining import remember_joined
from annotation.received import RECEIVED, digest_of
from annotation.results import DISPUTED_FILE, FIGURES_FILE, LABELS_FILE, VOTES_FILE, CountedVote
from annotation.settling import EDITED, JOINT, Settled, settle, settle_by_edit
from annotation.tally import Tally, tally
from data.claims import Claim
from data.errors import UserError
from data.files.io import publishing, write_json, write_jsonl
from data.index.corpus import Corpus
from data.index.retrieval import Retriever
from data.runs import Run


@dataclass
class Collection:
    settled: list[Settled]
    disputed: list[Claim]
    removed: list[Claim]  # their rows were deleted from labels.jsonl
    unlabelled: int
    agreement: Agreement
    tally: Tally
    intake: Intake
    second_look: Path | None = None  # the batch of disputed claims and those that lack evidence

    def problems(self, fresh_only: bool = False) -> list[str]:
        return self.intake.refused + [fault.text for fault in self.tally.problems if fault.fresh or not fresh_only]

    def notices(self) -> list[str]:
        """What this command changed, and which of its new votes a decision overrules."""
        overruled = [
            f"{entry.vote.location}: {entry.vote.annotator}'s {entry.vote.label} is overruled by "
            f"{'a joint decision' if settled.settled_by == JOINT else 'an edit'} for {settled.claim.label}."
            for settled in self.settled
            if settled.settled_by in (JOINT, EDITED)
            for entry in self.tally.votes.get(settled.claim.id, ())
            if entry.hand_in.unstored is not None and entry.vote.label != settled.claim.label
        ]
        return [*self.intake.notices, *(change.text for change in self.tally.superseded if change.fresh), *overruled]

    def counted_votes(self) -> Iterator[CountedVote]:
        for vote in (entry.vote for entries in self.tally.votes.values() for entry in entries):
            time = vote.time.astimezone(self.intake.now.tzinfo).isoformat() if vote.time else None
            yield CountedVote(
                vote.claim_id, vote.annotator, vote.label or "", vote.evidence, vote.note, time, vote.joint
            )

    def figures(self) -> dict[str, Any]:
        return {
            "agreement": asdict(self.agreement),
            "votes": dict(sorted(Counter(vote.annotator for vote in self.counted_votes()).items())),
            "labels": dict(Counter(settled.claim.label for settled in self.settled).most_common()),
            "settled_by": dict(Counter(settled.settled_by for settled in self.settled).most_common()),
            "disputed": len(self.disputed),
            "lacking_evidence": sum(settled.lacks_evidence for settled in self.settled),
            "unlabelled": self.unlabelled,
            "superseded": [change.text for change in self.tally.superseded],
            "unusable": self.problems(),
        } | ({"removed": len(self.removed)} if self.removed else {})


def _work_out(intake: Intake, claims: Mapping[str, Claim], corpus: Corpus) -> Collection:
    counted = tally(entries_of(intake.hand_ins, intake.aliases, claims, corpus))
    edited = {row["claim_id"]: row for h in intake.hand_ins if h.receipt for row in h.receipt.edits or ()}
    votes = {claim: [entry.vote for entry in counted.votes.get(claim, ())] for claim in claims}
    collection = Collection([], [], [], 0, measure(votes.values()), counted, intake)
    for claim, given in zip(claims.values(), votes.values(), strict=True):
        edit = edited.get(claim.id)
        if not edit and not given:
            collection.unlabelled += not claim.is_constructed
        elif verdict := settle_by_edit(claim, given, edit) if edit else settle(claim, given):
            collection.settled.append(verdict)
        else:
            (collection.removed if edit else collection.disputed).append(claim)
    counted.answered |= edited.keys()
    return collection


def _take_edits(
    given: Given,
    intake: Intake,
    runs: Sequence[Run],
    before: edits.Version,
    claims: Mapping[str, Claim],
    corpus: Corpus,
) -> None:
    """A run's own `labels.jsonl` is compared with what was last written there, and a copy with every version."""
    content = given.path.read_bytes()
    owner = next((run for run in runs if (run.folder / LABELS_FILE).resolve() == given.path.resolve()), None)
    if not owner and any(hand_in.digest == digest_of(content) for hand_in in intake.hand_ins):
        intake.notices.append(f"{given.path}: handed in before, so its edits count once.")
        return
    versions = edits.stored_versions(owner)[-1:] if owner else [v for run in runs for v in edits.stored_versions(run)]
    if changed := edits.edits_in(given.path, versions or [before], claims, corpus):
        copy = intake.keep(given, content, edits=changed).path
        deleted = sum(not row["label"] for row in changed)
        intake.notices.append(
            f"{given.path}: rows edited: {len(changed) - deleted:,}, deleted: {deleted:,}. They overrule the votes. "
            f"To undo that, delete {copy.parent}."
        )
    elif not owner and edits.edits_in(given.path, [before], claims, corpus):
        raise UserError(
            f"{given.path}: this is an earlier {LABELS_FILE} of the run, and its labels have changed since. Leave it "
            f"out. To overrule the later votes, edit {runs[-1].folder / LABELS_FILE} and give that."
        )


def _set_aside(
    run: Run, before: edits.Version, collection: Collection, claims: Mapping[str, Claim], corpus: Corpus
) -> None:
    """Keep a copy of a `labels.jsonl` that could not be worked out again from `received/`."""
    path, versions = run.folder / LABELS_FILE, edits.stored_versions(run)
    if not path.is_file() or any(h.digest == digest_of(path.read_bytes()) for h in collection.intake.hand_ins):
        return
    decisions = edits.read_decisions(path, claims, corpus)
    if orphans := decisions.keys() - collection.tally.answered:
        cause = f"{len(orphans):,} claims in {path} have no vote in {RECEIVED}/ any more."
    elif digest_of(path.read_bytes()) not in {v.digest for v in versions} and (
        versions or edits.changes(decisions, before, claims)
    ):
        cause = f"{path} is not as the votes in {RECEIVED}/ give it."
    else:
        return
    with publishing(copy := path.with_name(f"labels-earlier-{digest_of(path.read_bytes())}.jsonl")) as partial:
        partial.write_bytes(path.read_bytes())
    collection.intake.notices.append(f"{cause} That file is kept as {copy}.")


def _write(run: Run, collection: Collection, retriever: Retriever) -> None:
    again = collection.disputed + [settled.claim for settled in collection.settled if settled.lacks_evidence]
    write_jsonl(run.folder / DISPUTED_FILE, (row.as_row() for row in batch_rows(again, retriever)))
    if again:
        collection.second_look = write_review_batch(run.folder / "disputes", "disputed", again, retriever)
    rows = [settled.as_row(retriever.corpus) for settled in collection.settled]
    with publishing(run.folder / LABELS_FILE) as partial:
        write_jsonl(partial, rows)
        edits.store_version(run, edits.Version.of(rows, digest_of(partial.read_bytes())))
    write_jsonl(run.folder / VOTES_FILE, map(asdict, collection.counted_votes()))
    write_json(run.folder / FIGURES_FILE, collection.figures())


def collect(
    runs: Sequence[Run], files: Sequence[Given], retriever: Retriever, same_person: Mapping[str, str] | None = None
) -> Collection:
    """Store the files, and write the results in the last run. If the organiser must be asked, nothing is changed."""
    last, corpus = runs[-1], retriever.corpus
    claims = {claim.id: claim for run in runs for claim in run.claims}
    (last.folder / RECEIVED).mkdir(exist_ok=True)
    with FileLock(last.folder / RECEIVED / ".lock"):
        intake = Intake(runs)
        before = edits.Version.of(settled.as_row(corpus) for settled in _work_out(intake, claims, corpus).settled)
        intake.add_aliases(same_person or {})
        for given in files:
            if edits.holds_settled(given.path):
                _take_edits(given, intake, runs, before, claims, corpus)
            else:
                intake.take(given)
        taken = {hand_in.digest for hand_in in intake.hand_ins}
        for run in runs:
            if (run.folder / LABELS_FILE).is_file() and digest_of((run.folder / LABELS_FILE).read_bytes()) not in taken:
                edits.refuse_unsent_edits(run, claims, corpus)
        collection = _work_out(intake, claims, corpus)
        if questions := collection.tally.questions:
            opening = (
                "Nothing was collected, because the result depends on what no file says. Answer, and run it again:"
            )
            raise UserError("\n".join([opening, *questions, *intake.refused]))
        remember_joined(runs)
        intake.store()
        _set_aside(last, before, collection, claims, corpus)
        _write(last, collection, retriever)
    return collection
