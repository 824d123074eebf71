"""Reading contrast sets: passages, with a true claim, its edits, claims that mix them up, and rated claims."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
from xopen import xopen

from data.articles import Sentence
from data.errors import UserError
from data.files.io import as_text, read_objects
from data.index.corpus import Corpus
from data.passages import Passage
from gem import cues

LONGEST_CLAIM = 400


class _PassageRow(msgspec.Struct):
    """A passage's text, or where it is in the corpus."""

    title: str = ""
    text: str = ""
    page: str = ""
    lines: list[int] = []


class Rated(msgspec.Struct, frozen=True):
    """A claim with the target words that it was written for, and how good it is."""

    claim: Annotated[str, msgspec.Meta(pattern=r"\S", max_length=LONGEST_CLAIM)]
    score: Annotated[float, msgspec.Meta(ge=0, le=1)]
    target_words: tuple[str, ...] = ()


class _Row(msgspec.Struct):
    passages: list[_PassageRow]
    supports: str = ""
    refutes: str = ""
    unverifiable: str = ""
    mixes: list[str] = []
    rated: tuple[Rated, ...] = ()


@dataclass(frozen=True)
class ContrastSet:
    passages: tuple[Passage, ...]
    claims: tuple[tuple[str, str], ...]  # each with its cue
    edits: tuple[tuple[str, str], ...]  # of the true claim, each with its cue
    rated: tuple[Rated, ...] = ()

    @property
    def rated_cue(self) -> str:
        return cues.for_passages(len(self.passages))

    @property
    def cues(self) -> set[str]:
        return {cue for cue, _ in (*self.claims, *self.edits)} | ({self.rated_cue} if self.rated else set())


def _passage(row: _PassageRow, corpus: Corpus, where: str) -> Passage:
    if row.text.strip():
        return Passage("", row.title, (Sentence(0, " ".join(row.text.split())),))
    if not row.page or not row.lines:
        raise UserError(f'{where}: a passage needs "text", or "page" and "lines".')
    try:
        return Passage.at(corpus[row.page], row.lines)
    except KeyError:
        raise UserError(f"{where}: --corpus has no page {row.page} with the lines {row.lines}.") from None


def _cued(where: str, *written: tuple[str, str]) -> tuple[tuple[str, str], ...]:
    if any(len(text) > LONGEST_CLAIM for _, text in written):
        raise UserError(f"{where}: a claim is one sentence, of at most {LONGEST_CLAIM} characters.")
    return tuple((cue, " ".join(text.split())) for cue, text in written if text.strip())


def read_contrast_sets(path: Path, corpus: Corpus) -> list[ContrastSet]:
    sets = []
    with xopen(path, "rb", threads=0) as stream:
        rows = list(read_objects(as_text(stream), str(path)))  # type: ignore[arg-type]
    for where, given in rows:
        try:
            row = msgspec.convert(given, _Row)
        except msgspec.ValidationError as error:
            raise UserError(f"{where}: not a contrast set ({error}).") from None
        claims = _cued(where, (cues.TRUE, row.supports), *((cues.MIX, text) for text in row.mixes))
        edits = _cued(where, (cues.FALSE, row.refutes), (cues.UNVERIFIABLE, row.unverifiable))
        if not row.passages or not (claims or row.rated) or (edits and not row.supports.strip()):
            raise UserError(f'{where}: a contrast set needs "passages", and a true claim in "supports".')
        passages = tuple(_passage(passage, corpus, where) for passage in row.passages)
        sets.append(ContrastSet(passages, claims, edits, row.rated))
    if not sets:
        raise UserError(f"{path}: this file has no contrast sets.")
    return sets
