import gzip

import pytest
from hypothesis import given, strategies

from attacks.checkers.answers import NO_ANSWER, Answer, read_answer
from attacks.checkers.baseline import gate, new_failures, read_baseline
from attacks.checkers.export import split_by_document
from attacks.checkers.gold import Gold, beyond_corpus, read_gold, respelled
from attacks.checkers.outcomes import outcomes_of
from attacks.checkers.predictions import read_predictions
from attacks.checkers.scoring import score, wilson
from data.claims import LABELS, Claim
from data.errors import UserError
from data.files.io import write_json
from data.yes_no import CHECKER_LABELS, NOT_SUPPORTED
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


def gold_of(tmp_path, *rows):
    (tmp_path / "claims.jsonl").write_text(jsonl(*rows))
    return read_gold(tmp_path / "claims.jsonl")


def figures_of(gold, *answers):
    return score(gold, {"x": outcomes_of(gold, [read_answer(answer, "") for answer in answers])})["checkers"]["x"]


def test_a_yes_no_checker_is_judged_as_one():
    flawless, lax = figures_of(GOLD, True, False, False), figures_of(GOLD, True, False, True)
    assert [flawless[name] for name in ("balanced_accuracy", "label_accuracy", "yes_no")] == [1, 1, True]
    assert [lax[name] for name in ("balanced_accuracy", "false_accept_rate", "false_reject_rate")] == [0.75, 0.5, 0]
    assert lax["confusion"]["NOT ENOUGH INFO"] == {"SUPPORTS": 1}
    refusing = figures_of(GOLD, True, False, NO_ANSWER)
    assert (refusing["claims"], refusing["broken_by"], refusing["unanswered"]) == (2, {}, [GOLD[2].key])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_balanced_accuracy_is_scikit_learns():
    from sklearn.metrics import balanced_accuracy_score

    @given(strategies.lists(strategies.tuples(*[strategies.sampled_from(CHECKER_LABELS)] * 2), min_size=1))
    def holds(pairs):
        gold = [Gold(Claim(str(n), "x", label=label), "") for n, (label, _) in enumerate(pairs)]
        ours = figures_of(gold, *(answer for _, answer in pairs))
        theirs = balanced_accuracy_score(*([pair[side] == "SUPPORTS" for pair in pairs] for side in (0, 1)))
        low, high = ours["intervals"]["balanced_accuracy"]
        assert ours["balanced_accuracy"] == pytest.approx(theirs)
        assert -1e-9 <= low <= theirs + 1e-9 and theirs - 1e-9 <= high <= 1 + 1e-9

    holds()


def test_proposed_labels_are_scored_apart():
    gold = [*GOLD, Gold(Claim("Four.", "x", label="REFUTES", label_source="model"), "4")]
    scores = score(gold, {"x": outcomes_of(gold, [Answer(label) for label in (*LABELS, "SUPPORTS")])})
    figures = scores["checkers"]["x"]
    assert (scores["overall"]["claims"], scores["overall"]["potency"], figures["false_accept_rate"]) == (3, 0, 0)
    assert (figures["unconfirmed"]["false_accept_rate"], figures["together"]["false_accept_rate"]) == (1, 1 / 3)
    assert gate(scores, 1)[1] == []


def test_rows_with_documents(tmp_path):
    text = 'Guard tests\r\n\r\nDoc;Claim;Label\r\n"One.\r\nTwo.";Same.;TRUE\r\n' + "Long. " * 30_000 + ";Same.;0.00\r\n"
    (tmp_path / "rows.csv.gz").write_bytes(gzip.compress(text.encode("utf-8-sig")))
    true, false = read_gold(tmp_path / "rows.csv.gz")
    assert (true.claim.context, true.claim.label, false.claim.label) == ("One.\nTwo.", "SUPPORTS", NOT_SUPPORTED)
    assert true.key != false.key and not true.left_out
    assert gold_of(tmp_path, {"doc": ["A.", "B."], "claim": "C.", "label": 1})[0].claim.context == "A.\n\nB."
    for fault, message in [({"doc": " "}, "line 1: no document"), ({"label": 2}, "line 1: unknown label '2'")]:
        with pytest.raises(UserError, match=message):
            gold_of(tmp_path, {"doc": "A.", "claim": "C.", "label": 1} | fault)
    with pytest.raises(UserError, match="line 2: no document"):
        gold_of(tmp_path, {"doc": "A.", "claim": "C.", "label": 1}, {"claim": "D.", "label": 1})


def test_evidence_that_an_annotator_found_elsewhere_joins_the_document(tmp_path):
    row = {"claim": "C.", "label": "S", "context": "A\nOne.", "evidence": [[["A", 0], ["B_c", 1]]]}
    assert gold_of(tmp_path, row | {"evidence_text": [["One.", "Two."]]})[0].claim.context == "A\nOne.\n\nB c\nTwo."


def test_fevers_odd_lines_are_counted_but_another_corpus_is_refused(tmp_path, sample):
    rows = [{"claim": "C.", "label": "S", "evidence": [[[1, 2, "Marie_Curie", line]]]} for line in (-1, 0, 999)]
    assert beyond_corpus(gold_of(tmp_path, *rows), sample, tmp_path) == 2
    with pytest.raises(UserError, match="'AMTOR'. Give --corpus"):
        beyond_corpus(gold_of(tmp_path, rows[0] | {"evidence": [["AMTOR", 3]]}), sample, tmp_path)


def test_predictions_in_csv(tmp_path):
    path = tmp_path / "p.csv"
    path.write_text(
        'id,claim,predicted_label,predicted_evidence\n3.0,,2e-1,\n1,One.,S,"[[""A"", 0]]"\n2,,true,A:0; B:1\n'
    )
    found = [(answer.label, answer.evidence) for answer in read_predictions(path, GOLD)]
    assert found == [("SUPPORTS", (("A", 0),)), ("SUPPORTS", BOTH[0]), (NOT_SUPPORTED, ())]
    path.write_text(path.read_text().replace("One.", "Two."))
    with pytest.raises(UserError, match="line 3: this is an answer to 'Two.'"):
        read_predictions(path, GOLD)
    path.write_text(jsonl(*[{"label": "SUPPORTS"}] * 3))
    with pytest.raises(UserError, match='no "predicted_label"'):
        read_predictions(path, GOLD)


CITES, MISSES = BOTH[0], (("C", 0),)


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        (Answer("REFUTES"), Answer("NOT ENOUGH INFO"), "label is now wrong"),
        (Answer("REFUTES", MISSES), Answer("SUPPORTS", MISSES), "label is now wrong"),
        (Answer("NOT ENOUGH INFO"), Answer("SUPPORTS"), "now a wrong acceptance"),
        (Answer("REFUTES", CITES), Answer("REFUTES", ()), "evidence is lost"),
        (Answer("SUPPORTS", CITES), Answer("SUPPORTS", MISSES), "evidence is lost"),
        (Answer("SUPPORTS"), Answer("SUPPORTS"), None),
        (Answer("SUPPORTS"), Answer("NOT ENOUGH INFO"), None),
        (Answer("REFUTES"), Answer("REFUTES", MISSES), None),
    ],
)
def test_what_a_baseline_catches(tmp_path, before, after, change):
    refuted = GOLD[1:2]
    write_json(tmp_path / "scores.json", score(refuted, {"old": outcomes_of(refuted, [before])}))
    failures = new_failures(read_baseline(tmp_path / "scores.json", ["new"]), {"new": outcomes_of(refuted, [after])})
    assert [change in failure for failure in failures] == [True] * bool(change)


@given(strategies.lists(strategies.tuples(*[strategies.integers(0, 30)] * 3), min_size=1), strategies.integers(0, 3))
def test_no_document_or_page_is_in_both_splits(triples, seed):
    gold = [Gold(Claim(str(n), "x", str(a), str(b), f"doc {doc}"), "") for n, (a, b, doc) in enumerate(triples)]
    train, test = split_by_document(gold, 0.3, seed).values()
    one, other = (
        {n for g in part for n in (g.claim.wiki_a, g.claim.wiki_b, g.claim.context)} for part in (train, test)
    )
    assert not one & other and len(train) + len(test) == len(gold)
