"""Drafts: GEM's candidates on their way through the filters."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from attacks.catalogue import GEM_EDIT, GEM_SUPPORT
from attacks.generated.briefs import Brief
from attacks.generated.edits import find_edit
from data.claims import NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Claim, Reference, claim_id
from data.index.search import stems
from data.passages import Passage
from filters.rule import Rule, Source, first_reason
from filters.safety import toxic
from filters.verifier import Verdict, Written, verify
from gem import cues
from gem.decoding import Candidate, Completion

LIKELY = 0.5


@dataclass
class Draft:
    visit: int
    claim: Claim
    source: Source
    completion: Completion
    verdict: Verdict | None = None
    score: float = 0  # of a visit's drafts that pass, the one with the highest is kept

    @property
    def passes(self) -> bool:
        return self.claim.reason is None

    def reject(self, reason: str | None) -> None:
        if reason and self.passes:
            self.claim = self.claim.rejected(reason)

    def check(self, rules: Iterable[Rule]) -> None:
        self.reject(self.claim.reason or first_reason(rules, self.claim, self.source))


def sentences_used(text: str, passage: Passage) -> tuple[Reference, ...]:
    """The sentences that a claim draws on: while one adds a term of the claim, the one that adds the most."""
    missing, terms = set(stems(text)) - set(stems(passage.title)), {s.line: stems(s.text) for s in passage.sentences}
    used: list[int] = []
    while not used or any(missing.intersection(own) for own in terms.values()):
        used.append(max(terms, key=lambda line: len(missing.intersection(terms[line]))))
        missing.difference_update(terms[used[-1]])
    return tuple((passage.page, line) for line in sorted(used))


def as_claim(brief: Brief, candidate: Candidate, text: str) -> Claim:
    """A candidate's record. A true claim and an edit carry the label that GEM was asked for, as a proposal."""
    claim = replace(brief.blank, text=text, target_words=candidate.targets.items)
    if claim.attack == GEM_SUPPORT:
        used = sentences_used(text, brief.passages[0])
        return replace(claim, label=SUPPORTS, label_source="model", evidence=(used,), set_id=claim_id(text))
    if claim.attack == GEM_EDIT:
        label, evidence = (REFUTES, claim.evidence) if candidate.cue.endswith(cues.FALSE) else (NOT_ENOUGH_INFO, ())
        return replace(claim, label=label, evidence=evidence, edit=find_edit(candidate.original, text))
    return claim


def _check_leaders(drafts: Sequence[Draft]) -> None:
    """The costly checks. An edit may differ from its true claim and yet say something else that the passage says."""
    edits = [draft for draft in drafts if draft.claim.edit]
    written = [Written(draft.claim.context, draft.claim.text, draft.completion.log_probabilities) for draft in edits]
    for draft, verdict in zip(edits, verify(written), strict=True):
        draft.reject("still_supported" if verdict.supported > LIKELY else None)
    for draft, reason in zip(drafts, toxic([draft.claim for draft in drafts]), strict=True):
        draft.reject(reason)


def keep_best(drafts: Sequence[Draft], score: Callable[[Draft], object] = lambda draft: draft.score) -> None:
    """Of each visit's drafts that pass, reject all but the best that also passes the costly checks."""
    ranked = sorted((draft for draft in drafts if draft.passes), key=score, reverse=True)  # type: ignore[arg-type]
    won: dict[int, Draft] = {}
    while leaders := list({d.visit: d for d in reversed(ranked) if d.passes and d.visit not in won}.values()):
        _check_leaders(leaders)
        won |= {draft.visit: draft for draft in leaders if draft.passes}
    for draft in ranked:
        draft.reject(None if won.get(draft.visit) is draft else "not_best")
