"""From real articles to a submission, with scripted annotators in a browser."""

import json
from collections import Counter

from tests.support import Annotator, jsonl, rows

KEYS = [("1", "s"), ("1", "r"), ("n",)]


def check_submission(path, pages):
    """The Breakers format, checked against the raw dump with none of fever-gem's code."""
    sentences = set()
    for page in (page for file in pages.glob("*.jsonl") for page in rows(file)):
        cells = [row.split("\t") for row in page["lines"].split("\n")]
        sentences |= {(page["id"], int(row[0])) for row in cells if row[0].isdigit() and row[1]}
    submitted = rows(path)
    assert len({row["id"] for row in submitted}) == len({row["claim"] for row in submitted}) == len(submitted) <= 1000
    for row in submitted:
        assert set(row) == {"id", "label", "claim", "evidence", "attack"}
        assert type(row["id"]) is int and row["attack"] and row["evidence"]
        if row["label"] == "NOT ENOUGH INFO":
            assert row["evidence"] == [[[None, None, None, None]]]
            continue
        for first, second, page, line in (cited for found in row["evidence"] for cited in found):
            assert (first, second, type(line)) == (None, None, int)
            assert (page, line) in sentences
    labels = Counter(row["label"] for row in submitted)
    assert labels == dict.fromkeys(["SUPPORTS", "REFUTES", "NOT ENOUGH INFO"], len(submitted) / 3)
    return submitted


def test_the_whole_loop(luigi, shared, browser, tmp_path):
    pages, inbox = shared / "wiki-linked" / "wiki-pages", tmp_path / "inbox"
    run = luigi.generate("--corpus", pages, "--count", 10, "--attacks", "gem")
    batch, context = rows(run / "batches" / "batch-001.jsonl"), browser.new_context()

    # Bob disputes the first two claims, and cites other evidence for the fourth. Both find the last one garbled.
    answers = {"Ann": [*KEYS * 3, ("l",)], "Bob": [("n",), ("n",), KEYS[2], ("2", "s"), *KEYS[1:], *KEYS, ("l",)]}
    for name, keys in answers.items():
        annotator = Annotator(context, run / "batches" / "batch-001.html", name)
        annotator.press(*(key for answer in keys for key in answer))
        annotator.save(inbox)
    printed = luigi("CollectLabels", "--run-dir", run, "--labels", inbox)
    assert "80.0%" in printed
    assert [row["claim_id"] for row in rows(run / "disputed.jsonl")] == [row["claim_id"] for row in batch[:2]]
    assert "disputed 2" in luigi("BuildSubmission", "--run-dir", run)
    assert len(check_submission(run / "submission.jsonl", pages)) == 6

    (page,) = run.glob("disputes/*/*.html")
    third = Annotator(context, page, "Cy")
    third.press(*KEYS[0], *KEYS[1])
    assert "majority 2" in luigi("CollectLabels", "--run-dir", run, "--labels", third.save(inbox))
    assert rows(run / "disputed.jsonl") == []
    assert json.loads((run / "agreement.json").read_text())["agreement"]["percent"] == 80
    assert "80.0%" in (run / "report.html").read_text(encoding="utf-8")

    (tmp_path / "manual.csv").write_text("claim,label,evidence\nSeattle is a city.,SUPPORTS,Seattle:0\n")
    printed = luigi("BuildSubmission", "--run-dir", run, "--manual", "manual.csv", "--split")
    for expected in (
        "not the official FEVER dump",
        "language_error 1",
        "to_balance_labels 1",
        "GenerateClaims --corpus",
    ):
        assert expected in printed
    submitted = check_submission(run / "submission.jsonl", pages)
    assert {row["claim"] for row in submitted} == {row["text"] for row in batch[:9]}
    assert len(next(row for row in submitted if row["claim"] == batch[3]["text"])["evidence"]) == 2
    assert (
        sorted(rows(run / "submission-dev.jsonl") + rows(run / "submission-test.jsonl"), key=lambda r: r["id"])
        == submitted
    )
    luigi("BuildSubmission", "--run-dir", run, "--labels", run / "labels.jsonl", "--size", 7)
    assert len(check_submission(run / "submission.jsonl", pages)) == 6

    # A faulty row fails the command, and costs no label.
    (tmp_path / "late.jsonl").write_text(
        jsonl(
            *(
                {"claim_id": row["claim_id"], "annotator": "Di", "label": label}
                for row, label in zip(batch[2:], ("NEI", "maybe"), strict=False)
            )
        )
    )
    assert "late.jsonl, line 2: unknown label" in luigi.fails(
        "CollectLabels", "--run-dir", run, "--labels", "late.jsonl"
    )
    assert len(rows(run / "labels.jsonl")) == 10
    assert "not a run folder" in luigi.fails("CollectLabels", "--run-dir", "runs")
