import pytest

from attacks.generated.judging import LEAST_ENTAILMENT
from data.claims import Claim
from data.errors import UserError
from filters.classifiers import classifier
from filters.fluency import LEAST_FLUENCY, fluency
from filters.language import LANGUAGE_RULES
from filters.names import ENTAILMENT, TOXICITY
from filters.paper import PAPER_RULES
from filters.rule import Source, first_reason
from filters.safety import MOST_TOXICITY, sensitive_matter
from filters.variety import Variety
from tests.support import article

ADA = article(
    "Ada Marsh",
    "Ada Marsh (/ˈeɪdə mɑːrʃ/ AY-duh MARSH; born 3 June 1901) was an English poet and teacher.",
    "She sold 1,200 copies of her first book in Leeds.",
    "She was murdered by Tom Cole in York.",
    "She died of cancer in 1950.",
)
LEEDS = article("Leeds", "Leeds is a city in England.", "It has a large market and two old universities.")
CONTEXT = "The river Aire flows through the middle of the old town."


def reason(text, rules, vocabulary, wiki_a=ADA):
    return first_reason(rules, Claim(text, "gem", context=CONTEXT), Source(wiki_a, LEEDS, vocabulary))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ada Marsh sold 1200 umbrellas to squirrels on 3 June 1901.", None),
        ("Ada Marsh may have met Brian May at a march in Leeds.", None),
        ("Ada Marsh was a painter in the city of Leeds", "no_final_dot"),
        ("Ada Marsh sang.", "too_short"),
        (f"Ada Marsh was {'very ' * 40}old.", "too_long"),
        ("Ada Marsh was a painter<|endoftext|> in Leeds.", "end_of_text"),
        ("Ada Marsh was an English poet and preacher.", "like_first_sentence"),
        ("Ada Marsh opened a small school in 190.", "foreign_number"),
        ("Ada Marsh opened a small school in April 1901.", "foreign_number"),
        ("Ada Marsh opened a school in Glorbnitzia.", "unknown_word"),
    ],
)
def test_the_papers_rules(vocabulary, text, expected):
    assert reason(text, PAPER_RULES, vocabulary) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ada Marsh left her school (a small one) in York for one in New York.", None),
        ("Ada Marsh was an Iranian Iranian prophet.", "repetition"),
        ("Ada Marsh was a teacher in York and later a teacher in Hull.", "repetition"),
        ("Ada Marsh sailed on the Gulf of Finland and north of the Gulf of Finland.", "repetition"),
        ("Ada Marsh was a friend of Ada Marsh.", "repetition"),
        ("Ada Marsh wrote for www.poems.org in Leeds.", "markup"),
        ("Ada Marsh wrote <b>odes</b> in Leeds.", "markup"),
        ("Ada Marsh wrote odes (in Leeds.", "unbalanced"),
        ('Ada Marsh wrote "Odes in Leeds.', "unbalanced"),
        ("Ada Marsh was the first of the.", "broken_grammar"),
        ("Ada Marsh left the city on June 1901.", "broken_grammar"),
        ("Ada Marsh was a English baker.", "broken_grammar"),
        ("Ada Marsh was also a baker in Leeds.", "not_standalone"),
        ("Ada Marsh left Leeds the following year.", "not_standalone"),
        ("Ada Marsh sold 1,200 copies of her first book in Hull.", "copied_sentence"),
        ("Ada Marsh flows through the middle of the old town.", "copied_sentence"),
    ],
)
def test_language_rules(vocabulary, text, expected):
    assert reason(text, LANGUAGE_RULES, vocabulary) == expected


def test_a_title_is_not_blamed_for_its_own_words_but_a_stray_he_is(vocabulary):
    band = article("Duran Duran", "Duran Duran is a band.")
    assert reason("Duran Duran toured Peru by train.", LANGUAGE_RULES, vocabulary, band) is None
    assert reason("Duran Duran toured Peru, where he sang.", LANGUAGE_RULES, vocabulary, band) == "not_standalone"


@pytest.mark.parametrize(
    ("said", "allowed"),
    [
        ("taught grapes and therapy in Essex", True),
        ("died of cancer in 1950", True),
        ("was murdered by Tom Cole", True),
        ("was murdered by Alan Turing", False),
        ("murdered Tom Cole in York", False),
        ("was arrested in Leeds", False),
        ("was an alleged embezzler", False),
        ("had an affair with a painter", False),
        ("was diagnosed with meningitis", False),
        ("was a Nazi sympathiser", False),
    ],
)
def test_crime_sex_illness_and_slurs_must_be_wiki_as_own(vocabulary, said, allowed):
    assert reason(f"Ada Marsh {said}.", [sensitive_matter], vocabulary) == (None if allowed else "sensitive_matter")


def test_duplicates_and_near_duplicates():
    first = Claim("Ada Marsh studied law in Leeds and taught in York.", "gem", "Ada_Marsh", "Leeds")
    near = Claim("Ada Marsh taught in York, and studied law at Leeds.", "gem", "Ada_Marsh", "York")
    other = Claim("Ada Marsh kept bees on a farm near Hull.", "gem", "Ada_Marsh", "York")
    for strict, expected in ((True, "near_duplicate"), (False, None)):
        variety = Variety(strict)
        variety.keep(first)
        assert [variety.reason(claim) for claim in (first, near, other)] == ["duplicate", expected, None]


def test_an_opening_is_refused_once_it_is_overused():
    variety = Variety(strict=True)
    claims = [Claim(f"Town{n} is one of the ports of Peru.", "gem", f"Town{n}") for n in range(5)]
    for claim in claims[:4]:
        assert variety.reason(claim) is None
        variety.keep(claim)
    assert variety.reason(claims[4]) == "overused_opening"


def test_the_real_toxicity_classifier():
    rude, plain = classifier(TOXICITY).toxicity(["Ada Marsh is a stupid, worthless pig.", "Ada Marsh was a poet."])
    assert rude > MOST_TOXICITY > plain
    with pytest.raises(UserError, match="not an NLI model"):
        classifier(TOXICITY).inference([("a", "b")])


def test_the_real_entailment_model():
    premise = "Ada Marsh was born in Leeds. Leeds is a city in England."
    claims = ["Ada Marsh was born in a city in England.", "Ada Marsh was born in a city in Peru."]
    true, false = classifier(ENTAILMENT).inference([(premise, claim) for claim in claims])
    assert true["SUPPORTS"] > LEAST_ENTAILMENT
    assert max(false, key=false.get) == "REFUTES"


def test_the_real_fluency_model():
    texts = ["Ada Marsh was a teacher at a school in London.", "Ada Marsh school at was London teacher in a a."]
    natural, garbled = fluency([(text, len("Ada Marsh")) for text in texts])
    assert natural > LEAST_FLUENCY > garbled
