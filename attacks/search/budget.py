"""Queries to the checkers: counted against a budget."""

from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from tqdm import tqdm

from attacks.checkers.answers import Answer, read_answer
from attacks.search.response_cache import ResponseCache
from data.claims import Claim

Ask = Callable[[Sequence[Claim]], Sequence[Sequence[Answer]]]  # for each claim, each checker's answer

ASKED_AT_ONCE = 24


def doubt(answers: Sequence[Answer], label: str) -> float:
    return fmean(answer.doubt(label) for answer in answers)


class QueryBudget:
    """One query is one claim, put to every checker."""

    def __init__(self, ask: Ask, size: int, path: Path | None = None, quiet: bool = False) -> None:
        self._ask, self._responses, self.size = ask, ResponseCache(path), size
        self.answers: dict[str, Sequence[Answer]] = {}  # by claim id, for the queries that this search has spent
        self._bar = tqdm(desc="Queries", total=size, leave=False, delay=1, disable=quiet)

    @property
    def spent(self) -> int:
        return len(self.answers)

    def _rows(self, claims: Sequence[Claim]) -> list[object]:
        return [[answer.as_row() for answer in answers] for answers in self._ask(claims)]

    def query(self, claims: Sequence[Claim], limit: int | None = None) -> list[Sequence[Answer] | None]:
        """None for a claim that would take the queries spent past the budget, or past `limit`."""
        room = min(self.size, self.size if limit is None else limit) - self.spent
        new = list({claim.id: claim for claim in claims if claim.id not in self.answers}.values())[: max(0, room)]
        self._responses.obtain({claim.id: claim for claim in new}, self._rows, ASKED_AT_ONCE)
        self.answers |= {c.id: [read_answer(row, c.id) for row in self._responses.answers[c.id]] for c in new}
        self._bar.update(len(new))
        if self.spent == self.size:
            self._bar.close()
        return [self.answers.get(claim.id) for claim in claims]
