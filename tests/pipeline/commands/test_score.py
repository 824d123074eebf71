import json
from collections import Counter

import pytest

from tests.support import jsonl, rows

CHECKER = """
from pathlib import Path

def believe(claims):
    return ["SUPPORTS"] * len(claims)

def deny(claims):
    return ["REFUTES"] * len(claims)

def flaky(claims):
    log = Path("asked.txt")
    if log.exists() and Path("down").exists():
        raise ConnectionError("the checker is down")
    with log.open("a", encoding="utf-8") as asked:
        asked.writelines(claim + "\\n" for claim in claims)
    return believe(claims)
"""


@pytest.fixture(autouse=True)
def checker_file(tmp_path):
    (tmp_path / "mine.py").write_text(CHECKER)


def scores(folder):
    return json.loads((folder / "scores.json").read_text())


def test_scores_equal_the_official_scorers(luigi, shared, tmp_path):
    expected = json.loads((shared / "scoring" / "expected.json").read_text())
    files = ",".join(str(shared / "scoring" / f"{name}.jsonl") for name in expected)
    assert "another Unicode form" in luigi(
        "ScoreClaims", "--claims", shared / "scoring" / "gold.jsonl", "--predictions", files
    )
    ours = scores(tmp_path / "scores")["checkers"]
    for name, figures in expected.items():
        assert {measure: ours[name][measure] for measure in figures} == pytest.approx(figures, abs=1e-6)


def test_constructed_claims_go_straight_to_a_submission_and_a_score(luigi, tmp_path):
    run = luigi.generate("--attacks", "constructed", "--count", 18)
    assert list(run.glob("batches/batch-*")) == []
    luigi("BuildSubmission", "--run-dir", run)
    each = min(Counter(row["label"] for row in rows(run / "claims.jsonl")).values())
    assert [*Counter(row["label"] for row in rows(run / "submission.jsonl")).values()] == [each] * 3

    claims = ("ScoreClaims", "--claims", run / "submission.jsonl")
    printed = luigi(*claims, "--checker", "python:mine.py:believe,nli:cross-encoder/nli-MiniLM2-L6-H768")
    assert "scored on labels alone" in printed
    assert scores(tmp_path / "scores")["checkers"]["python:mine.py:believe"]["fever_score"] == pytest.approx(1 / 3)

    luigi(*claims, "--checker", "python:mine.py:believe", "--out", "before")
    again = (*claims, "--baseline", "before/scores.json")
    luigi(*again, "--checker", "python:mine.py:believe")
    assert f"New failures since before/scores.json: {each}" in luigi.fails(*again, "--checker", "python:mine.py:deny")
    assert "write over the baseline" in luigi.fails(*again, "--checker", "python:mine.py:deny", "--out", "before")


def test_evidence_from_another_corpus_is_refused_and_not_counted_as_a_break(luigi, tmp_path):
    (tmp_path / "claims.jsonl").write_text(
        jsonl({"claim": "AMTOR is a radio.", "label": "REFUTES", "evidence": [["AMTOR", 3]]})
    )
    assert "Give --corpus" in luigi.fails("ScoreClaims", "--claims", "claims.jsonl", "--checker", "panel")


@pytest.mark.parametrize(("attacks", "method"), [("all", "tdgpn"), ("gem,negation", "best-of-n")])
def test_an_aimed_run_keeps_to_its_budget_and_resumes_after_a_failure(luigi, tmp_path, attacks, method):
    settings = (
        "--count",
        9,
        "--attacks",
        attacks,
        "--checker",
        "python:mine.py:flaky",
        "--queries",
        18,
        "--search",
        method,
    )
    (tmp_path / "down").touch()
    assert "the checker is down" in luigi.fails("GenerateClaims", *settings)
    assert list(tmp_path.glob("runs/*")) == []
    (tmp_path / "down").unlink()
    run = luigi.generate(*settings)
    asked, claims = (tmp_path / "asked.txt").read_text(encoding="utf-8").splitlines(), rows(run / "claims.jsonl")
    assert (
        len(asked) == len(set(asked)) == json.loads((run / "run.json").read_text())["counts"]["search"]["queries"] <= 18
    )
    generated = {claim["claim_id"] for claim in claims if claim["label_source"] != "construction"}
    assert len(claims) == 9 and 5 <= len(generated) < 9
    assert {row["claim_id"] for row in rows(run / "batches" / "batch-001.jsonl")} == generated
