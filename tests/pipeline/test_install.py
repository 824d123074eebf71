import json
import shutil
import subprocess
import sys

from data.files.fingerprints import source_files
from tests.support import ROOT, jsonl, rows


def test_a_wheel_works_beside_a_users_own_data_and_pipeline(luigi, tmp_path, tmp_path_factory):
    source, installed = tmp_path_factory.mktemp("source") / "fever-gem", tmp_path_factory.mktemp("installed")
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "runs", "models", "*.egg-info"))
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", installed, source], check=True
    )
    luigi.environment["PYTHONPATH"] = str(installed)
    run = luigi.generate("--count", 9)
    assert len(rows(run / "claims.jsonl")) == 9
    assert (run / "batches" / "batch-001.html").is_file()
    assert not (installed / "tests").exists()
    commands = [f"pipeline.commands.{path.stem}" for path in (ROOT / "pipeline" / "commands").glob("*.py")]
    shipped = {path.relative_to(installed) for path in installed.rglob("*")}
    assert {path.relative_to(ROOT) for path in source_files(*commands)} <= shipped

    # The checker gives the right label only if it gets its own `data` and `pipeline`, and not ours.
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "__init__.py").write_text("FIRST = 'NOT ENOUGH'")
    (tmp_path / "pipeline.py").write_text("from data import FIRST\nLABEL = FIRST + ' INFO'")
    (tmp_path / "mine.py").write_text("from pipeline import LABEL\ndef check(claims): return [LABEL] * len(claims)")
    (tmp_path / "claims.jsonl").write_text(jsonl({"claim": "Oslo is wet.", "label": "NOT ENOUGH INFO"}))
    luigi("ScoreClaims", "--claims", "claims.jsonl", "--checker", "python:mine.py:check")
    (scores,) = json.loads((tmp_path / "scores" / "scores.json").read_text())["checkers"].values()
    assert scores["label_accuracy"] == 1
