"""Labelled claims as a dataset for training or testing a checker."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from attacks.checkers.gold import Gold, sentence, title
from data.articles import page_id
from data.files.fingerprints import key
from data.index.corpus import Corpus


def document_of(gold: Gold, corpus: Corpus | None) -> str:
    """The claim's own document, or else its first set of evidence. Empty where neither is at hand."""
    if gold.claim.context or not gold.claim.evidence:
        return gold.claim.context
    texts = [(title(reference[0], corpus), sentence(gold, reference, corpus)) for reference in gold.claim.evidence[0]]
    return "\n\n".join(map("\n".join, texts)) if all(text for _, text in texts) else ""


def _sources(gold: Gold) -> list[str]:
    claim = gold.claim
    pages = [claim.wiki_a, claim.wiki_b, *(page for found in claim.evidence for page, _ in found)]
    named = [f"page {page_id(page)}" for page in pages if page] + [f"set {claim.set_id}"] * bool(claim.set_id)
    return [f"text {key(claim.context.split())}", *named]


def _groups(gold: Sequence[Gold]) -> list[list[int]]:
    """The indices of claims that are linked, however indirectly, by a page, a document or a contrast set."""
    sources, users = [_sources(item) for item in gold], defaultdict(list)
    for index, names in enumerate(sources):
        for name in names:
            users[name].append(index)
    groups, seen = [], set()
    for first in range(len(gold)):
        if first not in seen:
            group = [first]
            seen.add(first)
            for index in group:  # it grows as it is read
                linked = {other for name in sources[index] for other in users.pop(name, ())} - seen
                seen |= linked
                group += sorted(linked)
            groups.append(group)
    return groups


def split_by_document(gold: Sequence[Gold], test_share: float, seed: int) -> dict[str, list[Gold]]:
    """A train and a test split with no page or document in both, as near to `test_share` as that allows."""
    groups = sorted(_groups(gold), key=lambda group: key(seed, min(gold[index].key for index in group)))
    wanted, test = test_share * len(gold), set[int]()
    for group in groups:
        if len(test) + len(group) / 2 <= wanted:
            test.update(group)
    if not test and test_share and len(groups) > 1:
        test = set(sorted(groups, key=len)[0])
    return {
        "train": [item for index, item in enumerate(gold) if index not in test],
        "test": [gold[index] for index in sorted(test)],
    }


def export_row(gold: Gold, classes: int) -> dict[str, Any]:
    """No cell is null, so that a loader finds the same types in every split."""
    claim = gold.claim
    return {
        "doc": claim.context,
        "claim": claim.text,
        "label": int(gold.supported) if classes == 2 else claim.label,
        "label_source": claim.label_source or "given",
        "attack": gold.kind,
    }
