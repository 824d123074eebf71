"""How good GEM's claims are, on articles and handbook pages that nothing was trained or tuned on.

The first call makes the claims and a sheet for blind rating. Once that is rated, the same call prints the figures.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from attacks.catalogue import GEM, GEM_EDIT, GEM_SUPPORT, GENERATED
from attacks.checkers.nli import infer
from attacks.generated.judging import targets_used
from benchmarks.common import generate, options, percent
from benchmarks.corpora import held_out_corpus
from benchmarks.rating import Rated, read_rated, write_sheet
from data.claims import SUPPORTS, Claim, read_claims
from data.files.io import write_text
from data.index.corpus import Corpus
from data.text.words import folded, ngrams
from filters.language import copied_share
from pipeline.base import make
from pipeline.stages.corpus import index_stage

SEED = 11
# For measuring only: no claim is made, ranked or searched with it.
REFERENCE = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"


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


def report_ratings(rated: Sequence[Rated]) -> None:
    """The reference checker is given each claim's context, as the rater was."""
    asked = [one for one in rated if one.claim.attack == GEM]
    answers = dict(zip(asked, infer(REFERENCE, [(one.claim.context, one.claim.text) for one in asked]), strict=True))
    for group, attack in sorted({(one.group, one.claim.attack) for one in rated}):
        own = [one for one in rated if (one.group, one.claim.attack) == (group, attack)]
        measures: dict[str, Callable[[Rated], object]] = {
            "sound": lambda one: one.sound,
            "natural": lambda one: one.natural,
            "supported": lambda one: one.label == SUPPORTS,
        }
        if attack == GEM_EDIT:
            measures["label as proposed"] = lambda one: one.label == one.claim.label
        if attack == GEM:
            measures["natural and mislabelled"] = lambda one: one.natural and answers[one].label != one.label
            measures["natural and wrongly accepted"] = lambda o: o.natural and answers[o].label == SUPPORTS != o.label
        figures = "; ".join(f"{name} {fmean(bool(holds(one)) for one in own):.1%}" for name, holds in measures.items())
        print(f"{group}, {attack} ({len(own)}): {figures}; labels {dict(Counter(one.label[0] for one in own))}")


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--count", type=int, default=150, help="claims of each attack")
    parser.add_argument(
        "--beside", type=Path, nargs="*", default=[], help="files of other claims to mix into the sheet"
    )
    arguments = parser.parse_args()
    path, cache = held_out_corpus(arguments.data, arguments.cache), arguments.cache
    make(index := index_stage(str(path), cache))
    with index.open_corpus() as corpus:
        settings = {"corpus": path, "articles": linked_titles(corpus, path.with_suffix(".txt")), "seed": SEED}
        runs = [generate(cache, attacks=attack, count=arguments.count, **settings) for attack in GENERATED]
        claims = [claim for run in runs for claim in run.claims]
        report_wording(claims, corpus)
    write_sheet(arguments.sheets, "quality", {"GEM": claims} | {f.stem: read_claims(f) for f in arguments.beside})
    report_ratings(read_rated(arguments.sheets, "quality"))


if __name__ == "__main__":
    main()
