from collections import Counter
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from annotation.collection import collect
from annotation.intake import Given
from attacks.catalogue import ATTACKS
from data.claims import Claim, Edit, write_claims
from data.runs import Run
from pipeline.reports.glossary import GLOSSARY
from pipeline.reports.run import write_report
from pipeline.reports.summaries import summarise_run
from tests.support import jsonl, make_run

HOSTILE = "Paris </script><img src=x onerror=\"document.title='broken'\"> <!-- &amp; {{ 7 * 7 }} " + "w" * 150
PROPOSED = {"wiki_a": "Marie_Curie", "label_source": "model", "evidence": ((("Marie_Curie", 1),),)}


def edited(original, old, new, set_id):
    edit = Edit(old, new, "entity", original)
    return Claim(original.replace(old, new), "gem-edit", label="REFUTES", set_id=set_id, edit=edit, **PROPOSED)


TRUE = Claim("Marie Curie was born in Warsaw.", "gem-support", label="SUPPORTS", set_id="born", **PROPOSED)
EDIT = edited(TRUE.text, "Warsaw", "Łódź", "born")
LONE_EDIT = edited("Marie Curie studied in Paris.", "Paris", "Tromsø", "studied")
QUOTED = Claim("Paris calls O’Neill’s café “the Cold Port”.", "gem", "Paris", "France", "Zebra.", ("Cold Port", "tram"))
BUILT = Claim(
    "Paris isn't in Peru.",
    "negation",
    "Paris",
    label="SUPPORTS",
    label_source="construction",
    evidence=((("Paris", 0),),),
)
CLAIMS = [EDIT, QUOTED, TRUE, LONE_EDIT, BUILT, Claim(HOSTILE, "gem", "No_such_page", context=HOSTILE)]


def with_rejects(run, rejects):
    write_claims(run.folder / "rejected.jsonl", rejects)
    reasons = dict(Counter(claim.reason for claim in rejects))
    counts = run.record.counts | {"rejected": reasons, "candidates": len(run.claims) + len(rejects)}
    run.describe(replace(run.record, counts=counts))
    return Run(run.folder)


def vote(runs, retriever, name, *answers):
    rows = (
        {"claim_id": claim.id, "annotator": name, "label": label, "evidence": evidence, "note": note}
        for claim, label, evidence, note in answers
    )
    path = runs[-1].folder.parent / f"{name}.jsonl"
    path.write_text(jsonl(*rows), encoding="utf-8")
    collect(runs, [Given(path)], retriever)


@pytest.fixture
def run(tmp_path):
    return make_run(tmp_path / "run", CLAIMS)


@pytest.fixture
def labelled(run, retriever):
    agreed = (LONE_EDIT, "NOT ENOUGH INFO", [], "")
    vote([run], retriever, "ann", agreed, (EDIT, "REFUTES", [["Marie_Curie", 0]], HOSTILE))
    vote([run], retriever, "bob", agreed, (EDIT, "NOT ENOUGH INFO", [], ""), (QUOTED, "SUPPORTS", [], ""))
    return run


@pytest.fixture
def report(sample):
    def written(run, joined=()):
        write_report(run, "test", sample, joined)
        return BeautifulSoup((run.folder / "report.html").read_text(encoding="utf-8"), "html.parser")

    return written


def text(element):
    return " ".join(element.get_text(" ").split())


def row_of(page, claim):
    return page.find("code", string=claim.id).find_parent("article")


def label_counts(page):
    rows = page.select("#labels tr")[1:]
    return {text(row.td): [text(cell) for cell in row.select(".number")] for row in rows}


REJECTS = [
    *(Claim(f"Paris {n}", "gem", "Paris", reason="no_final_dot") for n in range(4)),
    Claim("Vienna", "gem-support", "Vienna", reason="no_final_dot"),
    Claim(HOSTILE, "gem", reason="from_another_release"),
    Claim("An insult.", "gem", reason="toxic"),
    *(Claim(f"Fine {n}.", "gem", reason="not_best") for n in range(6)),
    Claim("Late.", "gem", reason="surplus"),
]


def test_each_reason_has_plain_words_a_base_and_varied_examples(run, report):
    page = report(with_rejects(run, REJECTS))
    words, counts, _ = map(text, page.select("[data-reason=no_final_dot] td"))
    assert words == "Does not end with a full stop no_final_dot"
    assert counts == "5 of 20 (25.0%) gem 4 of 15, gem-support 1 of 2"
    examples = [text(item) for item in page.select("[data-reason=no_final_dot] li")]
    assert examples == ["Paris 0 (Paris)", "Vienna (Vienna)", "Paris 1 (Paris)"]
    assert text(page.select_one("[data-reason=from_another_release]")).startswith("from another release")
    assert page.select_one("[data-reason=toxic] li").find_parent("details")


def test_spare_candidates_are_not_rejections(run, report):
    run = with_rejects(run, REJECTS)
    page, printed = report(run), summarise_run(run)
    assert [row["data-reason"] for row in page.select("#spare [data-reason]")] == ["not_best", "surplus"]
    assert len(page.select("#rejected [data-reason]")) == 3
    assert "20 candidates: filters rejected 7, and 7 more were not needed" in text(page.p)
    assert "Of 20 candidates, 7 were not needed and filters rejected 7" in printed
    assert "5: Does not end with a full stop" in printed and "not_best" not in printed


def test_the_counts_outlive_the_file_of_rejects(run, report):
    run = with_rejects(run, REJECTS)
    (run.folder / "rejected.jsonl").unlink()
    assert "5 of 20" in text(report(run).select_one("[data-reason=no_final_dot]"))


def test_a_run_that_kept_nothing_still_says_why(tmp_path, report):
    page = report(with_rejects(make_run(tmp_path, []), REJECTS[:1]))
    assert text(page.select_one("#rejected h2")) == "Rejected by a filter: 1 of this run's 1 candidate"


def test_an_aimed_runs_figures_and_lost_links_are_in_plain_words(run, report):
    counts = run.record.counts | {"search": {"queries": 1200}, "pairs_lost": {"list_page": 3, "unheard_of": 1}}
    run.describe(replace(run.record, counts=counts))
    page = report(Run(run.folder))
    assert text(page.select_one("#aimed")) == "Claims put to the checkers 1,200"
    assert text(page.select_one("#pairs table")) == (
        "Links to a list or a disambiguation page list_page 3 of 4 unheard of unheard_of 1 of 4"
    )


def test_every_attack_has_plain_words():
    assert set(ATTACKS) <= GLOSSARY["attack"].keys()


def test_a_claim_shows_its_id_articles_evidence_and_targets(run, report, sample):
    page = report(run)
    assert f"Proposed evidence {sample['Marie_Curie'].line(1)}" in text(row_of(page, TRUE))
    assert f"Evidence {sample['Paris'].line(0)} (Paris, line 0)" in text(row_of(page, BUILT))
    quoted = row_of(page, QUOTED)
    assert [mark.text for mark in quoted.select("mark")] == ["Cold Port"]
    assert "Wiki-A: Paris Wiki-B: France" in text(quoted)
    assert "Zebra. Target words that it left out: tram" in text(quoted)
    assert "cover the 1 claim that had any, of the 6 claims" in text(page.select_one("#figure"))


def test_a_documents_evidence_names_its_file_and_heading(tmp_path, indexed):
    (tmp_path / "hr").mkdir()
    (tmp_path / "hr" / "leave.md").write_text("# Time off\n\n## Sick leave\n\nStaff get ten days of sick leave.\n")
    (article,) = corpus = indexed(tmp_path / "hr")
    claim = replace(TRUE, wiki_a=article.id, evidence=(((article.id, article.sentences[0].line),),))
    write_report(make_run(tmp_path, [claim]), "test", corpus)
    row = text(BeautifulSoup((tmp_path / "report.html").read_text(encoding="utf-8"), "html.parser").article)
    assert "Wiki-A: Time off (leave.md)" in row
    assert 'Staff get ten days of sick leave. (leave.md, under "Sick leave", line' in row


def test_annotators_labels_replace_proposals_and_each_claim_counts_once(labelled, report):
    page = report(labelled)
    assert label_counts(page) == {
        "SUPPORTS": ["1", "1", "1", "3"],
        "NOT ENOUGH INFO": ["1", "0", "0", "1"],
        "Disputed": ["", "", "", "1"],
        "No label yet": ["", "", "", "1"],
    }
    assert " ".join(page.select_one("#progress").text.split()) == (
        "Annotators were given 5 claims: all but the templates'. "
        "Settled: 2 (1 by agreeing votes, 1 by a single vote). "
        "Disputed: 1. With no vote: 2. Settled but lacking evidence: 1."
    )
    assert "50.0% of the 2 claims" in text(page.select_one("#agreement"))
    assert "NOT ENOUGH INFO by agreeing votes A model proposed REFUTES" in text(row_of(page, LONE_EDIT))
    assert "Lacks evidence" in text(row_of(page, QUOTED))


def test_a_dispute_shows_each_vote_with_its_evidence(labelled, report, sample):
    disputed = row_of(report(labelled), EDIT)
    assert [text(found) for found in disputed.select(".vote")] == [
        f"ann: REFUTES, {HOSTILE} {sample['Marie_Curie'].line(0)} (Marie Curie, line 0)",
        "bob: NOT ENOUGH INFO",
    ]
    assert (text(disputed.select_one(".badge")), disputed.select(".evidence")) == ("Disputed", [])


def test_the_report_says_which_claims_are_another_runs(run, tmp_path, report, retriever):
    extra = Claim("Vienna is a port.", "gem", "Vienna")
    other = make_run(tmp_path / "earlier", [TRUE, extra])
    vote([other, run], retriever, "ann", (extra, "NOT ENOUGH INFO", [], ""))
    page = report(run, [other])
    assert "All 7 claims listed below: this run's 6, and 1 more from earlier" in text(page.select_one("#labels"))
    assert sum(int(counts[-1]) for counts in label_counts(page).values()) == len(page.select(".row")) == 7
    assert "From run earlier" in text(row_of(page, extra)) and "From run" not in text(row_of(page, TRUE))


@pytest.fixture
def page(labelled, report, opened):
    report(with_rejects(labelled, REJECTS))
    return opened(labelled.folder / "report.html")


def shown(page):
    claims = page.locator(".row:not([hidden]) .claim").all_text_contents()
    assert page.text_content("#shown") == str(len(claims))
    return claims


@pytest.mark.slow
def test_search_ignores_accents_case_and_the_style_of_quotes(page):
    searches = {
        "lodz": [EDIT],
        "TROMSO": [LONE_EDIT],
        "o'neill's CAFE\u0301": [QUOTED],
        '"the cold port"': [QUOTED],
        "«port» ``oneill''": [QUOTED],
        "isn’t": [BUILT],
        "Pérú": [BUILT],
        f" {TRUE.id} ": [TRUE],
        "gem–edit": [EDIT, LONE_EDIT],
        "france cafe": [QUOTED],
        "zebra": [],  # only in a folded passage
        "wiki-a": [],  # only in captions
        ".*": [],
    }
    for typed, claims in searches.items():
        page.fill("#search", typed)
        assert shown(page) == [claim.text for claim in claims], typed
    page.click("#no-match button")
    assert (len(shown(page)), page.is_visible("#no-match")) == (6, False)


@pytest.mark.slow
def test_filters_combine_and_each_count_leads_to_its_claims(page):
    page.select_option("[data-filter=label]", "SUPPORTS")
    assert shown(page) == [TRUE.text, QUOTED.text, BUILT.text]
    page.select_option("[data-filter=attack]", "gem")  # and not gem-support
    assert shown(page) == [QUOTED.text]
    page.fill("#search", "peru")
    assert shown(page) == []
    counts = page.locator(".columns [data-show]").all()
    assert len(counts) == 13
    for count in counts:
        count.click()
        assert len(shown(page)) == int(count.text_content())
    page.click("text=Disputes (1)")
    assert shown(page) == [EDIT.text]


@pytest.mark.slow
def test_an_edit_always_has_its_true_claim_beside_it(page):
    page.add_style_tag(content=".row { content-visibility: visible; }")
    originals = page.locator(".original:visible")
    assert shown(page)[:2] == [TRUE.text, EDIT.text]
    assert originals.all_text_contents() == [f"True claim: {LONE_EDIT.edit.original}"]
    page.select_option("[data-filter=attack]", "gem-edit")
    assert originals.all_text_contents() == [f"True claim: {claim.edit.original}" for claim in (EDIT, LONE_EDIT)]


@pytest.mark.slow
def test_any_text_stays_text_and_fits_the_screen(page, too_wide):
    assert HOSTILE in shown(page)
    assert (page.locator("img").count(), page.title()) == (0, "Run test")
    assert too_wide(page) == []
