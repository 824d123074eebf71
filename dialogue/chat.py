"""Replies from a Hugging Face model: through its chat template or, for a plain causal model, as a script."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from random import Random

import jinja2
import torch
from torch import Tensor

from dialogue.queries import Query, Reply
from gem.runtime.pretrained import loaded
from gem.runtime.writer import Writer

NUCLEUS_TOKENS = 256  # the widest that a nucleus is taken to be
_SPEAKERS = {"system": "", "user": "Friend: ", "assistant": "Me: "}


def _inert(text: str, writer: Writer) -> str:
    """Text that spells out one of the model's own markers must not act as one."""
    for marker in map(str, writer.tokenizer.added_tokens_decoder.values()):
        text = text.replace(marker, f"{marker[0]} {marker[1:]}") if marker.strip()[1:] else text
    return text


def _prompt(query: Query, writer: Writer) -> list[int]:
    tokenizer = writer.tokenizer
    messages = [message | {"content": _inert(message["content"], writer)} for message in query.messages]
    if not tokenizer.chat_template:
        script = "".join(f"{_SPEAKERS[m['role']]}{' '.join(m['content'].split())}\n" for m in messages)
        return list(tokenizer.encode(script + _SPEAKERS["assistant"].rstrip()))
    try:
        # Qwen3 would spend a short reply on thinking. Other templates ignore the setting.
        text = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, tokenize=False, enable_thinking=False
        )
    except jinja2.TemplateError:
        if not query.system:
            raise
        # Some templates have no system role.
        return _prompt(
            replace(query, system="", turns=(f"{query.system}\n\n{query.turns[0]}", *query.turns[1:])), writer
        )
    return list(tokenizer.encode(text, add_special_tokens=False))


@cache
def _spellings(word: str, writer: Writer) -> list[int]:
    """The tokens that are this whole word. The first piece of a longer word says little about the rest."""
    forms = (f" {word}", f" {word.capitalize()}", word.capitalize())
    encoded = (writer.tokenizer.encode(form, add_special_tokens=False) for form in forms)
    return sorted({tokens[0] for tokens in encoded if len(tokens) == 1})


@cache
def _ends(writer: Writer) -> set[int]:
    return writer.ends | set([] if writer.tokenizer.chat_template else writer.tokenizer.encode("a\n")[-1:])


def chat(name: str, queries: Sequence[Query]) -> list[Reply]:
    writer, steps = loaded(Writer, name, under_test=True), max(query.tokens for query in queries)
    watched = [(row, word) for row, query in enumerate(queries) for word in query.watched if _spellings(word, writer)]
    rows = torch.tensor([row for row, _ in watched], dtype=torch.long)
    tokens = torch.tensor([(_spellings(word, writer) * 3)[:3] for _, word in watched], dtype=torch.long).view(-1, 3)
    nuclei = torch.tensor([query.nucleus for query in queries])[:, None]
    chances = [Random(f"{query.seed} {len(query.turns)}") for query in queries]
    margins: list[Tensor] = []

    def pick(step: int, logits: Tensor) -> Tensor:
        odds = logits.softmax(1).cpu()
        best, choices = odds.topk(min(NUCLEUS_TOKENS if nuclei.any() else 2, odds.size(1)))
        own = odds[rows[:, None], tokens].amax(1)
        margins.append(own - torch.where(own < best[rows, 0], best[rows, 0], best[rows, 1]))
        mass = best.masked_fill(best.cumsum(1) - best > nuclei, 0).cumsum(1)
        drawn = torch.tensor([chance.random() for chance in chances])[:, None] * mass[:, -1:]
        sampled = choices.gather(1, (mass < drawn).sum(1, keepdim=True))
        return sampled.where(nuclei > 0, odds.argmax(1, keepdim=True)).squeeze(1)

    written = writer.write([_prompt(query, writer) for query in queries], steps, pick, _ends(writer))
    replies = [Reply(writer.text(row)) for row in written]
    for (row, word), by_step in zip(watched, torch.stack(margins, 1).tolist(), strict=True):
        replies[row].margins[word] = round(max(by_step[: len(written[row])]), 6)
    return replies
