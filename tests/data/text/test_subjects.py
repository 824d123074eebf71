import pytest

from data.text.subjects import Predicate, is_about_title, predicates, subject_of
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
        ("In 1930, she also won a prize (of £5).", Predicate(" won a prize.", "in 1930")),
        ("Born in Leeds, Marsh moved to York.", Predicate(" moved to York.", aside="Born in Leeds")),
        ("Her father was a judge.", None),
        ("Marsh and Cole wrote a play.", None),
        ("It was a success.", None),
    ],
)
def test_a_predicate_is_said_of_the_subject(sentence, said):
    page = article(ADA.title, *(own.text for own in ADA.sentences), sentence)
    assert predicates(page).get(page.sentences[-1]) == said


@pytest.mark.parametrize(
    ("title", "text", "about"),
    [
        ("Acme", "Acme is a chain of shops.", True),
        ("Presidency of Bo Li", "The presidency of Bo Li began when he was elected head of state.", False),
        ("Chopping tool", "Archaeologists say that a chopping tool is a shaped stone.", False),
        ("Leave", "You are entitled to a holiday.", False),
    ],
)
def test_only_a_defined_name_is_a_subject(title, text, about):
    assert is_about_title(article(title, text)) == about
