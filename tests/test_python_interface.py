import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fever_gem
from tests.support import ROOT

pytestmark = pytest.mark.slow

ROWS = [
    {"doc": f"Desk {n} opens.", "claim": f"Desk {n} {verb}.", "label": np.int64(verb == "opens")}
    for n in range(5)
    for verb in ("opens", "shuts")
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, cache):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FEVER_GEM_CACHE", str(cache))


def test_callables_are_called_here_and_nothing_is_left_behind():
    seen = []

    def guard(claims, documents):
        seen.extend(claims)
        return np.array(claims) == np.array(documents)

    scores = fever_gem.score(ROWS, [guard, lambda claims: [0.9] * len(claims)])
    assert {name: found["balanced_accuracy"] for name, found in scores.checkers.items()} == {
        "guard": 1,
        "<lambda>": 0.5,
    }
    assert (len(seen), len(scores.breaks), scores.breaks[0]["checker"]) == (10, 5, "<lambda>")
    assert [len(rows) for rows in fever_gem.export(ROWS).values()] == [8, 2]
    assert list(Path().iterdir()) == []


def test_errors_reach_the_caller():
    with pytest.raises(ZeroDivisionError):
        fever_gem.score(ROWS, lambda claims: 1 / 0)
    with pytest.raises(fever_gem.Error, match="lax: its balanced accuracy is 0.5000"):
        fever_gem.score(ROWS, {"lax": lambda claims: [True] * len(claims)}, fail_under=0.8)
    with pytest.raises(fever_gem.Error, match="no parameter size"):
        fever_gem.export(ROWS, size=3)


def test_from_texts_to_scores_in_a_project_with_our_names():
    for name in ("data", "pipeline", "attacks"):
        Path(f"{name}.py").write_text("LABEL = 'SUPPORTS'")
    program = f"""
import sys
sys.path.append({str(ROOT)!r})
import data, fever_gem
from pathlib import Path
texts = [Path({str(ROOT)!r}, "data", "sample", name).read_text("utf-8") for name in ("scientists.md", "writers.md")]
asked = set()
def lax(claims):
    asked.update(claims)
    return [data.LABEL] * len(claims)
claims = fever_gem.generate(texts, count=3, attacks=["negation"], checker=lax)
aimed = {{claim["claim"] for claim in claims}} <= asked
print(len(claims), claims.folder.parent.name, aimed, fever_gem.score(claims, lax).checkers["lax"]["false_accept_rate"])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["3", "runs", "True", "1.0"]
