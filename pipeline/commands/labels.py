"""From annotators' files to a submission."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import luigi

from annotation.collection import Collection, collect
from annotation.received import joined_runs, stored_files
from annotation.submission import MOST_CLAIMS, balance, best_first, constructed_claims, read_given, write_submission
from data.errors import UserError
from data.files.fingerprints import contents
from data.files.labelled import raise_problems
from data.index.retrieval import Retriever
from data.runs import Run
from pipeline.base import Command, Number, Paths, cache_parameter, paths
from pipeline.reports.run import write_report
from pipeline.reports.summaries import summarise_collection, summarise_submission
from pipeline.stages.corpus import BuildSearch, index_of_run


class RunCommand(Command):
    """A command on run folders, with their corpus at hand."""

    run_dir = Paths(default="", description="A run folder, or several, comma-separated. Results go in the last.")
    corpus = luigi.Parameter(default="", description="The runs' corpus, if it has moved and is not in the cache.")
    cache = cache_parameter()

    def work(self, runs: list[Run], retriever: Retriever) -> None:
        raise NotImplementedError

    def runs(self) -> list[Run]:
        return joined_runs(paths(self.required("run_dir", "the folder that GenerateClaims printed")))

    def steps(self) -> Iterator[Any]:
        runs = self.runs()
        search = index_of_run(runs[-1], self.corpus, self.cache_folder).clone(BuildSearch)
        yield search
        with search.open_retriever() as retriever:
            self.work(runs, retriever)

    def collected(self, runs: list[Run], files: list[Path], retriever: Retriever) -> Collection:
        collection = collect(runs, files, retriever)
        write_report(runs[-1], runs[-1].folder.resolve().name, retriever.corpus, runs[:-1])
        return collection


def _raise_unusable(collection: Collection, kept: str) -> None:
    """Faulty rows fail the command that hands them in. Later commands only list them."""
    if problems := collection.problems(fresh_only=True):
        raise_problems(
            [f"Some rows could not be used. {kept} Mend these and hand them in again:", *problems], shown=200
        )


class CollectLabels(RunCommand):
    """Join annotators' files to the claims, measure agreement, and write the disputed claims as a new batch."""

    labels = Paths(
        default="", description="Annotators' files, or a folder of them: JSONL, CSV, Label Studio's or doccano's."
    )

    def result(self) -> Path:
        return self.runs()[-1].folder / "labels.jsonl"

    def reads(self) -> object:
        return contents(paths(self.labels) or stored_files(self.runs()), self.cache_folder)

    def work(self, runs: list[Run], retriever: Retriever) -> None:
        collection = self.collected(runs, paths(self.labels), retriever)
        print(summarise_collection(collection, runs))
        _raise_unusable(collection, "All the others were.")
        if not collection.tally.votes:
            raise UserError("No labels yet. Give the annotators' files with --labels.")


class BuildSubmission(RunCommand):
    """Write a Breakers submission with equal numbers of the three labels."""

    labels = Paths(
        default="", description="Annotators' files to collect first, or a labels.jsonl (default: those collected)."
    )
    manual = Paths(default="", description="Claims that people wrote: JSONL or CSV with claim, label and evidence.")
    size = Number(default=str(MOST_CLAIMS), description="The most claims to keep (default: 1000, the task's limit).")
    split = luigi.BoolParameter(description="Also write dev and test halves that share no wiki-A.")

    def result(self) -> Path:
        return self.runs()[-1].folder / "submission.jsonl"

    def reads(self) -> object:
        return contents(paths(self.labels) + paths(self.manual), self.cache_folder)

    def writes(self) -> list[Path]:
        return [self.result(), *stored_files(self.runs())]  # labels that come in later call for a new submission

    def work(self, runs: list[Run], retriever: Retriever) -> None:
        size = self.whole("size", 3, MOST_CLAIMS)
        settled = [path for path in paths(self.labels) if _holds_settled(path)]
        given = [claim for path in settled + paths(self.manual) for claim in read_given(path, retriever.corpus)]
        collection = self.collected(runs, [path for path in paths(self.labels) if path not in settled], retriever)
        _raise_unusable(collection, "No submission was written.")
        annotated = best_first(collection.settled)
        collected = {claim.id for claim in annotated + collection.disputed}
        constructed = {claim.id: claim for run in runs for claim in constructed_claims(run, retriever.corpus)}
        others = [claim for claim in given if not (claim.label_source and claim.id in collected)]
        submission = balance([*annotated, *others, *constructed.values()], size)
        files = write_submission(runs[-1].folder, submission.claims, self.split) if submission.claims else {}
        print(summarise_submission(submission, collection, runs, size, files))
        if not files:
            raise UserError("No submission was written: it needs at least one claim of each label.")


def _holds_settled(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return b'"settled_by"' in stream.read(2**16)
