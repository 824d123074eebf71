from attacks.checkers.answers import Answer
from attacks.checkers.gold import Gold
from attacks.checkers.outcomes import outcomes_of
from attacks.checkers.scoring import score
from data.claims import NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Claim, Edit
from pipeline.reports.scores import edit_parts, weakest, write_scores

TRUE = "Marie Curie was born in Warsaw."
EVIDENCE = ((("Marie_Curie", 1),),)
CLAIMS = [
    Claim(TRUE, "gem-support", label=SUPPORTS, evidence=EVIDENCE),
    Claim(
        "Marie Curie was born in Paris.",
        "gem-edit",
        label=REFUTES,
        evidence=EVIDENCE,
        edit=Edit("Warsaw", "Paris", "name", TRUE),
    ),
    Claim("<img src=x onerror=fail()> supports " + "x" * 90, "gem", context="<b>Text</b>", label=NOT_ENOUGH_INFO),
    Claim("A proposal.", "gem", context="Its document.", label=REFUTES, label_source="model"),
]
GOLD = [Gold(claim, "") for claim in CLAIMS]
OUTCOMES = {
    name: outcomes_of(GOLD, [Answer(label)] * 4)
    for name, label in [("python:some/folder/mine.py:believe", SUPPORTS), ("nli:owner/deny", REFUTES)]
}


def test_an_edit_is_marked_where_it_was_made():
    claim = Claim("In 1,911 it won 2 of 2.", "", edit=Edit("1", "2", "number", "In 1,911 it won 1 of 2."))
    assert edit_parts(claim) == [("In 1,911 it won", "", ""), ("", " 1", " 2"), (" of 2.", "", "")]


def test_many_misses_outrank_a_single_one():
    gold = [Gold(Claim(str(n), "common" if n else "rare", label=REFUTES), "") for n in range(41)]
    found = weakest(outcomes_of(gold, [Answer(SUPPORTS if n <= 30 else REFUTES) for n in range(41)]), confirmed=True)
    assert [(weak.kind, weak.wrong, weak.claims) for weak in found] == [("common", 30, 40), ("rare", 1, 1)]


def test_the_page(tmp_path, sample, opened, too_wide):
    scores = score(GOLD, OUTCOMES) | {"claims_file": "claims.jsonl", "left_out": {}, "notes": []}
    write_scores(tmp_path, scores, GOLD, OUTCOMES, sample)
    page = opened(tmp_path / "report.html")
    assert page.locator("#confirmed .rate strong").all_inner_texts() == ["100.0%", "0.0%", "0.0%", "100.0%"]

    def shown(**filters):
        for name, value in filters.items():
            page.select_option(f"[data-filter={name}]", value)
        assert page.inner_text("#shown") == str(count := page.locator(".break:visible").count())
        return count

    assert [shown(), shown(checker="deny"), shown(mistake="false_accept"), shown(checker="")] == [4, 2, 0, 3]
    assert shown(status="unconfirmed") == 1
    page.click("#confirmed a:has-text('gem-edit (name)')")
    assert shown() == 1
    edited = page.locator(".break:visible")
    assert (edited.locator("del").text_content(), edited.locator("ins").text_content()) == ("Warsaw", "Paris")
    assert sample["Marie_Curie"].line(1) in edited.text_content()
    assert edited.locator("li strong").all_text_contents() == [SUPPORTS, REFUTES]
    page.click("text=Show all")
    assert page.locator("img, b").count() == 0
    assert too_wide(page) == []
