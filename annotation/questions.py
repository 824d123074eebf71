"""What the organiser is asked when the result depends on a name or a time that no file gives."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from annotation.history import Entry
from annotation.names import UNSIGNED, loosely_joined
from annotation.received import HandIn


def _file(hand_in: HandIn) -> str:
    origin = f" (handed in earlier, from {hand_in.receipt.origin})" if hand_in.receipt and not hand_in.given_as else ""
    return f"{hand_in.shown}{origin}"


def _is_unsigned(entry: Entry) -> bool:
    stand_in = entry.hand_in.receipt.unsigned_as if entry.hand_in.receipt else ""
    return entry.vote.annotator == stand_in and stand_in.startswith(UNSIGNED)


def _bears_on(one: Entry, other: Entry) -> bool:
    """Whether it matters that the two are by one person or by two."""
    labelled = [vote for vote in (one.vote, other.vote) if vote.label]
    may_be_cleared = any(not vote.time for vote in labelled)  # in a sheet, of which the other is a later version
    return one.vote.annotator != other.vote.annotator and (len(labelled) == 2 or may_be_cleared)


def whose(by_claim: Mapping[str, Sequence[Entry]]) -> Iterator[str]:
    """An unsigned file may be a second opinion or a correction, so it needs a name once another has the same claim."""
    overlaps: dict[str, tuple[Entry, Entry]] = {}
    for entries in by_claim.values():
        for entry in filter(_is_unsigned, entries):
            if other := next((other for other in entries if _bears_on(entry, other)), None):
                overlaps[entry.vote.annotator] = entry, other
    for entry, other in overlaps.values():
        yield (
            f"Whose is {_file(entry.hand_in)}? It names no annotator, and shares claims with {other.hand_in.shown}. "
            f'Fill in its annotator column, or add --labels "NAME={entry.hand_in.shown}".'
        )


def whether_joint(by_claim: Mapping[str, Sequence[Entry]]) -> Iterator[str]:
    """ "Ann and Bob" may be a third person or those two together, which matters where they have voted too."""
    doubtful = {}
    for entries in by_claim.values():
        people = {entry.vote.annotator for entry in entries}
        for entry in entries:
            names = loosely_joined(entry.vote.annotator)
            if entry.vote.label and not entry.vote.joint and len(names) > 1 and people.issuperset(names):
                doubtful[entry.vote.annotator] = entry.hand_in, " + ".join(names)
    for name, (hand_in, joint) in doubtful.items():
        yield (
            f'Is "{name}" in {_file(hand_in)} a joint decision? If so, sign it "{joint}", or add '
            f'--same-person "{name}={joint}". If it is someone else, give their own name in that way.'
        )


def _said(entry: Entry) -> str:
    vote = entry.vote
    if not vote.label:
        return "no row" if entry.deleted else "no label"
    evidence = "; ".join(f"{page}:{line}" for found in vote.evidence for page, line in found)
    return vote.label + (f" ({evidence})" if evidence else "") + (f", note {vote.note[:40]!r}" if vote.note else "")


def which_is_later(undecided: Sequence[Sequence[Entry]]) -> Iterator[str]:
    """One question for each person and set of files, however many claims they differ on."""
    by_files = defaultdict(list)
    for entries in undecided:
        by_files[entries[0].vote.annotator, frozenset(entry.hand_in for entry in entries)].append(entries)
    for (annotator, files), claims in by_files.items():
        answers = "".join(f"\n  {entry.vote.location}: {_said(entry)}" for entry in claims[0])
        cure = "Add --latest FILE with the later file." if len(files) > 1 else "Delete the row that no longer holds."
        yield (
            f"Which is {annotator}'s latest word? The answers differ on {len(claims):,} of the claims, "
            f"and nothing says when they were given. {cure} For claim {claims[0][0].vote.claim_id}:{answers}"
        )
