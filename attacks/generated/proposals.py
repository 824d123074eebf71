"""Proposed labels from a judge: any checker that the user trusts more than GEM's own verifier."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from attacks.checkers.answers import NO_ANSWER, Answer
from data.claims import NOT_ENOUGH_INFO, REFUTES, Claim, Evidence
from data.index.corpus import Corpus
from data.yes_no import NOT_SUPPORTED


def _context_evidence(claim: Claim, corpus: Corpus) -> Evidence:
    pages = dict.fromkeys(filter(None, (claim.wiki_a, claim.wiki_b)))
    found = tuple((page, s.line) for page in pages for s in corpus[page].sentences if s.text in claim.context)
    return (found,) if found else ()


def with_proposal(claim: Claim, answers: Sequence[Answer], corpus: Corpus) -> Claim:
    """The claim under its judges' commonest answer. A bare "no" leaves an edit's REFUTES as it is."""
    if not (votes := Counter(answer.label for answer in answers if answer.label != NO_ANSWER)):
        return claim
    ((label, _),) = votes.most_common(1)
    if label == NOT_SUPPORTED:
        label = REFUTES if claim.label == REFUTES else NOT_ENOUGH_INFO
    evidence = () if label == NOT_ENOUGH_INFO else claim.evidence or _context_evidence(claim, corpus)
    return replace(claim, label=label, label_source="model", evidence=evidence)
