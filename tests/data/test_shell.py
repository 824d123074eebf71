import os
import shlex
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data import shell


@given(st.text(min_size=1).filter(lambda text: not text.startswith("-")))
def test_a_posix_shell_reads_any_value_back(value):
    assert shlex.split(shell.command("Task", run_dir=value))[1:] == ["--module", "pipeline", "Task", "--run-dir", value]


def test_flags_empty_values_and_values_that_look_like_flags():
    line = shell.command("Task", split=True, quiet=False, corpus="", seed=0, out="-x")
    assert line.endswith("luigi --module pipeline Task --split --seed 0 --out=-x")


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("runs/ab12", "runs/ab12"),
        (r"runs\ab12,runs\cd34", r'"runs\ab12,runs\cd34"'),
        (r"C:\Ann's files & more", '"C:\\Ann\'s files & more"'),
        ("my runs\\", '"my runs\\\\"'),
        ('say "hi"', r'"say \"hi\""'),
        ("Ann's $runs", "'Ann''s $runs'"),
    ],
)
def test_windows_quoting(monkeypatch, word, quoted):
    monkeypatch.setattr(shell, "WINDOWS", True)
    assert shell.quote(word) == quoted


def test_luigi_is_named_by_its_path_only_when_the_shell_would_not_find_it(monkeypatch, tmp_path):
    scripts = Path(sys.executable).parent
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(scripts))
    assert shell.command("Task") == "luigi --module pipeline Task"
    monkeypatch.setenv("PATH", os.devnull)
    assert shlex.split(shell.command("Task"))[0] == str(scripts / "luigi")
