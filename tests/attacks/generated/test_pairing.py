from collections import Counter
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from attacks.generated.pairing import PAPER_RULES, RELAXED_RULES, PairSequence, linked_articles, mixed_context, survey
from data.targets import GAP, random_phrases, random_words
from data.text.words import content_words, words

WIKI = """
# Red River
Red River is in [[Texas|a state]]. It joins the [[RIVER Styx|Styx]] near [[Paris|PARIS]].
It is on [[List of rivers|a list]].
It passes [[Stub|a village]] and [[Nowhere|a town]]. It is long. It ends in [[Oslo|a port]]. [[Texas]] is hot.
# Texas
Texas is a state. It has cattle and oil. It is large. It is dry.
# RIVER Styx
It is a myth. It is dark.
# Paris
It is a city. It is old.
# Oslo
It is a port. It is cold.
# List of rivers
Many rivers. More rivers.
# Stub
It is short.
"""


def test_the_papers_rules_and_what_each_loses(wiki):
    corpus, lost = wiki(WIKI), Counter()
    assert [found.id for found in linked_articles(corpus, corpus["Red River"], PAPER_RULES, lost)] == ["Texas"]
    rules = ("shared_title_word", "anchor_is_title", "list_page", "no_second_sentence", "page_not_in_corpus")
    assert lost == dict.fromkeys(rules, 1)


def test_context_leaves_out_links_to_wiki_b_and_its_second_sentence(wiki):
    corpus = wiki(WIKI)
    contexts = {mixed_context(corpus, corpus["Red River"], corpus["Texas"], Random(seed)) for seed in range(9)}
    assert len(contexts) > 3
    for context in contexts:
        assert all(text in context for text in ("Texas is a state.", "It is large.", "It is long."))
        assert not any(text in context for text in ("is in a state", "cattle", "is hot"))


def test_each_wiki_a_is_visited_once_before_any_twice(sample):
    size = len(sample.linked)
    pairs = list(PairSequence(sample, [PAPER_RULES], seed=3).pairs(range(2 * size), Counter()))
    first, second = [p for p in pairs if p.visit < size], [p for p in pairs if p.visit >= size]
    assert len({pair.wiki_a for pair in first}) == len(first) >= 200
    assert sum(one.wiki_b != other.wiki_b for one, other in zip(first, second, strict=True)) > 150
    assert list(PairSequence(sample, [PAPER_RULES], seed=3).pairs(range(40, 80), Counter())) == pairs[40:80]


def test_a_wiki_of_plain_links_needs_relaxed_rules(wiki, sample):
    corpus = wiki("# Oslo\nOslo is in [[Norway]]. It is cold.\n# Norway\nNorway holds [[Oslo]]. It is long.")
    assert survey(corpus).needs_relaxing
    assert not survey(sample).needs_relaxing
    assert len(list(PairSequence(corpus, [PAPER_RULES, *RELAXED_RULES], 0).pairs(range(2), Counter()))) == 2


def test_the_sample_is_densely_linked(sample):
    assert len(sample) >= 200
    for page in sample:
        links = [link for sentence in page.sentences for link in sentence.links]
        assert 4 <= len(page.sentences) <= 6
        assert len(links) >= 3
        assert all(map(sample.follow, links))


@given(st.integers(3, 60), st.integers())
def test_random_words_are_20_to_60_percent_in_order(count, seed):
    chosen = random_words(" ".join(f"w{place}" for place in range(count)), Random(seed)).items
    assert 0.2 * count <= len(chosen) + 1e-9 and len(chosen) <= 0.6 * count + 1e-9
    assert list(chosen) == sorted(set(chosen), key=lambda word: int(word[1:]))


def test_noise_words_are_foreign_and_few():
    sentence = " ".join(f"w{place}" for place in range(30))
    drawn = Counter(w[0] for seed in range(300) for w in random_words(sentence, Random(seed), ["w1", "noise"]).items)
    assert 0.02 < drawn["n"] / drawn["w"] < 0.1


@given(st.integers())
def test_phrases_without_a_gap_hold_every_content_word(seed):
    sentence = " was born in St. Louis, and was Dean of Arts at the city's oldest college."
    items = random_phrases(sentence, Random(seed)).items
    assert all(item in sentence for item in items if item != GAP)
    assert (GAP in items) != (content_words(" ".join(items)) == content_words(sentence))


def test_words_keep_initials_numbers_and_compounds_whole():
    assert words("O'Neill's U.S. co-op had 1,200.5 cats.") == ["O'Neill", "U.S.", "co-op", "had", "1,200.5", "cats"]
