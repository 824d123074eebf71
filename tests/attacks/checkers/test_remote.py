import pytest

from attacks.checkers import network, remote
from attacks.checkers.answers import Answer
from attacks.checkers.asking import AUTO, KeptAnswers, ask
from attacks.checkers.specs import PANEL, open_checker, read_specs
from data.claims import Claim
from data.errors import UserError
from tests.servers import TRICKLE, Reply, predictions, serving

TOKEN = "secret-token-123"
CLAIMS = [Claim(f"Claim {number}.", "test", context="The document.") for number in range(100)]


def refute(body):
    return predictions(
        [{"predicted_label": "Refutes", "predicted_evidence": [["Paris", row["id"]]]} for row in body["instances"]]
    )


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv(remote.TOKEN_VARIABLE, TOKEN)
    with serving(refute) as served:
        served.checker = open_checker(f"{served.url}?key=hidden-key&city=Paris")
        yield served


def test_a_server_is_asked_in_batches_and_again_when_it_says(server, waits):
    server.replies += [Reply(503), Reply(429, "", {"Retry-After": "7"})]
    assert ask(server.checker, CLAIMS[:40], documents=AUTO)[33] == Answer("REFUTES", (("Paris", 1),))
    assert [len(request.body["instances"]) for request in server.seen] == [32, 32, 32, 8]
    assert server.seen[0][:2] == ("/predict?key=hidden-key&city=Paris", f"Bearer {TOKEN}")
    assert server.seen[0].body["instances"][0] == {"id": 0, "claim": "Claim 0."}
    assert waits == [1, 7]
    assert "hidden-key" not in server.checker.name


def test_a_reply_is_joined_by_id_and_the_document_is_sent_on_request(server):
    server.replies.append(predictions([{"id": 1, "predicted_label": "NEI"}, {"id": "0", "predicted_label": True}]))
    assert [answer.label for answer in ask(server.checker, CLAIMS[:2])] == ["SUPPORTS", "NOT ENOUGH INFO"]
    assert server.seen[0].body["instances"][0]["document"] == "The document."


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([Reply(500)] * 4, r"failed 4 times \(HTTP 500\)"),
        ([Reply(429, "", {"Retry-After": "9000"})], "a wait of 9,000 s"),
        ([TRICKLE] * 4, "no whole reply within"),
        ([Reply(401, f"bad token {TOKEN} or hidden-key")], "HTTP 401"),
        ([Reply(307, "", {"Location": "/elsewhere"})], "HTTP 307"),
        ([Reply(200, "<html>")], "not valid JSON"),
        ([Reply(200, {"result": "error", "data": {"message": f"no index for {TOKEN}"}})], "no index"),
        ([predictions([])], "gave 0 answers for 1 claims"),
        ([predictions([{"predicted_label": TOKEN}])], "unknown label"),
        ([predictions([{"id": 5, "predicted_label": "NEI"}])], "the ids 5"),
        ([predictions([{"claim": "Another.", "predicted_label": "NEI"}])], "an answer to 'Another.'"),
    ],
)
def test_a_failed_call_is_an_error_that_repeats_no_secret(server, monkeypatch, replies, message):
    if replies[0] is TRICKLE:
        monkeypatch.setenv(network.TIMEOUT_VARIABLE, "0.1")
    server.replies += replies
    with pytest.raises(UserError, match=message) as error:
        ask(server.checker, CLAIMS[:1])
    assert TOKEN not in str(error.value) and "hidden-key" not in str(error.value)


def scored(server, cache):
    """The labels of one scoring, and how many claims it sent."""
    server.seen.clear()
    kept = KeptAnswers(server.checker, CLAIMS, AUTO, cache)
    kept.try_out(None)
    labels = {answer.label for answer in kept.ask_all(None)}
    kept.finish()
    return labels, sum(len(request.body["instances"]) for request in server.seen)


def support(body):
    return predictions(["SUPPORTS"] * len(body["instances"]))


@pytest.mark.parametrize(("mended", "expected"), [(refute, ({"REFUTES"}, 2 + 35)), (support, ({"SUPPORTS"}, 2 + 100))])
def test_answers_outlive_a_failure_unless_the_checker_has_changed(server, tmp_path, mended, expected):
    server.answer = lambda body: refute(body) if len(server.seen) <= 3 else Reply(500)
    with pytest.raises(UserError, match="so far are kept"):
        scored(server, tmp_path)
    server.answer = mended
    assert scored(server, tmp_path) == expected
    assert scored(server, tmp_path)[1] == 100  # a finished scoring keeps nothing of a server


def test_specs():
    assert read_specs(f"panel, {PANEL[1]},python:a.py:f,chat:m") == [*PANEL, "python:a.py:f", "chat:m"]
    for listed in ("bert", "http://ann:hunter2@127.0.0.1/predict"):
        with pytest.raises(UserError, match="--checker") as error:
            read_specs(listed)
        assert "hunter2" not in str(error.value)
