"""Which pairing rules each attack follows."""

from attacks.catalogue import GEM_SUPPORT, GUIDED, PAPER
from data.corpus import Corpus
from data.errors import UserError
from data.pairing import NAMED_RULES, PAPER_RULES, RELAXED_RULES, PairSequence, Survey
from data.words import counted


def relaxes(links: Survey, preset: str) -> bool:
    return preset == GUIDED and links.needs_relaxing


def check_pairs_exist(name: str, corpus: Corpus, links: Survey, preset: str) -> None:
    if not len(corpus.linked):
        raise UserError(
            f"{name}: no article has a link, and claims are made from linked pairs. "
            "Run WikiExtractor with --links, or link Markdown articles with [[Title]]."
        )
    if not links.relaxed:
        raise UserError(f"{name}: no link leads to another article of this corpus, so there are no pairs. Give more of it.")
    if preset == PAPER and not links.paper:
        raise UserError(f"{name}: the paper's rules leave no pairs (lost: {counted(links.lost)}). Use --preset guided.")


def pair_sequence(corpus: Corpus, links: Survey, preset: str, attack: str, seed: int) -> PairSequence:
    if attack == GEM_SUPPORT:
        return PairSequence(corpus, (NAMED_RULES, RELAXED_RULES[-1]), seed, backwards=True)
    return PairSequence(corpus, (PAPER_RULES, *RELAXED_RULES) if relaxes(links, preset) else (PAPER_RULES,), seed)
