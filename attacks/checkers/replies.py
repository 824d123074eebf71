"""Finding the label in what a chat model wrote. Where a reply is unclear, no label is guessed."""

import re
from contextlib import suppress

from data.labels import Unreadable
from data.yes_no import CHECKER_LABELS, NOT_SUPPORTED, agree, read_any_label

LONGEST_REPLY = 20_000  # characters; of a longer one, the two ends are read

_UNSUPPORTED = r"(?:not(?: fully| entirely| directly)?|(?:only )?part(?:ial)?ly) supported|does not support"
_LABEL = (
    rf"(?P<label>{_UNSUPPORTED}|not enough info(?:rmation)?|nei|unverifiable|neutral|(?:un)?support(?:s|ed)?"
    r"|refute[sd]?|contradict(?:s|ed|ion)|entail(?:s|ed|ment)|(?:not |un)?grounded|(?:in)?consistent|hallucinated"
    r"|yes|no|true|false|[01])"
)
_ENDS = r"(?= *(?:$|[,;:!(}–—]|\.(?!\d)|- |because\b|since\b|as\b|by the\b|according to\b|based on\b))"
# From the plainest way of giving a label to the loosest. The first that is found decides.
_FORMS = [
    re.compile(form, re.I | re.M)
    for form in (
        rf"\bfinal (?:answer|verdict|label)(?: is|:| is:)\s*{_LABEL}{_ENDS}",
        rf"\b(?:answer|verdict|label|conclusion|classification|judge?ment|result)(?: is|:| is:)\s*{_LABEL}{_ENDS}",
        rf"\b(?:supported|grounded): *(?P<label>true|false|yes|no){_ENDS}",
        rf"^[ >-]*{_LABEL}[ .!]*$",
        rf"\A{_LABEL}(?!(?<=\d)\.|, (?:if|or|refutes)\b){_ENDS}",
        rf"(?:^|[.,:] |\b(?:so|therefore|thus) )(?:the|this) (?:claim|statement) is {_LABEL}{_ENDS}",
        rf"(?:^|[.,:] |\b(?:so|therefore|thus) )the (?:document|evidence|text) {_LABEL} (?:the|this) claim{_ENDS}",
        r"(?:^|[.,:] )there is (?P<label>not enough information)\b",
        rf"[.!] +{_LABEL}[ .!]*\Z",
    )
]


def _label(written: str) -> str | None:
    if re.fullmatch(_UNSUPPORTED, written, re.I):
        return NOT_SUPPORTED
    with suppress(Unreadable):
        return label if (label := read_any_label(written)) in CHECKER_LABELS else None
    return None


def label_in(reply: str) -> str | None:
    """The reply may be a bare word, Markdown, JSON, or reasons with a verdict before or after them."""
    if len(reply) > LONGEST_REPLY:
        reply = f"{reply[: LONGEST_REPLY // 2]} … {reply[-LONGEST_REPLY // 2 :]}"
    reply = re.sub(r'(?i)\b(claim|statement),? ["“][^"“”\n]*["”],?(?= is )', r"\1", reply)  # it may quote the claim
    text = re.sub(r"```\w*|</?\w+>|\\(?:boxed|text)\{|[*`\"'“”#\[\]$\r]", "", reply)
    text = re.sub(r"[ \t_]+", " ", text).strip()
    for form in _FORMS:
        if labels := [label for found in form.finditer(text) if (label := _label(found["label"]))]:
            if not all(agree(label, other) for label in set(labels) for other in set(labels)):
                return None
            return min(labels, key=lambda label: label == NOT_SUPPORTED)
    return None
