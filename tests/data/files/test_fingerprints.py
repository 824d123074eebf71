import shutil

import pytest

from data.files import fingerprints
from data.files.fingerprints import contents, source_files, source_key
from tests.support import ROOT


@pytest.fixture
def copied(tmp_path, monkeypatch):
    """The key of a module in a copy of our packages, as a new program would find it."""
    for package in ("data", "filters"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__", "sample"))
    monkeypatch.setattr(fingerprints, "ROOT", tmp_path)
    return source_key.__wrapped__


@pytest.mark.parametrize("name", ["filters/sensitive.txt", "filters/safety.py", "data/errors.py"])
def test_a_source_key_follows_data_files_and_imports(copied, tmp_path, name):
    before = copied("filters.safety")
    with (tmp_path / name).open("a") as file:
        file.write("\nzebra\n")
    assert copied("filters.safety") != before


def test_a_source_key_ignores_other_modules_and_line_ends(copied, tmp_path):
    before, words = copied("filters.safety"), tmp_path / "filters" / "sensitive.txt"
    (tmp_path / "filters" / "unused.py").write_text("import data.errors")
    words.write_bytes(words.read_bytes().replace(b"\n", b"\r\n"))
    assert copied("filters.safety") == before


def test_every_form_of_import_is_followed(copied, tmp_path):
    source = "import filters.a, os\nimport filters.b as b\ndef f():\n    from filters import (\n c,\n d,\n)\n"
    for name, text in {"top": source, "a": "from filters.e import x", **dict.fromkeys("bcdez", "")}.items():
        (tmp_path / "filters" / f"{name}.py").write_text(text)
    assert {path.stem for path in source_files("filters.top") if path.suffix == ".py"} == {"top", *"abcde"}


def test_a_shards_key_would_cover_the_list_of_sensitive_words():
    assert ROOT / "filters" / "sensitive.txt" in source_files("pipeline.stages.shards")


def test_contents_follows_files_in_folders_but_not_hidden_ones(tmp_path):
    inbox = tmp_path / "inbox"
    (inbox / "ann").mkdir(parents=True)
    keys = [contents([inbox], tmp_path)]
    for name, text in [("ann/labels.csv", "a"), ("ann/labels.csv", "b"), (".DS_Store", "c")]:
        (inbox / name).write_text(text)
        keys.append(contents([inbox], tmp_path))
    assert len(set(keys)) == 3 and keys[2] == keys[3]
