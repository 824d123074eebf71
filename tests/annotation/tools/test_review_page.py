import pytest

from annotation.batches import batch_rows, write_batch
from data.claims import Claim
from tests.support import Annotator, rows

HOSTILE = "Paris </script><img src=x onerror=\"document.title='broken'\"> <!-- is &amp; a {{ city }}."
CLAIMS = [
    Claim(text, "gem-support", "Paris", label="SUPPORTS") for text in ("Paris is in Peru.", "Paris is old.", HOSTILE)
]


@pytest.fixture
def batch(tmp_path, retriever):
    made = batch_rows(CLAIMS, retriever)
    for name in ("batch-001", "batch-002"):
        write_batch(tmp_path, name, made, retriever.corpus)
    return made


@pytest.fixture
def context(browser):
    context = browser.new_context()
    context.set_default_timeout(20_000)
    yield context
    context.close()


@pytest.fixture
def ann(context, batch, tmp_path):
    return Annotator(context, tmp_path / "batch-001.html", "Ann")


def test_no_form_of_a_batch_gives_the_attack_away(batch, tmp_path):
    assert [set(row) for row in rows(tmp_path / "batch-001.jsonl")] == [{"claim_id", "text", "candidates"}] * 3
    assert not any("gem-support" in path.read_text(encoding="utf-8") for path in tmp_path.glob("batch-001.*"))


def test_keys_label_skip_and_undo(ann, batch, tmp_path):
    ann.press("s")
    assert "needs evidence" in ann.reads("status")
    assert "0 labelled" in ann.reads("progress")
    ann.press("1", "3", "2", "3", "m", *"no", "Enter", "r", "ArrowRight", "l", "u", "n")
    assert ann.reads("claim") == batch[1].text
    evidence = [[found.page, found.line] for found in batch[0].candidates[:2]]
    assert rows(ann.save(tmp_path)) == [
        {"claim_id": batch[0].claim_id, "annotator": "Ann", "label": "REFUTES", "evidence": evidence, "note": "no"},
        {"claim_id": batch[2].claim_id, "annotator": "Ann", "label": "NOT ENOUGH INFO", "evidence": [], "note": ""},
    ]
    assert [url for url in ann.requests if not url.startswith(("file:", "blob:"))] == []


def test_a_label_cannot_outlive_its_evidence(ann):
    ann.press("1", "s", "ArrowLeft", "1")
    assert "0 labelled" in ann.reads("progress")


def test_searched_and_typed_evidence(ann, tmp_path, sample):
    ann.press("/")
    ann.page.keyboard.insert_text(sample["Paris"].line(3).upper())
    assert ann.page.locator("#articles .sentence").count() == 1
    ann.page.click("#articles .sentence")
    for page, line in (("paris", "77"), ("Not in this file", "4")):
        ann.page.fill("#page", page)
        ann.page.fill("#line", line)
        ann.press("Enter")
    ann.press("s")
    assert rows(ann.save(tmp_path))[0]["evidence"] == [["Paris", 3], ["Not in this file", 4]]


def test_work_survives_and_is_kept_apart_by_annotator_and_batch(ann, context, tmp_path):
    ann.press("n", "2")
    ann.page.reload()
    assert "Claim 2 of 3 · 1 labelled" in ann.reads("progress")
    assert ann.page.locator("#candidates [aria-pressed=true]").count() == 1
    ann.page.close()
    assert "0 labelled" in Annotator(context, tmp_path / "batch-001.html", "Bob").reads("progress")
    assert "0 labelled" in Annotator(context, tmp_path / "batch-002.html", "Ann").reads("progress")
    assert "1 labelled" in Annotator(context, tmp_path / "batch-001.html", " ann").reads("progress")


def test_two_tabs_do_not_erase_each_other(ann, context, tmp_path):
    other = Annotator(context, tmp_path / "batch-001.html", "Ann")
    other.press("ArrowRight", "l")
    ann.press("n")
    ann.page.wait_for_selector("#progress:has-text('2 labelled')")
    assert [row["label"] for row in rows(ann.save(tmp_path))] == ["NOT ENOUGH INFO", "LANGUAGE ERROR"]


def test_a_saved_file_carries_work_to_another_browser(ann, browser, tmp_path):
    ann.press("1", "s")
    elsewhere = Annotator(browser.new_context(), tmp_path / "batch-001.html", "Ann")
    elsewhere.page.set_input_files("#file", ann.save(tmp_path))
    elsewhere.page.wait_for_selector("#progress:has-text('1 labelled')")
    assert rows(elsewhere.save(tmp_path / "again")) == rows(tmp_path / "batch-001-Ann.jsonl")


def test_the_page_says_when_the_browser_keeps_nothing(context, batch, tmp_path):
    context.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    ann = Annotator(context, tmp_path / "batch-001.html", "Ann")
    ann.press("n")
    assert "not keeping your work" in ann.reads("status")
    assert len(rows(ann.save(tmp_path))) == 1


def test_a_claim_stays_text_in_the_page(ann, batch):
    ann.press(*["ArrowRight"] * [row.text for row in batch].index(HOSTILE))
    assert ann.reads("claim") == HOSTILE
    assert (ann.page.locator("img").count(), ann.errors) == (0, [])
