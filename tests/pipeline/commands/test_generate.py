import json
import os
import shutil
import subprocess
import sys

import pytest

import fever_gem
from data.runs import Run
from gem.checkpoints import SHIPPED
from pipeline import GenerateClaims
from tests.servers import completion, serving
from tests.support import ROOT, jsonl, rows

SMALL_WIKI = """# Peer Gynt
Peer Gynt is a play in verse by [[Henrik Ibsen]], set in Norway. Edvard Grieg wrote the music for its first staging.
# Henrik Ibsen
Henrik Ibsen was a playwright and theatre director from Norway, and the author of [[Peer Gynt]].
He worked at the Norwegian Theatre in Bergen, and later lived in Rome and Munich.
"""


def test_importing_the_pipeline_loads_no_heavy_library():
    code = "import sys, pipeline; print(*{'torch', 'transformers', 'spacy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == ""


def test_the_default_run_then_a_repeat_and_a_top_up(luigi):
    printed = luigi("GenerateClaims", "--count", 12, "--batch-size", 6, "--attacks", "gem,gem-support")
    assert "not valid for FEVER" in printed
    assert "DEBUG" not in printed
    run = luigi.run_folder(printed)
    claims, record = rows(run / "claims.jsonl"), json.loads((run / "run.json").read_text())
    assert len({(claim["attack"], claim["wiki_a"]) for claim in claims}) == len(claims) == 12
    assert {(c["attack"], c["label_source"]) for c in claims} == {("gem", None), ("gem-support", "model")}
    assert record["counts"]["candidates"] == 12 + len([row["reason"] for row in rows(run / "rejected.jsonl")])
    batched = [row for path in sorted(run.glob("batches/*.jsonl")) for row in rows(path)]
    assert sorted(row["claim_id"] for row in batched) == sorted(claim["claim_id"] for claim in claims)

    (run / "batches" / "batch-001.csv").write_text("an annotator's work")
    assert luigi("GenerateClaims", "--count", 12, "--batch-size", 6, "--attacks", "gem,gem-support") == printed
    assert (run / "batches" / "batch-001.csv").read_text() == "an annotator's work"

    printed = luigi("GenerateClaims", "--count", 18, "--batch-size", 6, "--attacks", "gem,gem-support")
    assert rows(luigi.run_folder(printed) / "claims.jsonl")[:12] == claims
    assert "new or have grown: batch-003." in printed


def test_articles_restricts_wiki_a_for_every_attack(luigi, tmp_path):
    titles = ["Victor Hugo", "Jules Verne", "Leo Tolstoy", "Vienna", "Edvard Grieg", "Michael Faraday", "Barcelona"]
    (tmp_path / "titles.txt").write_text("\n".join(titles))
    claims = rows(luigi.generate("--articles", "titles.txt", "--count", 12) / "claims.jsonl")
    assert {claim["wiki_a"].replace("_", " ") for claim in claims} <= set(titles)
    assert {claim["label_source"] for claim in claims} == {None, "model", "construction"}


def test_two_documents_give_what_they_can_under_a_judges_labels(luigi, tmp_path, cache, monkeypatch):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "wiki.md").write_text(SMALL_WIKI)
    (tmp_path / "docs" / "scan.bin").write_bytes(b"\0")
    (tmp_path / "judge.py").write_text(
        "def no(claims, documents):\n    return ['Norway' not in d for d in documents]\n"
    )
    assert "the paper's rules leave no pairs" in luigi.fails("GenerateClaims", "--corpus", "docs", "--preset", "paper")
    attacks = "gem,gem-support"
    printed = luigi("GenerateClaims", "--corpus", "docs", "--attacks", attacks, "--judge", "python:judge.py:no")
    claims = rows(luigi.run_folder(printed) / "claims.jsonl")
    assert f"gave only {len(claims)} of the 100 claims. Its passages are used up" in printed
    assert "scan.bin" in printed
    assert {(claim["label"], claim["label_source"]) for claim in claims} == {("NOT ENOUGH INFO", "model")}

    with serving(lambda _: completion("Yes")) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        judges = ["chat:m", lambda claims: ["REFUTES"] * len(claims), lambda claims: ["REFUTES"] * len(claims)]
        again = fever_gem.generate(tmp_path / "docs", attacks=attacks, judge=judges, out=tmp_path, cache=cache)
    assert [claim["label"] for claim in again] == ["REFUTES"] * len(claims)
    assert f"chat:m: Tokens used: {10 * len(claims)} in prompts" in again.summary


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--corpus", "nowhere"], "nowhere: no such file or folder"),
        (["--corpus", "empty.jsonl"], "the corpus is empty"),
        (["--corpus", "broken.jsonl"], "broken.jsonl, line 2: not valid JSON"),
        (["--corpus", "unlinked.jsonl", "--preset", "paper"], "no article has a link"),
        (["--count", "ten"], "--count ten: give a whole number"),
        (["--count", "0"], "--count 0: give a whole number"),
        (["--preset", "best"], "choose guided or paper"),
        (["--attacks", "gems"], "--attacks gems"),
        (["--model", "nowhere"], "not a GEM checkpoint"),
        (["--model", "corrupt"], "weights.safetensors: not a whole safetensors file"),
        (["--articles", "broken.jsonl"], "broken.jsonl, line 2: no one article"),
        (["--model", "offline"], "cannot be fetched"),
        (["--out", "empty.jsonl"], "empty.jsonl"),
    ],
)
def test_each_mistake_gets_one_clear_message(luigi, tmp_path, arguments, message):
    page = jsonl({"title": "A", "text": "A is a letter."})
    for name, text in {"empty.jsonl": "", "broken.jsonl": page + "{", "unlinked.jsonl": page}.items():
        (tmp_path / name).write_text(text)
    shutil.copytree(SHIPPED, tmp_path / "corrupt")
    os.truncate(tmp_path / "corrupt" / "weights.safetensors", 5000)
    (tmp_path / "offline").mkdir()
    (tmp_path / "offline" / "weights.safetensors").touch()
    (tmp_path / "offline" / "gem.json").write_text(json.dumps({"format_version": 1, "base": "no/model", "rank": 1}))
    luigi.environment["HF_HUB_OFFLINE"] = "1"
    errors = luigi.fails("GenerateClaims", *arguments)
    assert errors.count("ERROR") == 1
    assert message in errors


def test_train_model_writes_a_checkpoint_and_another_setting_another(luigi, tiny_gpt2, tmp_path):
    (tmp_path / "wiki.md").write_text(SMALL_WIKI)
    sets = ({"passages": [{"page": "Peer_Gynt", "lines": [n]}], "supports": "It is a play."} for n in range(2))
    (tmp_path / "sets.jsonl").write_text(jsonl(*sets))
    for setting in (("--claims", "sets.jsonl"), ("--preset", "paper")):
        printed = luigi("TrainModel", "--base", tiny_gpt2, "--corpus", "wiki.md", *setting, "--minutes", 0.01)
        assert "Held out: loss" in printed
        assert (tmp_path / printed.split("--model ")[1].strip() / "weights.safetensors").is_file()
    assert len(list(tmp_path.glob("models/*/gem.json"))) == 2
    assert "--minutes soon" in luigi.fails("TrainModel", "--minutes", "soon")


@pytest.mark.slow
def test_a_run_names_the_files_that_are_skipped_now(tmp_path, capsys):
    (tmp_path / "mill.md").write_text("# Harby Mill\n\nHarby Mill was built in 1850. Harby Mill closed in 1920.\n")
    (tmp_path / "old.png").touch()

    def generate(seed):
        flags = {"corpus": tmp_path, "out": tmp_path / "runs", "cache": tmp_path / ".cache", "seed": seed}
        run = Run(GenerateClaims(attacks="constructed", count=1, **flags).execute())
        named = list(run.record.counts["files_not_read"])
        for text in (capsys.readouterr().out, (run.folder / "report.html").read_text()):
            assert [name for name in ("new.png", "old.png") if name in text] == named[:1]
        return run.folder.name, named

    first, named = generate(0)
    assert named == ["old.png"]
    (tmp_path / "old.png").rename(tmp_path / "new.png")
    assert generate(0) == (first, ["new.png"])
    assert generate(1)[1] == ["new.png", f"runs/{first}/"]
