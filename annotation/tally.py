"""From annotators' rows to one standing vote for each claim and annotator."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace

from annotation.votes import Vote
from data.claims import REFUTES, SUPPORTS
from data.index.corpus import Corpus
from data.labels import Unreadable, check_evidence


@dataclass
class Tally:
    votes: dict[str, dict[str, Vote]] = field(default_factory=lambda: defaultdict(dict))  # by claim, then annotator
    superseded: list[str] = field(default_factory=list)
    problems: list[tuple[Vote, bool]] = field(default_factory=list)  # with whether the row was handed in just now


def _checked(vote: Vote, claims: Container[str], corpus: Corpus) -> Vote:
    if vote.label is None:
        return vote
    if vote.claim_id not in claims:
        cure = "If it is another run's, add that run to --run-dir."
        return replace(vote, label=None, problem=f"unknown claim {vote.claim_id[:40]!r}. {cure}")
    if vote.label not in (SUPPORTS, REFUTES):
        return replace(vote, evidence=(), problem=None)
    try:
        vote = replace(vote, evidence=check_evidence(vote.evidence, corpus))
    except Unreadable as error:
        vote = replace(vote, evidence=(), problem=str(error))
    return replace(vote, problem=f"{vote.problem} The label is kept without its evidence.") if vote.problem else vote


def tally(rows: Iterable[tuple[Vote, bool]], claims: Container[str], corpus: Corpus) -> Tally:
    """An annotator's later row supersedes their earlier one, and mends a faulty one."""
    result = Tally()
    faults: dict[tuple[str, str], list[tuple[Vote, bool]]] = defaultdict(list)
    for row, fresh in rows:
        vote = _checked(row, claims, corpus)
        if vote.label:
            faults.pop((vote.claim_id, vote.annotator), None)
            earlier = result.votes[vote.claim_id].get(vote.annotator)
            if earlier and earlier.label == vote.label:
                vote = replace(vote, evidence=vote.evidence or earlier.evidence, note=vote.note or earlier.note)
            if earlier and (earlier.label, earlier.evidence) != (vote.label, vote.evidence):
                change = f"{earlier.label} is now {vote.label}" if earlier.label != vote.label else "new evidence"
                result.superseded.append(
                    f"{vote.place} supersedes {earlier.place}: {vote.annotator}, claim {vote.claim_id}, {change}."
                )
            result.votes[vote.claim_id][vote.annotator] = vote
        if vote.problem:
            faults[vote.claim_id, vote.annotator].append((vote, fresh))
    result.problems = [fault for found in faults.values() for fault in found]
    return result
