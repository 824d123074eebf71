"""Rules across a whole run. They look only at claims already kept, so a smaller run is a prefix of a larger one."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from data.claims import Claim
from data.text.words import content_words
from filters.paper import distance

NEAR_DISTANCE = 0.3
SHARED_WORDS = 0.8
MOST_USES = 8  # of one sentence, by constructed claims: it gives four true ones and four false


def facts_used(claim: Claim) -> list[object]:
    """What a constructed claim rests on: its evidence or, for an unverifiable one, the silence of its wiki-A."""
    return list(claim.evidence[0]) if claim.evidence else [claim.wiki_a]


def _is_near(one: Claim, other: Claim) -> bool:
    ours, theirs = set(content_words(one.text)), set(content_words(other.text))
    return distance(one.text, other.text) < NEAR_DISTANCE or len(ours & theirs) > SHARED_WORDS * len(ours | theirs)


class Variety:
    """With `strict` off, as in the paper's preset, only exact duplicates are refused."""

    def __init__(self, strict: bool) -> None:
        self._strict = strict
        self._texts: set[str] = set()
        self._by_page: defaultdict[str | None, list[Claim]] = defaultdict(list)
        self._facts: Counter[object] = Counter()

    def reason(self, claim: Claim, beside: Sequence[Claim] = ()) -> str | None:
        """`beside` are the claims that would be kept with it."""
        if claim.text.casefold() in self._texts:
            return "duplicate"
        if claim.is_constructed:
            twins = Counter(fact for other in beside for fact in facts_used(other))
            return "overused_fact" if any(self._facts[f] + twins[f] >= MOST_USES for f in facts_used(claim)) else None
        if not self._strict:
            return None
        # Claims from one article, or from an article and its wiki-B, are the ones that come out alike.
        neighbours = (kept for page in (claim.wiki_a, claim.wiki_b) for kept in self._by_page[page][-200:])
        if any(_is_near(claim, kept) for kept in neighbours if not claim.set_id or kept.set_id != claim.set_id):
            return "near_duplicate"
        return None

    def keep(self, claim: Claim) -> None:
        self._texts.add(claim.text.casefold())
        if claim.is_constructed:
            self._facts.update(facts_used(claim))
            return
        for page in {claim.wiki_a, claim.wiki_b} - {None}:
            self._by_page[page].append(claim)
