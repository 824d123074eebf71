"""What users stored with release 0.2.0 still opens, and what its docs told them to type still works."""

import json
import shutil
from pathlib import Path

import pytest
import torch

import pipeline
from data.errors import UserError
from gem.runtime.device import EXACT
from gem.samples import Continuation, Sample
from gem.scoring import predict
from gem.weights import load_gem
from pipeline import BuildSubmission, CollectLabels, ScoreClaims
from tests.support import jsonl, rows

STORED = Path(__file__).parent / "release-0.2.0"
DISPUTED = "c0de17ea701c"
PARAMETERS = {
    "GenerateClaims": "corpus articles count seed preset attacks model checker queries search batch_size out cache",
    "TrainModel": "corpus preset base minutes seed out cache",
    "CollectLabels": "run_dir labels corpus cache",
    "BuildSubmission": "run_dir labels manual size split corpus cache",
    "ScoreClaims": "claims checker predictions corpus baseline out cache",
    "ProbeDialogue": "model dialogues words targets queries seed out cache",
    "AuthenticatePersona": "model dialogues persona conversations seed out cache",
}


@pytest.fixture(autouse=True)
def users_folder(tmp_path, cache, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FEVER_GEM_CACHE", str(cache))


def by_claim(path, *fields):
    return {row["claim"]: [row[field] for field in fields] for row in rows(path)}


def test_every_task_keeps_its_parameters():
    for task, names in PARAMETERS.items():
        assert set(names.split()) <= set(getattr(pipeline, task).get_param_names())


def test_a_labelled_run_keeps_its_labels_and_takes_more():
    fields = ("claim_id", "label", "evidence", "settled_by")
    assert by_claim(CollectLabels(run_dir="run").execute(), *fields) == by_claim(STORED / "run/labels.jsonl", *fields)
    assert json.loads(Path("run/agreement.json").read_text())["agreement"]["cohens_kappa"] == 0.75
    assert [row["claim_id"] for row in rows("run/disputed.jsonl")] == [DISPUTED]
    assert "Copenhagen is the capital" in Path("run/report.html").read_text(encoding="utf-8")
    fields, submission = ("label", "evidence", "attack"), BuildSubmission(run_dir="run")
    assert by_claim(submission.execute(), *fields) == by_claim(STORED / "run/submission.jsonl", *fields)
    assert submission.complete()

    Path("third.jsonl").write_text(jsonl({"claim_id": DISPUTED, "annotator": "third", "label": "NOT ENOUGH INFO"}))
    labels = rows(CollectLabels(run_dir="run", labels="third.jsonl").execute())
    assert [row["label"] for row in labels if row["claim_id"] == DISPUTED] == ["NOT ENOUGH INFO"]
    assert len(labels) == 6
    assert not submission.complete()


def test_a_scores_file_is_still_a_baseline():
    def score(label):
        Path("mine.py").write_text(f"def believe(claims):\n    return ['{label}'] * len(claims)\n")
        options = {"checker": "python:mine.py:believe", "baseline": "scores/scores.json", "out": label}
        return json.loads(ScoreClaims(claims="run/submission.jsonl", **options).execute().read_text())

    (before,), (now,) = (
        s["checkers"].values() for s in (json.loads(Path("scores/scores.json").read_text()), score("SUPPORTS"))
    )
    assert (now["fever_score"], set(now["broken_by"])) == (before["fever_score"], set(before["broken_by"]))
    with pytest.raises(UserError, match="New failures since scores/scores.json: 3"):
        score("REFUTES")


@torch.inference_mode()
def test_a_checkpoint_gives_the_same_probabilities():
    stored = json.loads(Path("prediction.json").read_text())
    sample = Sample(stored["context"], [Continuation(stored["targets"], stored["tokens"], 1)])
    logits = predict(load_gem(Path("checkpoint"), EXACT).model, [sample])[0]
    found = logits.log_softmax(1)[range(len(logits)), stored["tokens"][1:]]
    assert found.tolist() == pytest.approx(stored["log_probabilities"], abs=0.01)
