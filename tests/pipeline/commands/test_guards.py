"""A guard's owner: ScoreClaims and ExportClaims, run in this process."""

import gzip
import json
from pathlib import Path

import pytest

from data.claims import Claim, Edit
from data.errors import UserError
from pipeline import CollectLabels, ExportClaims, ScoreClaims
from pipeline.stages.corpus import index_stage
from tests.servers import Reply, completion, serving
from tests.support import ROOT, jsonl, make_run, rows

GUARD = f"python:{ROOT / 'examples' / 'overlap_guard.py'}:check"
ROWS = [
    {"doc": f"Desk {n} opens at nine.", "claim": f"Desk {n} opens at {hour}.", "label": int(hour == "nine")}
    for n in range(10)
    for hour in ("nine", "ten")
]
CURIE = "Marie Curie\nMarie Curie was born in Warsaw and died in France."
TRUE, EDITED = "Marie Curie was born in Warsaw.", "Marie Curie was born in France."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, cache):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FEVER_GEM_CACHE", str(cache))
    Path("rows.jsonl").write_text(jsonl(*ROWS))
    Path("lax.py").write_text("def check(claims, documents): return [True] * len(claims)")


def scored(**parameters):
    return json.loads(ScoreClaims(**{"claims": "rows.jsonl"} | parameters).execute().read_text())


def test_rows_need_no_corpus_and_a_gate_fails_after_the_report_is_written():
    assert scored(checker=GUARD, fail_under=1)["checkers"][GUARD]["balanced_accuracy"] == 1
    Path("scores/answers.jsonl").rename("earlier.jsonl")
    assert scored(predictions="earlier.jsonl")["checkers"]["earlier"]["balanced_accuracy"] == 1
    with pytest.raises(UserError, match="lax.py:check: its balanced accuracy is 0.5000, below --fail-under 0.6"):
        scored(checker=f"{GUARD},python:lax.py:check", fail_under=0.6, out="gated")
    assert [row["mistake"] for row in rows("gated/answers.jsonl")].count("false_accept") == 10
    with pytest.raises(UserError, match="--fail-under 80: give a number from 0 to 1"):
        scored(checker=GUARD, fail_under=80)


def test_a_gate_says_what_it_counted_and_one_answer_for_all_never_passes(capsys):
    def confirm(count):
        Path("rows.jsonl").write_text(jsonl(*ROWS[:count], *(row | {"label_source": "model"} for row in ROWS[count:])))

    confirm(1)
    with pytest.raises(UserError, match="on confirmed and unconfirmed claims together is 0.5000"):
        scored(checker="python:lax.py:check", fail_under=0.7)
    confirm(2)
    scored(checker=GUARD, fail_under=0.7, baseline="scores", out="again")
    printed = capsys.readouterr().out
    assert (
        "on the 2 confirmed claims is 1.0000, which passes --fail-under 0.7.\nNo new failure since scores." in printed
    )


def test_all_checkers_and_the_folder_are_tried_before_the_costly_calls(monkeypatch, capsys):
    Path("broken.py").write_text("def check(claims): raise OSError('down')")
    with serving(lambda _: completion("Yes")) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        with pytest.raises(UserError, match="cannot be written"):
            scored(checker="chat:m", out="rows.jsonl/inside")
        with pytest.raises(UserError, match="down"):
            scored(checker="chat:m,python:broken.py:check")
        assert len(server.seen) == 1
        server.replies += [completion("Yes")] * 10 + [Reply(403)]
        with pytest.raises(UserError, match="HTTP 403"):
            scored(checker="chat:m+parallel=1")
        assert scored(checker="chat:m")["checkers"]["chat:m"]["resumed"] == 10
    assert "Tokens used: 120 in prompts and 24 in replies" in capsys.readouterr().out


def test_a_checker_that_has_lost_all_its_evidence_fails_the_baseline():
    claim = {"id": 1, "claim": "Ada Marsh was a poet.", "label": "SUPPORTS", "evidence": [[[None, None, "Ada", 0]]]}
    Path("rows.jsonl").write_text(jsonl(claim))
    for name, cited in [("before", [["Ada", 0]]), ("after", [])]:
        Path(f"{name}.jsonl").write_text(jsonl({"id": 1, "predicted_label": "SUPPORTS", "predicted_evidence": cited}))
    scored(predictions="before.jsonl", out="before")
    with pytest.raises(UserError, match="its evidence is lost"):
        scored(predictions="after.jsonl", baseline="before/scores.json")


@pytest.fixture
def run(tmp_path, cache):
    proposed = {"wiki_a": "Marie_Curie", "context": CURIE, "label_source": "model", "set_id": "set"}
    claims = [
        Claim(TRUE, "gem-support", label="SUPPORTS", **proposed),
        Claim(EDITED, "gem-edit", label="REFUTES", edit=Edit("Warsaw", "France", "name", TRUE), **proposed),
    ]
    return make_run(tmp_path / "run", claims, index_stage("", cache).corpus_key)


def test_one_person_confirms_just_the_disagreements(run):
    scores = scored(claims=run.folder, checker=GUARD)
    assert (scores["overall"]["potency"], scores["checkers"][GUARD]["unconfirmed"]["false_accepts"]) == (None, 1)
    (doubted,) = rows(next(Path("scores").glob("review-*/review-*.jsonl")))
    assert doubted["text"] == EDITED
    vote = {"claim_id": doubted["claim_id"], "label": "REFUTES", "evidence": [["Marie_Curie", 1]], "annotator": "ann"}
    Path("ann.jsonl").write_text(jsonl(vote))
    CollectLabels(run_dir=run.folder, labels="ann.jsonl").execute()
    scores = scored(claims=run.folder, checker=GUARD, out="after")
    figures = scores["checkers"][GUARD]
    assert (figures["false_accepts"], figures["unconfirmed"]["claims"], scores["overall"]["potency"]) == (1, 1, 1)
    assert not list(Path("after").glob("review-*"))

    ExportClaims(claims=run.folder, classes=3).execute()
    found = [(row["label"], row["label_source"]) for row in rows("export/train.jsonl")]
    assert found == [("SUPPORTS", "model"), ("REFUTES", "annotators")]
    ExportClaims(claims=run.folder, confirmed_only=True).execute()
    assert [(row["claim"], row["label"]) for row in rows("export/train.jsonl")] == [(EDITED, 0)]


def test_an_export_is_split_by_document_and_replaces_only_an_export():
    ExportClaims(claims="rows.jsonl").execute()
    train, test = rows("export/train.jsonl"), rows("export/test.jsonl")
    assert (len(train), len(test)) == (16, 4)
    assert not {row["doc"] for row in train} & {row["doc"] for row in test}
    assert scored(claims="export/test.jsonl", checker=GUARD)["checkers"][GUARD]["balanced_accuracy"] == 1
    with pytest.raises(UserError, match="--classes 3"):
        ExportClaims(claims="rows.jsonl", classes=3).execute()
    Path("export/train.jsonl").write_text(jsonl(*ROWS))
    with pytest.raises(UserError, match="would write over"):
        ExportClaims(claims="rows.jsonl").execute()


@pytest.mark.slow
def test_datasets_loads_an_export_as_it_is(tmp_path):
    from datasets import load_dataset

    loaded = load_dataset(str(ExportClaims(claims="rows.jsonl").execute()), cache_dir=str(tmp_path / "datasets"))
    assert loaded.num_rows == {"train": 16, "test": 4}
    assert loaded["test"][0] == rows("export/test.jsonl")[0]


def test_balanced_accuracy_on_real_data_is_scikit_learns(shared):
    from sklearn.metrics import balanced_accuracy_score

    path = shared / "grounded" / "summedits.jsonl.gz"
    ours = scored(claims=path, checker=GUARD)["checkers"][GUARD]["balanced_accuracy"]
    truth = [json.loads(line)["label"] for line in gzip.decompress(path.read_bytes()).splitlines()]
    accepted = [row["predicted_label"] == "SUPPORTS" for row in rows("scores/answers.jsonl")]
    assert ours == pytest.approx(balanced_accuracy_score(truth, accepted), abs=1e-12)
