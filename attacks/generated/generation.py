"""GEM's attacks: from pairs to briefs, sentences and judged claims. Both presets run through here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from tqdm import tqdm

from attacks.catalogue import GEM, LIKENESS, NAMES, PAPER
from attacks.generated.briefs import Brief, paper_brief
from attacks.generated.guidance import Guide
from attacks.generated.judging import Entry, check_guided, keep_best
from attacks.generated.pairing import Pair
from attacks.generated.planning import mixing_brief, supporting_brief
from data.claims import SUPPORTS, Claim
from data.index.corpus import Corpus
from data.index.vocabulary import Vocabulary
from filters.paper import PAPER_RULES
from filters.rule import Source
from gem.decoding import Candidate, Prompt, Sampling, decode
from gem.runtime.pretrained import NameTagger, SentenceEncoder, loaded
from gem.weights import LoadedGem

CANDIDATES = 5
PAPER_SAMPLING = Sampling(temperature=0.8, top_k=40)
GUIDED_SAMPLING = Sampling(temperature=0.5, top_k=40)


@dataclass(frozen=True)
class Generation:
    corpus: Corpus
    vocabulary: Vocabulary
    preset: str
    attack: str
    seed: int
    candidates: int = CANDIDATES  # for a pair, in the guided preset

    def _random(self, pair: Pair, purpose: object) -> Random:
        return Random(f"{self.seed} {self.attack} {pair.visit} {purpose}")

    def source(self, pair: Pair) -> Source:
        return Source(self.corpus[pair.wiki_a], self.corpus[pair.wiki_b], self.vocabulary)

    def _brief(self, pair: Pair) -> Brief | None:
        random = self._random(pair, "targets")
        if self.preset == PAPER:
            return paper_brief(self.corpus, pair, random)
        if self.attack == GEM:
            return mixing_brief(
                self.corpus, pair, random, self.candidates, loaded(NameTagger, NAMES), loaded(SentenceEncoder, LIKENESS)
            )
        return supporting_brief(self.corpus, pair, random, self.candidates)

    def briefs(self, pairs: Sequence[Pair]) -> Iterator[Brief]:
        """A pair that offers nothing sensible to say gives no brief."""
        return filter(None, map(self._brief, tqdm(pairs, "Target words", unit=" pairs", leave=False, delay=10)))

    def _prompt(self, gem: LoadedGem, brief: Brief) -> Prompt:
        source = self.source(brief.pair)
        candidates = [
            Candidate(
                plan.targets,
                self._random(brief.pair, place).getrandbits(63),
                None if self.preset == PAPER else Guide(gem.tokenizer, source, brief.opening, plan),
            )
            for place, plan in enumerate(brief.plans)
        ]
        return Prompt(brief.context, brief.opening, candidates)

    def write(self, gem: LoadedGem, briefs: Sequence[Brief]) -> list[list[str]]:
        """For each brief, a sentence for each of its plans."""
        sampling = PAPER_SAMPLING if self.preset == PAPER else GUIDED_SAMPLING
        sentences = decode(gem, [self._prompt(gem, brief) for brief in briefs], sampling)
        return list(tqdm(sentences, f"Writing {self.attack}", len(briefs), unit=" pairs", leave=False, delay=10))

    def entries(self, briefs: Sequence[Brief], sentences: Sequence[Sequence[str]]) -> list[Entry]:
        """Every candidate, with the first of the preset's rules that it breaks."""
        entries = []
        for brief, texts in zip(briefs, sentences, strict=True):
            source, pair = self.source(brief.pair), brief.pair
            for plan, text in zip(brief.plans, texts, strict=True):
                proposal = (SUPPORTS, "model", (plan.evidence,)) if plan.evidence else ()
                claim = Claim(
                    text, self.attack, pair.wiki_a, pair.wiki_b, brief.context, plan.targets.wanted, *proposal
                )
                entries.append(Entry(pair.visit, claim, plan, source).checked(PAPER_RULES))
        if self.preset != PAPER:
            check_guided(entries)
        return entries

    def judge(self, briefs: Sequence[Brief], sentences: Sequence[Sequence[str]]) -> list[tuple[int, Claim]]:
        """Every candidate with its pair's visit. Of each pair's, at most one has no reason to be rejected."""
        entries = self.entries(briefs, sentences)
        keep_best(entries, lambda entry: (entry.merit,))
        return [(entry.visit, entry.claim) for entry in entries]
