import pytest
import torch

from dialogue.dialogues import SAMPLE, read_dialogues
from dialogue.embeddings import Embeddings
from dialogue.persona.authentication import lead, ranking_figures
from dialogue.persona.identifier import ranks, train_identifier
from dialogue.persona.interviews import KINDS, QUESTIONS, TURNS, Interview, at_random
from dialogue.persona.matching import PersonaPool
from dialogue.persona.personas import gather_personas, split_personas
from dialogue.persona.verifier import Observer, Verifier, average_into, epsilon, train_verifier


@pytest.fixture(scope="module")
def trained():
    split, embeddings = split_personas(gather_personas(read_dialogues([SAMPLE]).sides), 0), Embeddings()
    training = PersonaPool(split.training, embeddings)
    return split, train_identifier(training, 0), training, PersonaPool(split.every, embeddings)


@pytest.mark.slow
def test_the_identifier_finds_unseen_personas(trained):
    split, identifier, _, every = trained
    beliefs = identifier.beliefs(every, [persona.sides[0].said for persona in split.held_out])
    assert ranks(beliefs, [split.every.index(persona) for persona in split.held_out]) == [1] * 8


@pytest.mark.slow
def test_the_verifier_learns_the_one_kind_of_question_that_is_answered(trained):
    split, identifier, training, every = trained
    replies = [
        {q: " ".join(p.sentences[:2]) if kind == "music" else "Who knows." for kind in KINDS for q in QUESTIONS[kind]}
        for p in split.training
    ]
    verifier = Verifier(
        train_verifier(Observer(identifier, training), replies, 0, rounds=12), Observer(identifier, every)
    )
    assert verifier([Interview(split.held_out[0], "")]) == [KINDS.index("music")]


def test_the_target_network_is_the_mean_of_all_so_far():
    target, network = torch.nn.Linear(1, 1), torch.nn.Linear(1, 1)
    for done, value in enumerate((3.0, 5.0, 10.0)):
        network.weight.data.fill_(value)
        average_into(target, network, done)
    assert target.weight.item() == pytest.approx(6)
    assert [epsilon(steps) for steps in (0, 2048, 10**6)] == pytest.approx([0.5, 0.2155, 0.05], abs=1e-4)


def test_random_questions_repeat_no_kind_and_a_repeated_kind_no_wording():
    interview, again = Interview(None, "a"), Interview(None, "a")
    for _ in range(TURNS):
        interview.pose(*at_random([interview]))
    assert (len(KINDS), len(set(interview.kinds))) == (11, TURNS)
    assert {again.pose(0) for _ in range(4)} == set(QUESTIONS[KINDS[0]])


def test_figures():
    found = ranking_figures([1, 2, 5, 9])
    assert (found["recall"], found["precision"]["5"]) == ({"1": 0.25, "3": 0.5, "5": 0.75}, 0.15)
    assert ranks(torch.tensor([[0.4, 0.4, 0.2]]), [0]) == [2]
    # One persona's many wins are weak evidence beside as many wins spread over personas.
    wins, losses = [1] * 10 + [2] * 30, [2] * 40
    assert (
        lead(wins, losses, range(40))["interval"][0]
        > 0
        == lead(wins, losses, [n // 10 for n in range(40)])["interval"][0]
    )
