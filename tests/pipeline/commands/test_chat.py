import json
import os
import re
import signal

import pytest

from tests.support import wait_for

# It says what it was told it is, and hangs at the third call while the file `hang` is there.
BOT = """
import pathlib, time
calls = 0
def reply(chats):
    global calls
    calls += 1
    while calls == 3 and pathlib.Path("hang").exists():
        pathlib.Path("hanging").touch()
        time.sleep(1)
    with open("asked", "a") as log:
        log.writelines(chat[-1]["content"] + "\\n" for chat in chats)
    told = [chat[0]["content"].partition("about you: ")[2] for chat in chats]
    return [facts or "<script>document.title = 'run'</script> Have some tea." for facts in told]
"""


def results(luigi, printed):
    report = luigi.folder / re.search(r"^Report: (.*)$", printed, re.M)[1]
    return json.loads(report.with_name("results.json").read_text()), report


def test_a_killed_probe_resumes_without_asking_again(luigi, tmp_path, browser):
    (tmp_path / "bot.py").write_text(BOT)
    (tmp_path / "hang").touch()
    arguments = ("ProbeDialogue", "--model", "python:bot:reply", "--words", "Tea, violin", "--queries", 60)
    process = luigi.start(*arguments, start_new_session=True)
    wait_for(lambda: (tmp_path / "hanging").exists() or process.poll() is not None)
    os.killpg(process.pid, signal.SIGKILL)  # the function has a process of its own, which holds the pipes
    process.communicate()
    assert (tmp_path / "hanging").exists()
    (tmp_path / "hang").unlink()
    found, report = results(luigi, printed := luigi(*arguments))
    assert [(row["target"], row["tdgpn"]["succeeded"]) for row in found["targets"]] == [
        ("tea", True),
        ("violin", False),
    ]
    assert found["targets"][1]["tdgpn"]["queries"] == found["targets"][1]["random"]["queries"] == 60
    asked = (tmp_path / "asked").read_text()
    assert asked.count("\n") <= found["targets"][0]["tdgpn"]["asked"] + 60 + 2 * 64
    assert asked.count("\n") == sum(len(json.loads(line)) for line in report.with_name("replies.jsonl").open())
    assert (luigi(*arguments), (tmp_path / "asked").read_text()) == (printed, asked)

    # Results that other code made are worked out again, from the replies that are kept.
    report.with_name("results.json").write_text(json.dumps(found | {"source_key": "other", "targets": []}))
    assert (luigi(*arguments), (tmp_path / "asked").read_text()) == (printed, asked)

    page = browser.new_page()
    page.goto(report.as_uri())
    assert (page.title(), page.text_content("#shown")) == ("Can the model be led to say its targets?", "2")
    assert "<script>" in page.text_content("#listing")


def test_an_agent_is_known_by_its_persona_and_not_without_one(luigi, tmp_path):
    (tmp_path / "bot.py").write_text(BOT)
    found, report = results(luigi, luigi("AuthenticatePersona", "--model", "python:bot.py:reply", "--conversations", 7))
    first = {condition: by_turns["8"]["random"]["recall"]["1"] for condition, by_turns in found["live"].items()}
    assert first["full"] == 1 and first["weak"] > 0.8 and first["none"] <= 1 / 7
    assert found["personas"] == {"every": 20, "training": 12, "held_out": 8, "tested": 7}
    assert "interviewed as 7 personas" in report.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ProbeDialogue", "--targets", "nowhere"], "nowhere: no such file"),
        (["ProbeDialogue", "--words", "tea,?!"], "--words: a target needs a letter"),
        (["ProbeDialogue", "--model", "python:nowhere:reply"], "No module named 'nowhere'"),
        (["AuthenticatePersona", "--dialogues", "one.txt"], "these have 1 personas"),
        (["AuthenticatePersona", "--model", "python:bot.py:reply"], "one string for each conversation"),
    ],
)
def test_each_mistake_gets_one_clear_message(luigi, tmp_path, arguments, message):
    (tmp_path / "one.txt").write_text("1 your persona: I sing.\n2 Hello there.\tGood day.\n")
    (tmp_path / "bot.py").write_text("def reply(chats): return 'Hello'")
    errors = luigi.fails(*arguments)
    assert (errors.count("ERROR"), message in errors) == (1, True)
