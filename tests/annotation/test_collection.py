import json
import shutil
from itertools import count

import pytest

from annotation.agreement import measure
from annotation.collection import collect
from annotation.intake import given_files
from annotation.joining import joined_runs
from annotation.results import CountedVote, read_results
from annotation.votes import Vote
from data.claims import Claim
from data.errors import UserError
from tests.support import jsonl, make_run, rows

CLAIMS = [Claim(f"Marie Curie was born in town {n}.", "gem", "Marie_Curie", "Warsaw") for n in range(4)]
A, B, C, D = (claim.id for claim in CLAIMS)
BIRTH, LIFE = ["Marie_Curie", 1], ["Marie_Curie", 0]


@pytest.fixture
def run(tmp_path):
    return make_run(tmp_path / "runs" / "one", CLAIMS)


@pytest.fixture
def hand_in(tmp_path, run, retriever):
    numbers = count()

    def hand_in(annotator, *votes, runs=(run,)):
        path = tmp_path / f"{next(numbers)}.jsonl"
        signed = {"annotator": annotator, "time": f"2026-01-01T10:{path.stem:0>2}:00Z"}
        path.write_text(jsonl(*({"claim_id": c, "label": g, "evidence": e, **signed} for c, g, *e in votes)))
        collection = collect(joined_runs([r.folder for r in runs]), given_files([path]), retriever)
        path.unlink()
        return collection

    return hand_in


def labels(run):
    return {row["claim_id"]: row for row in rows(run.folder / "labels.jsonl")}


def disputed(run):
    return {row["claim_id"] for row in rows(run.folder / "disputed.jsonl")}


def test_agreement_disputes_and_single_votes(run, hand_in):
    hand_in("ann", (A, "REFUTES", BIRTH), (B, "NEI"), (C, "LANGUAGE ERROR"))
    collection = hand_in("bob", (A, "REFUTES", BIRTH, LIFE), (B, "SUPPORTS", BIRTH))
    settled = labels(run)
    assert {claim: row["settled_by"] for claim, row in settled.items()} == {A: "agreement", C: "single_vote"}
    assert settled[A]["evidence"] == [[BIRTH], [LIFE, BIRTH]]
    assert settled[A]["evidence_text"][0][0].startswith("She was born in Warsaw")
    assert settled[A]["label_source"] == "annotators"
    assert disputed(run) == {B}
    assert set(rows(run.folder / "disputed.jsonl")[0]) == {"claim_id", "text", "label", "candidates"}
    figures = json.loads((run.folder / "agreement.json").read_text())
    assert (figures["agreement"]["percent"], figures["unlabelled"]) == (50, 1)
    assert figures["agreement"]["confusion"]["NOT ENOUGH INFO"]["SUPPORTS"] == 1
    assert collection.second_look.is_file()


@pytest.mark.parametrize(
    ("annotator", "label", "settled_by"),
    [("cy", "NEI", "majority"), ("Ann + Bob", "LANGUAGE ERROR", "joint_decision"), ("cy", "LANGUAGE ERROR", None)],
)
def test_a_dispute_is_settled_by_a_third_vote_or_jointly(run, hand_in, annotator, label, settled_by):
    hand_in("ann", (A, "NEI"))
    hand_in("bob", (A, "REFUTES", BIRTH))
    assert hand_in(annotator, (A, label)).agreement.percent == 0
    assert labels(run).get(A, {}).get("settled_by") == settled_by
    assert disputed(run) == (set() if settled_by else {A})


def test_a_label_without_evidence_goes_back_for_it(run, hand_in):
    hand_in("ann", (A, "REFUTES"))
    assert (labels(run)[A]["evidence"], disputed(run)) == ([], {A})
    hand_in("ann", (A, "REFUTES", BIRTH))
    assert (labels(run)[A]["evidence"], disputed(run)) == ([[BIRTH]], set())


def test_a_models_proposal_never_becomes_a_label(tmp_path, hand_in):
    proposed = Claim(CLAIMS[0].text, "gem-support", label="SUPPORTS", label_source="model", evidence=((tuple(BIRTH),),))
    other = make_run(tmp_path / "other", [proposed])
    hand_in("ann", (A, "SUPPORTS"), runs=[other])
    assert (labels(other)[A]["evidence"], disputed(other)) == ([], {A})


def test_a_later_vote_supersedes_and_says_so_once(run, hand_in):
    hand_in("ann", (A, "NEI"), (B, "NEI"))
    (notice,) = hand_in("Ann", (A, "REFUTES", BIRTH)).notices()
    assert "NOT ENOUGH INFO is now REFUTES" in notice
    assert hand_in("bob", (C, "NEI")).notices() == []
    assert json.loads((run.folder / "agreement.json").read_text())["superseded"][0].endswith("is now REFUTES.")


def test_results_can_be_read_without_the_corpus(run, hand_in):
    assert read_results(run) is None
    hand_in("ann", (A, "NEI"), (B, "REFUTES"))
    hand_in("bob", (A, "REFUTES", BIRTH))
    results = read_results(run)
    assert (set(results.settled), results.disputed) == ({B}, {A})
    assert results.votes[A][1] == CountedVote(
        A, "bob", "REFUTES", ((tuple(BIRTH),),), "", "2026-01-01T10:01:00+00:00", False
    )


def test_every_unusable_row_is_named_until_it_is_mended(run, hand_in):
    faulty = [("f" * 12, "NEI"), (A, "perhaps"), (B, "REFUTES", ["Marie_Curie", 40]), (C, ["SUPPORTS", "REFUTES"])]
    problems = hand_in("ann", *faulty, (D, "NEI")).problems(fresh_only=True)
    causes = ["unknown claim", "unknown label", "no sentence at line 40", "two labels"]
    assert len(problems) == 4
    for line, (problem, cause) in enumerate(zip(problems, causes, strict=True), 1):
        assert f"0.jsonl, line {line}: " in problem and cause in problem
    assert set(labels(run)) == {B, D}
    mended = hand_in("ann", (A, "NEI"), (B, "REFUTES", BIRTH), (C, "NEI"))
    assert (len(mended.problems()), mended.problems(fresh_only=True)) == (1, [])


def test_topping_up_strands_no_label(tmp_path, run, hand_in):
    new = Claim("Marie Curie was born at sea.", "gem")
    larger = make_run(tmp_path / "runs" / "two", [new])
    hand_in("ann", (A, "NEI"))
    hand_in("ann", (new.id, "NEI"), runs=[run, larger])
    hand_in("bob", (A, "NEI"), runs=[larger])
    assert {claim: row["settled_by"] for claim, row in labels(larger).items()} == {
        A: "agreement",
        new.id: "single_vote",
    }


def test_labels_whose_votes_have_gone_are_set_aside_and_not_written_over(run, hand_in):
    hand_in("ann", (A, "NEI"))
    shutil.rmtree(run.folder / "received")
    (notice,) = hand_in("bob", (B, "NEI")).notices()
    assert [row["claim_id"] for row in rows(notice.split("kept as ")[1].removesuffix("."))] == [A]


def test_runs_of_different_corpora_do_not_mix(tmp_path, run):
    with pytest.raises(UserError, match="different corpora"):
        joined_runs([run.folder, make_run(tmp_path / "other", CLAIMS, corpus="another").folder])


def test_a_disputes_sheet_that_is_being_filled_in_is_not_written_over(run, hand_in):
    sheet = hand_in("ann", (A, "REFUTES")).second_look.with_suffix(".csv")
    sheet.write_text("half done")
    hand_in("ann", (B, "NEI"))
    hand_in("ann", (C, "SUPPORTS"))
    assert sheet.read_text() == "half done"


def test_kappa_and_alpha_on_a_table_worked_by_hand():
    table = {
        ("SUPPORTS", "SUPPORTS"): 20,
        ("SUPPORTS", "REFUTES"): 5,
        ("REFUTES", "SUPPORTS"): 10,
        ("REFUTES", "REFUTES"): 15,
    }
    votes = [[Vote("", "", "ann", a), Vote("", "", "bob", b)] for (a, b), times in table.items() for _ in range(times)]
    agreement = measure(votes)
    assert (agreement.percent, agreement.cohens_kappa) == (70, 0.4)
    assert agreement.krippendorffs_alpha == pytest.approx(1 - 99 * 15 / (55 * 45), abs=1e-4)
    assert measure([*votes, [Vote("", "", "ann", "REFUTES"), Vote("", "", "cy", "REFUTES")]]).cohens_kappa is None
