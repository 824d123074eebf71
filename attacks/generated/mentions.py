"""The names and terms in a text, and which of wiki-B's can stand in for wiki-A's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from data.articles import Article
from data.text.cleaning import without_brackets
from data.text.words import FUNCTION_WORDS, folded, words
from filters.safety import sensitive_terms

if TYPE_CHECKING:
    from gem.runtime.pretrained import NameTagger, SentenceEncoder

TERM = "TERM"
WIKI_B_SENTENCES = 7
SYNONYMS = 0.85
# The least cosine for a swap. People are alike enough; "MISC" holds nationalities, titles and events.
LEAST_LIKENESS = {"PER": 0.1, "LOC": 0.4, "SITE": 0.45, "ORG": 0.4, "MISC": 0.5, TERM: 0.4}

_NATIONAL = ("an", "ish", "ese", "ch", "i", "ic", "Greek", "Swiss")
_EVERYWHERE = frozenset(("Earth Sun Moon Universe World West East North South Americas Capitol").split())
_SITE = re.compile(
    r"\b(?:Lakes?|River|Sea|Ocean|Strait|Bay|Sound|Gulf|Channel|Canal|Falls|Mount|Mountains?|Range|Alps|Andes|Himalayas"
    r"|Desert|Airport|Stadium|Bridge|Tower|Palace|Castle|House|Hall|Building|Cent(?:er|re)|Station|Street|Avenue|Park"
    r""
    r"|Waterway|Statue|Museum|University|College|Church|Cathedral|Mission|Treaty|System|Atlantic$|Pacific$|Mediterranean$|Baltic$"
    r"|Mercury|Venus|Mars|Jupiter|Saturn|Uranus|Neptune)\b"
)
_DEFINITE = re.compile(r"^United |\b(?:League|Union|Republic|Empire|Party|Islands|Netherlands|Philippines|Congress)$")
_NO_PERSON = re.compile(r"\(.*\b(?:film|musical|novel|book|play|opera|series|song|album|band|character)\)")
_JOINED_BEFORE = re.compile(r"(?:[A-Z][\w.]*(?: of| of the| for| de)? |\w[-–/])$")
_JOINED_AFTER = re.compile(r"[-–/]\w|(?: of| of the| for| de)? [A-Z0-9]")
_ADDRESS = re.compile(r"(?:, [A-Z][\w.]*(?: [A-Z][\w.]*)*)+(?=$|, (?!and |or )[a-z]| (?!and |or )[a-z])")


@dataclass(frozen=True)
class Mention:
    text: str
    start: int
    kind: str  # PER, LOC, ORG, MISC, TERM, or SITE for a place that nobody lives in
    before: str  # the word before it
    modifies: bool  # it describes a noun, as in "the Kenwood district"

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def form(self) -> tuple[object, ...]:
        """What must match for one mention to fit the grammar around another."""
        plural = self.text.endswith("s") and self.kind in ("MISC", TERM)
        counted = self.before in ("a", "an") and self.kind == TERM
        return self.kind, plural, counted, self.kind == "MISC" and (" " in self.text, self.text.endswith(_NATIONAL))

    @property
    def takes_the(self) -> bool:
        return self.kind != "PER" and (self.before == "the" or bool(_DEFINITE.search(self.text)))

    def replaced(self, text: str, new: "Mention") -> str:
        """`text` with `new` in this mention's place, and the article before it made to fit."""
        before = text[: self.start]
        if self.before in ("a", "an"):
            before = re.sub(r"an? $", "an " if re.match(r"[AIOaio]|[Ee](?!u)", new.text) else "a ", before)
        elif self.kind in ("LOC", "SITE", "ORG") and not self.modifies:
            bare = before.removesuffix("the ")
            before = bare + "the " * (new.takes_the and words(bare)[-1].lower() in FUNCTION_WORDS)
        # "Urayasu, Chiba, Japan" is one place, and goes as a whole.
        address = _ADDRESS.match(text, self.end) if self.kind == "LOC" else None
        return before + new.text + text[address.end() if address else self.end :]


def _mention(text: str, start: int, end: int, kind: str) -> Mention | None:
    """None for a piece of something longer, such as "Tokyo" in "Tokyo Disney Resort"."""
    found = text[start:end]
    if _JOINED_BEFORE.search(text[max(0, start - 30) : start]) and kind != "PER" or _JOINED_AFTER.match(text, end):
        return None
    if (
        len(found) < 3
        or re.search(r"[\d\"(,]", found)
        or {found.split()[0].lower(), found.split()[-1]} & FUNCTION_WORDS
    ):
        return None
    in_address = (
        kind == "LOC" and re.search(r"[A-Z][\w.]*, $", text[:start]) and not re.search(r"\band\b", text[end : end + 40])
    )
    if in_address or text[end : end + 1].isalnum() or sensitive_terms(found):
        return None
    before, following = words(text[max(0, start - 30) : start])[-1:], re.match(r" ([a-z]+)", text[end:])
    modifies = bool(following and following[1] not in FUNCTION_WORDS and not following[1].endswith("ed"))
    return Mention(
        found, start, "SITE" if kind == "LOC" and _SITE.search(found) else kind, "".join(before).lower(), modifies
    )


def find_mentions(texts: Sequence[str], article: Article, tagger: "NameTagger") -> list[list[Mention]]:
    """For each text, the names that the tagger finds, and the terms that the article's authors thought worth a link."""
    terms = {link.anchor for sentence in article.sentences for link in sentence.links if link.anchor.islower()}
    found = []
    for text, names in zip(texts, tagger.names(texts), strict=True):
        spans = [span for span in names if text[span[0]].isupper()]
        for term in sorted(terms):
            # A term ends its noun phrase: "rock" is none in "rock band".
            ends = rf"(?<= ){re.escape(term)}(?=$|[,.;]| (?:and|or|of|in|to|for|with|by|from|that|which|who)\b)"
            if (match := re.search(ends, text)) and not re.search(r"(?:ed|ly|al|ous|ive)$", term):
                spans.append((*match.span(), TERM))
        found.append([mention for span in spans if (mention := _mention(text, *span))])
    return found


def _is_real(mention: Mention, article: Article) -> bool:
    """The tagger also marks scraps such as "Society". Where an article has links, its authors marked the real names."""
    targets = {link.anchor: link.target for sentence in article.sentences for link in sentence.links}
    if mention.text in _EVERYWHERE or (mention.modifies and mention.before == "the" and mention.kind != "MISC"):
        return False
    if mention.kind == "PER":
        return " " in mention.text and not _NO_PERSON.search(targets.get(mention.text, ""))
    return mention.text in targets or mention.text == article.name or (not targets and mention.kind == "LOC")


def new_mentions(wiki_a: Article, wiki_b: Article, tagger: "NameTagger") -> list[Mention]:
    """The names and terms of wiki-B that wiki-A does not have."""
    known = set(folded(f"{wiki_a.title} {wiki_a.text}"))
    texts = [without_brackets(sentence.text)[:400] for sentence in wiki_b.sentences[:WIKI_B_SENTENCES]]
    fresh: dict[str, Mention] = {}
    for mention in (mention for found in find_mentions(texts, wiki_b, tagger) for mention in found):
        written = folded(mention.text)
        telling = written[:1] + written[-1:] * (mention.kind == "PER")
        if _is_real(mention, wiki_b) and known.isdisjoint(telling):
            fresh.setdefault(mention.text, mention)
    return list(fresh.values())


def _can_replace(old: Mention, new: Mention) -> bool:
    if (
        old.form != new.form
        or old.text in new.text
        or new.text in old.text
        or folded(old.text)[-1:] == folded(new.text)
    ):
        return False
    if old.kind == "PER":
        return old.before not in ("a", "an", "the")
    return old.kind != "MISC" or old.before != "the" or old.modifies == new.modifies


def stand_ins(
    ours: Sequence[Mention], theirs: Sequence[Mention], encoder: "SentenceEncoder"
) -> dict[Mention, list[tuple[float, Mention]]]:
    """For each of our mentions, the two of theirs that fit its place best, and by how much."""
    if not ours or not theirs:
        return {}
    vectors = encoder.encode([mention.text for mention in (*ours, *theirs)])
    best = {}
    for old, cosines in zip(ours, (vectors[: len(ours)] @ vectors[len(ours) :].T).tolist(), strict=True):
        fits = [
            (cosine - LEAST_LIKENESS[old.kind], new)
            for new, cosine in zip(theirs, cosines, strict=True)
            if _can_replace(old, new) and LEAST_LIKENESS[old.kind] <= cosine < SYNONYMS
        ]
        best[old] = sorted(fits, key=lambda fit: -fit[0])[:2]
    return best
