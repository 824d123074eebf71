"""Queries to the checkers: counted against a budget, and written down so that none is paid for twice."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from tqdm import tqdm

from attacks.checkers.answers import Answer, read_answer
from data.claims import Claim
from data.files import read_jsonl

Ask = Callable[[Sequence[Claim]], Sequence[Sequence[Answer]]]  # for each claim, each checker's answer

ASKED_AT_ONCE = 24


def doubt(answers: Sequence[Answer], label: str) -> float:
    return fmean(answer.doubt(label) for answer in answers)


class Ledger:
    """One query is one claim, put to every checker.

    A search that was killed starts again, takes the same steps with the answers in `path`, and goes on from there.
    """

    def __init__(self, ask: Ask, budget: int, path: Path | None = None, quiet: bool = False) -> None:
        self._ask, self._path, self.budget = ask, path, budget
        self.answers: dict[str, Sequence[Answer]] = {}  # by claim id, for the queries that this search has spent
        self._written: dict[str, Sequence[Answer]] = {}
        self._bar = tqdm(desc="Queries", total=budget, leave=False, delay=1, disable=quiet)
        if path and path.exists():
            with path.open("rb+") as stream:
                stream.truncate(stream.read().rfind(b"\n") + 1)  # a kill may have cut the last line short
            for place, row in read_jsonl(path):
                self._written[row["claim_id"]] = [read_answer(answer, place) for answer in row["answers"]]

    @property
    def spent(self) -> int:
        return len(self.answers)

    def _pay_for(self, claims: Sequence[Claim]) -> None:
        given = dict(zip((claim.id for claim in claims), self._ask(claims), strict=True))
        self._written |= given
        if self._path:
            rows = ({"claim_id": claim, "answers": [a.as_row() for a in answers]} for claim, answers in given.items())
            with self._path.open("a", encoding="utf-8") as stream:
                stream.writelines(json.dumps(row) + "\n" for row in rows)

    def query(self, claims: Sequence[Claim], limit: int | None = None) -> list[Sequence[Answer] | None]:
        """None for a claim that would take the queries spent past the budget, or past `limit`."""
        room = min(self.budget, self.budget if limit is None else limit) - self.spent
        new = list({claim.id: claim for claim in claims if claim.id not in self.answers}.values())[: max(0, room)]
        unpaid = [claim for claim in new if claim.id not in self._written]
        for start in range(0, len(unpaid), ASKED_AT_ONCE):
            self._pay_for(unpaid[start : start + ASKED_AT_ONCE])
        self.answers |= {claim.id: self._written[claim.id] for claim in new}
        self._bar.update(len(new))
        if self.spent == self.budget:
            self._bar.close()
        return [self.answers.get(claim.id) for claim in claims]
