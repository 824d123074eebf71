"""How good GEM's claims are, on articles and handbook pages that nothing was trained or tuned on.

The first call makes the claims and a sheet for blind rating. Once that is rated, the same call prints the figures.
"""

import json
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from attacks.catalogue import GEM, GEM_SUPPORT, GENERATED, METHODS
from attacks.generated.judging import targets_used
from benchmarks.common import build, generate, options, percent
from benchmarks.corpora import corpora, held_out_corpus
from benchmarks.rating import read_rated, report_ratings, write_sheet
from data.claims import Claim, read_claims
from data.files.io import write_text
from data.index.corpus import Corpus
from data.passages import passages_of
from data.text.words import folded, ngrams
from filters.language import copied_share
from gem.checkpoints import SHIPPED, WEIGHTS, read_checkpoint
from gem.runtime import hub
from gem.weights import trained_weights, untrained_gem, write_tensors
from pipeline.stages.corpus import index_stage

SEED = 11


def linked_titles(corpus: Corpus, path: Path) -> Path:
    """The articles with a link that the corpus can follow, as nearly all of Wikipedia's have."""
    linked = (a for a in corpus if any(corpus.follow(link) not in (None, a) for s in a.sentences for link in s.links))
    write_text(path, "".join(f"{article.id}\n" for article in linked))
    return path


def claim_only_accuracy(claims: Sequence[Claim], labels: Sequence[str], groups: Sequence[object]) -> float:
    """Of logistic regression on word n-grams, in five folds that keep each group together."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GroupKFold, cross_val_score
    from sklearn.pipeline import make_pipeline

    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression(C=10, max_iter=1000))
    return cross_val_score(model, [claim.text for claim in claims], labels, groups=groups, cv=GroupKFold(5)).mean()


def report_wording(claims: Sequence[Claim], corpus: Corpus) -> None:
    def source(claim: Claim) -> str:
        return " ".join([claim.context, *(corpus[page].text for page in (claim.wiki_a, claim.wiki_b) if page)])

    for attack in GENERATED:
        own = [claim for claim in claims if claim.attack == attack]
        steered = [claim for claim in own if claim.target_words]
        print(
            f"{attack}: {len(own)} claims of {fmean(len(claim.text) for claim in own):.0f} characters; "
            f"{fmean(copied_share(claim.text, source(claim)) for claim in own):.1%} of 4-grams copied"
            + (f"; {fmean(map(targets_used, steered)):.1%} of target words used" if steered else "")
        )
    grams = Counter(gram for claim in claims for gram in set(ngrams(folded(claim.text), 3)))
    ((gram, count),) = grams.most_common(1)
    print(f"Claims with the commonest 3-gram, {' '.join(gram)!r}: {percent(count, len(claims))}")
    edits = [claim for claim in claims if claim.edit]
    both = edits + [Claim(claim.edit.original, GEM_SUPPORT, claim.wiki_a) for claim in edits if claim.edit]
    accuracy = claim_only_accuracy(both, [claim.attack for claim in both], [claim.wiki_a for claim in both])
    print(f"A claim-only classifier tells true claims from their edits: {accuracy:.1%}")


def _on_wikipedia(arguments: Namespace, **parameters: Any) -> list[Claim]:
    path = held_out_corpus(arguments.data, arguments.cache)
    build(index := index_stage(str(path), arguments.cache))
    if not (titles := path.with_suffix(".txt")).exists():
        with index.open_corpus() as corpus:
            linked_titles(corpus, titles)
    run = generate(arguments.cache, corpus=path, articles=titles, seed=SEED, **parameters)
    print(f"{parameters}: {json.dumps(run.record.counts)}")
    return list(run.claims)


def wikipedia(arguments: Namespace) -> dict[str, list[Claim]]:
    claims = [
        claim for attack in GENERATED for claim in _on_wikipedia(arguments, attacks=attack, count=arguments.count)
    ]
    with index_stage(str(held_out_corpus(arguments.data, arguments.cache)), arguments.cache).open_corpus() as corpus:
        report_wording(claims, corpus)
    return {"GEM": claims}


def untrained(arguments: Namespace) -> dict[str, list[Claim]]:
    """The base under the same cues, filters and verifier."""
    shipped, folder = read_checkpoint(SHIPPED), arguments.cache / "benchmarks" / "untrained"
    write_tensors(folder / WEIGHTS, trained_weights(untrained_gem(hub.locate(shipped.base), shipped.rank)))
    replace(shipped, training={}).describe(folder)
    count = arguments.count // 5
    return {"untrained": _on_wikipedia(arguments, attacks=f"{GEM},{GEM_SUPPORT}", count=count, model=folder)}


def search(arguments: Namespace) -> dict[str, list[Claim]]:
    aim = {"attacks": GEM, "count": arguments.count // 3, "checker": "panel"}
    return {method: _on_wikipedia(arguments, search=method, **aim) for method in METHODS}


def handbooks(arguments: Namespace) -> dict[str, list[Claim]]:
    """Twice `count` claims from each, of which a random third is rated."""
    groups = {}
    for folder in sorted((corpora(arguments.data, arguments.cache) / "held-out" / "handbooks").iterdir()):
        run = generate(
            arguments.cache, corpus=folder, attacks=",".join(GENERATED), count=2 * arguments.count, seed=SEED
        )
        with index_stage(str(folder), arguments.cache).open_corpus() as corpus:
            pages = sum(bool(passages_of(article)) for article in corpus)
        used = len({claim.wiki_a for claim in run.claims})
        print(f"{folder.name}: {len(run.claims)} claims; pages with prose that have one: {percent(used, pages)}")
        groups[folder.name] = Random(0).sample(list(run.claims), min(len(run.claims), arguments.count * 2 // 3))
    return groups


PARTS = {part.__name__: part for part in (wikipedia, untrained, search, handbooks)}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--count", type=int, default=150, help="claims of each attack; the other parts scale with it")
    parser.add_argument("--beside", type=Path, nargs="*", default=[], help="files of other claims to mix in")
    arguments = parser.parse_args()
    groups = {file.stem: read_claims(file) for file in arguments.beside}
    for part in arguments.parts:
        groups |= PARTS[part](arguments)
    write_sheet(arguments.sheets, name := "-".join(arguments.parts), groups)
    report_ratings(read_rated(arguments.sheets, name), arguments.cache)


if __name__ == "__main__":
    main()
