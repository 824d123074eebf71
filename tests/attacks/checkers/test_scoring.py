import pytest

from attacks.checkers.answers import Answer
from attacks.checkers.gold import Gold, read_gold, respelled
from attacks.checkers.outcomes import outcomes_of
from attacks.checkers.predictions import read_predictions
from attacks.checkers.scoring import score, wilson
from data.claims import Claim
from data.errors import UserError
from tests.support import jsonl

BOTH = ((("A", 0), ("B", 1)),)
GOLD = [
    Gold(Claim("One.", "x", label="SUPPORTS", evidence=BOTH), "1", True),
    Gold(Claim("Two.", "x", label="REFUTES", evidence=BOTH), "2", False),
    Gold(Claim("Three.", "y", label="NOT ENOUGH INFO"), "3", True),
]


def test_scores_worked_by_hand():
    citing = [Answer("SUPPORTS", (("A", 0), ("C", 0))), Answer("SUPPORTS", BOTH[0]), Answer("NOT ENOUGH INFO", ())]
    scores = score(GOLD, {"cites": outcomes_of(GOLD, citing), "bare": outcomes_of(GOLD, [Answer("SUPPORTS")] * 3)})
    cites, bare, overall = scores["checkers"]["cites"], scores["checkers"]["bare"], scores["overall"]
    assert [cites[name] for name in ("fever_score", "label_accuracy", "precision", "recall", "f1")] == pytest.approx(
        [1 / 3, 2 / 3, 0.75, 0.5, 0.6]
    )
    assert list(cites["broken_by"].values()) == ["retrieval", "verdict"]
    assert cites["resilience"] == pytest.approx(1 / 1.5)
    assert (bare["labels_only"], bare["recall"], bare["fever_score"]) == (True, None, pytest.approx(1 / 3))
    assert [overall[name] for name in ("raw_potency", "correct_rate", "potency")] == pytest.approx(
        [2 / 3, 2 / 3, 4 / 9]
    )
    assert overall["by_attack"]["x"]["potency"] == pytest.approx(0.75 * 0.5)
    assert wilson(0.5, 100) == pytest.approx([0.4038, 0.5962], abs=1e-4)


def test_no_right_evidence_at_all_is_an_f1_of_zero():
    outcomes = outcomes_of(GOLD[:1], [Answer("SUPPORTS", (("C", 0),))])
    assert score(GOLD[:1], {"lost": outcomes})["checkers"]["lost"]["f1"] == 0


def test_a_live_checkers_unicode_form_is_no_break():
    gold = Gold(Claim("One.", "x", label="SUPPORTS", evidence=((("Jose\u0301", 0),),)), "1")
    assert outcomes_of([gold], [respelled(gold, Answer("SUPPORTS", (("Jos\xe9", 0),)))])[0].failure is None


def test_predictions_are_joined_by_id_or_else_by_position(tmp_path):
    def read(*rows):
        (tmp_path / "p.jsonl").write_text(jsonl(*({"id": name, "predicted_label": label} for name, label in rows)))
        return [answer.label[0] for answer in read_predictions(tmp_path / "p.jsonl", GOLD)]

    assert read((3, "NEI"), ("1", "S"), (2, "R")) == read((None, "S"), (None, "R"), (None, "NEI")) == ["S", "R", "N"]
    faults = {
        "no prediction for id 3": [(1, "S"), (2, "S")],
        "line 2: id 1 again": [(1, "S")] * 2,
        "1 predictions for 3": [(None, "S")],
    }
    for message, rows in faults.items():
        with pytest.raises(UserError, match=message):
            read(*rows)


def test_the_real_breakers_files(shared):
    figures = score(read_gold(shared / "breakers" / "tmlab-155.jsonl"), {})["overall"]
    assert f"{figures['by_split']['test']['correct_rate']:.2%}" == "84.81%"
    assert len(read_gold(shared / "breakers" / "fever2-dev.jsonl")) == 1174
