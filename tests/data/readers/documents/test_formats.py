"""One page, written in each format by hand, and what is particular to each."""

import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.articles import Link
from data.errors import UserError
from data.readers.documents import word
from data.readers.documents.plain import plain_blocks
from data.readers.documents.prose import label
from tests.support import jsonl


def docx(*body):
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="{name}"><w:name w:val="{name}"/></w:style>'
        for name in ("Title", "heading 1", "toc 1")
    )
    numbering = (
        '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="bullet"/></w:lvl></w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    parts = {"document": f"<w:body>{''.join(body)}</w:body>", "styles": styles, "numbering": numbering}
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, xml in parts.items():
            space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
            archive.writestr(f"word/{name}.xml", f"<w:{name} {space}>{xml}</w:{name}>")
    return content.getvalue()


def paragraph(text, style="", more=""):
    listed = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'
    setting = listed if style == "item" else f'<w:pStyle w:val="{style}"/>'
    return f"<w:p><w:pPr>{setting}</w:pPr><w:r><w:t>{text}</w:t></w:r>{more}</w:p>"


def pdf(*pages, trailer=""):
    """Each page is a list of (x, distance from the top, text), with a size and a font where they are not the usual."""
    fonts = "".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{name} >> " for name in ("Helvetica", "Courier")
    )
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]

    def drawn(x, y, text, size=10, font="Helvetica"):
        if text == "•":
            return f"{x} {801 - y} 3 3 re f\n"
        return f"BT /{font} {size} Tf {x} {800 - y} Td ({text}) Tj ET\n"

    for lines in pages:
        stream = "".join(drawn(*line) for line in lines)
        box = f"/MediaBox [0 0 600 800] /Resources << /Font << {fonts} >> >> /Contents {len(objects) + 2} 0 R"
        objects += [f"<< /Type /Page /Parent 2 0 R {box} >>", f"<< /Length {len(stream)} >>\nstream\n{stream}endstream"]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R {trailer} >>\n%%EOF\n".encode()


PAID = "Leave is paid in full for all staff who have worked here for a year."
TABLE = [("Grade", "Days", "Notice"), ("Junior", "20", "a week"), ("Senior", "25", "a day")]
ROWS = ["Grade: Junior; Days: 20; Notice: a week.", "Grade: Senior; Days: 25; Notice: a day."]
PAGE = {
    "a.md": f"# Leave\n\n## Sickness\n\n{PAID} You need:\n\n- a note\n- a form\n\n"
    + "\n".join("|".join(row) for row in [TABLE[0], "---", *TABLE[1:]]),
    "a.html": "<!DOCTYPE html><title>Leave | Harby</title><header>Harby is the best place to work.</header>"
    "<nav>Go to the top of this site.</nav><h1>Leave</h1><h2>Sickness<a class=headerlink href=#s>¶</a></h2>"
    f"<div>{PAID}<sup><a href=#n>1</a></sup> You need:<ul><li>a note<li><p>a form</ul></div>"
    "<pre>This is code.</pre><table>"
    + "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in TABLE)
    + "</table><p style='display: none'>Leave is unpaid.<div class='site-footer'>All rights are reserved.</div>",
    "a.docx": docx(
        paragraph("Leave", "Title"),
        paragraph("Sickness is on the first page.", "toc 1"),
        paragraph("Sickness", "heading 1"),
        paragraph(f"{PAID} You need:", more="<w:r><w:rPr><w:vanish/></w:rPr><w:t> Hidden words.</w:t></w:r>"),
        paragraph("a note", "item", "<w:del><w:r><w:delText> from a doctor</w:delText></w:r></w:del>"),
        paragraph("a form", "item"),
        "<w:tbl>",
        *("<w:tr>" + "".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) + "</w:tr>" for row in TABLE),
        "</w:tbl>",
    ),
    "a.pdf": pdf(
        [
            (72, 120, "Leave", 20),
            (72, 150, "Sickness", 14),
            (72, 170, "Leave is paid in full for all staff who have"),
            (72, 182, "worked here for a year. You need:"),
            (80, 200, "- a note"),
            (80, 212, "- a form"),
            (72, 235, "This is code.", 10, "Courier"),
            *((72 + 90 * x, 260 + 14 * y, cell) for y, row in enumerate(TABLE) for x, cell in enumerate(row)),
        ]
    ),
    "a.txt": "Leave\n=====\n\nSickness\n\nLeave is paid in full for all staff who have\n"
    "worked here for a year. You need:\n"
    "  * a note\n  * a form\n",
}


@pytest.mark.parametrize("name", PAGE)
def test_every_format_gives_the_same_sentences(folder, name):
    (article,) = folder({name: PAGE[name]})
    expected = [PAID, "You need: a note.", "You need: a form.", *ROWS * (name != "a.txt")]
    assert [sentence.text for sentence in article.sentences] == expected
    assert (article.title, {sentence.heading for sentence in article.sentences}) == ("Leave", {"Sickness"})
    assert len({sentence.paragraph for sentence in article.sentences}) == 1 + (name != "a.txt")


def test_a_pdf_runs_on_past_its_headers_and_footers(folder):
    def page(number, *lines):
        return [(72, 40, "Harby Press handbook, for the use of staff only."), *lines, (300, 770, f"Page {number} of 2")]

    first = page(1, (72, 680, "All staff may ask for more infor-"), (72, 692, "mation about any of their full-"))
    second = page(2, (72, 120, "time posts. They get an answer."))
    (article,) = corpus = folder({"hr/posts.pdf": pdf(first, second)})
    assert (
        article.text == "All staff may ask for more information about any of their full-time posts. They get an answer."
    )
    assert [corpus.where("posts", line) for line in (0, 1)] == ["hr/posts.pdf, page 1", "hr/posts.pdf, page 2"]


def test_a_pdf_in_two_columns(read):
    left = [
        (72, 120, "Desks are shared by all."),
        (72, 150, "Staff who work at home on most"),
        (72, 162, "days of the week are given"),
    ]
    right = [(320, 120, "a chair and a lamp."), (320, 150, "Guests must sign in.")]
    assert read("a.pdf", pdf(left + right)) == [
        "Desks are shared by all.",
        "Staff who work at home on most days of the week are given a chair and a lamp.",
        "Guests must sign in.",
    ]


def test_text_with_a_paragraph_on_each_line(read):
    long = "Staff may work at home " + "and travel " * 12 + "as they wish."
    assert read("a.txt", f"{long}\r\nHome working\r\nDesks are shared.\r\n1. Book one first.".encode("utf-16")) == [
        long,
        "Desks are shared.",
        "Book one first.",
    ]


@given(st.lists(st.sampled_from(["Staff", "may", "rest.", "<b>", "&amp;", "\n", "\n\n", "\f", "\t"])))
def test_plain_text_loses_no_word(parts):
    text = " ".join(parts)
    assert " ".join(label(block.text) for block in plain_blocks(text)).split() == text.split()


CUT = "of the year. Claims are due in 30 days. Late ones are"
METADATA = {"source": "hr/pay.pdf", "page": 2}
NODE = {"id_": "c1", "text": CUT, "metadata": {"file_name": "hr/pay.pdf", "page_label": "3"}}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", jsonl({"id": "c1", "page_content": CUT, "metadata": METADATA, "type": "Document"})),
        (
            "a.jsonl",
            jsonl({"lc": 1, "id": ["Document"], "kwargs": {"id": "c1", "page_content": CUT, "metadata": METADATA}}),
        ),
        ("a.jsonl", jsonl(NODE, {"text": None})),
        ("a.json", json.dumps([NODE], indent=1)),
        ("docstore.json", json.dumps({"docstore/data": {"c1": {"__data__": NODE}}})),
        ("a.csv", f'id,page_content,metadata\nc1,{CUT},"{METADATA}"\n'),
        (
            "a.CSV",
            f"Our chunks, café\r\n\r\nChunk ID;Source;Page;Text\r\nc1;hr/pay.pdf;3;{CUT}\r\n;;;\r\n".encode("cp1252"),
        ),
    ],
    ids=range(7),
)
def test_chunks(folder, name, content):
    (article,) = corpus = folder({name: content})
    assert (article.title, article.text, article.encyclopedic) == ("pay", "Claims are due in 30 days.", False)
    assert article.where(0) == "hr/pay.pdf, page 3, chunk c1"
    assert corpus.follow(Link("", "c1")) == article


def test_chunks_with_one_title_are_not_an_encyclopedia(folder):
    corpus = folder({"a.jsonl": jsonl(*({"title": "Pay", "text": f"It is due in {days} days."} for days in (3, 4)))})
    assert [(a.title, a.where(0), a.encyclopedic) for a in corpus] == [
        ("Pay", f"a.jsonl, line {n}", False) for n in (1, 2)
    ]


def test_chunks_that_break_off_are_refused(folder):
    with pytest.raises(UserError, match=r"a\.csv, line 3: more cells"):
        folder({"a.csv": "id,text\n1,It is due.\n2,It is due, at last.\n"})


def test_every_file_that_gives_nothing_is_named(folder, monkeypatch):
    monkeypatch.setattr(word, "MAX_XML_BYTES", 2000)
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ({'o' * 32}) /U ({'u' * 32}) >> /ID [(a) (a)]"
    reasons = {
        "big.docx": (docx(paragraph("word " * 999)), "unpacks to more than"),
        "cut.docx": (PAGE["a.docx"][:99], "cannot be read"),
        "cut.pdf": (b"%PDF-1.4", "damaged"),
        "deep.html": ("<div>" * 5000 + PAID, "nested more than"),
        "deep.md": (">" * 5000 + PAID, "nested"),
        "locked.docx": (b"\xd0\xcf\x11\xe0", "locked"),
        "locked.pdf": (pdf([(72, 120, PAID)], trailer=lock), "locked"),
        "package.json": ('{\n"name": "site"\n}', 'needs a "text"'),
        "rates.csv": ("grade,days\n1,20", "no column"),
        "scan.pdf": (pdf([]), "scan"),
        "sitemap.xml": ("<urlset/>", "no MediaWiki dump"),
        "stub.md": ("# Coming soon", "no prose"),
    }
    others = {
        "a.md": PAID,
        "logo.png": "",
        "old.doc": "",
        ".DS_Store": "",
        "runs/1/run.json": "",
        "runs/1/claims.jsonl": "",
    }
    summary = folder({name: content for name, (content, _) in reasons.items()} | others).summary
    assert [file.name for file in summary.skipped] == ["logo.png", "old.doc", "runs/1/"]
    assert {file.name: reasons[file.name][1] in file.reason for file in summary.empty} == dict.fromkeys(reasons, True)
    assert [note.partition(":")[0] for note in summary.notes] == ["12 files gave no text", "3 files skipped"]
    assert all(file.name in " ".join(summary.notes) for file in summary.empty + summary.skipped)


def test_a_zip_of_documents(tmp_path, indexed):
    with zipfile.ZipFile(tmp_path / "docs.zip", "w") as archive:
        for name, content in (PAGE | {"logo.png": "", "more.zip": ""}).items():
            archive.writestr(name, content)
    corpus = indexed(tmp_path / "docs.zip")
    assert {article.source for article in corpus} == {f"docs.zip/{name}" for name in PAGE}
    assert [file.name for file in corpus.summary.skipped] == ["docs.zip/logo.png", "docs.zip/more.zip"]
    assert corpus.summary.relisted(tmp_path / "docs.zip", tmp_path / "run") == corpus.summary


def test_a_lone_scan_is_refused_with_its_cause(folder):
    with pytest.raises(UserError, match=r"(?s)empty.*scan\.pdf: no text in it, as in a scan"):
        folder({"scan.pdf": pdf([])})


def test_an_extract_saved_as_text_is_still_an_encyclopedia(folder):
    (article,) = folder({"pages.txt": '<doc id="1" title="Harby">\nHarby is a town.\n</doc>'})
    assert (article.id, article.text, article.encyclopedic) == ("Harby", "Harby is a town.", True)


def test_a_page_is_not_mistaken_for_its_furniture(read):
    page = "<body class=sidebar><article><p>Read our news.</article>"
    page += f"<h2 id=navigation>Navigation</h2><p>{PAID}<p>Ask first."
    assert read("a.html", page)[1:] == [PAID, "Ask first."]


def test_a_pdf_table_runs_on_under_its_repeated_header(read):
    names = [(72, 90, "Kind of"), (72, 102, "leave"), (200, 90, "Days"), (300, 90, "Who may take it")]
    first = [(72, 690, "Study"), (200, 690, "5"), (300, 690, "Staff who have worked"), (300, 702, "here for more than")]
    second = [(300, 120, "a year"), (72, 140, "Compassiona"), (72, 152, "te"), (200, 140, "3"), (300, 140, "All staff")]
    assert read("a.pdf", pdf([(x, y + 570, text) for x, y, text in names] + first, names + second)) == [
        "Kind of leave: Study; Days: 5; Who may take it: Staff who have worked here for more than a year.",
        "Kind of leave: Compassionate; Days: 3; Who may take it: All staff.",
    ]


def test_a_browser_draws_its_bullets(read):
    items = [(80, 140, "•"), (90, 140, "a note"), (80, 152, "•"), (90, 152, "a form")]
    assert read("a.pdf", pdf([(72, 120, "You need:"), *items])) == ["You need: a note.", "You need: a form."]
