"""The options that follow a model's name, as in `chat:MODEL+prompt=mine.txt`. No shell gives `+` a meaning."""

import re
from collections.abc import Sequence

from data.errors import UserError


def split_options(spec: str, known: Sequence[str]) -> tuple[str, dict[str, str]]:
    """The model's name, and its options."""
    model, *written = re.split(r"\+(?=\w+=)", spec.partition(":")[2])
    options = {name: value for name, _, value in (option.partition("=") for option in written)}
    if not model.strip():
        raise UserError(f"{spec}: name a model after the colon.")
    if unknown := [name for name in options if name not in known]:
        raise UserError(f"{spec}: there is no option {unknown[0]}. Its options are: {', '.join(known)}.")
    return model.strip(), options


def whole_option(spec: str, name: str, value: str, most: int) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", value) or not 1 <= int(value) <= most:
        raise UserError(f"{spec}: {name} must be a whole number from 1 to {most:,}.")
    return int(value)
