"""BuildSubmission on a run of chosen claims."""

import pytest

from data.claims import LABELS, Claim
from data.errors import UserError
from data.runs import Run
from pipeline import BuildSubmission, CollectLabels
from pipeline.stages.corpus import index_stage
from tests.support import jsonl, make_run, rows

CLAIMS = {
    Claim(f"Paris has {n} gates.", "gem", "Paris", context="Paris\nIt has gates."): LABELS[n % 3] for n in range(9)
}
MANUAL = "claim,label,evidence\nParis is a city.,S,Paris:0\nParis is a moon.,R,Paris:0\nParis has a twin.,N,\n"


@pytest.fixture
def run(tmp_path, cache):
    return make_run(tmp_path / "run", list(CLAIMS), index_stage("", cache).corpus_key).folder


@pytest.fixture
def build(run, cache, tmp_path):
    votes = ({"claim_id": claim.id, "label": label, "evidence": "Paris:0"} for claim, label in CLAIMS.items())
    (tmp_path / "votes.jsonl").write_text(jsonl(*votes))
    (tmp_path / "manual.csv").write_text(MANUAL)
    CollectLabels(run_dir=run, labels=f"Ann={tmp_path / 'votes.jsonl'}", cache=cache).execute()

    def build(**options):
        submitted = rows(BuildSubmission(**{"run_dir": run, "cache": cache} | options).execute())
        return {row["claim"]: row["id"] for row in submitted}

    return build


def test_building_again_keeps_manual_claims_options_and_ids(build, run, tmp_path, capsys):
    small = build(size=6)
    assert (len(small), build()) == (6, small)
    whole = build(size=1000, manual=tmp_path / "manual.csv", split=True)
    assert len(whole) == len(set(whole.values())) == 12 and small.items() < whole.items()
    (tmp_path / "manual.csv").unlink()
    capsys.readouterr()
    assert build() == whole and (run / "submission-dev.jsonl").exists()
    assert "Kept from the last build: 3 manual claims" in capsys.readouterr().out
    fresh = build(fresh=True)
    assert len(fresh) == 9 and fresh.items() < whole.items() and not (run / "submission-dev.jsonl").exists()
    assert sorted(len(rows(path)) for path in run.glob("earlier-submissions/*")) == [6, 12]


def test_a_submission_with_no_record_keeps_its_ids_and_manual_claims_in_a_larger_run(build, run, tmp_path):
    build(manual=tmp_path / "manual.csv")
    (run / "submission-record.json").unlink()
    renumbered = [row | {"id": 100 - row["id"]} for row in rows(run / "submission.jsonl")]
    (run / "submission.jsonl").write_text(jsonl(*renumbered))
    larger = make_run(tmp_path / "larger", list(CLAIMS), Run(run).record.corpus.fingerprint)
    assert build(run_dir=[run, larger.folder]) == {row["claim"]: row["id"] for row in renumbered}


def test_an_edited_labels_file_reaches_the_submission(build, run):
    edited = rows(run / "labels.jsonl")
    edited[0]["label"], edited[1]["label"] = edited[1]["label"], edited[0]["label"]
    (run / "labels.jsonl").write_text(jsonl(*edited))
    with pytest.raises(UserError, match="has been edited"):
        build()
    build(labels=run / "labels.jsonl")
    labels = {row["claim"]: row["label"] for row in rows(run / "submission.jsonl")}
    assert labels == {row["claim"]: row["label"] for row in edited}


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("def check(claims): return [LABELS[(int(c[10]) + (c[10] > '5')) % 3] for c in claims]", "678"),
        ("def check(claims, documents): return [(int(c[10]) % 3 == 0) != (c[10] in '348') for c in claims]", "348"),
    ],
    ids=["three labels", "yes or no"],
)
def test_claims_that_break_the_checker_come_first(build, tmp_path, capsys, function, expected):
    (tmp_path / "checker.py").write_text(f"LABELS = {LABELS}\n{function}\n")
    chosen = build(size=3, checker=f"python:{tmp_path / 'checker.py'}:check")
    assert sorted(claim[10] for claim in chosen) == list(expected)
    assert "3 of the 3 claims break" in capsys.readouterr().out
    assert build() == chosen
