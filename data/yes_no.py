"""Yes/no labels, as guards answer and as groundedness datasets are labelled: supported, or not."""

import re
from contextlib import suppress
from typing import Any

from data.claims import LABELS, NOT_ENOUGH_INFO, REFUTES, SUPPORTS
from data.labels import Unreadable, read_label

NOT_SUPPORTED = "NOT SUPPORTED"  # REFUTES or NOT ENOUGH INFO, without saying which
CHECKER_LABELS = (*LABELS, NOT_SUPPORTED)

_SPELLINGS = {
    SUPPORTS: "true yes entailment entails entailed grounded consistent faithful",
    REFUTES: "contradiction contradicts contradicted",
    NOT_ENOUGH_INFO: "neutral unverifiable",
    NOT_SUPPORTED: "false no notsupported unsupported notentailment nonentailment notentailed ungrounded "
    "notgrounded inconsistent unfaithful hallucinated hallucination",
}
_LABELS = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings.split()}


def read_any_label(value: Any) -> str | None:
    """A label in FEVER's words, in NLI's, or as yes or no. None for an empty cell."""
    with suppress(ValueError, KeyError):
        return {0.0: NOT_SUPPORTED, 1.0: SUPPORTS}[float(str(value))]
    if label := _LABELS.get(re.sub(r"[\s_-]", "", str(value)).lower().rstrip(".")):
        return label
    try:
        return read_label(value)
    except Unreadable:
        raise Unreadable(
            f"unknown label {str(value)[:60]!r}. Use {', '.join(LABELS)}; or 1 for supported and 0 for not."
        ) from None


def agree(one: str | None, other: str | None) -> bool:
    """Whether two labels can both be right."""
    return one == other or {one, other} in ({NOT_SUPPORTED, REFUTES}, {NOT_SUPPORTED, NOT_ENOUGH_INFO})
