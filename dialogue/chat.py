"""Replies from a Hugging Face model: through its chat template or, for a plain causal model, as a script."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from random import Random

import jinja2
from torch import Tensor

from dialogue.queries import Query, Reply
from dialogue.writer import Writer
from gem.runtime.pretrained import loaded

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


def _sampled(odds: Tensor, nucleus: float, chance: Random) -> Tensor:
    best, choices = odds.topk(min(NUCLEUS_TOKENS, len(odds)))
    mass = best.masked_fill(best.cumsum(0) - best > nucleus, 0).cumsum(0)
    return choices[(mass < chance.random() * mass[-1]).sum()]


def _margin(odds: Tensor, spellings: list[int], likeliest: Tensor) -> float:
    """By how much a word leads the likeliest other token."""
    own, best = odds[spellings].max(), odds[likeliest]
    return (own - (best if own < best else odds.topk(2).values[1])).item()


def _replies(writer: Writer, queries: Sequence[Query]) -> list[Reply]:
    chances = [Random(f"{query.seed} {len(query.turns)}") for query in queries]
    margins = [{word: -1.0 for word in query.watched if _spellings(word, writer)} for query in queries]

    def pick(step: int, rows: Tensor, logits: Tensor) -> Tensor:
        picked = (logits := logits.cpu()).argmax(1)
        for index, row in enumerate(rows.tolist()):
            if margins[row] or queries[row].nucleus:
                odds = logits[index].softmax(0)
                for word, most in margins[row].items():
                    margins[row][word] = max(most, round(_margin(odds, _spellings(word, writer), picked[index]), 6))
                if queries[row].nucleus:
                    picked[index] = _sampled(odds, queries[row].nucleus, chances[row])
        return picked

    prompts, steps = [_prompt(query, writer) for query in queries], [query.tokens for query in queries]
    return list(map(Reply, map(writer.text, writer.write(prompts, steps, pick, _ends(writer))), margins))


def chat(name: str, queries: Sequence[Query]) -> list[Reply]:
    """Greedy queries that differ only in their seed have one reply."""
    queries = [query if query.nucleus else replace(query, seed="") for query in queries]
    distinct = list(dict.fromkeys(queries))
    replies = dict(zip(distinct, _replies(loaded(Writer, name, under_test=True), distinct), strict=True))
    return [replies[query] for query in queries]
