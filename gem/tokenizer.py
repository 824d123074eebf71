"""GPT-2's byte-pair tokens, and how each of GEM's three inputs is written in them."""

from functools import cached_property
from pathlib import Path

import tokenizers

from data.errors import UserError
from data.targets import Targets

END_OF_TEXT = "<|endoftext|>"


class Tokenizer:
    def __init__(self, folder: Path) -> None:
        try:
            self._pairs = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # the library raises nothing narrower
            raise UserError(f"{folder / 'tokenizer.json'}: cannot be read ({error}).") from None
        self._pairs.encode_special_tokens = True  # text that spells out the end token stays text
        self.end_of_text: int = self._pairs.get_vocab()[END_OF_TEXT]
        (self.newline,) = self.encode("\n")

    def encode(self, text: str) -> list[int]:
        return list(self._pairs.encode(text, add_special_tokens=False).ids)

    def decode(self, tokens: list[int]) -> str:
        return str(self._pairs.decode(tokens, skip_special_tokens=False))

    @cached_property
    def pieces(self) -> list[str]:
        """The text of every token. One that is only part of a character holds U+FFFD."""
        every = [[token] for token in range(self._pairs.get_vocab_size())]
        return list(self._pairs.decode_batch(every, skip_special_tokens=False))

    def context(self, text: str, limit: int) -> list[int]:
        """A start token and the end of the text: `limit` tokens at most."""
        tokens = self.encode(text)
        return [self.end_of_text, *tokens[max(0, len(tokens) - limit + 1) :]]

    def targets(self, targets: Targets, limit: int) -> list[int]:
        """The newline tells the decoder which target word is the last."""
        tokens = self.encode(f" {targets.text}") if targets.items else []
        return [self.end_of_text, *tokens[: limit - 2], self.newline]

    def present(self, text: str) -> list[int]:
        return self.encode(f" {text}")
