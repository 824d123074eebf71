"""A brief: all that GEM is given for one pair."""

from dataclasses import asdict, dataclass
from random import Random
from typing import Any

from attacks.generated.joints import Ways
from attacks.generated.pairing import Pair, mixed_context
from data.claims import Reference
from data.index.corpus import Corpus
from data.targets import Targets, random_words


@dataclass(frozen=True)
class Plan:
    """The target words of one candidate."""

    targets: Targets
    evidence: tuple[Reference, ...] = ()  # for a claim meant to be true, the sentences that it restates
    borrowed: tuple[str, ...] = ()  # those of the target words that only wiki-B has
    ways: tuple[Ways, ...] = ()  # for each target, the texts that may lead up to it
    merit: float = 0  # how well its parts fit together
    likely: str | None = None  # the label that claims planned in this way mostly have


@dataclass(frozen=True)
class Brief:
    pair: Pair
    context: str
    opening: str
    plans: tuple[Plan, ...]

    def as_row(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_row(row: dict[str, Any]) -> "Brief":
        plans = (
            Plan(
                Targets(tuple(plan["targets"]["items"]), plan["targets"]["whole_phrases"]),
                tuple((page, line) for page, line in plan["evidence"]),
                tuple(plan["borrowed"]),
                tuple(map(tuple, plan["ways"])),
                plan["merit"],
                plan["likely"],
            )
            for plan in row["plans"]
        )
        return Brief(Pair(**row["pair"]), row["context"], row["opening"], tuple(plans))


def paper_brief(corpus: Corpus, pair: Pair, random: Random) -> Brief:
    """Section 4: random words of wiki-B's second sentence, a mixed context, and wiki-A's title to start."""
    wiki_a, wiki_b = corpus[pair.wiki_a], corpus[pair.wiki_b]
    plan = Plan(random_words(wiki_b.sentences[1].text, random))
    return Brief(pair, mixed_context(corpus, wiki_a, wiki_b, random), wiki_a.name, (plan,))
