"""Rules that the paper lacked, for faults of language that waste an annotator's time."""

import re
from collections import Counter
from itertools import pairwise

from data.articles import is_prose
from data.claims import Claim
from data.text.cleaning import without_brackets
from data.text.words import FUNCTION_WORDS, PRONOUNS, content_words, folded, ngrams, words
from filters.paper import distance
from filters.rule import Rule, Source

COPY_DISTANCE = 0.25

URL = r"https?:|www\."

_URL_OR_MARKUP = re.compile(URL + r"|\w@\w|&#?\w+;|[\n\t<>{}\[\]\\^~`_*=]|-[LR][RSC]B-|\.\.|\s[,.;:]\W|[,;:]\s*[,.;:]")


def markup(claim: Claim, source: Source) -> str | None:
    return "markup" if _URL_OR_MARKUP.search(claim.text) or not is_prose(claim.text) else None


def unbalanced(claim: Claim, source: Source) -> str | None:
    text = claim.text
    balanced = not re.search(r"[()]", without_brackets(text)) and text.count('"') % 2 == 0
    return None if balanced and text.count("“") == text.count("”") else "unbalanced"


def repetition(claim: Claim, source: Source) -> str | None:
    """A doubled word that the context lacks, or a pair of content words used twice."""
    pairs, known = Counter(pairwise(folded(claim.text))), set(pairwise(folded(claim.context)))
    doubled = any(one == other and (one, other) not in known for one, other in pairs)
    repeated = any(count > 1 and FUNCTION_WORDS.isdisjoint(pair) for pair, count in pairs.items())
    return "repetition" if doubled or repeated else None


def no_subject(claim: Claim, source: Source) -> str | None:
    """The reader must be able to tell what a claim is about: it has a name, or a word of its passages' titles."""
    written = words(claim.text)
    titles = " ".join(passage.partition("\n")[0] for passage in claim.context.split("\n\n"))
    titled = not set(content_words(claim.text)).isdisjoint(content_words(titles))
    named = titled or (not source.wiki_a.encyclopedic and any(not w[1:].islower() for w in written if len(w) > 1))
    opens_vaguely = not written or (written[0].lower() in {*PRONOUNS, "this", "these"} and not written[0].isupper())
    return "no_subject" if opens_vaguely or not named else None


def copied_sentence(claim: Claim, source: Source) -> str | None:
    sentences = (s.text for article in {source.wiki_a, source.wiki_b} for s in article.sentences)
    shown = (text for text in sentences if text in claim.context)
    return "copied_sentence" if any(distance(claim.text, text) < COPY_DISTANCE for text in shown) else None


def copied_share(text: str, source: str) -> float:
    """The share of a text's word 4-grams that are in its source."""
    own, known = list(ngrams(folded(text), 4)), set(ngrams(folded(source), 4))
    return sum(gram in known for gram in own) / max(1, len(own))


LANGUAGE_RULES: tuple[Rule, ...] = (markup, unbalanced, repetition, no_subject, copied_sentence)
