import threading
from pathlib import Path

import pytest
from hypothesis import given, strategies

from attacks.checkers import network
from attacks.checkers.answers import NO_ANSWER
from attacks.checkers.asking import KeptAnswers, ask, try_judge
from attacks.checkers.endpoint import without_thoughts
from attacks.checkers.replies import label_in
from attacks.checkers.specs import checker_key, open_checker
from data.claims import NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Claim
from data.errors import UserError
from data.yes_no import CHECKER_LABELS, NOT_SUPPORTED
from dialogue.agents import Agent, Query
from tests.servers import TRICKLE, Reply, completion, serving

KEY = "sk-secret-key"
CLAIMS = [Claim(f"Claim {number}.", "test", context="The document.") for number in range(20)]


@pytest.fixture
def server(monkeypatch):
    with serving(lambda _: completion("**Refutes**")) as served:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{served.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield served


REPLIES = {
    SUPPORTS: [
        "SUPPORTS",
        "Yes, it does.",
        "1",
        "**Answer:** Supported.",
        "<think>REFUTES? No.</think>\n\nSUPPORTS",
        "It could be NOT ENOUGH INFO</think>`SUPPORTS`",
        '```json\n{"label": "SUPPORTS", "reason": "Nothing refutes it."}\n```',
        "The claim is supported by the document.",
        "The document supports the claim.",
        'Based on the document, the claim "The answer is no." is true according to the document.',
        "Nothing is refuted, so the claim is true.",
    ],
    REFUTES: [
        "REFUTES - the document supports another year.",
        "It supports the first half.\n\n### Verdict\nREFUTES",
        "Answer: SUPPORTS\nWait, the year differs.\nFinal answer: $\\boxed{REFUTES}$",
        "<answer>refuted</answer>",
        "The years differ. REFUTES",
    ],
    NOT_ENOUGH_INFO: ["NOT_ENOUGH_INFO", "Not enough information.", "There is not enough information to say."],
    NOT_SUPPORTED: [
        "No.",
        "Not supported",
        "The claim is **not** supported by the document.",
        "The document does not support the claim.",
        "Partially supported.",
        '{"supported": false}',
    ],
    None: [
        "",
        "I'm sorry, I can't help with that.",
        "No information is missing.",
        "The claim is not refuted.",
        "Nothing in the document supports the claim.",
        "I cannot say whether the claim is supported.",
        "SUPPORTS\nREFUTES\nNOT ENOUGH INFO",
        "SUPPORTS, REFUTES or NOT ENOUGH INFO",
        "- SUPPORTS, if every part of the claim is stated",
        "1. The document gives a year.",
        "<think>SUPPORTS",
    ],
}


@pytest.mark.parametrize(("reply", "label"), [(reply, label) for label in REPLIES for reply in REPLIES[label]])
def test_replies_as_models_give_them(reply, label):
    assert label_in(without_thoughts(reply)) == label


@given(strategies.text(), strategies.sampled_from(CHECKER_LABELS))
def test_a_final_answer_decides_whatever_came_before(before, label):
    assert label_in(f"{before}\n\nFinal answer: {label}") == label


def test_several_requests_at_once_with_their_tokens(server):
    together = threading.Barrier(4, timeout=20)

    def answer(body):
        together.wait()
        return completion("SUPPORTS" if "Claim 3." in body["messages"][0]["content"] else "No")

    server.answer, checker = answer, open_checker("chat:org/model:8b+parallel=4")
    assert [index for index, a in enumerate(ask(checker, CLAIMS)) if a.label == SUPPORTS] == [3]
    assert checker.tokens == {"prompt": 200, "completion": 40}
    path, authorization, body = server.seen[0]
    assert (path, authorization, body["model"]) == ("/v1/chat/completions", f"Bearer {KEY}", "org/model:8b")
    assert "The document." in body["messages"][0]["content"]


def test_a_rate_limit_and_a_model_that_takes_no_temperature(server, answers, waits):
    server.replies += [Reply(429, "", {"Retry-After": "2.5"})] * 5 + [Reply(400, "Unsupported value: temperature")]
    assert answers("chat:m")[0].label == REFUTES
    assert waits == [2.5] * 5
    assert ["temperature" in request.body for request in server.seen[-2:]] == [True, False]


def test_the_users_prompt_is_filled_once_and_is_part_of_the_key(server, answers, tmp_path):
    Path("mine.txt").write_text('{document} | {claim} | {"label": 1}')
    answers("chat:m+prompt=mine.txt", "About {document}.", document="Of {claim}.")
    assert server.seen[0].body["messages"][0]["content"] == 'Of {claim}. | About {document}. | {"label": 1}'
    before = checker_key(["chat:m+prompt=mine.txt"], tmp_path)
    Path("mine.txt").write_text("Is it so? {claim}")
    assert checker_key(["chat:m+prompt=mine.txt"], tmp_path) != before
    Path("mine.txt").write_text("{doc} {claim}")
    with pytest.raises(UserError, match="{doc} would not be filled"):
        open_checker("chat:m+prompt=mine.txt")


def test_a_reply_without_a_label_is_never_a_break(server, answers):
    server.replies += [completion("Hmm."), completion("Yes"), completion(None), completion(None)]
    reminded, refused = answers("chat:m+parallel=1", "One.", "Two.")
    assert (reminded.label, refused.label, refused.doubt(SUPPORTS)) == (SUPPORTS, NO_ANSWER, 0)
    server.answer = lambda _: completion("Hmm.")
    with pytest.raises(UserError, match="replies name no label, such as 'Hmm.'"):
        ask(open_checker("chat:m"), CLAIMS)
    server.answer = lambda _: completion(None)
    with pytest.raises(UserError, match="The last was empty"):
        ask(open_checker("chat:m"), CLAIMS)


@pytest.mark.parametrize(("reply", "warned"), [("SUPPORTS", False), ("NOT ENOUGH INFO", True), ("Hmm.", True)])
def test_a_judge_that_fails_the_plainest_question_is_pointed_out(server, capsys, reply, warned):
    server.answer = lambda _: completion(reply)
    try_judge(open_checker("chat:m"))
    assert ("Its labels will replace ours" in capsys.readouterr().err) == warned


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([Reply(401, {"error": {"message": f"Bad key {KEY}"}})], "Check OPENAI_API_KEY"),
        ([Reply(307, "", {"Location": "/elsewhere"})], "HTTP 307"),
        ([Reply(200, "<html>")], "cannot be read"),
        ([Reply(200, {"error": KEY})], "no chat completion"),
        ([Reply(400, f"{KEY} exceeds the available context size")], "'A claim.' has a document of 13 characters"),
        ([TRICKLE] * 4, r"no whole reply.*try \+parallel=1"),
    ],
)
def test_a_failed_call_is_an_error_that_repeats_no_secret(server, answers, monkeypatch, replies, message):
    if replies[0] is TRICKLE:
        monkeypatch.setenv(network.TIMEOUT_VARIABLE, "0.1")
    server.replies += replies
    with pytest.raises(UserError, match=message) as error:
        answers("chat:m")
    assert KEY not in str(error.value)


def test_each_answer_is_kept_as_it_comes(server, tmp_path):
    server.answer = lambda body: Reply(403) if "Claim 9." in body["messages"][0]["content"] else completion("Yes")
    kept = KeptAnswers(open_checker("chat:m+parallel=3"), CLAIMS, "own", tmp_path)
    with pytest.raises(UserError, match="HTTP 403"):
        kept.ask_all(None)
    server.answer = lambda _: completion("Yes")
    assert len(kept.ask_all(None)) == len(server.seen) - 1 == 20


def test_a_dialogue_with_an_endpoint(server, tmp_path):
    server.answer = lambda body: completion(f"<think>Hm.</think> You said {body['messages'][-1]['content']}")
    queries = [Query(("hi",), "Be kind."), Query(("a", "b", "c"))]
    for _ in range(2):
        replies = Agent("chat:m", tmp_path / "replies.jsonl").ask(queries)
        assert [reply.text for reply in replies] == ["You said hi", "You said c"]
    assert len(server.seen) == 2
