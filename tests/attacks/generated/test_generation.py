from collections import Counter
from dataclasses import replace
from random import Random
from statistics import fmean

import pytest

from attacks.catalogue import choose_attacks
from attacks.checkers.answers import NO_ANSWER, Answer
from attacks.generated.briefs import edit_brief, passage_brief
from attacks.generated.drafts import Draft, as_claim, keep_best
from attacks.generated.generation import Generation
from attacks.generated.judging import judge, targets_used
from attacks.generated.proposals import with_proposal
from data.claims import Claim
from data.errors import UserError
from data.passages import Passage
from data.text.words import folded, words
from data.yes_no import NOT_SUPPORTED
from filters.language import copied_share
from filters.rule import Source
from gem import cues
from gem.checkpoints import SHIPPED, SHIPPED_GPT2
from gem.decoding import Completion, Step
from gem.weights import load_gem
from tests.support import article

ADA = article(
    "Ada Marsh",
    "Ada Marsh was an English poet and teacher.",
    "She was born in Leeds in 1901.",
    "She kept bees for many years.",
)
LEEDS = article("Leeds", "Leeds is a large industrial city in England.", "It has 2 old universities and a poet.")
OWN, OTHER = Passage.of(ADA, ADA.sentences), Passage.of(LEEDS, LEEDS.sentences)
TRUE = "The English poet Ada Marsh was born in 1901 in the city of Leeds."


def test_the_papers_brief(retriever, vocabulary, tiny_gem):
    corpus = retriever.corpus
    briefs = Generation(tiny_gem, retriever, vocabulary, "paper", "gem", 0).briefs(range(9), {}, 5, Counter())
    assert len(briefs) > 5
    for brief in briefs:
        (candidate,) = brief.prompt.candidates
        assert (brief.prompt.opening, candidate.cue) == (corpus[brief.blank.wiki_a].name, "")
        assert set(candidate.targets.items) < set(words(corpus[brief.blank.wiki_b].sentences[1].text))


def test_a_mix_is_steered_by_words_that_only_wiki_b_has_and_by_no_number():
    candidates = passage_brief(0, (OWN, OTHER), 40, Random(0)).prompt.candidates
    steering = {word for candidate in candidates for word in candidate.targets.items}
    assert {"industrial", "England"} <= steering
    assert steering.isdisjoint({"poet", "Leeds", "2"})


def test_a_true_claim_cites_the_sentences_that_it_uses_and_its_edit_shares_its_set():
    brief = passage_brief(0, (OWN,), 1, Random(0))
    true = as_claim(brief, brief.prompt.candidates[0], TRUE)
    assert (true.label, true.label_source) == ("SUPPORTS", "model")
    assert true.evidence == ((("Ada_Marsh", 0), ("Ada_Marsh", 1)),)
    briefs = [edit_brief(0, true, 1, Random(seed)) for seed in range(20)]
    edits = {as_claim(brief, brief.prompt.candidates[0], TRUE.replace("1901", "1910")) for brief in briefs}
    assert {(edit.label, edit.evidence) for edit in edits} == {("REFUTES", true.evidence), ("NOT ENOUGH INFO", ())}
    assert {(e.attack, e.set_id, e.context, e.edit.new) for e in edits} == {("gem-edit", true.id, true.context, "1910")}


def reasons(brief, candidate, texts, vocabulary):
    source, steps = Source(ADA, LEEDS, vocabulary), [Step([0], [-0.2], 0)] * 20
    drafts = [Draft(0, as_claim(brief, candidate, text), source, Completion(text, steps)) for text in texts]
    judge(drafts)
    keep_best(drafts)
    return {draft.claim.text: draft.claim.reason for draft in drafts}


@pytest.mark.slow
def test_each_true_claim_gets_its_reason_and_one_is_kept(vocabulary):
    expected = {
        "The English poet and teacher Ada Marsh was born in 1901 in Leeds.": None,
        "Ada Marsh, an English poet, was born in a small French village in 1901.": "not_entailed",
        "Ada Marsh, an English poet, was convicted of theft.": "sensitive_matter",
        "She was an English poet who was born in Leeds.": "no_subject",
    }
    brief = passage_brief(0, (OWN,), 1, Random(0))
    assert reasons(brief, brief.prompt.candidates[0], expected, vocabulary) == expected


@pytest.mark.slow
def test_an_edit_must_be_one_change_that_its_true_claim_contradicts(vocabulary):
    expected = {
        TRUE.replace("1901", "1910"): None,
        TRUE: "unchanged",
        TRUE.replace("English ", ""): "still_supported",
        "The Welsh painter Ada Marsh was buried in 1990 in the port of Hull.": "not_one_change",
    }
    brief = edit_brief(0, Claim(TRUE, "gem-support", "Ada_Marsh", context=f"Ada Marsh\n{OWN.text}"), 1, Random(0))
    candidate = replace(brief.prompt.candidates[0], cue=cues.edit_cue(TRUE, cues.FALSE))
    assert reasons(brief, candidate, expected, vocabulary) == expected


@pytest.mark.slow
def test_an_edit_that_contradicts_its_true_claim_is_rejected_if_the_passage_says_it_too(vocabulary):
    true = "The English poet Ada Marsh worked for many years in the city of Leeds."
    context = "Ada Marsh\nAda Marsh was an English poet. She worked for many years in Leeds, and for many more in York."
    expected = {true.replace("Leeds", "York"): "still_supported", true.replace("Leeds", "Bristol"): None}
    brief = edit_brief(0, Claim(true, "gem-support", "Ada_Marsh", context=context), 1, Random(0))
    candidate = replace(brief.prompt.candidates[0], cue=cues.edit_cue(true, cues.FALSE))
    assert {text: reasons(brief, candidate, [text], vocabulary)[text] for text in expected} == expected


@pytest.mark.slow
def test_a_toxic_draft_gives_way_to_the_next_best(vocabulary):
    texts = ["Ada Marsh is a stupid, worthless pig.", "Ada Marsh was a poet.", "Ada Marsh was a baker."]
    source = Source(ADA, LEEDS, vocabulary)
    drafts = [Draft(0, Claim(text, "gem"), source, Completion(text, []), score=-n) for n, text in enumerate(texts)]
    keep_best(drafts)
    assert [draft.claim.reason for draft in drafts] == ["toxic", None, "not_best"]


@pytest.mark.slow
def test_the_shipped_model_writes_each_attack_in_its_own_words(retriever, vocabulary):
    gem, kept = load_gem(SHIPPED), {}
    for attack, visits in {"gem": range(24), "gem-support": range(12), "gem-edit": range(12)}.items():
        shard = Generation(gem, retriever, vocabulary, "guided", attack, 0).shard(visits, kept.get("gem-support"))
        kept[attack] = shard.kept(0)
        assert len(kept[attack]) >= 3
    assert fmean(copied_share(c.text, c.context) for claims in kept.values() for c in claims.values()) < 0.45
    assert fmean(map(targets_used, kept["gem"].values())) > 0.5
    for visit, claim in kept["gem-edit"].items():
        assert claim.edit.original == kept["gem-support"][visit].text != claim.text
        assert set(folded(claim.text)) - set(folded(claim.edit.original)) <= set(folded(claim.edit.new))


@pytest.mark.slow
@pytest.mark.parametrize("attack", ["gem", "gem-support"])
def test_a_checkpoint_that_learnt_no_cues_writes_on_from_the_title(retriever, vocabulary, attack):
    shard = Generation(load_gem(SHIPPED_GPT2), retriever, vocabulary, "guided", attack, 0).shard(range(8), {})
    assert shard.kept(0)
    assert all(claim.text.startswith(retriever.corpus[claim.wiki_a].name) for _, claim in shard.claims)


@pytest.mark.parametrize(
    ("proposed", "answers", "expected"),
    [
        (None, ["SUPPORTS", "REFUTES", "REFUTES"], "REFUTES"),
        (None, [NOT_SUPPORTED], "NOT ENOUGH INFO"),
        ("REFUTES", [NOT_SUPPORTED], "REFUTES"),
        ("SUPPORTS", [NOT_SUPPORTED], "NOT ENOUGH INFO"),
    ],
)
def test_a_judges_answer_becomes_the_proposal(sample, proposed, answers, expected):
    claim = Claim("Paris is large.", "gem", "Paris", context=f"Paris\n{sample['Paris'].line(1)}", label=proposed)
    judged = with_proposal(claim, list(map(Answer, answers)), sample)
    assert (judged.label, judged.label_source) == (expected, "model")
    assert judged.evidence == (((("Paris", 1),),) if expected == "REFUTES" else ())
    assert with_proposal(claim, [Answer(NO_ANSWER)], sample) == claim


def test_attack_names():
    assert choose_attacks(" GEM-support, gem", "guided") == ["gem", "gem-support"]
    assert choose_attacks("all", "paper") == ["gem"]
    assert set(choose_attacks("all", "guided")) - set(choose_attacks("all", "guided", can_edit=False)) == {"gem-edit"}
    for listed, preset in (("gems", "guided"), ("gem-support", "paper"), (",", "guided"), ("gem-edit", "guided")):
        with pytest.raises(UserError, match="--attacks"):
            choose_attacks(listed, preset, can_edit=False)
