"""The two tasks for chat models."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import luigi
from filelock import FileLock

from attacks.checkers.checker import tokens_used
from data.errors import UserError
from data.files.fingerprints import fingerprint, key, source_key
from data.files.io import discard_partials, read_json, write_json
from data.files.tables import read_list
from dialogue import dialogues
from dialogue.agents import DEFAULT_MODEL, Agent, is_text_only, text_only_key
from dialogue.dialogues import Dialogues
from dialogue.persona.personas import MOST_SENTENCES, Persona, gather_personas, split_personas
from dialogue.probing import targets
from dialogue.probing.targets import Target
from pipeline.base import Command, Number, Paths, cache_parameter, paths
from pipeline.reports.chat import Results, write_chat_report
from pipeline.reports.chat_summaries import summarise_authentication, summarise_probe
from pipeline.stages.model import pretrained_key
from pipeline.stages.workers import WorkerSlot

DIALOGUE_VERSION = 1  # raise it when a model's replies to the same queries change


class _ChatTask(Command):
    model = luigi.Parameter(
        default=DEFAULT_MODEL,
        description=f"A Hugging Face model, chat:MODEL or python:MODULE:FUNCTION (default: {DEFAULT_MODEL}).",
    )
    dialogues = Paths(default="", description="Files or folders of dialogues, comma-separated (default: the sample).")
    seed = Number(default="0", description="Another seed gives another search or split (default: 0).")
    out = luigi.Parameter(default="runs", description="Where the results' folder is made (default: runs).")
    cache = cache_parameter()

    name: ClassVar[str]  # of its folder and its report's template
    made_by: ClassVar[str]  # the module that works out its results

    def own_settings(self) -> dict[str, Any]:
        raise NotImplementedError

    def _settings(self) -> dict[str, Any]:
        return {"model": self.model, "seed": self.whole("seed", 0, 2**32 - 1)} | self.own_settings()

    def _model_key(self) -> str:
        if not is_text_only(self.model):
            return pretrained_key(self.model, self.cache_folder)
        return text_only_key(self.model, self.cache_folder)

    def _files(self) -> list[Path]:
        return dialogues.dialogue_files(paths(self.dialogues) or [dialogues.SAMPLE])

    def result(self) -> Path:
        settings, files = self._settings(), {f"{n} {path.name}": path for n, path in enumerate(self._files())}
        name = key(DIALOGUE_VERSION, self._model_key(), fingerprint(files, self.cache_folder), settings)
        return Path(self.out).expanduser() / f"{self.name}-{name}"

    def writes(self) -> list[Path]:
        return [self.result() / "results.json"]

    def results(self, work: Callable[[Agent, Dialogues, int], Results]) -> tuple[Results, Path]:
        """Those of `work(agent, dialogues, seed)`, or the ones that a finished run of the same settings wrote.

        Results that other code made are worked out again in the same folder, so no reply is asked for twice.
        """
        settings, data, folder = self._settings(), dialogues.read_dialogues(self._files()), self.result()
        folder.mkdir(parents=True, exist_ok=True)
        slot, path, code = WorkerSlot(self.cache_folder), folder / "results.json", source_key(self.made_by)
        with FileLock(folder / ".lock"), slot.occupied():
            for written in (path, folder / "report.html"):
                discard_partials(written)
            if not path.exists() or read_json(path).get("source_key", code) != code:
                slot.take_share()
                found = work(agent := Agent(self.model, folder / "replies.jsonl"), data, settings["seed"])
                if agent.tokens:
                    print(tokens_used(agent.tokens))
                counts = {"dropped_turns": data.dropped, "turns": len(data.turns)}
                write_json(path, found | {"settings": settings, "source_key": code} | counts)
            found = read_json(path)
            write_chat_report(self.name, found, folder)
        return found, folder


class ProbeDialogue(_ChatTask):
    """Find inputs that make a chat model say a target word, or something close to a target response."""

    words = Paths(default="", description="Target words, comma-separated.")
    targets = luigi.Parameter(
        default="", description="A file with a word or a response on each line (default, with no --words: a sample)."
    )
    queries = Number(default="400", description="The most inputs to try for a target (default: 400).")

    name = "probe"
    made_by = "dialogue.probing.results"

    def _targets(self) -> list[Target]:
        wanted = targets.make_targets(("--words", word) for word in self.words.split(",") if word.strip())
        if self.targets or not wanted:
            wanted += targets.read_targets(Path(self.targets).expanduser() if self.targets else targets.SAMPLE)
        return list(dict.fromkeys(wanted))

    def own_settings(self) -> dict[str, Any]:
        return {"targets": [target.text for target in self._targets()], "queries": self.whole("queries", 1, 100_000)}

    def steps(self) -> None:
        def work(agent: Agent, data: Dialogues, seed: int) -> Results:
            from dialogue.probing.results import probe
            from dialogue.probing.search import Prober

            return probe(Prober(agent, data, self.own_settings()["queries"], seed), self._targets())

        print(*summarise_probe(*self.results(work)), sep="\n")


class AuthenticatePersona(_ChatTask):
    """Test whether a chat model keeps to the persona that it is given."""

    persona = luigi.Parameter(
        default="", description="A file with a persona's sentences, one a line (default: those held out of training)."
    )
    conversations = Number(default="16", description="Interviews by each policy with the full persona (default: 16).")

    name = "persona"
    made_by = "dialogue.persona.authentication"

    def own_settings(self) -> dict[str, Any]:
        listed = read_list(Path(self.persona).expanduser(), ("sentence", "persona")) if self.persona else []
        if len(listed) > MOST_SENTENCES:
            raise UserError(f"{listed[MOST_SENTENCES][0]}: a persona may have at most {MOST_SENTENCES} sentences.")
        return {"conversations": self.whole("conversations", 1, 10_000), "persona": tuple(text for _, text in listed)}

    def steps(self) -> None:
        settings = self.own_settings()
        own, count = settings["persona"], settings["conversations"]

        def work(agent: Agent, data: Dialogues, seed: int) -> Results:
            split = split_personas(gather_personas(data.sides), seed, Persona(own) if own else None)
            from dialogue.persona.authentication import authenticate

            return authenticate(agent, data, split, count, seed)

        print(*summarise_authentication(*self.results(work)), sep="\n")
