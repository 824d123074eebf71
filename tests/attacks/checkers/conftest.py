from types import SimpleNamespace

import pytest

from attacks.checkers import network
from attacks.checkers.asking import ask
from attacks.checkers.specs import open_checker
from data.claims import Claim


@pytest.fixture(autouse=True)
def waits(monkeypatch, tmp_path):
    """The seconds that retries would have slept. Each test also runs in a folder of its own."""
    slept = []
    monkeypatch.setattr(network, "time", SimpleNamespace(sleep=slept.append))
    monkeypatch.chdir(tmp_path)
    return slept


@pytest.fixture
def answers():
    """A checker's answers to some sentences, all with the same document."""

    def of(spec, *texts, document="The document."):
        return ask(open_checker(spec), [Claim(text, "test", context=document) for text in texts or ["A claim."]])

    return of
