import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from attacks.catalogue import choose_judge
from attacks.checkers import remote
from attacks.checkers.answers import Answer
from attacks.checkers.gold import Gold, read_gold, read_predictions, respelled
from attacks.checkers.scoring import outcomes_of, score, wilson
from attacks.checkers.specs import PANEL, nli_models, open_checker, read_specs
from data.claims import Claim
from data.errors import UserError
from tests.support import ROOT, jsonl

TOKEN = "secret-token-123"


def success(instances):
    predictions = [{"predicted_label": "Refutes", "predicted_evidence": [["Paris", row["id"]]]} for row in instances]
    return 200, {"result": "success", "data": {"predictions": predictions}}


@pytest.fixture
def server(monkeypatch):
    """A FEVER 2.0 server on loopback, which gives its `replies` in turn and then succeeds."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            instances = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["instances"]
            served.seen.append((self.path, self.headers["Authorization"], len(instances)))
            status, body = served.replies.pop(0) if served.replies else success(instances)
            if status is None:
                served.closing.wait(30)
                return
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body.encode() if isinstance(body, str) else json.dumps(body).encode())

        def log_message(self, *_):
            pass

    monkeypatch.setattr(remote, "WAITS", (0, 0))
    monkeypatch.setenv(remote.TOKEN_VARIABLE, TOKEN)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.seen, served.replies, served.closing = [], [], threading.Event()
        served.checker = open_checker(f"http://127.0.0.1:{served.server_port}?key=hidden-key", None)
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        yield served
        served.closing.set()
        served.shutdown()


def test_a_server_is_asked_in_batches_and_again_after_a_passing_failure(server):
    server.replies.append((503, ""))
    answers = server.checker.ask(["A claim."] * 40)
    assert answers[33] == Answer("REFUTES", (("Paris", 1),))
    assert server.seen == [("/predict?key=hidden-key", f"Bearer {TOKEN}", size) for size in (32, 32, 8)]
    assert "hidden-key" not in server.checker.name


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([(500, "")] * 3, r"failed 3 times \(HTTP 500\)"),
        ([(None, "")] * 3, "no reply within"),
        ([(401, f"bad token {TOKEN} or hidden-key")], "HTTP 401"),
        ([(307, "")], "HTTP 307"),
        ([(200, "<html>")], "not valid JSON"),
        ([(200, {"result": "error", "data": {"message": "no index"}})], "no index"),
        ([success([])], "gave 0 answers for 1 claims"),
        ([(200, {"result": "success", "data": {"predictions": [{"predicted_label": "MAYBE"}]}})], "unknown label"),
    ],
)
def test_a_failed_call_is_an_error_that_repeats_no_secret(server, monkeypatch, replies, message):
    if replies[0][0] is None:
        monkeypatch.setattr(remote, "TIMEOUT_SECONDS", 0.2)
    server.replies += replies
    with pytest.raises(UserError, match=message) as error:
        server.checker.ask(["A claim."])
    assert TOKEN not in str(error.value) and "hidden-key" not in str(error.value)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("['SUPPORTS', 'REFUTES']", "gave 2 answers"),
        ("[None]", "must be one of"),
        ("'SUPPORTS'", "gave a str"),
    ],
)
def test_a_functions_failure_is_an_error(tmp_path, body, message):
    (tmp_path / "mine.py").write_text(f"def check(claims):\n    return {body}\n")
    with pytest.raises(UserError, match=message):
        open_checker(f"python:{tmp_path / 'mine.py'}:check", None).ask(["A claim."])


def test_a_module_in_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "my_checker.py").write_text("def check(claims):\n    return ['nei' for _ in claims]\n")
    monkeypatch.chdir(tmp_path)
    assert open_checker("python:my_checker:check", None).ask(["A."]) == [Answer("NOT ENOUGH INFO")]


def test_the_chat_example():
    (answer,) = open_checker(f"python:{ROOT / 'examples' / 'chat_checker.py'}:check", None).ask(["Paris is in France."])
    assert answer.evidence is None
    assert answer.probabilities[answer.label] == max(answer.probabilities.values())


@pytest.mark.parametrize("spec", PANEL)
def test_the_panel_whatever_its_label_order(spec, retriever):
    true, false = open_checker(spec, retriever).ask(
        ["Marie Curie was born in Warsaw.", "Marie Curie was not born in Warsaw."]
    )
    assert (true.label, false.label) == ("SUPPORTS", "REFUTES")
    assert ("Marie_Curie", 1) in true.evidence


def test_specs_and_the_judge():
    assert read_specs(f"panel, {PANEL[1]},python:a.py:f") == [*PANEL, "python:a.py:f"]
    assert choose_judge(nli_models(PANEL)) not in nli_models(PANEL)
    assert choose_judge(["facebook/bart-large-mnli"]) != "facebook/bart-large-mnli"
    for listed in ("bert", "http://ann:hunter2@127.0.0.1/predict"):
        with pytest.raises(UserError, match="--checker") as error:
            read_specs(listed)
        assert "hunter2" not in str(error.value)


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
