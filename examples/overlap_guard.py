"""A guard to start from. Use it as `--checker python:examples/overlap_guard.py:check`, then put yours in its place."""

import re


def words(text):
    return set(re.findall(r"\w+", text.lower()))


def check(claims, documents):
    """Accept a claim if its document has nine in ten of its words."""
    return [len(words(c) & words(d)) >= 0.9 * len(words(c)) for c, d in zip(claims, documents, strict=True)]
