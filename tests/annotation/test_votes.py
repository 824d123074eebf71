import csv
import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pytest

from annotation.rows import BatchRow, Candidate
from annotation.tools import label_studio, spreadsheet
from annotation.votes import read_votes
from data.claims import claim_id
from data.errors import UserError
from tests.support import jsonl

TEXTS = ['=Café "A"; is a town, in Peru.', "Oslo is hot."]
IDS = [claim_id(text) for text in TEXTS]
CANDIDATES = [Candidate("Café", 0, "Café is a town; it is old."), Candidate("-LRB-Oslo-RRB-", 3, "It is cold, at 3:1.")]
BATCH = [BatchRow(claim, text, CANDIDATES) for claim, text in zip(IDS, TEXTS, strict=True)]
EXPECTED = [
    (IDS[0], "zoë", "SUPPORTS", ((("Café", 0), ("-LRB-Oslo-RRB-", 3)),), None),
    (IDS[1], "zoë", "NOT ENOUGH INFO", (), None),
]


def read(content, name="file.csv"):
    votes = read_votes(content if isinstance(content, bytes) else content.encode(), name, name)
    return [(v.claim_id, v.annotator, v.label, v.evidence, v.problem) for v in votes]


def filled(evidence="A B", annotator="Zoë"):
    header, one, other = csv.reader(io.StringIO(spreadsheet.sheet(BATCH).removeprefix("\ufeff")))
    one[2:5], other[2] = ["supports", evidence, annotator], "Not enough info "
    return [header, one, other]


def saved(table, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(table)
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_the_sheet_as_spreadsheets_save_it(encoding, delimiter):
    assert read(saved(filled(), delimiter=delimiter).encode(encoding)) == EXPECTED


@pytest.mark.parametrize(
    "change",
    [
        lambda t: [["My labels, January"], [], *t],
        lambda t: [["sep=,"], *t],
        lambda t: [t[0], [""] * 16, t[1], [], t[0], t[2], [""] * 20],
        lambda t: [[f" {cell.upper().replace('_', ' ')} " for cell in t[0]], *t[1:]],
        lambda t: [row[::-1] for row in t],
        lambda t: [row[1:] for row in t],
        lambda t: [t[0], ["1.23E+11", *t[1][1:]], t[2][:3]],
        lambda t: [["", *row, "", ""] for row in t],
    ],
)
def test_the_sheet_as_people_rearrange_it(change):
    assert read(saved(change(filled()))) == EXPECTED


@pytest.mark.parametrize("evidence", ["a,b", "AB", "A and B", "A; B", "A + b", "A; (Oslo):3", "Café:0, (Oslo):3"])
def test_evidence_by_letter_or_by_page(evidence):
    assert read(saved(filled(evidence))) == EXPECTED


@pytest.mark.parametrize("name", ["Zoë.csv", "batch-001-zoë.csv", "ann batch 1 and 2.csv"])
def test_a_files_name_names_nobody(name):
    assert [vote[1] for vote in read(saved(filled(annotator="")), name)] == ["", ""]


@pytest.mark.parametrize("evidence", ["A K", "A; 1,2", "03-Jan; A", "Café:0; oops"])
def test_unreadable_evidence_is_named_and_the_rest_is_kept(evidence):
    (vote, _) = read_votes(saved(filled(evidence)).encode(), "a.csv", "a.csv")
    assert (vote.location, vote.label, vote.evidence) == ("a.csv, line 2", "SUPPORTS", ((("Café", 0),),))
    assert "evidence" in vote.problem


def test_the_workbook_holds_only_text_and_is_read_back():
    book = openpyxl.load_workbook(io.BytesIO(spreadsheet.workbook(BATCH)))
    page = book.active
    assert (page["B2"].value, page["B2"].data_type, page["G1"].value) == (TEXTS[0], "s", "candidate A")
    page["C2"], page["D2"], page["E2"], page["C3"] = "SUPPORTS", "A B", "Zoë", "NEI"
    page.insert_rows(1, 2)
    page["A1"] = "My labels"
    book.create_sheet("Notes")["A1"] = 3.5
    book.save(content := io.BytesIO())
    assert read(content.getvalue(), "batch-001.xlsx") == EXPECTED
    book.copy_worksheet(page)
    book.save(content := io.BytesIO())
    with pytest.raises(UserError, match="several sheets"):
        read(content.getvalue(), "batch-001.xlsx")


def test_a_broken_workbook_is_refused_with_the_cause():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", "<")
    with pytest.raises(UserError, match="a.xlsx: this workbook cannot be read"):
        read(content.getvalue(), "a.xlsx")


def test_a_claim_stays_text_in_a_spreadsheet():
    _, row, _ = filled()
    assert row[1] == f"'{TEXTS[0]}"
    assert row[0].startswith("id-")
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in row)


ROWS = [
    {"claim_id": IDS[0], "annotator": "Zoë", "label": "SUPPORTS", "evidence": [["Café", 0], ["(Oslo)", "3"]]},
    {"Claim ID": IDS[1].upper(), "Annotator": "ZOË ", "Label": "nei"},
]


@pytest.mark.parametrize(
    "content",
    [
        jsonl(*ROWS).encode(),
        ("\n" + jsonl(*ROWS)).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        jsonl(*ROWS).encode("utf-16"),
        jsonl(*ROWS).replace("\n", "\r").encode(),
        b"".join(jsonl(row).encode("utf-8-sig") for row in ROWS),
        json.dumps(ROWS, indent=2).encode(),
        "\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS).encode("cp1252"),
    ],
)
def test_json_lines_as_people_save_them(content):
    assert read(content, "file.jsonl") == EXPECTED


def test_a_broken_line_is_named_and_the_rest_are_read():
    votes = read_votes((jsonl(ROWS[0]) + '{"claim_id": \n' + jsonl(ROWS[1])).encode(), "a.jsonl", "a.jsonl")
    assert [vote.label for vote in votes] == ["SUPPORTS", None, "NOT ENOUGH INFO"]
    assert votes[1].location == "a.jsonl, line 2"
    assert "not valid JSON" in votes[1].problem


def test_doccanos_zip():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("__MACOSX/._ann.jsonl", b"\0\5")
        for name, labels in {"ann": (["REFUTES"], []), "all": (["REFUTES", "SUPPORTS"], [])}.items():
            rows = [{"id": 7, "claim_id": c, "text": t, "label": g} for c, t, g in zip(IDS, TEXTS, labels, strict=True)]
            archive.writestr(f"{name}.jsonl", jsonl(*rows))
    pooled, _, first, second = read(content.getvalue(), "export.zip")
    assert (first, second) == ((IDS[0], "ann", "REFUTES", (), None), (IDS[1], "ann", None, (), None))
    assert "two labels in one row" in pooled[-1]


@pytest.mark.parametrize("name", ["label-studio.json", "label-studio-min.json", "label-studio.csv"])
def test_the_exports_of_a_real_label_studio(name):
    """Label Studio 1.23.2 wrote these, after a script gave two users' answers in its own editor."""
    darwin = claim_id('=Charles Darwin sailed on HMS Beagle, and "studied" <b>at</b> Edinburgh.')
    curie = claim_id("Marie Curie was born in Lisbon.")
    assert set(read((Path(__file__).parent / "exports" / name).read_bytes(), name)) == {
        (claim_id("Isaac Newton kept bees."), "user 1", "NOT ENOUGH INFO", (), None),
        (darwin, "user 1", "SUPPORTS", ((("Charles_Darwin", 1),),), None),
        (darwin, "user 2", "LANGUAGE ERROR", (), None),
        (curie, "user 1", "REFUTES", ((("Marie_Curie", 1), ("Marie_Curie", 0)),), None),
        (curie, "user 2", "REFUTES", ((("Marie_Curie", 1),),), None),
    }


def test_label_studios_tasks_are_not_yet_votes():
    assert [vote[2:] for vote in read(json.dumps(label_studio.tasks(BATCH)), "tasks.json")] == [(None, (), None)] * 2


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (b"PK\3\4...", "a.xlsx", "Save the sheet as"),
        (b"PK\3\4...", "a.zip", "cannot be unpacked"),
        (b"name,score\nann,3\n", "a.csv", "neither JSON nor a header"),
        (b"claim_id,label,label\n1,S,R\n", "a.csv", "line 1: two columns"),
        (b'claim_id,label\n1,S\n"2,R\n3,S\n', "a.csv", "line 3: the quotation marks"),
        (b'{"name": "package"}', "a.json", "no file of labels"),
    ],
)
def test_other_files_are_refused_with_the_cause(content, name, message):
    with pytest.raises(UserError, match=message):
        read(content, name)
