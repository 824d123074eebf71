"""A checker that asks a chat model. Use it as `--checker python:examples/chat_checker.py:check`."""

from functools import cache

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
REPLIES = {"True": "SUPPORTS", "False": "REFUTES", "Unknown": "NOT ENOUGH INFO"}


@cache
def load():
    return AutoTokenizer.from_pretrained(MODEL), AutoModelForCausalLM.from_pretrained(MODEL, use_safetensors=True)


@torch.inference_mode()
def ask(claim):
    """Weigh the three replies against each other, so that the answer can always be read."""
    tokenizer, model = load()
    question = [{"role": "user", "content": f"{claim}\nIs this claim True, False or Unknown? Answer in one word."}]
    prompt = tokenizer.apply_chat_template(question, add_generation_prompt=True, return_tensors="pt", return_dict=True)
    firsts = [tokenizer.encode(reply, add_special_tokens=False)[0] for reply in REPLIES]
    odds = dict(zip(REPLIES.values(), model(**prompt).logits[0, -1, firsts].float().softmax(0).tolist(), strict=True))
    return {"predicted_label": max(odds, key=odds.get), "probabilities": odds}


def check(claims):
    return [ask(claim) for claim in claims]
