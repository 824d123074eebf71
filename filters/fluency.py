"""How naturally a claim reads, by a language model that did not write it."""

from collections.abc import Sequence

from filters.names import FLUENCY
from gem.runtime.pretrained import LanguageModel, loaded

LEAST_FLUENCY = -3.9


def fluency(claims: Sequence[tuple[str, int]]) -> list[float]:
    """For each text and the length of its subject, the mean log-probability of the tokens after the subject."""
    scored = loaded(LanguageModel, FLUENCY).log_probabilities([text for text, _ in claims])
    kept = (
        [score for end, score in tokens if end > subject] for tokens, (_, subject) in zip(scored, claims, strict=True)
    )
    return [sum(scores) / max(1, len(scores)) for scores in kept]
