"""Time and peak memory through the `luigi` command: small runs, a dump of any size, many claims, other tasks."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from attacks.checkers.specs import PANEL
from benchmarks.common import options, timed
from benchmarks.synthetic import FULL_SIZE, link_density, write_dump
from data.claims import LABELS
from data.files.io import read_jsonl, write_jsonl
from data.runs import Run
from pipeline.stages.corpus import BuildSearch, index_stage

PARTS = ("small", "dump", "many", "others")
_STAGE = (
    "import sys, pathlib, pipeline.stages.corpus as stages, pipeline.base as base; corpus, cache, name = sys.argv[1:];"
    "base.make(stages.index_stage(corpus, pathlib.Path(cache)).clone(getattr(stages, name)))"
)


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float  # which a busy machine changes little
    gigabytes: float  # at the peak, of its largest process

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU), {self.gigabytes:.2f} GB"


def measure(name: str, *command: object) -> Cost:
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log)
        (_, status, usage), seconds = timed(lambda: os.wait4(process.pid, 0))
        if status:
            log.seek(0)
            raise SystemExit(log.read())
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    cost = Cost(seconds, usage.ru_utime + usage.ru_stime, peak / 1e9)
    print(f"  {name}: {cost}", flush=True)
    return cost


def _task(name: str, task: str, work: Path, *arguments: object) -> Cost:
    luigi = (Path(sys.executable).parent / "luigi", "--module", "pipeline")
    return measure(name, *luigi, task, "--cache", work / "cache", *arguments)


def _generate(name: str, work: Path, *arguments: object) -> Cost:
    return _task(name, "GenerateClaims", work, "--out", work / "runs", *arguments)


def _stage(name: str, corpus: Path, work: Path, note: str = "") -> Cost:
    return measure(name + note, sys.executable, "-c", _STAGE, corpus, work / "cache", name)


def small_runs(work: Path) -> None:
    _generate("the bare command, with an empty cache", work / "bare")
    _generate("the same again", work / "bare")
    _generate("--help", work / "bare", "--help")
    _generate("--count 150 after it", work / "bare", "--count", 150)


def _json_pass(dump: Path) -> None:
    for path in sorted(dump.iterdir()):
        with path.open(encoding="utf-8") as lines:
            for line in lines:
                json.loads(line)


def _search_times(data: Path, dump: Path, work: Path) -> None:
    sets = {
        "FEVER claims": [row["claim"] for _, row in read_jsonl(data / "labelled" / "fever-three-way.jsonl")][:300],
        "generated claims": [r["claim"] for path in work.glob("runs/*/claims.jsonl") for _, r in read_jsonl(path)],
    }
    with index_stage(str(dump), work / "cache").clone(BuildSearch).open_retriever() as retriever:
        for name, claims in sets.items():
            times = [1000 * timed(partial(retriever.candidates, claim))[1] for claim in claims]
            print(
                f"  evidence for {len(times)} {name}: median {statistics.median(times):.0f} ms, most {max(times):.0f}"
            )


def whole_dump(data: Path, dump: Path, work: Path, count: int) -> None:
    files = sorted(dump.iterdir())
    for name, path in {"the official sample": data / "fever-dump-sample" / "wiki-001.jsonl", "ours": files[0]}.items():
        print("  {}: {:.1f} links a page, on {:.0%} of pages".format(name, *link_density(path)))
    size, (_, bare) = sum(path.stat().st_size for path in files), timed(lambda: _json_pass(dump))
    print(f"  {len(files)} files, {size / 1e9:.2f} GB; a bare json.loads pass: {bare:.1f} s", flush=True)
    print(f"  indexing is {_stage('IndexCorpus', dump, work).seconds / bare:.2f} times that")
    _stage("BuildVocabulary", dump, work)
    _stage("BuildSearch", dump, work)
    linked = data / "wiki-linked" / "wiki-pages"
    for name in ("BuildVocabulary", "BuildSearch"):
        _stage(name, linked, work, " for wiki-linked")
    small = _generate(f"{count} claims from wiki-linked", work, "--corpus", linked, "--count", count)
    large = _generate(f"{count} claims from the dump", work, "--corpus", dump, "--count", count)
    print(f"  the ratio: {large.seconds / small.seconds:.2f}")
    _generate("the same again", work, "--corpus", dump, "--count", count)
    _search_times(data, dump, work)


def many_claims(dump: Path, work: Path, counts: list[int], workers: int) -> None:
    """Each run has a seed of its own, so that it reuses no shard."""
    for seed, count in enumerate(counts, 100 * workers):
        flags = ("--corpus", dump, "--count", count, "--seed", seed, "--workers", workers)
        cost = _generate(f"{count:,} claims, --workers {workers}", work, *flags)
        print(f"    {count / cost.seconds:.2f} claims a second")


def _votes(run: Run) -> Iterator[dict[str, object]]:
    """Made up, for two annotators who agree."""
    for number, row in enumerate(row for batch in run.batches for _, row in read_jsonl(batch)):
        evidence = [[found["page"], found["line"]] for found in row["candidates"][:1]]
        for annotator in "AB":
            yield {
                "claim_id": row["claim_id"],
                "annotator": annotator,
                "label": LABELS[number % 3],
                "evidence": evidence,
            }


def other_tasks(dump: Path, work: Path, scratch: Path) -> None:
    """On copies of the smallest and the largest run from the dump."""
    runs = [run for run in map(Run, work.glob("runs/*")) if run.record.corpus.path == str(dump.absolute())]
    runs.sort(key=lambda run: len(run.claims))
    if not runs:
        raise SystemExit(f"{work} has no run from this dump. Run the part `dump` first, with the same --work.")
    for original in dict.fromkeys((runs[0], runs[-1])):
        run, size = Run(shutil.copytree(original.folder, scratch / original.folder.name)), len(original.claims)
        write_jsonl(labels := scratch / f"{size}.jsonl", _votes(run))
        _task(f"CollectLabels, {size:,} claims", "CollectLabels", work, "--run-dir", run.folder, "--labels", labels)
        _task(f"BuildSubmission, {size:,} claims", "BuildSubmission", work, "--run-dir", run.folder)
        submission = run.folder / "submission.jsonl"
        flags = ("--claims", submission, "--checker", PANEL[1], "--out", scratch / "scores")
        _task(f"ScoreClaims, {len(list(read_jsonl(submission)))} claims", "ScoreClaims", work, *flags)
    for name, corpus in {"the sample": "", "the dump": dump}.items():
        _task(
            f"TrainModel for 6 s on {name}", "TrainModel", work, "--corpus", corpus, "--minutes", 0.1, "--out", scratch
        )
    example = (Path(__file__).parent.parent / "docs" / "model.md").read_text(encoding="utf-8").split("```python")[1]
    measure("the library call of docs/model.md", sys.executable, "-c", example.split("```")[0])


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--pages", type=int, default=FULL_SIZE, help="in the dump (default: as many as FEVER's)")
    parser.add_argument("--count", type=int, default=100, help="claims in each run of the part `dump`")
    parser.add_argument(
        "--work", type=Path, help="a folder, which is kept; 3 GB for a million pages (default: temporary)"
    )
    parser.add_argument("--counts", type=int, nargs="+", default=[500, 5000], help="for the part `many`")
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = arguments.work or Path(temporary)
        dump = work / f"dump-{arguments.pages}"
        if "small" in arguments.parts:
            small_runs(Path(temporary))
        if set(arguments.parts) != {"small"} and not dump.exists():
            write_dump(arguments.data, dump, arguments.pages)
        if "dump" in arguments.parts:
            whole_dump(arguments.data, dump, work, arguments.count)
        if "many" in arguments.parts:
            many_claims(dump, work, arguments.counts, arguments.workers)
        if "others" in arguments.parts:
            other_tasks(dump, work, Path(temporary))


if __name__ == "__main__":
    main()
