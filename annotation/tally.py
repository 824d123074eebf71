"""From all that annotators have handed in to one standing vote for each claim and annotator."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from annotation import questions
from annotation.history import Entry, latest
from annotation.received import HandIn
from annotation.votes import Vote


@dataclass(frozen=True)
class Remark:
    text: str
    fresh: bool  # it concerns a file that this command was given


@dataclass
class Tally:
    votes: dict[str, list[Entry]] = field(default_factory=dict)  # by claim, in the order in which people first voted
    answered: set[str] = field(default_factory=set)  # these claims have had a vote, if only one that was withdrawn
    superseded: list[Remark] = field(default_factory=list)
    problems: list[Remark] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)


def _change(old: Vote, new: Vote) -> str:
    if old.label != new.label:
        return f"{old.label} is now {new.label}" if new.label else f"{old.label} is withdrawn"
    return "new evidence" if old.answer[1] != new.answer[1] else "a new note" if new.note else "the note is cleared"


def _superseded(history: Sequence[Entry], standing: Entry) -> Iterator[Remark]:
    new = standing.vote
    for old in {entry.vote.answer: entry for entry in history if entry.vote.label}.values():
        if old.vote.answer != new.answer:
            text = f"{new.location} supersedes {old.vote.location}: {new.annotator}, claim {new.claim_id}"
            fresh = old.hand_in.unstored is not None or standing.hand_in.unstored is not None
            yield Remark(f"{text}, {_change(old.vote, new)}.", fresh)


def _is_mended(fault: Entry, history: Sequence[Entry], standing: Sequence[Entry], later: Sequence[HandIn]) -> bool:
    """`later` are the files that came after the faulty one."""
    if fault.vote.label:
        return all(entry.vote.answer != fault.vote.answer or not entry.vote.problem for entry in standing)
    if fault.vote.blank and any(entry.vote.label for entry in history):
        return True  # the label was cleared, and its evidence left in the sheet
    return any(hand_in.replaces(fault.hand_in) for hand_in in later) or any(
        entry.vote.label and (entry.hand_in in later or entry.hand_in is fault.hand_in) for entry in history
    )


def tally(entries: Sequence[Entry]) -> Tally:
    result = Tally()
    by_claim, histories = defaultdict(list), defaultdict(list)
    for entry in entries:
        if entry.vote.annotator and (entry.vote.label or entry.vote.blank):
            by_claim[entry.vote.claim_id].append(entry)
            histories[entry.vote.claim_id, entry.vote.annotator].append(entry)
    voters = dict.fromkeys((e.vote.claim_id, e.vote.annotator) for e in entries if e.vote.label)
    standing = {voter: latest(histories[voter]) for voter in voters}
    for (claim, annotator), (*_, entry) in standing.items():
        result.answered.add(claim)
        result.superseded += _superseded(histories[claim, annotator], entry)
        if entry.vote.label:
            result.votes.setdefault(claim, []).append(entry)
    result.questions = [*questions.whose(by_claim), *questions.whether_joint(by_claim)]
    result.questions += questions.which_is_later([found for found in standing.values() if len(found) > 1])
    files = list(dict.fromkeys(entry.hand_in for entry in entries))
    for fault in (entry for entry in entries if entry.vote.problem):
        voter, later = (fault.vote.claim_id, fault.vote.annotator), files[files.index(fault.hand_in) + 1 :]
        if not _is_mended(fault, histories[voter], standing.get(voter, []), later):
            result.problems.append(Remark(f"{fault.vote.location}: {fault.vote.problem}", bool(fault.hand_in.given_as)))
    return result
