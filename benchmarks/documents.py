"""Reading documents: whether four formats give the same sentences, and how indexing grows with their number.

`formats` needs pandoc and LibreOffice. The other parts count CPU time, so a busy machine barely changes their figures.
"""

import bz2
import html
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path
from random import Random
from unittest.mock import patch

from benchmarks.common import is_held_out, options, percent
from data.index.corpus import Corpus
from data.index.indexing import build_index
from data.index.search import build_search
from data.index.vocabulary import build_vocabulary
from data.readers.sources import corpus_files, read_pages

PAGES, WIKI_PAGES = 20, 1000
SIZES = (1000, 10_000)

_INDEX = "import sys, pathlib, data.index.indexing as indexing; indexing.build_index(*map(pathlib.Path, sys.argv[1:]))"
_TYPOGRAPHY = str.maketrans("‘’“”", "''\"\"")


def _sentences(path: Path) -> Counter[str]:
    """Typesetters curl quotation marks, which makes no other sentence."""
    sentences = (sentence for page in read_pages(path.name, path) for sentence in page.parse().sentences)
    return Counter(sentence.text.translate(_TYPOGRAPHY) for sentence in sentences)


def _pages(handbooks: Path, held_out: bool, seed: int) -> list[Path]:
    """Pages with prose and no template tags, which pandoc would print as they stand."""
    files = [path for name, path in corpus_files(handbooks).items() if is_held_out(name) == held_out]
    plain = (
        path for path in Random(seed).sample(files, len(files)) if not re.search(r"\{[%{]", path.read_text("utf-8"))
    )
    return list(islice((path for path in plain if _sentences(path).total() >= 10), PAGES))


def _convert(pages: list[Path], folder: Path, latex: bool) -> list[str]:
    """Write each page in each format, as `NUMBER.FORMAT`."""
    endings = ["html", "docx", *["latex.pdf"] * latex]
    for number, page in enumerate(pages):
        for ending in endings:
            if not (target := folder / f"{number}.{ending}").exists():
                engine = ["--pdf-engine=xelatex"] * ending.endswith("pdf")
                subprocess.run(["pandoc", "--quiet", "-sf", "gfm+yaml_metadata_block", *engine, page, "-o", target])
    if not (folder / f"{len(pages) - 1}.pdf").exists():
        profile = f"-env:UserInstallation={(folder / 'profile').resolve().as_uri()}"
        office = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", str(folder)]
        subprocess.run([*office, *map(str, folder.glob("*.docx"))], check=True, capture_output=True)
    return [*endings, "pdf"]


def formats(pages: list[Path], folder: Path, latex: bool, show: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    originals = [_sentences(page) for page in pages]
    for ending in _convert(pages, folder, latex):
        same = wanted = given = 0
        for number, original in enumerate(originals):
            if not (path := folder / f"{number}.{ending}").exists():
                print(f"  pandoc could not write {path.name}")
                continue
            found = _sentences(path)
            same, wanted, given = same + (found & original).total(), wanted + original.total(), given + found.total()
            for sign, texts in (("-", original - found), ("+", found - original)) if show else ():
                print(*(f"{path.name} {sign} {text}\n" for text in texts), sep="", end="")
        print(f"{ending}: has {percent(same, wanted)} of Markdown's sentences, which are {percent(same, given)} of its")


def scale(handbooks: Path, kilobytes: int) -> None:
    """Real pages, copied into as many folders as it takes, so most titles are taken many times over."""
    files = {name: path for name, path in corpus_files(handbooks).items() if path.stat().st_size < 1000 * kilobytes}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as work:
            for number, (name, path) in enumerate(islice(cycle(files.items()), size)):
                copy = Path(work, "corpus", str(number // len(files)), name)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(path.read_bytes())
            process = subprocess.Popen([sys.executable, "-c", _INDEX, f"{work}/corpus", f"{work}/index"])
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit("Indexing failed.")
        seconds, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(f"{size:,} documents: {seconds:.1f} s of CPU, {1000 * seconds / size:.1f} ms each, {peak / 1e6:.0f} MB")


def _wiki_page(title: str, lead: str) -> str:
    """A real lead, dressed as wikitext: an infobox, links, references, and sections that make it about 8 KB."""
    reference = "<ref>{{cite web |url=https://example.org/a |title=A source |date=1 May 2017}}</ref>"
    text = re.sub(r"\b[A-Z][a-z]{5,}\b", r"[[\g<0>]]", lead).replace(". ", f".{reference} ")
    infobox = "{{Infobox thing\n" + "| field = {{convert|3|km}} of [[a thing]]\n" * 25 + "}}\n"
    wikitext = html.escape(infobox + f"{text}\n\n== More ==\n" * 4, quote=False)
    return f"<page><title>{html.escape(title)}</title><ns>0</ns><revision><text>{wikitext}</text></revision></page>\n"


def _made_up_dump(leads: Path, dump: Path) -> Path:
    pages = islice((page for name, path in corpus_files(leads).items() for page in read_pages(name, path)), WIKI_PAGES)
    xml = f"<mediawiki>{''.join(_wiki_page(page.id, page.body) for page in pages)}</mediawiki>"
    dump.write_bytes(bz2.compress(xml.encode()))
    return dump


def mediawiki(dump: Path, work: Path) -> None:
    """The three stages that walk a whole dump, beside Python's own bzip2 and beside parsing every lead."""
    build_index(dump, work / "warm")
    with Corpus(work / "warm") as corpus, patch("wordfreq.top_n_list", return_value=[]):  # a fixed cost
        for name, step in {
            "indexing": lambda: build_index(dump, work / "index"),
            "vocabulary": lambda: build_vocabulary(corpus, work / "vocabulary"),
            "full-text search": lambda: build_search(corpus, work / "search"),
            "beside those, Python's own bzip2": lambda: bz2.decompress(dump.read_bytes()),
            "and indexing with every lead parsed": lambda: build_index(dump, work / "first", key="first"),
        }.items():
            started = time.process_time()
            step()
            print(f"{name}: {1000 * (time.process_time() - started) / len(corpus):.2f} ms of CPU an article")
        print(f"{len(corpus):,} articles, each with {len(bz2.decompress(dump.read_bytes())) / len(corpus):,.0f} bytes.")


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("part", choices=("formats", "scale", "mediawiki"))
    parser.add_argument("--tuning", action="store_true", help="use the half of the pages that is for tuning")
    parser.add_argument("--seed", type=int, default=0, help="another seed draws other pages")
    parser.add_argument("--latex", action="store_true", help="also make PDFs with XeLaTeX")
    parser.add_argument("--show", action="store_true", help="print the sentences that differ")
    parser.add_argument("--kilobytes", type=int, default=1000, help="for `scale`: use only pages below this size")
    parser.add_argument("--dump", type=Path, help="for `mediawiki`: a small .xml.bz2 (default: made-up pages)")
    given = parser.parse_args()
    if given.part == "scale":
        scale(given.data / "handbooks", given.kilobytes)
    elif given.part == "mediawiki":
        with tempfile.TemporaryDirectory() as work:
            mediawiki(given.dump or _made_up_dump(given.data / "wiki-leads", Path(work, "dump.xml.bz2")), Path(work))
    else:
        folder = given.cache / "formats" / f"{'tuning' if given.tuning else 'held-out'}-{given.seed}"
        formats(_pages(given.data / "handbooks", not given.tuning, given.seed), folder, given.latex, given.show)


if __name__ == "__main__":
    main()
