import bz2
import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.articles import Link
from data.errors import UserError
from data.files.io import MAX_LINE_BYTES
from data.readers.layouts import Layout, RawPage
from data.readers.wikitext import Wiki


def page(title, *revisions, ns=0, redirect=""):
    texts = "".join(f"<revision><text>{html.escape(text)}</text></revision>\n" for text in revisions)
    marked = f'<redirect title="{redirect}"/>' if redirect else ""
    return f"<page>\n<title>{html.escape(title)}</title><ns>{ns}</ns>{marked}\n{texts}</page>\n"


DUMP = (
    '<?xml version="1.0" encoding="utf-8"?>\n<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n'
    '<siteinfo><namespaces><namespace key="6">Datei</namespace></namespaces></siteinfo>\n'
    + page(
        "Ada Marsh",
        "An old text.",
        "[[Datei:A.png|thumb|Ada]]'''Ada''' left [[the north]] for [[café]]s.\n==Life==\nMore.",
    )
    + page("The north", "#REDIRECT [[Northern England#Towns]]")
    + page("Northern England", "#WEITERLEITUNG [[Leeds]]", redirect="Leeds")
    + page("Loop", "#REDIRECT [[Loop]]")
    + page("Talk:Leeds", "Is it a city?", ns=1)
    + page("Leeds", "== Overview ==\nLeeds is a city.")
    + page("Café", "A café sells R&amp;B records.")
    + "</mediawiki>\n"
)


def sentences(wikitext):
    return [s.text for s in RawPage("A", Layout.WIKITEXT, Wiki().trimmed(wikitext)).parse().sentences]


def test_articles_links_and_redirects(tmp_path, indexed):
    (tmp_path / "wiki.xml").write_text(DUMP, encoding="utf-8")
    corpus = indexed(tmp_path)
    texts = {
        "Ada_Marsh": "Ada left the north for cafés.",
        "Leeds": "Leeds is a city.",
        "Café": "A café sells R&B records.",
    }
    assert {article.id: article.text for article in corpus} == texts
    links = corpus["Ada Marsh"].sentences[0].links
    assert [(link.anchor, corpus.follow(link).id) for link in links] == [("the north", "Leeds"), ("cafés", "Café")]
    assert corpus.follow(Link("", "Loop")) is None


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("enwiki-latest-pages-articles1.xml-p1p41242.bz2", bz2.compress(DUMP.encode())),
        ("Export.XML", b"\xef\xbb\xbf\r\n" + DUMP.replace("\n", "\r\n").encode()),
        ("export.xml", DUMP.encode("utf-16")),
        ("two-streams.xml.bz2", bz2.compress(DUMP.encode()[:500]) + bz2.compress(DUMP.encode()[500:])),
    ],
    ids=range(4),
)
def test_every_way_of_saving_gives_the_same_articles(tmp_path, indexed, name, content):
    (tmp_path / "plain.xml").write_text(DUMP, encoding="utf-8")
    (tmp_path / "saved").mkdir()
    (tmp_path / "saved" / name).write_bytes(content)
    assert list(indexed(tmp_path / "saved")) == list(indexed(tmp_path / "plain.xml"))


def test_a_sitemap_among_notes_is_no_corpus(tmp_path, indexed):
    (tmp_path / "sitemap.xml").write_text("<urlset/>")
    (tmp_path / "Leeds.md").write_text("Leeds is a city.")
    assert [article.id for article in indexed(tmp_path)] == ["Leeds"]


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("{{About|x}}{{Infobox\n| a = {{b|c}}\n|}}\n'''Oslo''' ({{IPA-no|x}}) is ''old''.", ["Oslo is old."]),
        ("It is old.<ref name=a>{{cite|b}}</ref><ref name=c/> It is<!-- very --> cold.", ["It is old.", "It is cold."]),
        ("It is {{convert|1200|to|1300|km|mi}} long.", ["It is 1,200 to 1,300 km long."]),
        ("Ada ({{birth date|1867|3|7}}{{snd}}1934) was a poet.", ["Ada (7 March 1867 – 1934) was a poet."]),
        ("It has 10<sup>6</sup> {{lang|fr|fleurs}}.{{citation needed}}", ["It has 10⁶ fleurs."]),
        ("It weighs {{unknown|5}} in all. Its rule is <math>x</math> here. It is red.", ["It is red."]),
        ("It is red. {{sortname|Ada|Marsh}} paid £{{formatnum:5000}}.", ["It is red.", "Ada Marsh paid £5,000."]),
        ("It is {{convert|120|to(-)|130|km}} long.", ["It is 120 to 130 km long."]),
        ("{{x|A}} left. It has&nbsp;{{x|3}} mills. It is 5{{x|1|2}} m. It is red.", ["It is red."]),
        ("Ada ({{lang-fr|Ade}}; born 1867) was a poet.{{by whom|a}}", ["Ada (born 1867) was a poet."]),
        ("It is red.\n{|\n|-\n| a cell\n|}\n* An item.\n[[Category:Things]][[de:Ding]]", ["It is red."]),
        ("It was [[:Category:Odes|an ode]] on\n[http://example.org a site].", ["It was an ode on a site."]),
    ],
)
def test_wikitext_becomes_whole_sentences(wikitext, expected):
    assert sentences(wikitext) == expected


@given(
    st.lists(
        st.sampled_from("{{ }} [[ ]] | \n {| |} <ref> </ref> <!-- ''' == a B . : 7 convert <sup>".split(" ") + [" "])
    )
)
def test_no_markup_is_left_in_a_sentence(parts):
    assert not any(mark in text for text in sentences("".join(parts)) for mark in ("{{", "[[", "<ref>", "|"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DUMP[:600].encode(), r"line \d+: broken XML"),
        (b"<html><body>Not found</body></html>", "line 1: this XML is no MediaWiki dump"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><mediawiki/>', "line 1: .* no DOCTYPE"),
        (b"<mediawiki>" + b"<a>" * 10**5, "nested more than"),
        (b"<mediawiki><page><text>" + b"x" * (MAX_LINE_BYTES + 9), "larger than 16 MB"),
        (DUMP.encode("cp1252"), "not UTF-8"),
    ],
    ids=range(6),
)
def test_bad_dumps_are_refused_by_name(tmp_path, indexed, content, message):
    (tmp_path / "a.xml").write_bytes(content)
    with pytest.raises(UserError, match=rf"a\.xml.*{message}"):
        indexed(tmp_path)
