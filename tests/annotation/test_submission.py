from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.submission import balance, halves, read_given, write_submission
from annotation.submission_record import SubmissionRecord
from data.claims import LABELS, Claim
from data.errors import UserError
from tests.support import jsonl, rows

EVIDENCE = ((("Paris", 0),),)


def claim(text, label, source="annotators", evidence=EVIDENCE, wiki_a=None):
    return Claim(str(text), "gem", wiki_a, label=label, label_source=source, evidence=evidence)


@given(st.lists(st.sampled_from(LABELS), max_size=40), st.integers(3, 30))
def test_labels_are_equal_and_every_claim_is_accounted_for(labels, size):
    claims = [claim(number, label) for number, label in enumerate(labels)]
    submission = balance(claims, size)
    each = min(size // 3, *(labels.count(label) for label in LABELS))
    assert set(submission.claims) == {c for label in LABELS for c in [c for c in claims if c.label == label][:each]}
    assert len(submission.claims) + submission.left_out.total() == len(claims)


def test_what_is_left_out_is_counted_by_cause():
    fit = [claim(label, label) for label in LABELS]
    unfit = [
        claim("garbled", "LANGUAGE ERROR"),
        claim("proposed", "SUPPORTS", source="model"),
        claim("bare", "REFUTES", evidence=()),
        claim("supports", "SUPPORTS"),
        claim("torn", "SUPPORTS"),
        claim("torn", "REFUTES"),
    ]
    submission = balance(fit + unfit, 1000)
    assert set(submission.claims) == set(fit)
    assert submission.left_out == {
        "language_error": 1,
        "label_only_proposed": 1,
        "no_evidence": 1,
        "duplicate": 1,
        "given_two_labels": 2,
    }


@given(st.lists(st.tuples(st.sampled_from(LABELS), st.integers(0, 12)), max_size=40))
def test_halves_share_no_wiki_a(drawn):
    claims = [claim(number, label, wiki_a=f"Page_{page}") for number, (label, page) in enumerate(drawn)]
    dev, test = halves(claims)
    assert Counter(dev + test) == Counter(claims)
    assert {c.wiki_a for c in dev}.isdisjoint(c.wiki_a for c in test)


def test_halves_are_balanced_where_articles_allow():
    for half in halves([claim(number, LABELS[number % 3]) for number in range(24)]):
        assert Counter(c.label for c in half) == dict.fromkeys(LABELS, 4)


def test_page_ids_are_written_as_fevers_evidence_has_them(tmp_path):
    write_submission(tmp_path, [claim("A.", "SUPPORTS", evidence=((("Caf\u00e9", 2),),))], SubmissionRecord())
    assert rows(tmp_path / "submission.jsonl")[0]["evidence"] == [[[None, None, "Cafe\u0301", 2]]]


MANUAL = [
    {
        "claim": "Marie Curie wasn’t born in Oslo.",
        "label": "Supports",
        "evidence": [[[None, None, "Marie_Curie", "1"]]],
    },
    {"claim": "-Paris has a twin.", "label": "Not Enough Info", "evidence": [[[None] * 4]], "attack": " trick "},
]
SHEET = "Our claims\r\n\r\nClaim;Label;Evidence;Attack\r\n"
SHEET += "Marie Curie wasn’t born in Oslo.;S;marie curie:1;\r\n'-Paris has a twin.;NEI;;trick\r\n"


@pytest.mark.parametrize("content", [jsonl(*MANUAL).encode(), SHEET.encode("cp1252"), SHEET.encode("utf-8-sig")])
def test_manual_claims(tmp_path, sample, content):
    (tmp_path / "manual").write_bytes(content)
    assert read_given(tmp_path / "manual", sample) == [
        Claim(MANUAL[0]["claim"], "manual", "Marie_Curie", label="SUPPORTS", evidence=((("Marie_Curie", 1),),)),
        Claim(MANUAL[1]["claim"], "trick", label="NOT ENOUGH INFO"),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("A.,REFUTES,", "needs evidence"),
        ("A.,REFUTES,Paris:77", "no sentence at line 77"),
        ("A.,,", "no label"),
        ("A, or B.,NEI,,x", "more cells"),
    ],
)
def test_a_faulty_manual_claim_is_named(tmp_path, sample, row, message):
    (tmp_path / "manual.csv").write_text(f"claim,label,evidence\nFine.,NEI,\n{row}\n")
    with pytest.raises(UserError, match=f"manual.csv, line 3: .*{message}"):
        read_given(tmp_path / "manual.csv", sample)
