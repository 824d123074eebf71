import openpyxl

from annotation.batches import write_batches, write_review_batch
from data.claims import Claim, Edit
from data.index.retrieval import Retriever
from data.index.search import Search, build_search
from tests.annotation.desk import CLAIMS, A, Desk, N
from tests.support import files, rows


def test_a_batch_is_the_same_whatever_is_proposed_for_its_claims(tmp_path, retriever):
    plain = [Claim("Paris is in Peru.", "gem", "Paris"), Claim("Paris is old.", "gem", "Paris")]
    proposed = {"label_source": "model", "evidence": ((("Paris", 3),),), "context": "Context.", "target_words": ("is",)}
    telling = [
        Claim(
            plain[0].text,
            "gem-edit",
            "Paris",
            label="REFUTES",
            edit=Edit("France", "Peru", "name", "Paris is in France."),
            **proposed,
        ),
        Claim(plain[1].text, "gem-support", "Paris", label="SUPPORTS", **proposed),
    ]
    write_batches(tmp_path / "plain", plain, retriever, 50)
    write_batches(tmp_path / "telling", telling[::-1], retriever, 50)
    assert files(tmp_path / "plain") == files(tmp_path / "telling")
    assert [row["label"] for row in rows(tmp_path / "plain" / "batch-001.jsonl")] == [[], []]  # as doccano wants


def test_a_constructed_claim_can_be_given_a_second_look(tmp_path, retriever):
    constructed = Claim(CLAIMS[0].text, "numbers", label="REFUTES", label_source="construction")
    desk = Desk(tmp_path, retriever, [constructed, CLAIMS[1]])
    page = write_review_batch(tmp_path, "doubted", [constructed], retriever)
    assert [row["claim_id"] for row in rows(page.with_suffix(".jsonl"))] == [A]
    assert desk.collect(desk.sheet("ann.csv", "Ann", (A, N))).unlabelled == 1
    assert desk.settled() == {A: N}


def test_a_workbook_on_peoples_own_documents_says_where_each_sentence_is(tmp_path, indexed):
    for folder, days in [("hr", 25), ("old [2019]", 20)]:
        (tmp_path / "docs" / folder).mkdir(parents=True)
        text = f"# Leave: rules\n\nThis is for all staff.\n\n## Holidays\n\nStaff get {days} days of holiday a year.\n"
        (tmp_path / "docs" / folder / "leave_rules.md").write_text(text)
    corpus = indexed(tmp_path / "docs")
    build_search(corpus, tmp_path / "search")
    claim = Claim("Staff get 20 days of holiday.", "gem")
    desk = Desk(tmp_path, Retriever(corpus, Search(tmp_path / "search")), [claim])
    write_batches(tmp_path, [claim], desk.retriever, 50)
    book = openpyxl.load_workbook(tmp_path / "batch-001.xlsx")
    assert book.active["G2"].value.endswith('20 days of holiday a year. (old [2019]/leave_rules.md, under "Holidays")')
    book.active["C2"], book.active["D2"], book.active["E2"] = "S", "A; hr/leave_rules.md:0", "Ann"
    book.save(tmp_path / "ann.xlsx")
    assert desk.collect(tmp_path / "ann.xlsx").problems() == []
    assert sorted(*desk.settled("evidence_source")[claim.id]) == [
        "hr/leave_rules.md",
        'old [2019]/leave_rules.md, under "Holidays"',
    ]
