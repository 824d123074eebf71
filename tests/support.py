"""Plain helpers for the tests."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from data.articles import Article, Sentence, page_id
from data.claims import write_claims
from data.runs import CorpusRecord, Run, RunRecord

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared" / "data"


def article(title, *sentences):
    return Article(page_id(title), tuple(Sentence(line, text) for line, text in enumerate(sentences)))


def rows(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").split("\n") if line]


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def files(folder):
    """All that must not differ between runs: run.json holds timings."""
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file() and p.name != "run.json"}


def wait_for(condition, pause=0.05):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)


def make_run(folder, claims, corpus="sample"):
    """A run folder with chosen claims."""
    counts = {"claims": len(claims), "candidates": len(claims), "rejected": {}, "wiki_a_articles": len(claims)}
    counts |= {"by_attack": {"gem": len(claims)}, "pairs_lost": {}, "pairs": len(claims)}
    settings = {
        "seed": 0,
        "preset": "guided",
        "attacks": "gem",
        "model": "",
        "batch_size": 50,
        "cache": "",
        "checker": "",
    }
    write_claims(folder / "claims.jsonl", claims)
    Run(folder).describe(RunRecord(settings, CorpusRecord("", corpus, 1, 0, False), "model", counts, {}, []))
    return Run(folder)


class Commands:
    """The real `luigi` command, run in a folder of its own."""

    def __init__(self, folder, cache):
        self.folder = folder
        self.environment = os.environ | {"FEVER_GEM_CACHE": str(cache), "PYTHONPATH": str(ROOT)}

    def start(self, *arguments, **options):
        command = [Path(sys.executable).parent / "luigi", "--module", "pipeline", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, encoding="utf-8", **pipes, **options)

    def __call__(self, *arguments):
        process = self.start(*arguments)
        printed, errors = process.communicate()
        assert process.returncode == 0, errors
        return printed

    def fails(self, *arguments):
        """The error messages of a command that must fail cleanly."""
        process = self.start(*arguments)
        _, errors = process.communicate()
        assert process.returncode != 0
        assert "Traceback" not in errors, errors
        return errors

    def generate(self, *arguments):
        return self.run_folder(self("GenerateClaims", *arguments))

    def run_folder(self, printed):
        return self.folder / re.search(r"^Run folder: (.*)$", printed, re.M)[1]


class Annotator:
    """A person at the review page, in a real browser."""

    def __init__(self, context, path, name):
        self.page, self.errors, self.requests = context.new_page(), [], []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(Path(path).as_uri())
        self.page.fill("#name", name)
        self.press("Enter")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def reads(self, part):
        return self.page.text_content(f"#{part}")

    def save(self, folder):
        with self.page.expect_download() as download:
            self.page.click("#save")
        path = folder / download.value.suggested_filename
        download.value.save_as(path)
        assert self.errors == []
        return path
