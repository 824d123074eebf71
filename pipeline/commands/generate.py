"""The main job."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import luigi

from attacks.catalogue import ATTACKS, CONSTRUCTED, GUIDED, METHODS, PAPER, PRESETS, TDGPN, choose_attacks, streams
from attacks.checkers.asking import try_judge
from attacks.checkers.specs import CHECKER_HELP, checker_key, open_checker, read_specs
from attacks.generated.pairing import check_pairs_exist
from data.errors import UserError
from data.readers.sources import lists_unread
from data.runs import Run
from gem import cues
from gem.checkpoints import SHIPPED, SHIPPED_GPT2, read_checkpoint
from pipeline.base import Command, Number, absolute, cache_parameter
from pipeline.reports.run import write_report
from pipeline.reports.summaries import summarise_run
from pipeline.stages.corpus import IndexCorpus, index_stage
from pipeline.stages.model import PrepareModel, checkpoint_key
from pipeline.stages.run import WriteBatches

QUERIES_FOR_A_CLAIM = 8


def _with_skipped_files(run: Run, batches: WriteBatches) -> Run:
    """Bring a run's list of them up to date. Adding one changes no key, so it builds nothing again."""
    with batches.open_corpus() as corpus:
        record, summary = run.record, corpus.summary.relisted(Path(batches.corpus), leaving_out=run.folder)
        if record.counts.get("files_not_read", {}) == summary.files_not_read:
            return run
        notes = [*summary.notes, *(note for note in record.notes if not lists_unread(note))]
        run.describe(replace(record, notes=notes, counts=record.counts | {"files_not_read": summary.files_not_read}))
        if not (run.folder / "received").exists():  # or the report is CollectLabels', which may have joined runs
            write_report(Run(run.folder), run.folder.name, corpus)
    return Run(run.folder)


class GenerateClaims(Command):
    """Choose passages, sample target words, generate and filter claims, and write batches for annotators."""

    corpus = luigi.Parameter(
        default="",
        description="Your own documents or chunks, FEVER wiki-pages, or a MediaWiki dump (default: the sample).",
    )
    articles = luigi.Parameter(
        default="", description="A file of titles, one a line, to make claims about (default: all)."
    )
    count = Number(default="100", description="How many claims to keep (default: 100).")
    seed = Number(default="0", description="Another seed gives other claims (default: 0).")
    preset = luigi.Parameter(default=GUIDED, description="guided (default), or paper for the paper's own procedure.")
    attacks = luigi.Parameter(
        default="all", description=f"Comma-separated, from {', '.join(ATTACKS)}; or constructed, or all (default)."
    )
    model = luigi.Parameter(default="", description="A checkpoint folder from TrainModel (default: the shipped one).")
    checker = luigi.Parameter(default="", description=f"Aim at these. {CHECKER_HELP}")
    queries = Number(default="", description="The most claims to put to --checker (default: 8 for each claim kept).")
    search = luigi.Parameter(default="", description="How to aim: tdgpn (default) or best-of-n.")
    judge = luigi.Parameter(default="", description="A checker, such as chat:MODEL, to propose the labels.")
    batch_size = Number(default="50", description="Claims in each annotators' batch (default: 50).")
    out = luigi.Parameter(default="runs", description="Where the run folder is made (default: runs).")
    cache = cache_parameter()

    def _aim(self, preset: str, count: int) -> dict[str, Any]:
        if not (specs := read_specs(self.checker)):
            if self.queries or self.search:
                raise UserError("--queries and --search aim at a checker. Name one with --checker.")
            return {"checker": "", "checker_key": "", "queries": 0, "search": ""}
        if preset != GUIDED:
            raise UserError("--checker needs --preset guided: the paper's procedure has no search.")
        return {
            "queries": self.whole("queries", 1) if self.queries else QUERIES_FOR_A_CLAIM * count,
            "search": self.choice("search", METHODS) if self.search else TDGPN,
            "checker": ",".join(specs),
            "checker_key": checker_key(specs, self.cache_folder),
        }

    def _batches(self) -> WriteBatches:
        """The last stage, whose parameters settle all the others."""
        preset, count = self.choice("preset", PRESETS), self.whole("count", 1)
        model = absolute(self.model) if self.model else SHIPPED_GPT2 if preset == PAPER else SHIPPED
        attacks = choose_attacks(self.attacks, preset, can_edit=cues.FALSE in read_checkpoint(model).cues)
        settings = {
            "preset": preset,
            "attacks": ",".join(attacks),
            "count": count,
            "seed": self.whole("seed", 0, 2**32 - 1),
            "batch_size": self.whole("batch_size", 1, 2000),
            "out": str(absolute(self.out)),
            **self._aim(preset, count),
        }
        if judges := read_specs(self.judge, "--judge"):
            settings |= {"judge": ",".join(judges), "judge_key": checker_key(judges, self.cache_folder)}
        index = index_stage(self.corpus, self.cache_folder)
        if self.articles:
            index, settings["articles"] = index.restricted(absolute(self.articles)), str(absolute(self.articles))
        generates = list(streams(attacks)) != [CONSTRUCTED]
        settings["model"] = str(model) if generates else ""
        settings["model_key"] = checkpoint_key(model, self.cache_folder) if generates else ""
        return index.clone(WriteBatches, **settings)

    def result(self) -> Path:
        return self._batches().path

    def steps(self) -> Iterator[Any]:
        batches = self._batches()
        absolute(self.out).mkdir(parents=True, exist_ok=True)
        yield batches.clone(IndexCorpus)
        if self.articles:
            batches.list_pages(Path(self.articles).expanduser())
        if batches.model and not batches.complete():
            if batches.preset == PAPER:
                with batches.open_corpus() as corpus:
                    check_pairs_exist(self.articles or self.corpus, corpus)
            yield batches.clone(PrepareModel)
            for spec in read_specs(batches.judge):
                try_judge(open_checker(spec))
        yield batches
        run = Run(Path(self.out).expanduser() / batches.path.name)
        print(summarise_run(_with_skipped_files(run, batches)))
        if not run.claims:
            raise UserError(
                f"No candidate passed the filters. {run.folder / 'rejected.jsonl'} gives each one's reason."
            )
