"""What the commands that read labelled claims share."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import luigi

from attacks.checkers.gold import Gold, run_of
from data.errors import UserError
from data.files.fingerprints import contents, key
from pipeline.base import Command, cache_parameter
from pipeline.stages.corpus import IndexCorpus, index_of_run, index_stage


class ClaimsCommand(Command):
    claims = luigi.Parameter(
        default="", description="A run folder, a submission, labels.jsonl, or rows of doc, claim and label."
    )
    corpus = luigi.Parameter(
        default="", description="Where the claims' evidence is from (default: their run's corpus, or the sample)."
    )
    cache = cache_parameter()

    @property
    def claims_path(self) -> Path:
        return Path(self.required("claims", "a run folder, or a file of labelled claims")).expanduser()

    def input_key(self, others: Sequence[Path] = ()) -> str:
        run = run_of(self.claims_path)
        files = [run.folder / name for name in ("claims.jsonl", "labels.jsonl")] if run else []
        files += [self.claims_path] * self.claims_path.is_file()
        corpus = self.corpus and index_stage(self.corpus, self.cache_folder).corpus_key
        return key(contents([*files, *others], self.cache_folder), corpus)

    def share(self, name: str) -> float:
        with suppress(ValueError):
            if 0 <= (value := float(getattr(self, name))) <= 1:
                return value
        raise UserError(f"--{name.replace('_', '-')} {getattr(self, name)}: give a number from 0 to 1, such as 0.8.")

    def index(self, gold: Sequence[Gold], needed: bool) -> IndexCorpus | None:
        """The claims' corpus. One that is not `needed` only lends the evidence its text, and may have gone."""
        if self.corpus:
            return index_stage(self.corpus, self.cache_folder)
        if run := run_of(self.claims_path):
            with suppress(*() if needed else (UserError,)):
                return index_of_run(run, "", self.cache_folder)
        if needed and not any(item.claim.evidence or item.claim.wiki_a for item in gold):
            raise UserError(f"{self.claims}: a checker needs documents. Add a doc to each claim, or give --corpus.")
        return index_stage("", self.cache_folder) if needed else None
