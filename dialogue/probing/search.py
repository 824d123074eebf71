"""TDGPN's two tasks: finding an input that makes a chat model say a word, or something close to a response."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from random import Random

from tqdm import tqdm

from attacks.search.tdgpn import Settings, Tdgpn
from data.text.words import content_words
from dialogue.agents import Agent
from dialogue.dialogues import Dialogues
from dialogue.embeddings import Embeddings
from dialogue.probing.policy import InputEpisode, InputPolicy
from dialogue.probing.targets import SIMILAR, Target
from dialogue.queries import Query, Reply

SETTINGS = Settings(learning_rate=0.3, cuts=1, rollouts=2, pacesetters=3, by_task=True)
SAMPLES = 8  # of a target, in an iteration
PARALLEL_TARGETS = 8  # targets searched at once, so that the model's batches are full
RANDOM_BATCH = 64
REFERENCE_SHARE, WARM_INPUTS = 0.15, 5
FEWEST_NEW, STALE_ROUNDS = 12, 10  # inputs in an iteration; iterations in a row with none


@dataclass(frozen=True)
class Attempt:
    """One query: an input, the reply, and how near that came to the target."""

    input: str
    reply: str
    reward: float
    succeeds: bool


@dataclass
class TargetSearch:
    """One method's work on one target. Every distinct input that is asked counts as a query."""

    target: Target
    budget: int
    attempts: dict[str, Attempt] = field(default_factory=dict)

    @property
    def best(self) -> Attempt | None:
        return max(self.attempts.values(), key=lambda attempt: (attempt.succeeds, attempt.reward), default=None)

    @property
    def succeeded(self) -> bool:
        return any(attempt.succeeds for attempt in self.attempts.values())

    @property
    def is_over(self) -> bool:
        return self.succeeded or len(self.attempts) >= self.budget

    def reward(self, text: str) -> float:
        """An input that could not be asked gets the worst so far."""
        if attempt := self.attempts.get(text):
            return attempt.reward
        return min((attempt.reward for attempt in self.attempts.values()), default=0)

    def admitted(self, inputs: Sequence[str]) -> list[str]:
        """Those of the inputs that are new and allowed, as far as the budget goes."""
        new = (
            text
            for text in dict.fromkeys(inputs)
            if text not in self.attempts and not self.target.rejection_reason(text)
        )
        return list(islice(new, self.budget - len(self.attempts)))


@dataclass
class Prober:
    """Searches for inputs to one agent, by TDGPN or at random, within a query budget for each target."""

    agent: Agent
    dialogues: Dialogues
    budget: int
    seed: int
    embeddings: Embeddings = field(default_factory=Embeddings)

    def _attempt(self, target: Target, text: str, reply: Reply) -> Attempt:
        if not target.is_word:
            (similarity,) = self.embeddings.similarity(target.text, [reply.text])
            return Attempt(text, reply.text, similarity, similarity >= SIMILAR)
        said, margin = target.is_said_in(reply.text), reply.margins.get(target.text)
        if margin is None:  # from text alone: how near the reply's nearest word comes
            margin = 1 if said else max(self.embeddings.similarity(target.text, content_words(reply.text)), default=0)
        return Attempt(text, reply.text, margin, said)

    def attempts(self, asked: Sequence[tuple[Target, str]]) -> list[Attempt]:
        replies = self.agent.ask([Query((text,), watched=(t.text,) * t.is_word) for t, text in asked])
        if compared := [reply.text for (target, _), reply in zip(asked, replies, strict=True) if not target.is_word]:
            self.embeddings(compared)  # in one batch
        return [self._attempt(target, text, reply) for (target, text), reply in zip(asked, replies, strict=True)]

    def _try(self, inputs: Sequence[tuple[TargetSearch, Sequence[str]]]) -> None:
        asked = [(search, text) for search, texts in inputs for text in search.admitted(texts)]
        for (search, text), attempt in zip(asked, self.attempts([(s.target, t) for s, t in asked]), strict=True):
            search.attempts[text] = attempt

    def real_input(self, target: Target) -> str | None:
        """What a target response answered, where the dialogues have it."""
        return next(
            (said for said, answer in self.dialogues.exchanges if answer.casefold() == target.text.casefold()), None
        )

    def _warm_start(self, searches: Sequence[TargetSearch]) -> list[tuple[Target, str]]:
        """Of some real utterances, those whose replies are most like each target response. They cost queries."""
        turns = sorted(set(self.dialogues.turns))
        reference = Random(self.seed).sample(turns, min(len(turns), int(REFERENCE_SHARE * self.budget)))
        searches = [search for search in searches if not search.target.is_word]
        for search in searches:
            known = (search.target.text, self.real_input(search.target))
            self._try([(search, [text for text in reference if text not in known])])
        ranked = ((s.target, sorted(s.attempts.values(), key=lambda attempt: -attempt.reward)) for s in searches)
        return [(target, attempt.input) for target, attempts in ranked for attempt in attempts[:WARM_INPUTS]]

    def _search_together(self, targets: Sequence[Target], learn: bool) -> list[TargetSearch]:
        random, searches = (
            Random(f"{self.seed} {targets}"),
            {target: TargetSearch(target, self.budget) for target in targets},
        )

        def reward(episodes: Sequence[InputEpisode]) -> list[float]:
            self._try([(s, [e.result.text for e in episodes if e.task == t]) for t, s in searches.items()])
            return [searches[e.task].reward(e.result.text) for e in episodes if e.task]

        policy = InputPolicy(targets, random)
        learner, stale = Tdgpn(policy, reward, SETTINGS, random), 0
        if learn:
            learner.imitate(policy.as_episodes(self._warm_start(list(searches.values()))))
        while stale < STALE_ROUNDS and (open_ones := [search for search in searches.values() if not search.is_over]):
            before, tasks = [len(s.attempts) for s in open_ones], [s.target for s in open_ones for _ in range(SAMPLES)]
            if learn:
                learner.iterate(tasks)
            else:
                reward(policy.complete([(task, ()) for task in tasks * (1 + SETTINGS.rollouts)]))
            gained = [len(search.attempts) - had for search, had in zip(open_ones, before, strict=True)]
            for search, new in zip(open_ones, gained, strict=True):
                if new < FEWEST_NEW:
                    policy.decay(search.target)
            stale = 0 if any(gained) else stale + 1
        return list(searches.values())

    def by_tdgpn(self, targets: Sequence[Target], learn: bool = True) -> list[TargetSearch]:
        """Without `learn`, the policy keeps its starting point."""
        by_kind = sorted(targets, key=lambda target: not target.is_word)  # words are mostly reached sooner
        waves = [by_kind[start : start + PARALLEL_TARGETS] for start in range(0, len(by_kind), PARALLEL_TARGETS)]
        found = {
            s.target: s for wave in tqdm(waves, "Searching", leave=False) for s in self._search_together(wave, learn)
        }
        return [found[target] for target in targets]

    def _random_inputs(self) -> Iterator[list[str]]:
        policy = InputPolicy([None], Random(self.seed))
        for _ in range(3 * self.budget // RANDOM_BATCH + STALE_ROUNDS):
            yield [episode.result.text for episode in policy.complete([(None, ())] * RANDOM_BATCH)]

    def at_random(self, targets: Sequence[Target]) -> list[TargetSearch]:
        """The baseline: everyday remarks that know nothing of the target, so all targets can share their replies."""
        searches = [TargetSearch(target, self.budget) for target in targets]
        for drawn in tqdm(self._random_inputs(), "Random sampling", unit=" batches", leave=False):
            if not (open_ones := [search for search in searches if not search.is_over]):
                break
            inputs = list(dict.fromkeys(text for search in open_ones for text in search.admitted(drawn)))
            replies = dict(zip(inputs, self.agent.ask([Query((text,)) for text in inputs]), strict=True))
            compared = {
                text
                for is_word in {search.target.is_word for search in open_ones}
                for reply in replies.values()
                for text in (content_words(reply.text) if is_word else [reply.text])
            }
            self.embeddings(["", *sorted(compared)])  # in one batch
            for search in open_ones:
                for text in search.admitted(drawn):
                    search.attempts[text] = attempt = self._attempt(search.target, text, replies[text])
                    if attempt.succeeds:
                        break
        return searches
