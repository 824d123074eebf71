"""Briefs: all that GEM is given to write one visit's candidates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from random import Random

from attacks.catalogue import GEM, GEM_EDIT, GEM_SUPPORT
from attacks.generated.pairing import Pair, mixed_context
from data.articles import Article
from data.claims import Claim
from data.index.corpus import Corpus
from data.passages import Passage, as_context
from data.targets import Targets, content_phrases, random_words
from data.text.words import folded
from gem import cues
from gem.decoding import Candidate, Prompt

ENOUGH_NAMES = 2
UNVERIFIABLE_SHARE = 0.25  # of the visits that make edits; `gem` gives most of the unverifiable claims


@dataclass(frozen=True)
class Brief:
    visit: int
    blank: Claim  # what every candidate's record starts from: all but its text
    prompt: Prompt
    passages: tuple[Passage, ...] = ()

    def only(self, candidates: Sequence[Candidate]) -> "Brief":
        return replace(self, prompt=replace(self.prompt, candidates=tuple(candidates)))


def paper_brief(corpus: Corpus, pair: Pair, random: Random) -> Brief:
    """Section 4: random words of wiki-B's second sentence, a mixed context, and wiki-A's title to start."""
    wiki_a, wiki_b = corpus[pair.wiki_a], corpus[pair.wiki_b]
    candidate = Candidate(random_words(wiki_b.sentences[1].text, random), random.getrandbits(63))
    context = mixed_context(corpus, wiki_a, wiki_b, random)
    return Brief(pair.visit, Claim("", GEM, wiki_a.id, wiki_b.id, context), Prompt(context, wiki_a.name, (candidate,)))


def _steering_phrases(passages: Sequence[Passage]) -> list[tuple[str, ...]]:
    """The phrases that only the last passage has or, of one passage, that only its later sentences have.

    A claim that uses one needs more than the opening. Names steer best and terms of several words next, so lone
    common words are a last resort. Wiki-B's numbers would break the paper's rule on foreign numbers.
    """
    own, *other = passages
    first, *later = (sentence.text for sentence in own.sentences)
    before, after = (own.text, other[0].text) if other else (first, " ".join(later)) if later else ("", first)
    known = set(folded(f"{own.title} {before}"))
    fresh = [p for p in content_phrases(after) if known.isdisjoint(map(str.casefold, p)) and "".join(p).isascii()]
    fresh = [phrase for phrase in fresh if not (other and any(map(str.isdigit, "".join(phrase))))]
    names = set(re.findall(r"(?<=[\w,] )[A-Z\d]\S*\w", after))  # a capital that opens a sentence marks no name
    named = [phrase for phrase in fresh if phrase[-1] in names]
    terms = [phrase for phrase in fresh if len(phrase) > 1 or phrase in named]
    return named if len(named) >= ENOUGH_NAMES else terms or (fresh if other else [])


def passage_brief(visit: int, passages: tuple[Passage, ...], count: int, random: Random) -> Brief:
    """`gem` for two passages, and `gem-support` for one. Each of the `count` candidates has its own target words."""
    own, *other = passages
    cue, context = cues.for_passages(len(passages)), as_context(passages)
    phrases = _steering_phrases(passages)
    random.shuffle(phrases)
    # Steering makes a true claim a little less often true, so every other one is left to itself.
    turns = islice(cycle((phrases if other else [p for phrase in phrases for p in (phrase, ())]) or [()]), count)
    candidates = tuple(Candidate(Targets(phrase), random.getrandbits(63), cue) for phrase in turns)
    blank = Claim("", GEM if other else GEM_SUPPORT, own.page, other[0].page if other else None, context)
    return Brief(visit, blank, Prompt(context, "", candidates), passages)


def without_cues(brief: Brief, wiki_a: Article) -> Brief:
    """A checkpoint that learnt no contrast sets writes as in the paper: on from wiki-A's title."""
    plain = brief.only([replace(candidate, cue="") for candidate in brief.prompt.candidates])
    context = " ".join(passage.text for passage in reversed(brief.passages))
    return replace(plain, prompt=replace(plain.prompt, context=context, opening=wiki_a.name))


def edit_brief(visit: int, true: Claim, count: int, random: Random) -> Brief:
    kind = cues.UNVERIFIABLE if random.random() < UNVERIFIABLE_SHARE else cues.FALSE
    cue = cues.edit_cue(true.text, kind)
    candidates = tuple(Candidate(Targets(), random.getrandbits(63), cue, true.text) for _ in range(count))
    return Brief(visit, replace(true, attack=GEM_EDIT), Prompt(true.context, "", candidates))
