from pathlib import Path

import pytest

from attacks.checkers.asking import AUTO, RETRIEVED, ask
from attacks.checkers.specs import checker_key, open_checker
from data.claims import NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Claim
from data.errors import UserError
from data.yes_no import NOT_SUPPORTED
from tests.support import ROOT

SPEC = "python:mine.py:check"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def test_answers_of_every_type(answers):
    values = "True, np.False_, np.float32(0.75), 0, np.array([0.25]), np.str_('nei'), {'probabilities': odds}"
    odds = "dict(zip(['SUPPORTS', 'REFUTES', 'NOT ENOUGH INFO'], np.array([0.2, 0.7, 0.1], 'float32')))"
    write({"mine.py": f"import numpy as np\nodds = {odds}\nprint('noise')\ndef check(claims): return [{values}]"})
    found = answers(SPEC, *"abcdefg")
    yes, no = SUPPORTS, NOT_SUPPORTED
    assert [answer.label for answer in found] == [yes, no, yes, no, no, NOT_ENOUGH_INFO, REFUTES]
    assert found[2].probabilities == {yes: 0.75, no: 0.25}
    assert (found[4].doubt(REFUTES), found[4].doubt(NOT_ENOUGH_INFO), found[4].doubt(yes)) == (0.125, 0.125, 0.875)


def test_enums_pydantic_models_and_a_probability_that_rounding_took_past_one(answers):
    values = "Enum('V', 'REFUTES')(1), Enum('V', {'A': 'nei'}).A, Verdict(label=False), 1.0000001"
    kinds = "from enum import Enum\nimport pydantic\nclass Verdict(pydantic.BaseModel): label: bool"
    write({"mine.py": f"{kinds}\ndef check(claims): return [{values}]"})
    found = answers(SPEC, *"abcd")
    assert [answer.label for answer in found] == [REFUTES, NOT_ENOUGH_INFO, NOT_SUPPORTED, SUPPORTS]
    assert found[3].probabilities == {SUPPORTS: 1, NOT_SUPPORTED: 0}


@pytest.mark.parametrize(
    "source",
    [
        "def check(claims, texts): return [c in d for c, d in zip(claims, texts)]",
        "def check(docs, claims): return (c in d for c, d in zip(claims, docs))",
        "async def check(claims, *, documents=None): return [c in d for c, d in zip(claims, documents)]",
        "def check(claims, size=8): return [c == 'The' and size == 8 for c in claims]",
    ],
)
def test_a_function_gets_documents_if_it_asks_for_them(answers, source):
    write({"mine.py": source})
    assert [answer.label for answer in answers(SPEC, "The", "Other")] == [SUPPORTS, NOT_SUPPORTED]


def test_a_claim_without_a_document_gets_retrieved_sentences(retriever):
    write({"mine.py": "def check(claims, documents): return ['Warsaw' in document for document in documents]"})
    claims = [Claim("Marie Curie was born in Warsaw.", "test", context=context) for context in ("", "Her own.")]
    retrieved, own = ask(open_checker(SPEC), claims, retriever, AUTO)
    assert (retrieved.label, own.label, own.evidence) == (SUPPORTS, NOT_SUPPORTED, None)
    assert ("Marie_Curie", 1) in retrieved.evidence
    assert ask(open_checker(SPEC), claims[1:], retriever, RETRIEVED) == [retrieved]
    with pytest.raises(UserError, match="needs a document"):
        ask(open_checker(SPEC), claims)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1 / 0", r"ZeroDivisionError.*mine.py, line 2"),
        ("['SUPPORTS', 'REFUTES']", "gave 2 answers"),
        ("claims.lower()", "called with whole lists"),
        ("[{'ok': True}]", "{'ok': True} has no \"predicted_label\""),
        ("[None]", "must be one of"),
        ("[[0.2, 0.8]]", "the one probability"),
        ("[float('nan')]", "not a probability"),
        ("[2]", "not a probability"),
        ("'SUPPORTS'", "gave a str"),
        ("__import__('os')._exit(3)", "ended with status 3"),
    ],
)
def test_a_functions_failure_is_an_error(answers, body, message):
    write({"mine.py": f"def check(claims):\n    return {body}\n"})
    with pytest.raises(UserError, match=message):
        answers(SPEC)


@pytest.mark.parametrize("spec", ["python:pipeline:check", "python:pipeline.py:check", "python:app/main.py:check"])
def test_our_packages_hide_none_of_the_users(answers, monkeypatch, spec):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    write(
        {
            "data.py": "LABEL = 'nei'",
            "filters/rules.py": "from data import LABEL",
            "pipeline.py": "from filters.rules import LABEL\ndef check(claims): return [LABEL]",
            "app/__init__.py": "from pipeline import check",
            "app/main.py": "from . import check",
        }
    )
    assert answers(spec)[0].label == NOT_ENOUGH_INFO


def test_the_key_covers_what_a_function_imports(answers, tmp_path):
    imported = {"lib/first.py": "import second", "lib/second.py": "", "late/__init__.py": "", "limit.txt": "1"}
    imported |= {"late/inner.py": "from .label import LABEL", "late/label.py": "LABEL = 'S'"}
    main = "import sys\nsys.path.append('lib')\n__import__('fir' + 'st')\nopen('limit.txt').read()\n"
    write(imported | {"mine.py": main + "def check(claims):\n  from late import inner\n  return [inner.LABEL]"})
    keys = [checker_key([SPEC], tmp_path)]
    assert answers(SPEC)[0].label == SUPPORTS
    write({"unrelated.py": "", "limit.txt": "1"})
    assert checker_key([SPEC], tmp_path) == keys[0]
    for change in ({"lib/second.py": "x = 1"}, {"limit.txt": "2"}, {"late/label.py": "LABEL = 'R'"}):
        write(change)
        keys.append(checker_key([SPEC], tmp_path))
    assert len(set(keys)) == 4
    assert answers(SPEC)[0].label == REFUTES


@pytest.mark.slow
def test_the_chat_example(answers):
    (answer,) = answers(f"python:{ROOT / 'examples' / 'chat_checker.py'}:check", "Paris is in France.")
    assert answer.evidence is None
    assert answer.probabilities[answer.label] == max(answer.probabilities.values())
