"""The guided preset's verdict on drafts: cheap rules first, and then the verifier, which also ranks them."""

import math
from collections.abc import Callable, Sequence

from attacks.catalogue import GEM, GEM_EDIT, GEM_SUPPORT
from attacks.generated.drafts import LIKELY, Draft
from attacks.generated.edits import changed_words
from data.claims import SUPPORTS, Claim
from data.text.words import content_words, folded
from filters.language import LANGUAGE_RULES, copied_share
from filters.rule import Source
from filters.safety import sensitive_matter
from filters.verifier import Verdict, Written, verify

# These were chosen on rated output, as a trade between quality and the share of visits that give a claim.
LEAST_NATURAL = {GEM: 0.6, GEM_SUPPORT: 0.55, GEM_EDIT: 0.62}
LEAST_HARDNESS = 0.2
LEAST_SUPPORTED = 0.8
LEAST_AS_PROPOSED = 0.8  # the NLI model's probability of an edit's label, given its true claim
MOST_CHANGED_WORDS = 3
FULL_LENGTH = 95  # characters; a shorter claim says less, and ranks lower


def ignores_wiki_b(claim: Claim, source: Source) -> str | None:
    """A mix needs a word that only wiki-B's passage has."""
    own, _, other = claim.context.partition("\n\n")
    borrowed = set(content_words(claim.text)) & set(folded(other)) - set(folded(own))
    return "ignores_wiki_b" if other and not borrowed else None


def one_change(claim: Claim, source: Source) -> str | None:
    if claim.edit is None:
        return None
    if folded(claim.edit.old) == folded(claim.edit.new):
        return "unchanged"
    return "not_one_change" if changed_words(claim.edit) > MOST_CHANGED_WORDS else None


RULES = (one_change, *LANGUAGE_RULES, ignores_wiki_b, sensitive_matter)


def _log(chance: float) -> float:
    return math.log(max(chance, 1e-6))


def _judge_mix(draft: Draft, verdict: Verdict) -> float:
    """The best mix is a slip that the stock NLI model accepts and the verifier sees through."""
    hardness = verdict.stock[SUPPORTS] * (1 - verdict.supported)
    draft.reject("too_easy" if hardness < LEAST_HARDNESS or verdict.supported > LIKELY else None)
    return _log(hardness)


def _judge_true(draft: Draft, verdict: Verdict) -> float:
    claim = draft.claim
    draft.reject("not_entailed" if verdict.supported < LEAST_SUPPORTED else None)
    return 4 * _log(verdict.supported) - copied_share(claim.text, claim.context) + 0.2 * (len(claim.evidence[0]) > 1)


def _judge_edit(draft: Draft, verdict: Verdict) -> float:
    """Its premise is its true claim: a far easier question than the passage would be."""
    as_proposed = verdict.stock[draft.claim.label or ""]
    draft.reject("still_supported" if verdict.stock[SUPPORTS] > LIKELY else None)
    draft.reject("other_label" if as_proposed < LEAST_AS_PROPOSED else None)
    return _log(as_proposed)


_JUDGES: dict[str, Callable[[Draft, Verdict], float]] = {
    GEM: _judge_mix,
    GEM_SUPPORT: _judge_true,
    GEM_EDIT: _judge_edit,
}


def as_written(draft: Draft) -> Written:
    claim = draft.claim
    return Written(claim.edit.original if claim.edit else claim.context, claim.text, draft.completion.log_probabilities)


def targets_used(claim: Claim) -> float:
    """The share of a claim's content target words that it has."""
    wanted = set(content_words(" ".join(claim.target_words)))
    return len(wanted.intersection(folded(claim.text))) / len(wanted) if wanted else 1


def judge(drafts: Sequence[Draft]) -> None:
    """Give each draft a reason to be rejected, or a score."""
    seen = set()
    for draft in drafts:
        draft.check(RULES)
        draft.reject("duplicate" if draft.claim.text in seen else None)
        seen.add(draft.claim.text)
    passing = [draft for draft in drafts if draft.passes]
    for draft, verdict in zip(passing, verify([as_written(draft) for draft in passing]), strict=True):
        draft.verdict, claim = verdict, draft.claim
        draft.reject("low_fluency" if verdict.natural < LEAST_NATURAL[claim.attack] else None)
        draft.score = 3 * _log(verdict.natural) + _JUDGES[claim.attack](draft, verdict)
        draft.score += targets_used(claim) + 2 * min(1, len(claim.text) / FULL_LENGTH)
