"""Divide the public data into what GEM is trained and tuned on, and what is held out for measuring it."""

import gzip
import hashlib
import json
import re
import shutil
from pathlib import Path

from benchmarks.common import options
from data.articles import page_title
from data.files.io import publishing, read_jsonl, write_jsonl

TUNING_SHARE = 90 / 256  # of the articles that no contrast set quotes


def _divide(data: Path, folder: Path) -> None:
    with gzip.open(data / "contrast-sets" / "sets.jsonl.gz") as sets:
        quoted = {passage["title"] for line in sets for passage in json.loads(line)["passages"]}

    def side(page: str) -> str:
        tuned_on = hashlib.sha256(page.encode()).digest()[0] / 256 < TUNING_SHARE
        return "training" if tuned_on or page_title(page) in quoted else "held-out"

    pages = [row for file in sorted((data / "wiki-linked" / "wiki-pages").iterdir()) for _, row in read_jsonl(file)]
    for name in ("training", "held-out"):
        write_jsonl(folder / name / "wiki-linked.jsonl", (row for row in pages if side(row["id"]) == name))
    for file in (data / "wiki-leads").iterdir():
        shutil.copyfile(file, folder / "training" / file.name)
    for file in (data / "handbooks").rglob("*.md"):
        title = re.search(r"^title: *(.+)$", file.read_text(encoding="utf-8"), re.M)
        copy = (
            folder / ("training" if title and title[1].strip("'\" ") in quoted else "held-out") / file.relative_to(data)
        )
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def corpora(data: Path, cache: Path) -> Path:
    """A folder with `training` and `held-out`, each of which has `wiki-linked.jsonl` and `handbooks`."""
    folder = cache / "benchmarks" / "corpora"
    if not folder.exists():
        with publishing(folder) as partial:
            _divide(data, partial)
    return folder


def held_out_corpus(data: Path, cache: Path) -> Path:
    return corpora(data, cache) / "held-out" / "wiki-linked.jsonl"


if __name__ == "__main__":
    arguments = options(__doc__).parse_args()
    print(corpora(arguments.data, arguments.cache))
