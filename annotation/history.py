"""One person's answers to one claim, and which of them is the latest.

One answer replaces another only where something shows that it is the later. The order of handing in does not show
that, and nor does a file's date, which a download or a copy resets. Where nothing does, both are left standing and the
organiser is asked.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from annotation.received import HandIn
from annotation.votes import Vote


@dataclass(frozen=True, eq=False)
class Entry:
    """A vote, and the file that it came in."""

    vote: Vote
    hand_in: HandIn
    deleted: bool = False  # its row is gone from a newer version of the file, which may or may not be meant


def _given_before(one: Entry, other: Entry) -> bool:
    """By the clock. An answer with no time was given after its batch was sent out, and before it was handed in."""
    first, second = one.vote, other.vote
    if not other.hand_in.receipt:
        return bool(one.hand_in.receipt and first.time and second.time and first.time < second.time)
    not_after, not_before = first.time or one.hand_in.received, second.time or second.sent_out
    return bool(not_before and (not_after is None or not_after < not_before))


def _only_filled_in(entries: Sequence[Entry]) -> bool:
    """Whether each came in a later command, was saved no earlier, and changed nothing that the one before had."""
    return all(
        new.vote.extends(old.vote)
        and (after := new.hand_in.receipt)
        and (
            not (before := old.hand_in.receipt)
            or (before.received < after.received and before.saved_ns <= after.saved_ns)
        )
        for old, new in pairwise(entries)
    )


def _replaces(new: Entry, old: Entry, so_far: Sequence[Entry]) -> bool:
    """`new` was handed in after `old` or with it, and is not known to be the older."""
    receipt = new.hand_in.receipt
    if not receipt or receipt.latest or _given_before(old, new):
        return True
    if not old.hand_in.receipt and old.vote.time == new.vote.time is not None:
        return True  # the same annotation, in a newer export
    return not new.deleted and (new.hand_in.replaces(old.hand_in) or _only_filled_in(so_far))


def _could_withdraw(blank: Vote, entries: Sequence[Entry]) -> bool:
    """An empty cell with no time can only be a label that was cleared in the same sheet."""
    return any(e.vote.label and not e.vote.time and e.vote.sent_out == blank.sent_out for e in entries)


def _sent_again(new: Entry, standing: Sequence[Entry], earlier: Sequence[Entry]) -> bool:
    """A first-round answer that comes once more, unchanged, does not undo the answer given on a second look."""
    second_look = all(entry.vote.sent_out for entry in standing)
    repeated = any(not entry.vote.sent_out and entry.vote.answer == new.vote.answer for entry in earlier)
    return not new.vote.time and not new.vote.sent_out and second_look and repeated


def latest(entries: Sequence[Entry]) -> list[Entry]:
    """Of entries in the order of handing in, those that nothing is known to replace, each with a different answer.

    More than one is a question for the organiser. One with no label is a withdrawal.
    """
    entries = [e for e in entries if e.vote.label or e.vote.time or _could_withdraw(e.vote, entries)]
    standing: list[Entry] = []
    for index, new in enumerate(entries):
        earlier = entries[:index]
        if any(_given_before(new, old) for old in earlier) or _sent_again(new, standing, earlier):
            continue
        standing = [old for old in standing if not _replaces(new, old, entries[: index + 1])] + [new]
    return list({entry.vote.answer: entry for entry in standing}.values())
