"""The public tasks inside someone else's Luigi workflow."""

import json
import subprocess
import sys

import pytest
from luigi import Task
from luigi.scheduler import Scheduler
from luigi.worker import Worker

from data.errors import UserError
from pipeline import BuildSubmission, GenerateClaims, ScoreClaims
from tests.support import jsonl, rows

FLOW = """
import multiprocessing, pathlib, sys
import luigi
from pipeline import BuildSubmission, GenerateClaims, ScoreClaims

def claims():
    return GenerateClaims(attacks="constructed", count=9)

class Count(luigi.Task):
    name = luigi.Parameter()

    def requires(self):
        return claims()

    def output(self):
        return luigi.LocalTarget(f"{self.name}.txt")

    def run(self):
        lines = pathlib.Path(self.input().path, "claims.jsonl").read_bytes().splitlines()
        pathlib.Path(self.output().path).write_text(str(len(lines)))

class Score(luigi.Task):
    def output(self):
        return luigi.LocalTarget("scored.json")

    def run(self):
        run = yield claims()
        submission = yield BuildSubmission(run_dir=run.path)
        scores = yield ScoreClaims(claims=submission.path, checker="python:mine.py:believe")
        scores.copy(self.output().path)

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    result = luigi.build([Count("a"), Count("b"), Score()], workers=2, local_scheduler=True, detailed_summary=True)
    sys.exit(result.status != luigi.LuigiStatusCode.SUCCESS)
"""
BELIEVE = "def believe(claims): return ['SUPPORTS'] * len(claims)"


@pytest.mark.slow
@pytest.mark.parametrize("start_method", ["fork", "spawn"])
def test_two_dependants_and_a_yielding_task_on_two_workers(luigi, tmp_path, start_method):
    (tmp_path / "flow.py").write_text(FLOW)
    (tmp_path / "mine.py").write_text(BELIEVE)
    subprocess.run([sys.executable, "flow.py", start_method], cwd=tmp_path, env=luigi.environment, check=True)
    assert (tmp_path / "a.txt").read_text() == (tmp_path / "b.txt").read_text() == "9"
    (scores,) = json.loads((tmp_path / "scored.json").read_text())["checkers"].values()
    assert scores["fever_score"] == pytest.approx(1 / 3)


def test_a_task_is_complete_until_what_it_read_or_wrote_changes(tmp_path):
    claims, predictions = tmp_path / "claims.jsonl", tmp_path / "predicted.jsonl"
    claims.write_text(jsonl({"id": 1, "claim": "Oslo is wet.", "label": "NOT ENOUGH INFO"}))
    predictions.write_text(jsonl({"id": 1, "predicted_label": "SUPPORTS"}))
    task = ScoreClaims(claims=claims, predictions=[predictions], out=tmp_path / "scores", cache=tmp_path / "cache")
    assert not task.complete()
    assert task.execute() == tmp_path / "scores" / "scores.json"
    assert task.complete() and task.complete()
    predictions.write_text(jsonl({"id": 1, "predicted_label": "NOT ENOUGH INFO"}))
    assert not task.complete()
    assert json.loads(task.execute().read_text())["checkers"]["predicted"]["fever_score"] == 1
    task.output().remove()
    assert not task.complete()


@pytest.mark.slow
def test_the_run_folder_is_known_beforehand(tmp_path, cache):
    titles = ["Victor_Hugo", "Jules_Verne", "Leo_Tolstoy", "Vienna", "Edvard_Grieg", "Michael_Faraday"]
    (tmp_path / "titles.txt").write_text("\n".join(titles))
    task = GenerateClaims(attacks="constructed", count=3, articles=tmp_path / "titles.txt", out=tmp_path, cache=cache)
    promised = task.output().path
    assert str(task.execute()) == promised
    assert {row["wiki_a"] for row in rows(f"{promised}/claims.jsonl")} <= set(titles)
    assert task.complete()
    (tmp_path / "titles.txt").write_text("Barcelona\n")
    assert not task.complete()


def test_a_mistake_reaches_a_python_caller(tmp_path):
    task = BuildSubmission(run_dir=tmp_path, cache=tmp_path)
    assert not task.complete()
    with pytest.raises(UserError, match="not a run folder"):
        task.execute()


def test_two_tasks_with_one_output_fail_and_do_not_loop(tmp_path, caplog):
    (tmp_path / "claims.jsonl").write_text(jsonl({"id": 1, "claim": "Oslo is wet.", "label": "NOT ENOUGH INFO"}))
    for name in "ab":
        (tmp_path / f"{name}.jsonl").write_text(jsonl({"id": 1, "predicted_label": "SUPPORTS"}))
    shared = {"claims": tmp_path / "claims.jsonl", "out": tmp_path / "scores", "cache": tmp_path}

    class Both(Task):
        def complete(self):
            return False

        def run(self):
            for name in "ab":
                yield ScoreClaims(predictions=tmp_path / f"{name}.jsonl", **shared)

    with Worker(Scheduler(stable_done_cooldown_secs=0), no_install_shutdown_handler=True) as worker:
        assert worker.add(Both()) and not worker.run()
    assert "another task keeps writing over this" in caplog.text
