"""From annotators' files to a submission."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import luigi

from annotation.collection import Collection, collect
from annotation.edits import holds_settled
from annotation.intake import Given, given_files
from annotation.joining import joined_runs
from annotation.names import read_aliases
from annotation.received import stored_files
from annotation.results import LABELS_FILE
from annotation.submission import balance, candidates, read_given, write_submission
from annotation.submission_record import MOST_CLAIMS, SUBMISSION, SubmissionRecord, read_record
from attacks.checkers.asking import AUTO, ask
from attacks.checkers.gold import Gold, respelled
from attacks.checkers.outcomes import outcomes_of
from attacks.checkers.specs import CHECKER_HELP, open_checker, read_specs
from data.claims import Claim
from data.errors import UserError
from data.files.fingerprints import contents
from data.files.labelled import raise_problems
from data.index.corpus import Corpus
from data.index.retrieval import Retriever
from data.runs import Run
from pipeline.base import Command, Number, Paths, cache_parameter, invocation, paths
from pipeline.reports.run import write_report
from pipeline.reports.summaries import summarise_collection, summarise_submission
from pipeline.stages.corpus import BuildSearch, index_of_run


class RunCommand(Command):
    """A command that collects labels into run folders, with their corpus at hand."""

    run_dir = Paths(default="", description="A run folder, or several, comma-separated. Results go in the last.")
    labels = Paths(
        default="",
        description="Annotators' files, folders of them, or an edited labels.jsonl. NAME=FILE says whose a file is.",
    )
    latest = Paths(default="", description="Files with no times that hold their annotators' latest word.")
    same_person = Paths(default="", description='Two names of one annotator, as OTHER=NAME: "user 1=Ann".')
    corpus = luigi.Parameter(default="", description="The runs' corpus, if it has moved and is not in the cache.")
    cache = cache_parameter()

    def work(self, runs: list[Run], retriever: Retriever) -> None:
        raise NotImplementedError

    def runs(self) -> list[Run]:
        return joined_runs(paths(self.required("run_dir", "the folder that GenerateClaims printed")))

    def files(self) -> list[Given]:
        return given_files(paths(self.labels), paths(self.latest))

    def writes(self) -> list[Path]:
        """The run's own labels.jsonl, where it is handed in with edits."""
        own = (self.runs()[-1].folder / LABELS_FILE).resolve()
        return [given.path for given in self.files() if given.path.resolve() == own]

    def reads(self) -> object:
        own = RunCommand.writes(self)
        return contents([given.path for given in self.files() if given.path not in own], self.cache_folder)

    def steps(self) -> Iterator[Any]:
        runs = self.runs()
        search = index_of_run(runs[-1], self.corpus, self.cache_folder).clone(BuildSearch)
        yield search
        with search.open_retriever() as retriever:
            self.work(runs, retriever)

    def collected(self, runs: list[Run], retriever: Retriever) -> Collection:
        collection = collect(runs, self.files(), retriever, read_aliases(self.same_person))
        write_report(runs[-1], runs[-1].folder.resolve().name, retriever.corpus, runs[:-1])
        return collection


def _raise_unusable(collection: Collection, kept: str) -> None:
    """Faulty rows fail the command that hands them in. Later commands only list them."""
    if problems := collection.problems(fresh_only=True):
        raise_problems(
            [f"Some rows could not be used. {kept} Mend these and hand them in again:", *problems], shown=200
        )


def _breaks(specs: list[str], claims: list[Claim], retriever: Retriever) -> dict[str, int]:
    """For each claim, how many of the checkers fail on it, asked and judged as `ScoreClaims` does."""
    gold, breaks = [Gold(claim, "") for claim in claims], Counter[str]()
    for spec in specs:
        answers = list(map(respelled, gold, ask(open_checker(spec), claims, retriever, AUTO)))
        breaks.update({outcome.gold.claim.id for outcome in outcomes_of(gold, answers) if outcome.failure})
    return {claim.id: breaks[claim.id] for claim in claims}


class CollectLabels(RunCommand):
    """Join annotators' files to the claims, measure agreement, and write the disputed claims as a new batch."""

    def result(self) -> Path:
        return self.runs()[-1].folder / LABELS_FILE

    def reads(self) -> object:
        return super().reads() if self.files() else contents(stored_files(self.runs()), self.cache_folder)

    def work(self, runs: list[Run], retriever: Retriever) -> None:
        collection = self.collected(runs, retriever)
        print(summarise_collection(collection, runs))
        _raise_unusable(collection, "All the others were.")
        if not collection.tally.answered:
            raise UserError("No labels yet. Give the annotators' files with --labels.")


class BuildSubmission(RunCommand):
    """Write a Breakers submission with equal numbers of the three labels. Its ids and options are remembered."""

    manual = Paths(default="", description="Claims that people wrote: JSONL or CSV with claim, label and evidence.")
    size = Number(default="", description="The most claims to keep (default: as before, or 1000, the task's limit).")
    split = luigi.BoolParameter(description="Also write dev and test halves that share no wiki-A.")
    checker = luigi.Parameter(default="", description=f"Take first the claims that break these. {CHECKER_HELP}")
    fresh = luigi.BoolParameter(description="Forget the manual claims and the options of earlier builds. Ids stay.")

    def result(self) -> Path:
        return self.runs()[-1].folder / SUBMISSION

    def reads(self) -> object:
        checkers = [open_checker(spec) for spec in read_specs(self.checker)]
        keys = [checker.key(self.cache_folder) if checker.key_is_complete else invocation() for checker in checkers]
        return super().reads(), contents(paths(self.manual), self.cache_folder), keys

    def writes(self) -> list[Path]:
        # Labels that come in later call for a new submission.
        return [self.result(), *super().writes(), *stored_files(self.runs())]

    def _record(self, runs: list[Run], corpus: Corpus) -> tuple[SubmissionRecord, list[str]]:
        """The earlier builds' record with this command's options, and a notice of what is carried over."""
        record = read_record(runs)
        record = SubmissionRecord(record.ids) if self.fresh else record
        before, known = list(record.options()), {claim.id for run in runs for claim in run.claims}
        # A labels.jsonl may also hold the claims of other runs.
        settled = {given.path: read_given(given.path, corpus) for given in self.files() if holds_settled(given.path)}
        others = {path: [claim for claim in claims if claim.id not in known] for path, claims in settled.items()}
        record.add_manual(others | {path: read_given(path, corpus) for path in paths(self.manual)})
        record.size = self.whole("size", 3, MOST_CLAIMS) if self.size else record.size
        record.split |= self.split
        record.breaks = {} if self.checker else record.breaks
        kept = "; ".join(option for option in record.options() if option in before)
        return record, [f"Kept from the last build: {kept}. --fresh forgets them."] if kept else []

    def work(self, runs: list[Run], retriever: Retriever) -> None:
        record, notices = self._record(runs, retriever.corpus)
        collection = self.collected(runs, retriever)
        _raise_unusable(collection, "No submission was written.")
        claims = candidates(collection, record.manual_claims(), runs, retriever.corpus)
        if self.checker:
            record.breaks = _breaks(read_specs(self.checker), [c for c in claims if not c.unusable], retriever)
        submission = balance(claims, record.size, record.breaks)
        notices += record.describe_breaks(submission.claims)
        files, changes = write_submission(runs[-1].folder, submission.claims, record) if submission.claims else ({}, [])
        print(summarise_submission(submission, collection, runs, record.size, files, notices + changes))
        if not files:
            raise UserError("No submission was written: it needs at least one claim of each label.")
