import json

import pytest

from annotation.batches import batch_rows, write_batch, write_review_batch
from data.claims import Claim
from data.index.retrieval import Retriever
from data.index.search import Search, build_search
from tests.support import Annotator, jsonl, rows

HOSTILE = "Paris </script><img src=x onerror=\"document.title='broken'\"> <!-- is &amp; a {{ city }}."
TEXTS = ("Paris is in Peru.", "Marie Curie met Newton and Darwin in London and in Vienna.", HOSTILE)
CLAIMS = [Claim(text, "gem-support", "Paris", label="SUPPORTS") for text in TEXTS]


@pytest.fixture
def batch(tmp_path, retriever):
    made = batch_rows(CLAIMS, retriever)
    for name in ("batch-001", "batch-002"):
        write_batch(tmp_path, name, made, retriever.corpus)
    return made


@pytest.fixture(scope="module")
def profiles(browser):
    """Two browsers with their own storage. Starting one is slow, and each test has pages of its own."""
    contexts = [browser.new_context(), browser.new_context()]
    yield contexts
    for context in contexts:
        context.close()


@pytest.fixture
def context(profiles):
    yield profiles[0]
    for page in (page for context in profiles for page in context.pages):
        page.evaluate("localStorage.clear()")
        page.close()


@pytest.fixture
def ann(context, batch, tmp_path):
    return Annotator(context, tmp_path / "batch-001.html", "Ann")


def said(path):
    return [(row["label"], row["evidence"], row["note"]) for row in rows(path)]


def opens(annotator, path, expected):
    annotator.page.set_input_files("#file", path)
    annotator.page.wait_for_selector(f"#status:has-text({json.dumps(expected)})")


def test_keys_label_skip_undo_and_clear(ann, batch, tmp_path):
    ann.press("s")
    assert "needs evidence" in ann.reads("status")
    ann.press("1", "3", "2", "3", "m", *"no", "Enter", "r", "ArrowRight", "l", "u", "n")
    assert ann.reads("claim") == batch[1].text
    evidence = [[found.page, found.line] for found in batch[0].candidates[:2]]
    ann.press("1", "s", "1")
    assert "2 labelled" in ann.reads("progress")
    assert said(ann.save(tmp_path)) == [("REFUTES", evidence, "no"), ("NOT ENOUGH INFO", [], "")]
    ann.press("ArrowRight", "c")
    assert [row.get("withdrawn") for row in rows(ann.save(tmp_path))] == [None, True]
    assert [url for url in ann.requests if not url.startswith(("file:", "blob:"))] == []


def test_keys_work_on_other_keyboards(ann, batch, tmp_path):
    # AZERTY's unshifted 1, its comma where QWERTY has M, and Russian's letter on S.
    for key, code in [("&", "Digit1"), (",", "KeyM"), ("ы", "KeyS")]:
        ann.page.dispatch_event("body", "keydown", {"key": key, "code": code})
    first = batch[0].candidates[0]
    assert said(ann.save(tmp_path)) == [("SUPPORTS", [[first.page, first.line]], "")]


def test_a_double_click_labels_one_claim_and_typed_evidence_is_never_dropped(ann, tmp_path):
    ann.page.dblclick("[data-key=n]")
    assert "Claim 2 of 3 · 1 labelled" in ann.reads("progress")
    for page, line, message in [("paris", "", "both a page and a line"), ("paris", "77", "no sentence at line 77")]:
        ann.page.fill("#page", page)
        ann.page.fill("#line", line)
        ann.page.click("#skip")
        assert message in ann.reads("status")
    ann.page.fill("#line", "3")
    ann.press("Enter", "e", *"Oz", "Tab", "4")
    ann.page.click("[data-key=s]")
    assert said(ann.save(tmp_path))[1] == ("SUPPORTS", [["Paris", 3], ["Oz", 4]], "")


def test_search_says_what_it_leaves_out_and_escape_ends_it(context, retriever, tmp_path):
    claims = [Claim(retriever.corpus.at(n).sentences[0].text, "gem") for n in range(0, 200, 10)]
    ann = Annotator(context, write_review_batch(tmp_path, "many", claims, retriever), "Ann")
    sentences = ann.page.locator("#articles .sentence")
    own = sentences.count()
    ann.press("/", "e")
    assert (sentences.count(), ann.reads("found")[:15]) == (150, "Showing 150 of ")
    ann.page.click("#more")
    assert sentences.count() > 150
    sentences.last.click()
    assert ann.page.locator("#candidates [aria-pressed=true]").count() == 1
    ann.press("/", "Escape")
    assert (sentences.count(), ann.reads("found")) == (own, "")


def test_the_page_asks_who_is_there_and_shows_nobody_elses_answers(ann, context, tmp_path):
    ann.press("n", "2", "m", *"mine")
    ann.page.reload()
    assert not ann.page.is_visible("#claim")
    ann.page.click("text=Go on as Ann")
    assert ("Claim 2 of 3 · 1 labelled" in ann.reads("progress"), ann.page.input_value("#note")) == (True, "mine")
    ann.page.click("#who")
    ann.press("Escape", "Escape", "n")
    assert ann.page.locator("[aria-pressed=true], #strip [data-label^=N]").count() == 0
    assert (ann.page.input_value("#note"), ann.page.is_visible("#name")) == ("", True)
    ann.page.fill("#name", "Bob")
    ann.press("Enter")
    assert "0 labelled" in ann.reads("progress")
    assert "0 labelled" in Annotator(context, tmp_path / "batch-002.html", "Ann").reads("progress")


def test_two_tabs_do_not_erase_each_other(ann, context, tmp_path):
    other = Annotator(context, tmp_path / "batch-001.html", " ann")
    other.press("m", *"new", "Enter", "ArrowRight", "l")
    ann.page.wait_for_selector("#progress:has-text('1 labelled')")
    ann.press("m", "End", *"er", "Enter", "n")
    assert said(ann.save(tmp_path)) == [("NOT ENOUGH INFO", [], "newer"), ("LANGUAGE ERROR", [], "")]


def test_a_saved_file_carries_corrections_and_drafts_to_another_browser(ann, profiles, tmp_path):
    ann.press("n", "n")
    first = ann.save(tmp_path / "first")
    elsewhere = Annotator(profiles[1], tmp_path / "batch-001.html", "Ann")
    opens(elsewhere, first, "Took 2 answers")
    elsewhere.press("l", "1", "m", *"look again", "Enter", "ArrowLeft", "c")
    second = elsewhere.save(tmp_path / "second")
    opens(ann, second, "Took 3 answers")
    opens(ann, first, "Kept 2 later answers")
    assert rows(ann.save(tmp_path)) == rows(second)
    assert (ann.page.input_value("#note"), ann.page.locator("#candidates [aria-pressed=true]").count()) == (
        "look again",
        1,
    )


def test_other_files_are_explained(ann, batch, tmp_path):
    ann.press("n")
    ann.page.on("dialog", lambda dialog: dialog.accept())
    row = {"claim_id": batch[0].claim_id, "annotator": "Ann", "label": "LANGUAGE ERROR", "evidence": [], "note": ""}
    for change, expected in [
        ({"annotator": "Bob"}, "answers by Bob, and you are Ann"),
        ({"claim_id": "0" * 12}, "1 claim of another batch"),
        ({"evidence": [7]}, "not a file that this page saved"),
        ({}, "Took 1 answer"),  # with no time, as release 0.2.0 saved them
    ]:
        (tmp_path / "saved.jsonl").write_text(jsonl(row | change))
        opens(ann, tmp_path / "saved.jsonl", expected)
    assert said(ann.save(tmp_path)) == [("LANGUAGE ERROR", [], "")]


def test_the_page_says_when_the_browser_keeps_nothing(ann, tmp_path):
    ann.page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    ann.press("n")
    assert "not keeping your work" in ann.reads("status")
    assert len(rows(ann.save(tmp_path))) == 1


def test_a_claim_stays_text_in_the_page(ann, batch):
    ann.press(*["ArrowRight"] * [row.text for row in batch].index(HOSTILE))
    assert ann.reads("claim") == HOSTILE
    assert (ann.page.locator("img").count(), ann.errors) == (0, [])


def test_the_page_fits_phones_tablets_and_low_laptops(ann):
    unhidden = """candidate => {
        const { left, top, bottom } = candidate.getBoundingClientRect();
        return [top + 3, bottom - 3].every((y) => candidate.contains(document.elementFromPoint(left + 20, y)));
    }"""
    candidates = ann.page.locator("#candidates .sentence")
    for width, height, fitting in [(390, 760, 2), (820, 1100, 10), (1366, 625, 7)]:
        ann.page.set_viewport_size({"width": width, "height": height})
        ann.press("ArrowRight", "ArrowLeft")
        assert ann.page.evaluate("document.documentElement.scrollWidth") <= width
        assert ann.page.locator("#note").bounding_box()["width"] > 200
        assert sum(candidate.evaluate(unhidden) for candidate in candidates.all()) >= fitting
        for key, candidate in [("0", candidates.last), ("1", candidates.first)]:
            ann.press(key)
            assert candidate.evaluate(unhidden)


def test_a_dispute_is_decided_together_on_peoples_own_documents(context, indexed, tmp_path):
    for folder, days in [("hr", 25), ("old", 20)]:
        (tmp_path / "docs" / folder).mkdir(parents=True)
        filler = " ".join(f"Rule number {n} applies to everyone." for n in range(70))
        text = f"# Leave\n\n{filler}\n\n## Holidays\n\nStaff get {days} days of holiday a year.\n"
        (tmp_path / "docs" / folder / "leave.md").write_text(text)
    corpus = indexed(tmp_path / "docs")
    build_search(corpus, tmp_path / "search")
    claim, retriever = Claim("Staff get 25 days of holiday.", "gem"), Retriever(corpus, Search(tmp_path / "search"))
    both = Annotator(context, write_review_batch(tmp_path, "disputed", [claim], retriever), "Ann")
    both.page.click("#who")
    assert "To decide together" in both.reads("welcome") and "Work alone" not in both.reads("welcome")
    both.page.fill("#name", "Ann")
    both.page.fill("#partner", "Bob")
    both.press("Enter", "1")
    assert 'hr/leave.md, under "Holidays"' in both.page.text_content("#candidates .sentence")
    assert both.page.evaluate("document.getElementById('articles').scrollTop") > 0
    both.page.locator("#articles summary").last.click()
    assert both.page.locator("#articles .sentence").count() == 2 * 71
    assert "25 days" in both.page.text_content("#articles [aria-pressed=true]")
    both.press("e", *"Leave", "Tab", "0", "Enter")
    assert "Several documents" in both.reads("status")
    both.page.fill("#page", "old/leave.md")
    both.press("Enter", "s")
    (row,) = rows(both.save(tmp_path))
    assert (row["annotator"], bool(row["sent_out"])) == ("Ann + Bob", True)
    assert [corpus[page].source for page, _ in row["evidence"]] == ["hr/leave.md", "old/leave.md"]
