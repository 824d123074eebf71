"""Runs made by release 0.2.0 keep their page ids and line numbers."""

import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from data.errors import UserError
from data.index.corpus import Corpus
from data.readers.editions import corpus_key
from data.readers.sources import SAMPLE
from data.runs import CorpusRecord
from pipeline.stages.corpus import index_of_run, index_stage

CORPORA = {
    "markdown": {
        "a.md": "# Overview\n\n> [!note] Stub\n\nYou need:\n\n- a note\n\n%% It is hidden. %%\n\n"
        "## Pay\n\nIt is paid.\n",
        "b.md": "# Overview\n\nIt is another.\n",
        "c.txt": "It was not read.\n",
    },
    "mediawiki": {
        "a.xml": "<mediawiki><page><title>Harby</title><ns>0</ns><revision><text>Harby is a town. "
        "{{sortname|Ada|Marsh}} was born there. It is old.</text></revision></page></mediawiki>"
    },
    "titled": {"a.jsonl": '{"title": "Pay", "text": "Due\\nIt is paid."}\n{"title": "Pay", "text": "It is late."}\n'},
    "extract": {"wiki_00": '{"title": "Harby", "text": "It has an area of and a mill.\\nHistory.\\nIt is old."}\n'},
    "fever": {
        "wiki-001.jsonl": '{"id": "A", "lines": "0\\tA is old .\\n1\\t\\n2\\tIt is big ."}\n',
        "license.html": "It is free.",
    },
}
# The key that release 0.2.0 gave each corpus, and the sentences that it read.
RECORDED = {
    "markdown": (
        "c66008924e00",
        {"Overview": {0: "[!note] Stub", 1: "You need:", 2: "a note", 3: "%% It is hidden.", 5: "It is paid."}},
    ),
    "mediawiki": ("60b049ad6829", {"Harby": {0: "Harby is a town. was born there.", 1: "It is old."}}),
    "titled": ("62bf10d0556e", {"Pay": {0: "Due", 1: "It is paid."}}),
    "extract": ("ac9e7e76f561", {"Harby": {0: "It has an area of and a mill.", 1: "History.", 2: "It is old."}}),
    "fever": ("177f4c0894a6", {"A": {0: "A is old.", 2: "It is big."}}),
}
SAMPLE_KEY = "c4e2268e5f51"


def saved(folder, kind):
    folder.mkdir()
    for name, text in CORPORA[kind].items():
        (folder / name).write_bytes(text.encode())
    return folder


def run_on(corpus, key):
    record = SimpleNamespace(corpus=CorpusRecord(str(corpus), key, 1, 0, False), settings={"cache": str(corpus)})
    return SimpleNamespace(record=record, folder="run")


@pytest.mark.parametrize("kind", CORPORA)
def test_an_old_run_is_read_as_it_was_when_its_index_is_gone(tmp_path, kind):
    key, pages = RECORDED[kind]
    index = index_of_run(run_on(saved(tmp_path / "corpus", kind), key), "", tmp_path / "cache")
    index.build()
    with index.open_corpus() as corpus:
        assert {a.id: {line: text for line in range(9) if (text := a.line(line))} for a in corpus} == pages


@pytest.mark.parametrize("kind", CORPORA)
def test_a_key_changes_exactly_where_the_numbers_do(tmp_path, kind):
    key = corpus_key(saved(tmp_path / "corpus", kind), tmp_path)
    assert (key == RECORDED[kind][0]) == (kind in ("extract", "fever"))


def test_the_sample_keeps_its_key_and_is_an_encyclopedia(tmp_path, sample):
    assert corpus_key(SAMPLE, tmp_path) == SAMPLE_KEY
    assert all(article.encyclopedic for article in sample)


def test_a_new_run_is_read_in_the_new_edition_until_its_corpus_changes(tmp_path):
    corpus = saved(tmp_path / "corpus", "markdown")
    run = run_on(corpus, index_stage(str(corpus), tmp_path).corpus_key)
    (index := index_of_run(run, "", tmp_path / "cache")).build()
    assert [article.text for article in index.open_corpus()] == [
        "You need: a note. It is paid.",
        "It is another.",
        "It was not read.",
    ]
    (corpus / "c.txt").write_text("It has changed.")
    with pytest.raises(UserError, match="no longer"):
        index_of_run(run, "", tmp_path / "other")


def test_an_old_index_opens_without_its_corpus(tmp_path):
    with closing(sqlite3.connect(tmp_path / "index")) as database:
        database.executescript(
            """CREATE TABLE pages (number INTEGER PRIMARY KEY, id, layout, body); CREATE TABLE aliases (alias, id);
            CREATE TABLE summary (records, pages, repeated, fever_pages); INSERT INTO summary VALUES (1, 1, 0, 0);
            INSERT INTO pages VALUES (0, 'Pay', 1, 'It is due. See <a href="pay">this</a>.')"""
        )
    with Corpus(tmp_path / "index") as corpus:
        assert (corpus["Pay"].line(1), corpus.summary.notes) == ("See this.", [])
        assert corpus.follow(corpus["Pay"].sentences[1].links[0]).id == "Pay"


def test_an_extract_has_headings_paragraphs_and_no_holes(tmp_path, indexed):
    (article,) = indexed(saved(tmp_path / "extract", "extract"))
    assert [(s.line, s.heading, s.text) for s in article.sentences] == [(2, "History", "It is old.")]
    (article,) = indexed(saved(tmp_path / "fever", "fever"))
    assert [(s.line, s.paragraph) for s in article.sentences] == [(0, 0), (2, 1)]
