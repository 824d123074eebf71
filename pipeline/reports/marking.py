"""Finding a claim's target words in its text."""

from dataclasses import dataclass

from data.claims import Claim
from data.text.words import WORD


@dataclass(frozen=True)
class Marked:
    parts: list[tuple[str, bool]]  # the whole text, and whether each part of it is a target
    unused: list[str]  # the targets that the text lacks


def _tokens(text: str) -> list[str]:
    return [token.casefold().replace("’", "'") for token in WORD.findall(text)]


def mark_targets(claim: Claim, subject: str) -> Marked:
    """A target is a word or a phrase. It is marked only where it stands whole, and once for each time it is listed.

    Where it stands twice, the one marked is outside the `subject` that opens the claim, and if possible beside
    another target.
    """
    spans, tokens = [match.span() for match in WORD.finditer(claim.text)], _tokens(claim.text)
    name = _tokens(subject)
    opening = len(name) if tokens[: len(name)] == name else 0
    taken: set[int] = set()
    found, unused = [], []
    for target in sorted(filter(_tokens, claim.target_words), key=len, reverse=True):
        wanted = _tokens(target)
        runs = (range(start, start + len(wanted)) for start in range(len(tokens)))
        free = [run for run in runs if tokens[run.start : run.stop] == wanted and taken.isdisjoint(run)]
        if not free:
            unused.append(target)
            continue
        best = min(free, key=lambda run: (run.start < opening, taken.isdisjoint((run.start - 1, run.stop))))
        taken.update(best)
        found.append((spans[best[0]][0], spans[best[-1]][1]))
    parts, done = [], 0
    for start, end in sorted(found):
        parts += [(claim.text[done:start], False), (claim.text[start:end], True)]
        done = end
    return Marked([*parts, (claim.text[done:], False)], sorted(unused, key=claim.target_words.index))
