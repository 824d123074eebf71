"""The filters' rules, applied while GEM writes, so that little is written only to be rejected."""

import re
from collections.abc import Mapping

from data.subjects import LEANS_ON_CONTEXT
from data.targets import Targets
from data.vocabulary import LETTERS
from data.words import FUNCTION_WORDS, folded, numbers
from filters.language import is_balanced, repeats
from filters.paper import LONGEST, SHORTEST, months
from filters.rule import Source
from gem.tokenizer import Tokenizer

NEXT_PULL = 2.0  # toward the next unused target
WITHIN_PULL = 8.0  # toward the rest of a target that has been begun
WRAP_UP = LONGEST - 35  # from this length on, the sentence may end with targets unused, and is pulled to end

_FORBIDDEN = re.compile(r"[\n\t<>{}\[\]\\^~`_*=|@;]|\s\s|\.\.|^\s+[,.:]")
_LAST_WORD = re.compile(r"[^\W\d_]+$")
_LAST_NUMBER = re.compile(r"\d[\d,.]*$")
_CLOSED = re.compile(r'[.!?]"?$')


class Guide:
    """The constraint for one candidate."""

    def __init__(self, tokenizer: Tokenizer, source: Source, opening: str, targets: Targets) -> None:
        self._tokenizer, self._source, self._opening, self._targets = tokenizer, source, opening, targets.wanted
        self._source_text = f"{source.wiki_a.title} {source.wiki_a.text}"
        (self._dot,) = tokenizer.encode(".")

    def _unused(self, written: str) -> list[str]:
        present = set(folded(written))
        return [target for target in self._targets if not present.issuperset(folded(target))]

    def _rest_of_target(self, written: str) -> str | None:
        """What is left of a target that the text ends in the middle of."""
        for target in self._unused(written):
            for cut in range(len(target) - 1, 0, -1):
                if written.endswith(f" {target[:cut]}") and target[:cut].lower() not in FUNCTION_WORDS:
                    return target[cut:]
        return None

    def pulls(self, text: str) -> Mapping[int, float]:
        written = text[len(self._opening) :]
        if "\ufffd" in written:
            return {}
        if rest := self._rest_of_target(written):
            return {self._tokenizer.encode(rest)[0]: WITHIN_PULL}
        if len(text) > WRAP_UP:
            return {self._dot: (len(text) - WRAP_UP) / 5}
        unused = self._unused(written)
        if unused:
            return {self._tokenizer.present(unused[0])[0]: NEXT_PULL}
        return {self._tokenizer.newline if written.endswith(".") else self._dot: NEXT_PULL}

    def allows(self, text: str, piece: str) -> bool:
        written = text[len(self._opening) :]
        if piece == "\n":
            return written.endswith(".") and self._may_end(text)
        if _FORBIDDEN.search(piece) or len(text + piece) > LONGEST or not written and piece[0] not in " ,'":
            return False
        grown = written + piece
        rest = self._rest_of_target(written)
        if rest and (rest.startswith(piece) or piece.startswith(rest)) or "\ufffd" in grown:
            return "\ufffd" not in grown or any(not target.isascii() for target in self._targets)
        if _CLOSED.search(piece) and not self._may_end(text + piece):
            return False
        return self._words_allowed(written, grown) and self._numbers_allowed(grown) and grown.count(")") <= grown.count("(")

    def _may_end(self, text: str) -> bool:
        written = text[len(self._opening) :]
        if len(text) < SHORTEST or not is_balanced(written) or numbers(written) - self._source.numbers:
            return False
        return len(text) > WRAP_UP or not self._unused(written)

    def _words_allowed(self, written: str, grown: str) -> bool:
        vocabulary, begun = self._source.vocabulary, _LAST_WORD.search(grown)
        whole = grown[: begun.start()] if begun else grown
        if vocabulary.unknown(" ".join(LETTERS.findall(whole)[-1:])) or begun and not vocabulary.can_become_word(begun[0]):
            return False
        if LEANS_ON_CONTEXT.search(grown) and not LEANS_ON_CONTEXT.search(written):
            return False
        starts_target = any(f" {target}".startswith(grown[grown.rfind(" ") :]) for target in self._unused(written))
        return starts_target or not repeats(grown) or repeats(written)

    def _numbers_allowed(self, grown: str) -> bool:
        begun = _LAST_NUMBER.search(grown)
        if numbers(grown[: begun.start()] if begun else grown) - self._source.numbers:
            return False
        if any(month not in self._source_text for month in months(grown)):
            return False
        digits = begun[0].replace(",", "").rstrip(".") if begun else ""
        return not digits or any(number.startswith(digits) for number in self._source.numbers)
