import bz2
import gzip
import unicodedata
import zipfile
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.articles import Link
from data.errors import UserError
from data.files.fingerprints import fingerprint
from data.files.io import MAX_LINE_BYTES, decode, publishing
from tests.support import article, jsonl

FEVER = jsonl(
    {"id": "", "text": "", "lines": ""},
    {"id": "Empty", "text": "", "lines": ""},
    {
        "id": "Café_-LRB-band-RRB-",
        "text": "",
        "lines": "0\tCafé is a band .\tband\trock band#History\t\t\todd\n1\t\n2\tthumb | left | A stage\n"
        "3\tIt plays in Oslo .\tOslo\tOslo\nCity\tplays\tCategory:Music\n4\t",
    },
    {"id": "Rock_band", "text": "", "lines": "0\tA rock band plays rock .\n1\t"},
)
EXTRACTED = jsonl(
    {
        "id": "1",
        "title": "R&amp;B",
        "text": 'R&amp;B () is music. It left the &lt;a href="river%20bank%23North"&gt;shore&lt;/a&gt;.',
    },
    {"id": "2", "title": "River bank", "text": "A bank is land.\nIt is wet."},
)
DOCS = """<doc id="1" url="https://example.org/?curid=1" title="R&amp;B">
R&amp;B

R&amp;B () is music. It left the <a href="river%20bank%23North">shore</a>.

</doc>

<doc id="2" title="River bank" url="x">
River bank

A bank is land.
It is wet.
</doc>
"""


def test_fever_oddities(tmp_path, indexed):
    (tmp_path / "wiki-001.jsonl").write_text(FEVER)
    corpus = indexed(tmp_path)
    assert (corpus.summary.records, len(corpus)) == (4, 2)
    band = corpus[unicodedata.normalize("NFD", "Café_-LRB-band-RRB-")]
    assert (band.title, band.name) == ("Café (band)", "Café")
    assert [(s.line, s.text) for s in band.sentences] == [(0, "Café is a band."), (3, "It plays in Oslo.")]
    assert band.sentences[0].links == (Link("band", "rock band#History"),)
    assert band.sentences[1].links == (Link("Oslo", "Oslo City"), Link("plays", "Category:Music"))
    assert corpus.follow(band.sentences[0].links[0]).id == "Rock_band"
    assert corpus.follow(band.sentences[1].links[1]) is None


def _zip(path, content):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("wiki-pages/wiki-001.jsonl", content)
        archive.writestr("__MACOSX/wiki-pages/._wiki-001.jsonl", b"\0\5\26")
        archive.writestr("license.html", "<p>")


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("wiki-pages.zip", _zip),
        ("wiki.jsonl.gz", lambda path, content: path.write_bytes(gzip.compress(content))),
        ("AA/wiki_00.bz2", lambda path, content: path.write_bytes(bz2.compress(content))),
        ("wide.jsonl", lambda path, content: path.write_bytes(content.decode().encode("utf-16"))),
        ("mac.jsonl", lambda path, content: path.write_bytes(b"\r" + content.replace(b"\n", b"\r"))),
        ("WIKI.JSONL", lambda path, content: path.write_bytes(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n\r\n"))),
    ],
)
@pytest.mark.parametrize("content", [FEVER, EXTRACTED, DOCS], ids=["fever", "wikiextractor", "docs"])
def test_every_way_of_saving_gives_the_same_articles(tmp_path, indexed, name, save, content):
    (tmp_path / "plain.jsonl").write_text(content)
    path = tmp_path / "saved" / name
    path.parent.mkdir(parents=True)
    save(path, content.encode())
    expected = list(indexed(tmp_path / "plain.jsonl"))
    assert len(expected) == 2
    assert list(indexed(path)) == list(indexed(tmp_path / "saved")) == expected


@pytest.mark.parametrize("content", [EXTRACTED, DOCS], ids=["json", "docs"])
def test_wikiextractor_escapes(tmp_path, indexed, content):
    (tmp_path / "wiki_00").write_text(content)
    corpus = indexed(tmp_path)
    first, second = corpus["R&B"].sentences
    assert (first.text, second.text, first.links) == ("R&B is music.", "It left the shore.", ())
    assert corpus.follow(second.links[0]).text == "A bank is land. It is wet."


NOTES = """---
tags: [x]
---
# Ada Marsh

Ada was born in [[leeds|the north]] and lived in *[[York]]*. She liked [her café](../places/Blue%20Cafe.md#menu),
[a site](https://example.org/page.md) and `code` ![photo](a.png).

```
# Not a title
```

| a | b |
|---|---|
| table | text |

## Later life

- She left <b>early</b>.

# Leeds

Leeds is a city.
"""


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n")]
)
def test_markdown(tmp_path, indexed, encoding, newline):
    for name, text in {
        "people/ada.md": NOTES,
        "places/Blue Cafe.md": "# The Blue\nIt is blue.",
        "York.md": "York is old.",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding=encoding, newline=newline)
    corpus = indexed(tmp_path)
    assert sorted(page.title for page in corpus) == ["Ada Marsh", "Leeds", "The Blue", "York"]
    sentences = corpus["Ada Marsh"].sentences
    assert [sentence.text for sentence in sentences] == [
        "Ada was born in the north and lived in York.",
        "She liked her café, a site and code.",
        "a: table; b: text.",
        "She left early.",
    ]
    followed = [(link.anchor, corpus.follow(link).title) for sentence in sentences for link in sentence.links]
    assert followed == [("the north", "Leeds"), ("York", "York"), ("her café", "The Blue")]


@given(st.lists(st.tuples(st.sampled_from("aAbcde"), st.booleans()), min_size=1))
def test_pages_keep_their_order_and_links_across_batches(tmp_path_factory, indexed, pages):
    path, first = tmp_path_factory.mktemp("batches") / "a.jsonl", dict(reversed(pages))
    path.write_text(jsonl(*({"id": page, "lines": "0\tText ." + "\tText\tB" * linked} for page, linked in pages)))
    with mock.patch("data.index.indexing.BATCH_PAGES", 3):
        corpus = indexed(path)
    order = list(dict.fromkeys(page for page, _ in pages))
    assert [corpus.at(number).id for number in range(len(corpus))] == order
    assert [corpus.at(number).id for number in corpus.linked] == [page for page in order if first[page]]
    assert corpus.summary.repeated == len(pages) - len(order)


def test_a_repeated_title_is_counted(tmp_path, indexed):
    (tmp_path / "wiki_00").write_text(jsonl({"title": "A", "text": "First text."}, {"title": "A", "text": "Second."}))
    corpus = indexed(tmp_path)
    assert (corpus["A"].text, corpus.summary.repeated) == ("First text.", 1)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", FEVER.encode() + b'{"id": "X", "lines": \n', r"a\.jsonl, line 5: not valid JSON"),
        ("a.jsonl", b'{"claim": "x"}', "line 1: a page needs"),
        ("a.jsonl", b'{"id": "X", "lines": "No number"}', "line 1: each row"),
        ("a.jsonl", b"[1]", "line 1: expected one JSON object"),
        ("a.jsonl", b'{"a":' * 100_000, "line 1: the JSON is nested too deeply"),
        ("a.jsonl", b'{"title": "caf\xe9", "text": ""}', "line 1: not UTF-8"),
        ("a.jsonl", b'{"title": "A", "text": "\\ud800"}', "line 1: .* surrogate"),
        ("wiki_00", DOCS.encode()[:-10], "line 8: this page has no </doc>"),
        ("wiki_00", DOCS.encode().replace(b"</doc>", b"", 1), "line 1: this page has no </doc>"),
        ("wiki_00", DOCS.encode() + b"Stray text", "line 14: expected a line that opens a page"),
        ("a.jsonl", b"x" * (MAX_LINE_BYTES + 5), "line 1: longer than 16 MB"),
        ("a.jsonl", b"\n\n", "the corpus is empty"),
        ("a.jsonl.gz", gzip.compress(FEVER.encode())[:-20], "cannot be read"),
        ("a.jsonl.bz2", bz2.compress(FEVER.encode())[:-20], r"a\.jsonl\.bz2.*cannot be read"),
        ("wiki_00.bz2", bz2.compress(DOCS.encode()).replace(b"&SY", b"&SY\0"), r"wiki_00\.bz2: cannot be read"),
        ("wiki_00.bz2", b"BZh", r"wiki_00\.bz2: cannot be read"),
        ("a.zip", b"PK\3\4 cut short", "cannot be read"),
        ("a.png", b"", "no corpus files.*a.png"),
    ],
    ids=range(18),
)
def test_bad_corpora_are_refused_by_name(tmp_path, indexed, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        indexed(tmp_path)


@pytest.mark.parametrize(
    ("title", "opening", "is_list"),
    [
        ("List of lakes", "Lakes are wet.", True),
        ("Mercury (disambiguation)", "Mercury is a planet.", True),
        ("Zumba", "Zumba may also refer to:", True),
        ("Lister", "Lister is a surname. Notable people with the surname include:", True),
        ("Listeria", "Listeria refers to a genus of bacteria.", False),
    ],
)
def test_lists_and_disambiguation_pages(title, opening, is_list):
    assert article(title, opening).is_list == is_list


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), max_size=30),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_unicode_text_is_never_taken_for_another_encoding(text, encoding):
    assert decode(f"note: {text} 沟疮埂蚕".encode(encoding), "file") == f"note: {text} 沟疮埂蚕"


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(KeyError), publishing(tmp_path / "file") as partial:
        partial.write_text("half")
        raise KeyError
    assert list(tmp_path.iterdir()) == []


def test_a_fingerprint_follows_content_not_place(tmp_path):
    one, other = tmp_path / "one", tmp_path / "other"
    for path in (one, other):
        path.write_bytes(b"a" * 2**21)
    before = fingerprint({"f": one}, tmp_path)
    assert fingerprint({"f": other}, tmp_path) == before
    one.write_bytes(b"b" * 2**21)
    assert fingerprint({"f": one}, tmp_path) != before
