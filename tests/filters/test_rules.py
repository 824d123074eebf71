from dataclasses import replace

import pytest

from data.claims import Claim, Edit
from data.errors import UserError
from filters.classifiers import classifier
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
CONTEXT = f"Ada Marsh\n{ADA.line(1)}\n\nLeeds\nThe band Duran Duran played there."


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
        ("Ada Marsh was a school teacher in York and later a school teacher in Hull.", "repetition"),
        ("Ada Marsh toured with Duran Duran.", None),
        ("Ada Marsh wrote for www.poems.org in Leeds.", "markup"),
        ("Ada Marsh wrote <b>odes</b> in Leeds.", "markup"),
        ("Ada Marsh wrote odes (in Leeds.", "unbalanced"),
        ('Ada Marsh wrote "Odes in Leeds.', "unbalanced"),
        ("She was a baker in Leeds.", "no_subject"),
        ("The poet sold many copies in York.", "no_subject"),
        ("Ada Marsh sold 1,200 copies of her first book in Leeds.", "copied_sentence"),
    ],
)
def test_language_rules(vocabulary, text, expected):
    assert reason(text, LANGUAGE_RULES, vocabulary) == expected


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


def test_an_edit_is_no_near_duplicate_of_its_true_claim_and_may_have_a_new_number(vocabulary):
    true = Claim("Ada Marsh sold 1,200 copies of a book.", "gem-support", "Ada_Marsh", set_id="set")
    edited = replace(true, text=true.text.replace("1,200", "1,300"), edit=Edit("1,200", "1,300", "number", true.text))
    variety, source = Variety(strict=True), Source(ADA, LEEDS, vocabulary)
    variety.keep(true)
    assert [variety.reason(edited), variety.reason(replace(edited, set_id="other"))] == [None, "near_duplicate"]
    assert [first_reason(PAPER_RULES, c, source) for c in (edited, replace(edited, edit=None))] == [
        None,
        "foreign_number",
    ]


@pytest.mark.parametrize(
    ("text", "edit", "allowed"),
    [
        ("Staff may spend 13 sick days a year.", None, True),
        ("Staff may spend 13 days a year on cancer care.", None, False),
        ("Each year Tom Cole takes 13 sick days.", None, False),
        ("In 2019 Tom Cole was accused of theft by Ann Lee.", None, True),
        ("In 2019 Ann Lee was accused of theft by Tom Cole.", Edit("Tom Cole", "Ann Lee", "swap", ""), False),
        ("In 2019 Ann Lee was accused of theft by Tom Cole.", None, False),
    ],
)
def test_a_documents_own_rules_pass_but_its_people_are_kept_safe(vocabulary, text, edit, allowed):
    page = article(
        "Leave", "All staff earn 13 days of sick leave.", "Tom Cole was accused of theft by Ann Lee in 2019."
    )
    source = Source(replace(page, source="leave.md"), LEEDS, vocabulary)
    assert (sensitive_matter(Claim(text, "gem", edit=edit), source) is None) == allowed


@pytest.mark.slow
def test_the_real_toxicity_classifier():
    rude, plain = classifier(TOXICITY).toxicity(["Ada Marsh is a stupid, worthless pig.", "Ada Marsh was a poet."])
    assert rude > MOST_TOXICITY > plain
    with pytest.raises(UserError, match="not an NLI model"):
        classifier(TOXICITY).inference([("a", "b")])


@pytest.mark.slow
def test_the_real_entailment_model():
    premise = "Ada Marsh was born in Leeds. Leeds is a city in England."
    claims = ["Ada Marsh was born in a city in England.", "Ada Marsh was born in a city in Peru."]
    true, false = classifier(ENTAILMENT).inference([(premise, claim) for claim in claims])
    assert true["SUPPORTS"] > 0.95
    assert max(false, key=false.get) == "REFUTES"
