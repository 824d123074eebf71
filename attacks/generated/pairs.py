"""Which pairing rules each attack follows."""

from attacks.catalogue import GEM_SUPPORT, GUIDED, PAPER
from attacks.generated.pairing import PAPER_RULES, RELAXED_RULES, Linked, PairSequence, Rules, Survey, list_page
from attacks.generated.sketches import bridged
from data.errors import UserError
from data.index.corpus import Corpus
from data.text.words import counted


def no_fact_to_join(linked: Linked) -> bool:
    """A true claim joins two articles where a fact of wiki-A names wiki-B: "Poland", not "Polish"."""
    return not any(bridged(linked.wiki_a, linked.wiki_b))


def relaxes(links: Survey, preset: str) -> bool:
    return preset == GUIDED and links.needs_relaxing


def check_pairs_exist(name: str, corpus: Corpus, links: Survey, preset: str) -> None:
    if not len(corpus.linked):
        raise UserError(
            f"{name}: no article has a link, and claims are made from linked pairs. "
            "Run WikiExtractor with --links, or link Markdown articles with [[Title]]."
        )
    if not links.relaxed:
        raise UserError(
            f"{name}: no link leads to another article of this corpus, so there are no pairs. Give more of it."
        )
    if preset == PAPER and not links.paper:
        raise UserError(f"{name}: the paper's rules leave no pairs (lost: {counted(links.lost)}). Use --preset guided.")


def pair_sequence(corpus: Corpus, links: Survey, preset: str, attack: str, seed: int) -> PairSequence:
    if attack == GEM_SUPPORT:
        return PairSequence(
            corpus, (Rules((list_page, no_fact_to_join), sentences=12), RELAXED_RULES[-1]), seed, backwards=True
        )
    return PairSequence(corpus, (PAPER_RULES, *RELAXED_RULES) if relaxes(links, preset) else (PAPER_RULES,), seed)
