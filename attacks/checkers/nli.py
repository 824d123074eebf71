"""A checker made of our retrieval and any NLI model."""

from collections.abc import Iterable, Sequence

from attacks.checkers.answers import Answer
from data.articles import page_title
from data.claims import Reference
from data.index.corpus import Corpus
from data.index.retrieval import FIRST, Retriever
from filters.classifiers import classifier


def premise(corpus: Corpus, evidence: Iterable[Reference]) -> str:
    """Each page's title, so that "He" has a meaning, and then its sentences in their order."""
    lines: dict[str, set[int]] = {}
    for page, line in evidence:
        lines.setdefault(page, set()).add(line)
    return " ".join(
        f"{page_title(page)}: {' '.join(corpus[page].line(line) or '' for line in sorted(found))}"
        for page, found in lines.items()
    )


def infer(model: str, pairs: Sequence[tuple[str, str]]) -> list[Answer]:
    """The verdict on each premise and claim."""
    verdicts = classifier(model, under_test=True).inference(pairs)
    return [Answer(max(odds, key=odds.__getitem__), None, odds) for odds in verdicts]


def check(model: str, retriever: Retriever, claims: Sequence[str]) -> list[Answer]:
    found = [tuple((f.page, f.line) for f in retriever.candidates(claim)[:FIRST]) for claim in claims]
    pairs = [(premise(retriever.corpus, evidence), claim) for evidence, claim in zip(found, claims, strict=True)]
    return [Answer(a.label, evidence, a.probabilities) for a, evidence in zip(infer(model, pairs), found, strict=True)]
