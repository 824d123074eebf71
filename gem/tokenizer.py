"""The base model's byte-pair tokens, and how each of GEM's three inputs is written in them."""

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
        if (end_of_text := self._pairs.token_to_id(END_OF_TEXT)) is None:
            raise UserError(f"{folder}: GEM needs a tokenizer with the token {END_OF_TEXT}, as GPT-2's and SmolLM2's.")
        self.end_of_text: int = end_of_text
        (self.newline,) = self.encode("\n")

    def encode(self, text: str) -> list[int]:
        return list(self._pairs.encode(text, add_special_tokens=False).ids)

    def decode(self, tokens: list[int]) -> str:
        return str(self._pairs.decode(tokens, skip_special_tokens=False))

    def context(self, text: str, limit: int) -> list[int]:
        """A start token and the end of the text: `limit` tokens at most."""
        tokens = self.encode(text)
        return [self.end_of_text, *tokens[max(0, len(tokens) - limit + 1) :]]

    def targets(self, targets: Targets, limit: int) -> list[int]:
        """The newline tells the decoder which target word is the last."""
        tokens = self.encode(f" {' '.join(targets.items)}") if targets.items else []
        return [self.end_of_text, *tokens[: limit - 2], self.newline]

    def present(self, text: str) -> list[int]:
        return self.encode(f" {text}")
