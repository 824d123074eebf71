"""The claims that a run's report lists, each with what is known of its label."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from annotation.results import CountedVote, Results
from annotation.settling import Settled
from data.claims import Claim
from data.runs import Run

DISPUTED, UNLABELLED = "disputed", "unlabelled"


@dataclass(frozen=True)
class Entry:
    written: Claim  # as the run holds it, with any label that a model proposed
    joined_run: str | None  # the name of the run that it is from, unless that is the report's own
    votes: Sequence[CountedVote]
    settled: Settled | None
    is_disputed: bool

    @property
    def claim(self) -> Claim:
        return self.settled.claim if self.settled else self.written

    @property
    def status(self) -> str:
        """Its label, or why it has none. A model's proposal does not stand in for a label that is disputed."""
        return DISPUTED if self.is_disputed else self.claim.label or UNLABELLED

    @property
    def source(self) -> str:
        """Where its label is from; empty where it has none."""
        return "" if self.status in (DISPUTED, UNLABELLED) else self.claim.label_source or ""


def list_entries(run: Run, joined: Sequence[Run], results: Results | None) -> list[Entry]:
    """The run's claims, then those that only a joined run has, since the collected labels cover them too."""
    results = results or Results({}, frozenset(), {}, {})
    entries: dict[str, Entry] = {}
    for source in (run, *joined):
        name = None if source is run else source.folder.resolve().name
        for claim in source.claims:
            key = claim.id
            entry = Entry(claim, name, results.votes.get(key, ()), results.settled.get(key), key in results.disputed)
            entries.setdefault(key, entry)
    return list(entries.values())


def contrast_sets(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Each true claim followed by its edits, in the order of their first appearance. Other claims stand alone."""
    sets: defaultdict[str | int, list[Entry]] = defaultdict(list)
    for index, entry in enumerate(entries):
        sets[entry.claim.set_id or index].append(entry)
    return [sorted(found, key=lambda entry: entry.claim.edit is not None) for found in sets.values()]
