"""A whole authentication: training on some personas, interviewing the agent as others, and the figures."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product
from statistics import fmean
from typing import Any

import numpy as np

from attacks.checkers.scoring import wilson
from dialogue.agents import Agent
from dialogue.dialogues import Dialogues
from dialogue.embeddings import Embeddings
from dialogue.failures import Exchange, measure_failures
from dialogue.persona.identifier import Identifier, ranks, train_identifier
from dialogue.persona.interviews import (
    CONDITIONS,
    FULL,
    KINDS,
    TURNS,
    Interview,
    QuestionPolicy,
    Series,
    at_random,
    cached_replies,
    conduct,
)
from dialogue.persona.matching import PersonaPool
from dialogue.persona.personas import Persona, Split
from dialogue.persona.verifier import Observer, Verifier, train_verifier

FORMAT_VERSION = 2  # in 1, `tested` counted held-out personas that no interview had reached
TOP_K = (1, 3, 5)
SCORED_TURNS = (2, 4, TURNS)
FEWEST_CONTROLS = 8


def ranking_figures(right_ranks: Sequence[int]) -> dict[str, Any]:
    """One persona is right, so recall at k is the share that rank it in the top k, and precision is that over k."""
    recall = {k: fmean(rank <= k for rank in right_ranks) for k in TOP_K}
    return {
        "conversations": len(right_ranks),
        "recall": {str(k): share for k, share in recall.items()},
        "precision": {str(k): share / k for k, share in recall.items()},
        "interval": wilson(recall[1], len(right_ranks)),
    }


def lead(learned: Sequence[int], random: Sequence[int], groups: Sequence[object]) -> dict[str, Any]:
    """The learned policy's lead in top-1 accuracy, with a 95% bootstrap interval that resamples whole groups."""
    gaps = defaultdict(list)
    for group, one, other in zip(groups, learned, random, strict=True):
        gaps[group].append((one == 1) - (other == 1))
    sums, sizes = np.array([(sum(found), len(found)) for found in gaps.values()]).T
    drawn = np.random.default_rng(0).integers(len(gaps), size=(2000, len(gaps)))
    interval = np.quantile(sums[drawn].sum(1) / sizes[drawn].sum(1), [0.025, 0.975])
    return {"lead": float(sums.sum() / sizes.sum()), "interval": interval.tolist()}


def on_real_dialogues(identifier: Identifier, pool: PersonaPool, held_out: Sequence[Persona]) -> dict[str, Any]:
    by_file = defaultdict(list)
    for persona in held_out:
        right_ranks = ranks(
            identifier.beliefs(pool, [side.said for side in persona.sides]),
            [pool.personas.index(persona)] * len(persona.sides),
        )
        for side, rank in zip(persona.sides, right_ranks, strict=True):
            by_file[side.file].append(rank)
    return {file: ranking_figures(found) for file, found in sorted(by_file.items())}


def _ranks_by_turns(identifier: Identifier, pool: PersonaPool, interviews: Sequence[Interview]) -> dict[int, list[int]]:
    right = [pool.personas.index(interview.persona) for interview in interviews]
    return {
        turns: ranks(identifier.beliefs(pool, [i.replies[:turns] for i in interviews]), right) for turns in SCORED_TURNS
    }


def authenticate(agent: Agent, dialogues: Dialogues, split: Split, conversations: int, seed: int) -> dict[str, Any]:
    """Each policy has `conversations` with the full persona. The two controls have at most one for each persona."""
    replies = cached_replies(agent, split.training)  # first, so that a faulty agent is refused before a model loads
    embeddings = Embeddings()
    training, every = PersonaPool(split.training, embeddings), PersonaPool(split.every, embeddings)
    identifier = train_identifier(training, seed)
    network = train_verifier(Observer(identifier, training), replies, seed)
    policies: dict[str, QuestionPolicy] = {
        "learned": Verifier(network, Observer(identifier, every)),
        "random": at_random,
    }
    tested = split.tested[:conversations]
    series = {}
    for condition, (name, policy) in product(CONDITIONS, policies.items()):
        count = conversations if condition == FULL else min(conversations, max(FEWEST_CONTROLS, len(tested)))
        interviews = [Interview(tested[number % len(tested)], f"{seed} {number}") for number in range(count)]
        series[condition, name] = Series(interviews, policy, condition)
    conduct(agent, list(series.values()))
    live, transcripts, exchanges, asked = {}, [], [], Counter[str]()
    for condition in CONDITIONS:
        ranked = {}
        for name in policies:
            interviews = series[condition, name].interviews
            ranked[name] = _ranks_by_turns(identifier, every, interviews)
            for interview, rank in zip(interviews, ranked[name][TURNS], strict=True):
                said = list(zip(interview.questions, interview.replies, strict=True))
                claimed = {"condition": condition, "policy": name, "persona": interview.persona.claimed}
                transcripts.append(claimed | {"place": rank, "turns": said})
                if condition == FULL:
                    exchanges += [Exchange(*pair, tuple(interview.replies[:turn])) for turn, pair in enumerate(said)]
                    asked.update(KINDS[kind] for kind in interview.kinds if name == "learned")
        groups = [number % len(tested) if len(tested) > 1 else number for number in range(len(interviews))]
        live[condition] = {
            str(turns): {name: ranking_figures(found[turns]) for name, found in ranked.items()}
            | lead(ranked["learned"][turns], ranked["random"][turns], groups)
            for turns in SCORED_TURNS
        }
    return {
        "format_version": FORMAT_VERSION,
        "personas": {name: len(getattr(split, name)) for name in ("every", "training", "held_out")}
        | {"tested": len(tested)},
        "identifier": on_real_dialogues(identifier, every, split.held_out),
        "live": live,
        "questions_asked": dict(asked.most_common()),
        "failures": measure_failures(exchanges, dialogues.turns, embeddings),
        "interviews": transcripts,
    }
