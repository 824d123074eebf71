import gzip
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data.articles import page_id, page_title
from data.text.cleaning import detokenise, fill_holes
from data.text.sentences import _spans_by_tokens, finished_sentence, sentence_spans, split_sentences


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("Ada 's `` Notes '' -LRB- 1843 -RRB- did n't sell .", "Ada's \"Notes\" (1843) didn't sell."),
        ("It cost US $ 5 , or 15 % , in 1970 -- 71 .", "It cost US$5, or 15%, in 1970–71."),
        ("Bo -LRB- 3 May 1901 -- 4 June 1950 -RRB- sang .", "Bo (3 May 1901 – 4 June 1950) sang."),
        ("Bo -LRB- ; born 1901 -RRB- is a singer .", "Bo (born 1901) is a singer."),
        ("Bo -LRB- -LSB- -RSB- , -RRB- is a town , , in Peru .", "Bo is a town, in Peru."),
        ("The boys ' club , ` Snowy ' , uses .NET .", "The boys' club, 'Snowy', uses .NET."),
    ],
)
def test_tokens_become_ordinary_text(tokens, text):
    assert detokenise(tokens) == text


def test_real_sentences_detokenise_to_their_originals(shared, linked):
    def styles_aside(text):
        return re.sub(r" ?(?:[–—]|--) ?", "-", text).translate(str.maketrans("“”‘’", "\"\"''"))

    same = total = 0
    with gzip.open(shared / "wiki-linked" / "untokenised.jsonl.gz") as lines:
        for original in map(json.loads, lines):
            ours = {styles_aside(sentence.text) for sentence in linked[original["title"]].sentences}
            same += sum(styles_aside(text) in ours for text in original["sentences"])
            total += len(original["sentences"])
    print(f"{same} of {total}")
    assert same / total >= 0.99


def test_official_records_leave_no_tokens_or_empty_brackets(shared, indexed):
    corpus = indexed(shared / "fever-dump-sample")
    assert corpus.summary.records == 545
    texts = [sentence.text for article in corpus for sentence in article.sentences]
    assert len(texts) > 2400
    leftover = re.compile(r"-[LR][RSC]B-|-COLON-|``|''|\([\s,;]*\)|\[[\s,;]*\]| [,;)]|\( | 's\b| n't| -- ")
    assert [text for text in texts if leftover.search(text)] == []


@given(st.text('ab ()[],;."', max_size=40))
def test_filling_holes_is_finished_in_one_call_and_loses_no_letter(text):
    filled = fill_holes(text)
    assert fill_holes(filled) == filled
    assert re.findall("[ab]", filled) == re.findall("[ab]", text)


@given(st.lists(st.text("Aé(): []", min_size=1, max_size=6).map(str.split).map(" ".join).filter(bool), min_size=1))
def test_titles_survive_as_page_ids(parts):
    title = " ".join(parts)
    assert page_title(page_id(title)) == title
    assert page_id(page_id(title)) == page_id(title)


@pytest.mark.parametrize(
    "sentences",
    [
        ["He lived in St. Louis with Dr. No.", "He left."],
        ["She joined the U.S. Senate in 1990.", "She moved to the U.S.", "The rest stayed."],
        ["W. B. Yeats saw Jeopardy! in c. 1920.", '"Never," he said.'],
        ["It reached No. 1 for Warner Bros. Records.", "2001 was worse."],
    ],
)
def test_abbreviations_end_no_sentence(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*'He it Dr. U.S. Été . . ! ? ( ) " 7'.split(), " ", " ", ". ", "\n", "\t", "\xa0"])))
def test_sentences_have_the_spans_that_spacy_gave_them_in_stored_runs(parts):
    assert sentence_spans("".join(parts)) == _spans_by_tokens("".join(parts))


def test_a_full_width_stop_ends_a_sentence():
    assert split_sentences("It is old. 奥斯陆。\u3000很冷。") == ["It is old.", "奥斯陆。", "很冷。"]


@pytest.mark.parametrize(
    ("text", "finished"),
    [
        ("He was born in St.", None),
        ("He was born in St. Louis in", None),
        ("He was the U.S. A", None),
        ("He was the U.S. Attorney for", None),
        ("He lives in the U.S. He is", "He lives in the U.S."),
        ("He lives in the U.S.\n", "He lives in the U.S."),
        ("It is 3.", None),
        ("It is 3.5 km long. Nobody knows", "It is 3.5 km long."),
        ("It was\nlong", "It was"),
    ],
)
def test_a_growing_sentence_ends_only_when_that_is_certain(text, finished):
    assert finished_sentence(text) == finished
