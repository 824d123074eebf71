"""Cues: the word that opens the present text and tells GEM which kind of claim to write."""

TRUE = "Fact:"  # a claim that the passages support
MIX = "Summary:"  # a fluent claim that fuses two passages, and goes beyond them
FALSE = "False:"  # an edit of a true claim that the passages refute
UNVERIFIABLE = "Unverifiable:"  # an edit that they neither support nor refute


def for_passages(count: int) -> str:
    """One passage gives a true claim, and two are mixed."""
    return TRUE if count == 1 else MIX


def edit_cue(true_claim: str, cue: str) -> str:
    """An edit is written whole, on the line under its true claim."""
    return f"{TRUE} {true_claim}\n{cue}"
