from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from attacks.generated.passages import MOST_USES, PassageSequence
from data.articles import Article, Sentence
from data.index.retrieval import Retriever
from data.index.search import Search, build_search
from data.passages import LONGEST_PASSAGE, as_context, passages_of

HANDBOOK = """
# Leave
## Holidays
Employees earn 20 days of annual leave in each calendar year. A supervisor must approve leave in the Horizon system.
## Questions
Who approves it? Ask us
# Travel
## Booking
Flights are booked by the travel desk at least two weeks ahead. Receipts go into the Horizon system within five days.
# Gardens
Tulips flower beside the car park in spring, and volunteers weed their beds on Fridays.
# Menu
Soup is served.
"""


def test_documents_without_links_are_paired_by_what_they_both_name(wiki, tmp_path):
    corpus, lost = wiki(HANDBOOK), Counter()
    build_search(corpus, tmp_path / "search")
    sequence = PassageSequence(Retriever(corpus, Search(tmp_path / "search")), "0")
    pairs = [pair for visit in range(4) if (pair := sequence.pair(visit, lost))]
    assert {(a.title, b.title) for a, b in pairs} == {
        ("Leave: Holidays", "Travel: Booking"),
        ("Travel: Booking", "Leave: Holidays"),
    }
    assert lost == {"no_prose": 1, "no_related_passage": 1}
    used = Counter(as_context(found) for visit in range(40) if (found := sequence.single(visit, lost)))
    assert list(used.values()) == [MOST_USES] * 3
    assert not any("Who approves" in context for context in used)


def test_an_encyclopedias_pair_has_the_linking_sentence_and_both_definitions(retriever):
    sequence, corpus, lost = PassageSequence(retriever, "0"), retriever.corpus, Counter()
    pairs = [sequence.pair(visit, lost) for visit in range(len(corpus))]
    assert len({own.page for own, _ in pairs}) == len(corpus)
    for own, other in pairs:
        assert other.page in {corpus.follow(link).id for sentence in own.sentences for link in sentence.links}
        assert [passage.sentences[0].line for passage in (own, other)] == [0, 0]


@given(st.lists(st.tuples(st.integers(4, 100), st.sampled_from("AB"), st.booleans()), max_size=30))
def test_passages_are_short_runs_of_one_section_and_share_no_sentence(drawn):
    sentences = [
        Sentence(line, "word " * size + "end.", heading=heading, paragraph=line * new)
        for line, (size, heading, new) in enumerate(drawn)
    ]
    passages = passages_of(Article(str(drawn), tuple(sentences)))
    lines = [sentence.line for passage in passages for sentence in passage.sentences]
    assert lines == sorted(set(lines))
    assert {s.line for s in sentences if 70 <= len(s.text) <= LONGEST_PASSAGE} <= set(lines)
    for passage in passages:
        assert len({sentence.heading for sentence in passage.sentences}) == 1
        assert len(passage.text) <= LONGEST_PASSAGE + 2
