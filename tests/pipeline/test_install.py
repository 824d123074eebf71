import shutil
import subprocess
import sys

from tests.support import ROOT, rows


def test_a_wheel_works_in_a_folder_with_a_data_folder_of_its_own(luigi, tmp_path, tmp_path_factory):
    source, installed = tmp_path_factory.mktemp("source") / "fever-gem", tmp_path_factory.mktemp("installed")
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "runs", "models", "*.egg-info"))
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", installed, source], check=True
    )
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "__init__.py").write_text("raise ImportError('the user has a package of this name')")
    luigi.environment["PYTHONPATH"] = str(installed)
    run = luigi.generate("--count", 9)
    assert len(rows(run / "claims.jsonl")) == 9
    assert (run / "batches" / "batch-001.html").is_file()
    assert not (installed / "tests").exists()
