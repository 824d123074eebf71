import pytest
from data.text.facts import facts

from data.text.subjects import predicate, subject_of
from tests.support import article

ADA = article(
    "Ada Marsh (poet)",
    "Ada Jane Marsh (1901 – 1950) was an English poet who wrote odes.",
    "She was born in Leeds and studied law at Oxford, where she rowed.",
)


@pytest.mark.parametrize(
    ("title", "first", "phrase", "kind"),
    [
        ("Danube", "The Danube is a long river in Europe.", "The Danube", "river"),
        ("Black hole", "In physics, a black hole is a region of spacetime.", "A black hole", "region"),
        ("Gastrotrich", "The gastrotrichs are tiny animals.", "The gastrotrichs", "animals"),
        ("Tonga", "The Kingdom of Tonga is a country.", "Tonga", "country"),
        ("Help! (song)", '"Help!" is a song by a band.', '"Help!"', "song"),
        ("The Wall", "The Wall is an album released in 1979.", "The Wall", "album"),
        (
            "1956 Republican National Convention",
            "The 1956 National Convention of the Republican Party was held in August.",
            "The 1956 Republican National Convention",
            "",
        ),
    ],
)
def test_a_subject_reads_naturally(title, first, phrase, kind):
    subject = subject_of(article(title, first))
    assert (subject.phrase, subject.kind, subject.is_person) == (phrase, kind, False)


def test_an_article_about_a_persons_campaign_is_no_person():
    assert subject_of(ADA).is_person
    campaign = article("Ada Marsh presidential campaign", "Ada Marsh ran.", "She won.", "She left.", "Her dog left.")
    assert not subject_of(campaign).is_person


@pytest.mark.parametrize(
    ("sentence", "said"),
    [
        (ADA.sentences[0].text, " was an English poet who wrote odes."),
        ("In 1930, she also won a prize (of £5).", " won a prize in 1930."),
        ("Her father was a judge.", "'s father was a judge."),
        ("Born in Leeds, Marsh moved to York.", " moved to York."),
        ("She left the following year.", None),
        ("Marsh and Cole wrote a play.", None),
        ("It was a success.", None),
    ],
)
def test_sentences_are_made_to_stand_alone(sentence, said):
    assert predicate(ADA, sentence) == said


@pytest.mark.parametrize(
    ("page", "sentence"),
    [
        (ADA, "She served as its president until 1940."),
        (article("Acme", "Acme is a chain of shops."), "Acme services carried many passengers."),
        (ADA, "She held the position for two years."),
        (article("Acme", "Acme is a chain of shops."), "Acme were sold to a rival firm."),
        (article("Acme", "Acme is a chain of shops."), "It was shown by in many countries."),
    ],
)
def test_a_clause_that_would_read_wrongly_is_no_fact(page, sentence):
    assert [fact.line for fact in facts(article(page.title, page.sentences[0].text, sentence))] == [0]


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("History of Acme", "Acme is a chain of shops."),
        ("Presidency of Bo Li", "The presidency of Bo Li began when he was elected head of state."),
        ("Chopping tool", "Archaeologists say that a chopping tool is a shaped stone."),
        ("Human", "Modern humans are upright primates of the genus Homo."),
    ],
)
def test_a_subject_that_would_read_wrongly_has_no_facts(title, text):
    assert facts(article(title, text)) == []


def test_facts_are_clauses_with_their_lines():
    assert [(fact.line, fact.text) for fact in facts(ADA)] == [
        (0, " was an English poet who wrote odes"),
        (1, " was born in Leeds"),
        (1, " studied law at Oxford"),
    ]
