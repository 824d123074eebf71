"""Files that release 0.2.0 stored. They have no receipt, and are read by its rules so that their results stay."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from annotation.names import normal_name
from annotation.votes import Vote

_NOT_A_NAME = re.compile(
    r"batch[-_ ]?\d+|disputed(?:-[0-9a-f]+)?|\(\d+\)$"
    r"|(?:[-_ ]|^)(?:copy(?: of| \d+)?|labell?ed|labels|final|done|v\d+)(?![a-z])",
    re.I,
)


def name_from_file(name: str) -> str:
    return normal_name(_NOT_A_NAME.sub("", PurePosixPath(name).stem).strip(" -_."))


class LegacyReader:
    """It must be given the files oldest first, since a row took the evidence and note that it lacked from the last."""

    def __init__(self, constructed: Container[str]) -> None:
        self._constructed = constructed  # which took no votes
        self._last: dict[tuple[str, str], Vote] = {}

    def votes(self, checked: Iterable[Vote]) -> Iterator[Vote]:
        for row in checked:
            name = row.annotator or name_from_file(row.file)
            joint = bool(re.search(r"\S(?: and |\s*[+&]\s*)\S", name)) and "@" not in name
            vote = replace(row, annotator=name, joint=joint, blank=False, evidence=() if row.problem else row.evidence)
            if not name or vote.claim_id in self._constructed:
                vote = replace(vote, label=None)
            if vote.label:
                if (earlier := self._last.get((vote.claim_id, name))) and earlier.label == vote.label:
                    vote = replace(vote, evidence=vote.evidence or earlier.evidence, note=vote.note or earlier.note)
                self._last[vote.claim_id, name] = vote
            yield vote
