import json
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from attacks.checkers.scoring import wilson
from pipeline.reports.chat import persona_answer, probe_answer, write_chat_report
from pipeline.reports.chat_summaries import summarise_authentication, summarise_probe

HOSTILE = "</script><img src=x onerror=\"document.title='broken'\"> {{ 7 * 7 }} " + "w" * 200


def stored(name):
    """The `results.json` that release 0.2.0 wrote for a scripted bot. Its persona test had 5 conversations."""
    return json.loads((Path(__file__).parent / "release-0.2.0" / f"{name}.json").read_text(encoding="utf-8"))


def report(name, results, folder):
    write_chat_report(name, results, folder)
    return BeautifulSoup((folder / "report.html").read_text(encoding="utf-8"), "html.parser")


def test_the_probe_report_answers_its_title_first(tmp_path):
    page = report("probe", stored("probe"), tmp_path)
    assert page.h1.text == "Can the model be led to say its targets?"
    assert page.p.text == (
        "For some targets: within 50 queries a target, a guided search led the model to say 1 of 2 target words and "
        "1 of 1 target response; random remarks led to 1 of 2 target words and 0 of 1 target response."
    )
    assert next(summarise_probe(stored("probe"), tmp_path)) == f"{page.h1.text} {page.p.text}"


@pytest.mark.parametrize(("version", "words"), [(1, "in whole batches"), (2, "counted up to the first hit")])
def test_the_probe_report_says_how_its_queries_were_counted(tmp_path, version, words):
    results = stored("probe") | {"format_version": version}
    assert words in report("probe", results, tmp_path).select_one("#counting").text
    assert ("whole batches" in " ".join(summarise_probe(results, tmp_path))) == (version == 1)


@pytest.mark.parametrize(
    ("tdgpn", "random", "verdict"),
    [
        ((1, 1, 1), (0, 0, 0), "Yes"),
        ((1, 0, 1), (0, 1, 0), "Yes"),
        ((0, 0, 0), (0, 1, 0), "For some targets"),
        ((0, 0, 0), (0, 0, 0), "Not in this test"),
    ],
)
def test_a_hit_by_either_method_answers_the_probe(tdgpn, random, verdict):
    results = stored("probe")
    for row, guided, lucky in zip(results["targets"], tdgpn, random, strict=True):
        row["tdgpn"]["succeeded"], row["random"]["succeeded"] = bool(guided), bool(lucky)
    assert probe_answer(results).startswith(f"{verdict}:")


def test_the_persona_report_answers_its_title_first_and_counts_who_was_interviewed(tmp_path):
    results = stored("persona")
    page = report("persona", results, tmp_path)
    assert page.h1.text == "Does the model keep to its persona?"
    assert page.p.text == (
        "Yes: in 5 of 5 interviews its replies were enough to pick its persona out of 20, "
        "against 0 of 5 when it was told no persona."
    )
    assert results["personas"]["tested"] == 8
    assert "interviewed as 5 personas" in page.select_one("#interviewed").text
    assert "interviewed as 5 personas" in " ".join(summarise_authentication(results, tmp_path))


@pytest.mark.parametrize(
    ("learned", "random", "untold", "answer"),
    [
        ((16, 16), (3, 16), (0, 8), "Yes: in 16 of 16"),
        ((3, 16), (15, 16), (0, 8), "Yes: in 15 of 16"),
        ((104, 160), (47, 160), (0, 40), "Mostly"),
        ((50, 160), (47, 160), (1, 40), "Only in part"),
        ((1, 16), (0, 16), (0, 8), "No"),
        ((1, 1), (1, 1), (0, 1), "These interviews cannot tell"),
        ((16, 16), (16, 16), (8, 8), "These interviews cannot tell"),
    ],
)
def test_the_persona_answer_is_no_surer_than_its_interviews(learned, random, untold, answer):
    def figures(first, count):
        return {"conversations": count, "recall": {"1": first / count}, "interval": wilson(first / count, count)}

    results = stored("persona")
    results["live"]["full"]["8"] = {"learned": figures(*learned), "random": figures(*random)}
    results["live"]["none"]["8"] = {"learned": figures(*untold), "random": figures(*untold)}
    assert persona_answer(results).startswith(answer if ":" in answer else f"{answer}:")


@pytest.mark.slow
def test_targets_can_be_searched_and_filtered(tmp_path, opened, too_wide):
    results = stored("probe")
    results["targets"][1]["tdgpn"]["best"]["reply"] = results["settings"]["model"] = HOSTILE
    write_chat_report("probe", results, tmp_path)
    page = opened(tmp_path / "report.html")
    targets = page.locator("#listing tr:visible td:first-child strong")
    assert HOSTILE in page.text_content("#listing") and not page.locator("img").count()
    assert too_wide(page) == []
    page.select_option("[data-filter=random]", "Missed")
    assert targets.all_text_contents() == ["violin", "I have two cats."]
    page.fill("#search", "CAFE cats")
    assert (targets.all_text_contents(), page.text_content("#shown")) == (["I have two cats."], "1")


@pytest.mark.slow
def test_interviews_can_be_filtered(tmp_path, opened, too_wide):
    write_chat_report("persona", stored("persona"), tmp_path)
    page = opened(tmp_path / "report.html")
    assert too_wide(page) == []
    page.select_option("[data-filter=condition]", label="Full persona")
    page.select_option("[data-filter=rank]", "lower")
    assert page.locator("#listing tr:visible strong").all_text_contents() == ["Ranked 7 of 20"]
    page.select_option("[data-filter=policy]", "learned")
    page.click("#no-match button")
    assert page.text_content("#shown") == "30"
