"""What importing `pipeline` changes: much for `luigi --module pipeline`, and nothing for anyone else."""

import os
import signal
import subprocess
import sys

import pytest

from pipeline import CollectLabels
from tests.support import ROOT, jsonl, wait_for

SETTINGS = """
import logging, os, signal, sys
import luigi

def settings():
    config = luigi.configuration.get_config()
    return (
        {section: dict(config.items(section)) for section in config.sections()},
        list(logging.getLogger("luigi-interface").filters),
        (signal.getsignal(signal.SIGINT), sys.excepthook, sys.stdout.errors, dict(os.environ)),
    )

before = settings()
import pipeline
print(settings() == before)
"""
WAITS = "import pathlib, time\ndef check(claims):\n    pathlib.Path('asked').touch()\n    time.sleep(200)\n"


@pytest.mark.parametrize(("module", "unchanged"), [("their_flow", "True"), ("pipeline", "False")])
def test_only_our_own_command_gets_our_defaults(module, unchanged):
    command = [sys.executable, "-c", SETTINGS, "--module", module, "SomeTask"]
    assert subprocess.check_output(command, cwd=ROOT, text=True).strip() == unchanged


def test_a_flag_that_is_given_again_adds_to_the_first(monkeypatch):
    monkeypatch.setattr(sys, "argv", "luigi --module pipeline X --labels a,b --run-dir r --labels=c".split())
    task = CollectLabels.from_str_params({"labels": "c", "run_dir": "r"})
    assert (task.labels, task.run_dir) == ("a,b,c", "r")


def claims_and_checker(folder, checker):
    (folder / "claims.jsonl").write_text(jsonl({"claim": "Oslo is wet.", "label": "NOT ENOUGH INFO"}))
    (folder / "mine.py").write_text(checker)
    return ["ScoreClaims", "--claims", "claims.jsonl", "--checker", "python:mine.py:check"]


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_gets_one_line(luigi, tmp_path, workers):
    def as_in_a_terminal():
        os.setsid()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    process = luigi.start(*claims_and_checker(tmp_path, WAITS), "--workers", workers, preexec_fn=as_in_a_terminal)
    wait_for(lambda: (tmp_path / "asked").exists() or process.poll() is not None)
    os.killpg(process.pid, signal.SIGINT)
    errors = process.communicate(timeout=60)[1]
    assert errors.endswith("\nStopped. The same command goes on from here.\n")
    assert ("Traceback" in errors, process.returncode) == (False, -signal.SIGINT)


def test_a_spawned_worker_reports_a_mistake_as_its_parent_would(luigi, tmp_path):
    (tmp_path / "as_on_a_mac.py").write_text(
        "import multiprocessing, luigi.cmdline\n"
        "if __name__ == '__main__':\n"
        "    multiprocessing.set_start_method('spawn')\n"
        "    luigi.cmdline.luigi_run()\n"
    )
    command = [sys.executable, "as_on_a_mac.py", "--module", "pipeline", "GenerateClaims", "--count", "ten"]
    done = subprocess.run([*command, "--workers", "2"], cwd=tmp_path, env=luigi.environment, capture_output=True)
    assert done.returncode == 1
    assert done.stderr.decode().splitlines() == ["ERROR: --count ten: give a whole number from 1 to 1,000,000,000."]
