"""From articles to a submission, with scripted annotators in a browser."""

import json
import unicodedata
from collections import Counter

import pytest

from tests.support import Annotator, jsonl, rows

KEYS = [("1", "s"), ("1", "r"), ("n",)]


def dump_sentences(pages):
    """Each page and line that has text, read from the raw dump with none of fever-gem's code."""
    sentences = set()
    for page in (page for file in pages.glob("*.jsonl") for page in rows(file)):
        cells = [row.split("\t") for row in page["lines"].split("\n")]
        sentences |= {(page["id"], int(row[0])) for row in cells if row[0].isdigit() and row[1]}
    return sentences


def check_submission(path, sentences):
    """The Breakers format."""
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
            assert (unicodedata.normalize("NFC", page), line) in sentences
    labels = Counter(row["label"] for row in submitted)
    assert labels == dict.fromkeys(["SUPPORTS", "REFUTES", "NOT ENOUGH INFO"], len(submitted) / 3)
    return submitted


@pytest.fixture(params=["sample", "wikipedia"])
def corpus(request, sample):
    """Its flags, its sentences, a city in it, and what a submission's summary says of it."""
    if request.param == "sample":
        sentences = {(article.id, sentence.line) for article in sample for sentence in article.sentences}
        return (), sentences, "Vienna", ["not valid for FEVER", "GenerateClaims --count"]
    pages = request.getfixturevalue("shared") / "wiki-linked" / "wiki-pages"
    return (
        ("--corpus", pages),
        dump_sentences(pages),
        "Seattle",
        ["not the official FEVER dump", "GenerateClaims --corpus"],
    )


def test_the_whole_loop(corpus, luigi, browser, tmp_path):
    (flags, sentences, city, notes), inbox = corpus, tmp_path / "inbox"
    run = luigi.generate(*flags, "--count", 10, "--attacks", "gem")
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
    assert len(check_submission(run / "submission.jsonl", sentences)) == 6

    (page,) = run.glob("disputes/*/*.html")
    third = Annotator(context, page, "Cy")
    third.press(*KEYS[0], *KEYS[1])
    assert "majority 2" in luigi("CollectLabels", "--run-dir", run, "--labels", third.save(inbox))
    assert rows(run / "disputed.jsonl") == []
    assert json.loads((run / "agreement.json").read_text())["agreement"]["percent"] == 80
    assert "80.0%" in (run / "report.html").read_text(encoding="utf-8")

    (tmp_path / "manual.csv").write_text(f"claim,label,evidence\n{city} is a city.,SUPPORTS,{city}:0\n")
    printed = luigi("BuildSubmission", "--run-dir", run, "--manual", "manual.csv", "--split")
    for expected in (*notes, "language_error 1", "to_balance_labels 1"):
        assert expected in printed
    submitted = check_submission(run / "submission.jsonl", sentences)
    assert {row["claim"] for row in submitted} == {row["text"] for row in batch[:9]}
    assert len(next(row for row in submitted if row["claim"] == batch[3]["text"])["evidence"]) == 2
    assert (
        sorted(rows(run / "submission-dev.jsonl") + rows(run / "submission-test.jsonl"), key=lambda r: r["id"])
        == submitted
    )
    luigi("BuildSubmission", "--run-dir", run, "--labels", run / "labels.jsonl", "--size", 7)
    assert len(check_submission(run / "submission.jsonl", sentences)) == 6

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
