"""From the rows of all files to entries that can be counted: checked against the run, and each under its true name."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from annotation.history import Entry
from annotation.legacy import LegacyReader
from annotation.names import loosely_joined, signers, true_name
from annotation.received import HandIn
from annotation.tools import label_studio
from annotation.votes import Vote, read_time
from data.claims import REFUTES, SUPPORTS, Claim
from data.index.corpus import Corpus
from data.labels import check_evidence


def _checked(vote: Vote, claims: Container[str], corpus: Corpus) -> Vote:
    if vote.label is None:
        return vote
    if vote.claim_id not in claims:
        cure = "If it is another run's, add that run to --run-dir."
        return replace(vote, label=None, problem=f"unknown claim {vote.claim_id[:40]!r}. {cure}")
    if vote.label not in (SUPPORTS, REFUTES):
        return replace(vote, evidence=(), problem=None)
    faults = [vote.problem] if vote.problem else []
    evidence = check_evidence(vote.evidence, corpus, faults)
    kept = "The label and the other evidence are kept." if evidence else "The label is kept without evidence."
    return replace(vote, evidence=evidence, problem=" ".join([*faults, kept]) if faults else None)


def _deleted_rows(hand_in: HandIn, earlier: Sequence[HandIn]) -> Iterator[Vote]:
    """Labelled rows that are gone from a file's new version. A file with all other claims is another batch."""
    previous = next((other for other in reversed(earlier) if hand_in.replaces(other)), None)
    present = {(vote.claim_id, vote.annotator) for vote in hand_in.votes}
    labelled = [vote for vote in previous.votes if vote.label and not vote.time] if previous else []
    if any((vote.claim_id, vote.annotator) in present for vote in labelled) and all(claim for claim, _ in present):
        for vote in labelled:
            if (vote.claim_id, vote.annotator) not in present:
                yield Vote(str(hand_in.shown), vote.claim_id, vote.annotator, sent_out=vote.sent_out, blank=True)


def _deleted_annotations(entries: Sequence[Entry]) -> Iterator[Entry]:
    """A withdrawal for each Label Studio annotation that a later export of its task no longer has."""
    tasks = defaultdict(list)
    for entry in entries:
        if (trace := entry.vote.trace) and trace.task:
            tasks[entry.vote.claim_id, trace.task].append((entry, trace))
    for found in tasks.values():
        for entry, trace in found:
            for export, state in found if entry.vote.label and (given := entry.vote.time) else ():
                changed = export.hand_in.receipt and read_time(state.task_time)
                if changed and given and changed > given and trace.annotation not in state.task_annotations:
                    gone = Vote(export.vote.location, entry.vote.claim_id, entry.vote.annotator, blank=True)
                    yield Entry(replace(gone, time=given + timedelta(microseconds=1)), export.hand_in)


def _under_true_names(entries: Sequence[Entry], aliases: Mapping[str, str]) -> Iterator[Entry]:
    """A joint decision is under its signers' names in alphabetical order, however they were written."""
    traces = [entry.vote.trace for entry in entries if entry.vote.trace]
    if any(entry.vote.trace and entry.hand_in.receipt for entry in entries):
        linked = label_studio.addresses(traces)
        aliases = {**linked, **{linked.get(other, other): name for other, name in aliases.items()}, **aliases}
    people = {entry.vote.annotator for entry in entries} | set(aliases.values())
    for entry in entries:
        vote, receipt = entry.vote, entry.hand_in.receipt
        name = true_name(vote.annotator or (receipt.unsigned_as if receipt else ""), aliases)
        # Release 0.2.0 took "ann and bob" for a joint decision, which a new "ann + bob" must replace.
        is_loose = vote.joint and people.issuperset(loosely_joined(name))
        written = loosely_joined(name) if is_loose else signers(name, people) if receipt or vote.joint else [name]
        names = sorted({true_name(signer, aliases) for signer in written})
        yield replace(entry, vote=replace(vote, annotator=" + ".join(names), joint=vote.joint or len(names) > 1))


def entries_of(
    hand_ins: Sequence[HandIn], aliases: Mapping[str, str], claims: Mapping[str, Claim], corpus: Corpus
) -> list[Entry]:
    """Every row, in the order of handing in."""
    legacy = LegacyReader({claim.id for claim in claims.values() if claim.is_constructed})
    entries: list[Entry] = []
    for index, hand_in in enumerate(hand_ins):
        checked = (_checked(vote, claims, corpus) for vote in hand_in.votes)
        entries += (Entry(vote, hand_in) for vote in (checked if hand_in.receipt else legacy.votes(checked)))
        entries += (Entry(vote, hand_in, deleted=True) for vote in _deleted_rows(hand_in, hand_ins[:index]))
    return list(_under_true_names([*entries, *_deleted_annotations(entries)], aliases))
