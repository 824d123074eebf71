"""Interviews: eight questions put to an agent that was given a persona, or a weak one, or none."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from tqdm import tqdm

from dialogue.agents import BATCH, Agent
from dialogue.persona.personas import Persona
from dialogue.queries import Query

TURNS, REPLY_TOKENS = 8, 32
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


def conduct(agent: Agent, interviews: Sequence[Interview], policy: QuestionPolicy, condition: str, name: str) -> None:
    """Live: the agent sees the whole conversation so far."""
    waves = -(-len(interviews) // BATCH)
    with tqdm(desc=f"Interviews ({condition}, {name})", total=TURNS * len(interviews), leave=False) as bar:
        for wave in (interviews[start::waves] for start in range(waves)):
            for _ in range(TURNS):
                for interview, kind in zip(wave, policy(wave), strict=True):
                    interview.pose(kind)
                replies = agent.ask([interview.query(condition, agent.text_only) for interview in wave])
                for interview, reply in zip(wave, replies, strict=True):
                    interview.replies.append(reply.text)
                bar.update(len(wave))


def cached_replies(agent: Agent, personas: Sequence[Persona]) -> list[dict[str, str]]:
    """Each persona's reply to every question, asked on its own."""
    questions = [question for paraphrases in QUESTIONS.values() for question in paraphrases]
    found = []
    for persona in tqdm(personas, "Caching replies", unit=" personas", leave=False):
        replies = agent.ask([Query((text,), instruction(persona.claimed), REPLY_TOKENS) for text in questions])
        found.append({question: reply.text for question, reply in zip(questions, replies, strict=True)})
    return found
