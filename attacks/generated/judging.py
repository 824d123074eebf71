"""The guided preset's verdict on its candidates: cheap rules first, then models, then the best of each pair."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from attacks.generated.briefs import Plan
from data.claims import SUPPORTS, Claim
from data.text.cleaning import declutter
from data.text.subjects import predicate, subject_of
from data.text.words import folded
from filters.classifiers import classifier
from filters.fluency import LEAST_FLUENCY, fluency
from filters.language import LANGUAGE_RULES, after_subject
from filters.names import ENTAILMENT
from filters.rule import Rule, Source, first_reason
from filters.safety import sensitive_matter, toxic

LEAST_ENTAILMENT = 0.95


@dataclass
class Entry:
    visit: int
    claim: Claim
    plan: Plan
    source: Source
    merit: float = 0

    @property
    def passes(self) -> bool:
        return self.claim.reason is None

    def reject(self, reason: str | None) -> None:
        if reason and self.passes:
            self.claim = self.claim.rejected(reason)

    def checked(self, rules: Iterable[Rule]) -> "Entry":
        self.reject(self.claim.reason or first_reason(rules, self.claim, self.source))
        return self


def _ignores_wiki_b(entry: Entry) -> bool:
    written = set(folded(entry.claim.text))
    return bool(entry.plan.borrowed) and not any(written.issuperset(folded(item)) for item in entry.plan.borrowed)


def _premise(entry: Entry) -> str:
    """The evidence as its reader takes it: with each page's subject in place of a pronoun."""
    sentences = []
    for page, line in entry.plan.evidence:
        article = entry.source.wiki_a if page == entry.source.wiki_a.id else entry.source.wiki_b
        text = article.line(line) or ""
        rest = predicate(article, text)
        sentences.append(subject_of(article).phrase + rest if rest else declutter(text))
    return " ".join(dict.fromkeys(sentences))


def _check_entailment(entries: Sequence[Entry]) -> None:
    if proposed := [entry for entry in entries if entry.plan.evidence]:
        verdicts = classifier(ENTAILMENT).inference([(_premise(entry), entry.claim.text) for entry in proposed])
        for entry, verdict in zip(proposed, verdicts, strict=True):
            entry.reject("not_entailed" if verdict[SUPPORTS] < LEAST_ENTAILMENT else None)


def _check_fluency(entries: Sequence[Entry]) -> None:
    texts = [(e.claim.text, len(e.claim.text) - len(after_subject(e.claim.text, e.source))) for e in entries]
    for entry, score in zip(entries, fluency(texts), strict=True):
        entry.reject("low_fluency" if score < LEAST_FLUENCY else None)
        entry.merit = score + entry.plan.merit


def _check_toxicity(entries: Sequence[Entry]) -> None:
    for entry, reason in zip(entries, toxic([entry.claim for entry in entries]), strict=True):
        entry.reject(reason)


_MODEL_CHECKS: tuple[Callable[[Sequence[Entry]], None], ...] = (_check_toxicity, _check_fluency, _check_entailment)


def check_guided(entries: Sequence[Entry]) -> None:
    seen = set()
    for entry in entries:
        entry.checked((*LANGUAGE_RULES, sensitive_matter))
        entry.reject("ignores_wiki_b" if _ignores_wiki_b(entry) else None)
        entry.reject("duplicate" if entry.claim.text in seen else None)
        seen.add(entry.claim.text)
    for check in _MODEL_CHECKS:
        if passing := [entry for entry in entries if entry.passes]:
            check(passing)


def keep_best(entries: Sequence[Entry], worth: Callable[[Entry], tuple[float, ...]]) -> None:
    """Of each pair's candidates that pass, reject all but one."""
    won = set()
    for entry in sorted((entry for entry in entries if entry.passes), key=worth, reverse=True):
        entry.reject("not_best" if entry.visit in won else None)
        won.add(entry.visit)
