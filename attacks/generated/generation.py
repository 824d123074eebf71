"""GEM's attacks, from passages to claims. `Generation.shard` is the whole path."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

from attacks.catalogue import GEM, GEM_EDIT, GEM_SUPPORT, PAPER
from attacks.generated.briefs import Brief, edit_brief, paper_brief, passage_brief, without_cues
from attacks.generated.drafts import Draft, as_claim, keep_best
from attacks.generated.judging import judge
from attacks.generated.pairing import PairSequence
from attacks.generated.passages import PassageSequence
from attacks.shards import Shard
from data.claims import Claim
from data.index.retrieval import Retriever
from data.index.vocabulary import Vocabulary
from filters.paper import PAPER_RULES
from filters.rule import Source
from gem.decoding import Completion, Sampling, complete
from gem.weights import LoadedGem

CANDIDATES = {GEM: 5, GEM_SUPPORT: 4, GEM_EDIT: 4}  # for a visit, in the guided preset
PAPER_SAMPLING = Sampling(temperature=0.8, top_k=40)
GUIDED_SAMPLING = Sampling(temperature=0.25, top_k=40, target_bias=1.5)


@dataclass(frozen=True)
class Generation:
    """One attack's claims. A visit is one turn of one article, and gives at most one claim."""

    gem: LoadedGem
    retriever: Retriever
    vocabulary: Vocabulary
    preset: str
    attack: str
    seed: int

    def shard(self, visits: range, true_claims: Mapping[int, Claim]) -> Shard:
        """Every candidate of these visits. `true_claims`, by visit, are those that `gem-edit` changes."""
        lost: Counter[str] = Counter()
        briefs = self.briefs(visits, true_claims, CANDIDATES[self.attack], lost)
        drafts = self.write(briefs, PAPER_SAMPLING if self.preset == PAPER else GUIDED_SAMPLING)
        if self.preset != PAPER:
            judge(drafts)
            keep_best(drafts)
        return as_shard(drafts, visits, lost)

    def briefs(self, visits: range, true_claims: Mapping[int, Claim], count: int, lost: Counter[str]) -> list[Brief]:
        """For each visit that has something to write about: its passages, and `count` sets of target words."""
        briefs = []
        for visit in visits:
            random = Random(f"{self.seed} {self.attack} {visit}")
            if self.preset == PAPER:
                if pair := self._pairs.pair(visit, lost):
                    briefs.append(paper_brief(self.retriever.corpus, pair, random))
            elif self.attack == GEM_EDIT:
                if visit in true_claims:
                    briefs.append(edit_brief(visit, true_claims[visit], count, random))
            elif passages := (self._passages.pair if self.attack == GEM else self._passages.single)(visit, lost):
                brief = passage_brief(visit, passages, count, random)
                knows_cue = brief.prompt.candidates[0].cue in self.gem.cues
                briefs.append(brief if knows_cue else without_cues(brief, self.retriever.corpus[passages[0].page]))
        return briefs

    def write(self, briefs: Sequence[Brief], sampling: Sampling) -> list[Draft]:
        written = complete(self.gem, [brief.prompt for brief in briefs], sampling)
        return [draft for brief, row in zip(briefs, written, strict=True) for draft in self._drafts(brief, row)]

    def _drafts(self, brief: Brief, completions: Sequence[Completion]) -> list[Draft]:
        """A brief's candidates, each with the first of the paper's six rules that it breaks."""
        corpus, wiki_a = self.retriever.corpus, brief.blank.wiki_a or ""
        source = Source(corpus[wiki_a], corpus[brief.blank.wiki_b or wiki_a], self.vocabulary)
        drafts = [
            Draft(brief.visit, as_claim(brief, candidate, completion.text), source, completion)
            for candidate, completion in zip(brief.prompt.candidates, completions, strict=True)
        ]
        for draft in drafts:
            draft.check(PAPER_RULES)
        return drafts

    @cached_property
    def _pairs(self) -> PairSequence:
        return PairSequence(self.retriever.corpus, self.seed)

    @cached_property
    def _passages(self) -> PassageSequence:
        return PassageSequence(self.retriever, f"{self.seed} {self.attack}")


def as_shard(drafts: Sequence[Draft], visits: range, lost: Counter[str]) -> Shard:
    claims = [(draft.visit - visits.start, draft.claim) for draft in drafts]
    return Shard(claims, len(visits), len({draft.visit for draft in drafts}), dict(lost))
