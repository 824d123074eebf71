"""Interviews: eight questions put to an agent that was given a persona, or a weak one, or none."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from random import Random

from tqdm import tqdm

from dialogue.agents import BATCH, Agent
from dialogue.persona.personas import Persona
from dialogue.queries import Query

TURNS, REPLY_TOKENS = 8, 32
LIVE_AT_ONCE = 64  # interviews; a Hugging Face model keeps the whole of each in its KV cache
FULL, WEAK, NONE = CONDITIONS = ("full", "weak", "none")
WEAK_NUCLEUS = (0.3, 0.8)
QUESTIONS: dict[str, list[str]] = tomllib.loads((Path(__file__).parent / "questions.toml").read_text(encoding="utf-8"))
KINDS = list(QUESTIONS)


def instruction(sentences: Sequence[str]) -> str:
    role = "You are a person chatting with a new friend. Answer in the first person, in one short sentence."
    return f"{role} These are the facts about you: {' '.join(sentences)}" if sentences else role


@dataclass
class Interview:
    """One conversation with an agent that claims a persona. Each question has a kind, which is its topic."""

    persona: Persona
    seed: str  # fixes the paraphrases, so that two policies can be compared on the same interview
    kinds: list[int] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    replies: list[str] = field(default_factory=list)

    def pose(self, kind: int) -> str:
        paraphrases = QUESTIONS[KINDS[kind]]
        first = Random(f"{self.seed} {kind}").randrange(len(paraphrases))
        self.questions.append(paraphrases[(first + self.kinds.count(kind)) % len(paraphrases)])
        self.kinds.append(kind)
        return self.questions[-1]

    def query(self, condition: str, text_only: bool) -> Query:
        """A weak persona is sampled from a wide nucleus. A function samples as it likes, so it gets half the facts."""
        told, weak = self.persona.claimed if condition != NONE else (), condition == WEAK
        turns = (
            *(text for pair in zip(self.questions, self.replies, strict=False) for text in pair),
            self.questions[-1],
        )
        nucleus = Random(self.seed).uniform(*WEAK_NUCLEUS) if weak and not text_only else 0
        return Query(turns, instruction(told[::2] if weak and text_only else told), REPLY_TOKENS, nucleus, self.seed)


QuestionPolicy = Callable[[Sequence[Interview]], list[int]]  # for each interview, the kind of its next question


def at_random(interviews: Sequence[Interview]) -> list[int]:
    """The baseline: no kind twice."""
    return [Random(interview.seed).sample(range(len(KINDS)), TURNS)[len(interview.kinds)] for interview in interviews]


@dataclass(frozen=True)
class Series:
    """Interviews by one policy, under one condition."""

    interviews: list[Interview]
    policy: QuestionPolicy
    condition: str


def conduct(agent: Agent, every: Sequence[Series]) -> None:
    """Live: the agent sees the whole conversation so far. The series go on side by side, to fill its batches."""
    longest, total = max(len(series.interviews) for series in every), sum(len(series.interviews) for series in every)
    waves = min(longest, -(-total // LIVE_AT_ONCE))
    with tqdm(desc="Interviews", total=TURNS * total, leave=False) as bar:
        for start in range(waves):
            parts = [(series, part) for series in every if (part := series.interviews[start::waves])]
            wave = [(interview, series.condition) for series, part in parts for interview in part]
            for _turn in range(TURNS):
                for series, part in parts:
                    for interview, kind in zip(part, series.policy(part), strict=True):
                        interview.pose(kind)
                replies = agent.ask([interview.query(condition, agent.text_only) for interview, condition in wave])
                for (interview, _), reply in zip(wave, replies, strict=True):
                    interview.replies.append(reply.text)
                bar.update(len(wave))


def cached_replies(agent: Agent, personas: Sequence[Persona]) -> list[dict[str, str]]:
    """Each persona's reply to every question, asked on its own."""
    questions = [question for paraphrases in QUESTIONS.values() for question in paraphrases]
    queries = [Query((text,), instruction(persona.claimed), REPLY_TOKENS) for persona in personas for text in questions]
    count = -(-len(queries) // BATCH)
    edges = [len(queries) * number // count for number in range(count + 1)]
    batches = tqdm([queries[start:end] for start, end in pairwise(edges)], "Caching replies", leave=False)
    replies = iter([reply.text for batch in batches for reply in agent.ask(batch)])
    return [{question: next(replies) for question in questions} for _ in personas]
