from collections import Counter
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from attacks.generated.pairing import Linked, PairSequence, linked_articles, list_page, mixed_context
from data.targets import random_words
from data.text.words import words
from tests.support import article

WIKI = """
# Red River
Red River is in [[Texas|a state]]. It joins the [[RIVER Styx|Styx]] near [[Paris|PARIS]].
It is brown.
It passes [[Stub|a village]] and [[Nowhere|a town]]. It is long. It ends in [[Oslo|a port]]. [[Texas]] is hot.
# Texas
Texas is a state. It has cattle and oil. It is large. It is dry.
# RIVER Styx
It is a myth. It is dark.
# Paris
It is a city. It is old.
# Oslo
It is a port. It is cold.
# Stub
It is short.
"""


def test_the_papers_rules_and_what_each_loses(wiki):
    corpus, lost = wiki(WIKI), Counter()
    assert [found.id for found in linked_articles(corpus, corpus["Red River"], lost)] == ["Texas"]
    rules = ("shared_title_word", "anchor_is_title", "no_second_sentence", "page_not_in_corpus")
    assert lost == dict.fromkeys(rules, 1)
    assert list_page(Linked(corpus["Red River"], article("List of rivers", "Many rivers."), ()))


def test_context_leaves_out_links_to_wiki_b_and_its_second_sentence(wiki):
    corpus = wiki(WIKI)
    contexts = {mixed_context(corpus, corpus["Red River"], corpus["Texas"], Random(seed)) for seed in range(9)}
    assert len(contexts) > 3
    for context in contexts:
        assert all(text in context for text in ("Texas is a state.", "It is large.", "It is long."))
        assert not any(text in context for text in ("is in a state", "cattle", "is hot"))


def test_each_wiki_a_is_visited_once_before_any_twice(sample):
    size = len(sample.linked)
    pairs = [pair for visit in range(2 * size) if (pair := PairSequence(sample, seed=3).pair(visit, Counter()))]
    first, second = [p for p in pairs if p.visit < size], [p for p in pairs if p.visit >= size]
    assert len({pair.wiki_a for pair in first}) == len(first) >= 200
    assert sum(one.wiki_b != other.wiki_b for one, other in zip(first, second, strict=True)) > 150


def test_the_sample_is_densely_linked(sample):
    assert len(sample) >= 200
    for page in sample:
        links = [link for sentence in page.sentences for link in sentence.links]
        assert 4 <= len(page.sentences) <= 6
        assert len(links) >= 3
        assert all(map(sample.follow, links))


@given(st.integers(3, 60), st.integers())
def test_random_words_are_20_to_60_percent_in_order(count, seed):
    chosen = random_words(" ".join(f"w{n}" for n in range(count)), Random(seed)).items
    assert 0.2 * count <= len(chosen) + 1e-9 and len(chosen) <= 0.6 * count + 1e-9
    assert list(chosen) == sorted(set(chosen), key=lambda word: int(word[1:]))


def test_noise_words_are_foreign_and_few():
    sentence = " ".join(f"w{n}" for n in range(30))
    drawn = Counter(w[0] for seed in range(300) for w in random_words(sentence, Random(seed), ["w1", "noise"]).items)
    assert 0.02 < drawn["n"] / drawn["w"] < 0.1


def test_words_keep_initials_numbers_and_compounds_whole():
    assert words("O'Neill's U.S. co-op had 1,200.5 cats.") == ["O'Neill", "U.S.", "co-op", "had", "1,200.5", "cats"]
