"""Reading dialogues: PersonaChat's ParlAI text, Synthetic-Persona-Chat's CSV, and JSON lines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from data.errors import UserError
from data.files.io import is_hidden
from data.files.tables import Row, read_bytes, read_rows, text_of
from dialogue.cleaning import Turn, reason

SAMPLE = Path(__file__).parent / "sample" / "dialogues.txt"

_SUFFIXES = (".txt", ".csv", ".tsv", ".jsonl", ".json")
_PARLAI = re.compile(r"\s*(\d{1,6}) (?:(your|partner['’]s) persona: *)?(.*)", re.I)
_SPEAKER = re.compile(r"^\W*User ([12])\W*?:\**", re.I | re.M)
_PERSONAS = ("user_1_personas", "user_2_personas")
_CONVERSATION = "best_generated_conversation"

SpeakerTurns = list[tuple[int, Turn]]  # each turn with its speaker, 0 or 1
RawDialogue = tuple[list[list[str]], SpeakerTurns]  # each speaker's persona, and the turns


@dataclass(frozen=True)
class Side:
    """What one speaker said in one dialogue."""

    file: str
    persona: tuple[str, ...]
    said: tuple[str, ...]


@dataclass
class Dialogues:
    """All the dialogues that were read, after cleaning."""

    sides: list[Side] = field(default_factory=list)
    exchanges: list[tuple[str, str]] = field(default_factory=list)  # a turn, and the one that answered it
    dropped: Counter[str] = field(default_factory=Counter)  # turns, by the rule that they broke

    @property
    def turns(self) -> list[str]:
        return [text for side in self.sides for text in side.said]

    def add(self, file: str, personas: list[list[str]], spoken: SpeakerTurns) -> None:
        reasons = [reason(turn) for _, turn in spoken]
        self.dropped.update(filter(None, reasons))
        texts = ["" if broken else turn.text for (_, turn), broken in zip(spoken, reasons, strict=True)]
        self.exchanges += [pair for pair in zip(texts, texts[1:], strict=False) if all(pair)]
        for speaker, persona in enumerate(personas):
            if said := tuple(text for (who, _), text in zip(spoken, texts, strict=True) if text and who == speaker):
                self.sides.append(Side(file, tuple(filter(None, map(_tidy, persona))), said))


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _parlai(text: str, name: str) -> Iterator[RawDialogue]:
    """Numbering starts again with each dialogue. A line is the partner's turn, a tab, and "your" turn."""
    personas: list[list[str]] = [[], []]
    spoken: SpeakerTurns = []
    begun = False
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not (parts := _PARLAI.fullmatch(line)):
            if begun and line.strip():
                raise UserError(f"{name}, line {number}: each line of ParlAI's text must start with its number.")
            continue
        if parts[1] == "1" and begun:
            yield personas, spoken
            personas, spoken = [[], []], []
        begun = True
        if parts[2]:
            personas[parts[2].lower() == "your"].append(parts[3])
        elif "\t" in parts[3]:
            turns = enumerate(map(_tidy, parts[3].split("\t")[:2]))
            spoken += [(speaker, Turn(said)) for speaker, said in turns if said != "__SILENCE__"]
        else:
            raise UserError(f"{name}, line {number}: expected a persona's sentence, or two turns with a tab between.")
    yield personas, spoken


def _turn(given: Any, place: str) -> Turn:
    fields = {name.lower(): value for name, value in given.items()} if isinstance(given, dict) else {"text": given}
    depth = str(fields.get("depth") or 0)
    if not isinstance(fields.get("text"), str) or not re.fullmatch(r"\d{1,9}", depth):
        raise UserError(f'{place}: a turn is text, or an object with "text" and, if it has a "depth", a whole number.')
    named = (str(fields.get(name) or "").strip() for name in ("author", "subreddit", "language"))
    return Turn(_tidy(fields["text"]), next(named), next(named), next(named), int(depth))


def _row(row: Row) -> RawDialogue:
    if row.problem:
        raise UserError(f"{row.place}: {row.problem}")
    if _CONVERSATION in row.cells:
        _, *parts = _SPEAKER.split("\n".join(row.text(_CONVERSATION).splitlines()))
        # A line with no speaker is a stage direction.
        said = (_tidy(text.strip().partition("\n")[0]) for text in parts[1::2])
        spoken = [(int(speaker) - 1, Turn(text)) for speaker, text in zip(parts[::2], said, strict=True)]
        return [row.text(column).splitlines() for column in _PERSONAS], spoken
    persona, turns = row.cells.get("persona") or [], row.cells.get("turns")
    if not isinstance(turns, list) or not isinstance(persona, list) or not all(isinstance(s, str) for s in persona):
        raise UserError(f'{row.place}: a dialogue needs "turns", a list, and may have "persona", a list of sentences.')
    return [[], persona], [(index % 2, _turn(turn, row.place)) for index, turn in enumerate(turns)]


def dialogue_files(given: Sequence[Path]) -> list[Path]:
    """A folder stands for its files, less any README or licence."""
    files = []
    for path in given:
        inside = sorted(p for p in path.glob("*") if p.suffix.lower() in _SUFFIXES and not is_hidden(p.name))
        files += [p for p in inside if not re.match("readme|licen[sc]e", p.name, re.I)] if path.is_dir() else [path]
    if missing := [path for path in files if not path.is_file()] or ([] if files else given):
        raise UserError(f"{missing[0]}: no such file, or a folder with no {', '.join(_SUFFIXES)} files.")
    return files


def read_dialogues(files: Sequence[Path]) -> Dialogues:
    dialogues = Dialogues()
    for path in files:
        content, before = read_bytes(path), len(dialogues.sides)
        text = text_of(content, str(path))
        if re.search(r"(?:^|[\r\n]) *1 (?:\w+(?:['’]s)? persona:|[^\r\n]*\t)", text[:4000], re.I):
            written = _parlai(text, str(path))
        else:
            written = map(_row, read_rows(content, str(path), _PERSONAS, _CONVERSATION))
        for personas, spoken in written:
            dialogues.add(path.name, personas, spoken)
        if len(dialogues.sides) == before:
            raise UserError(f"{path}: no dialogue in this file has a turn that passes the cleaning rules.")
    return dialogues
