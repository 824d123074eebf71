"""Constructed claims and search on `wiki-linked`: their yield and soundness, and how often they break checkers."""

import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from statistics import fmean

from attacks.catalogue import BEST_OF_N, CONSTRUCTED, GEM, GUIDED, METHODS, TDGPN, choose_judge
from attacks.checkers import asking, nli
from attacks.checkers.answers import Answer
from attacks.checkers.gold import Gold
from attacks.checkers.scoring import outcomes_of, score
from attacks.checkers.specs import PANEL, nli_models
from attacks.constructed.claims import NEAR, triple
from attacks.constructed.quantities import Pool, gather, year
from attacks.constructed.shards import screen
from attacks.constructed.templates import IS, TEMPLATES, Template
from attacks.generated.generation import Generation
from attacks.generated.pairs import pair_sequence
from attacks.search.budget import QueryBudget
from attacks.search.constructed import best_triples, search_constructed
from attacks.search.generated import GemSearch
from benchmarks.common import build, is_held_out, options, percent, read_rated, write_sheet
from data.claims import NOT_ENOUGH_INFO, Claim, Reference
from data.files.fingerprints import key
from data.files.io import read_jsonl
from data.index.retrieval import Retriever
from data.index.vocabulary import Vocabulary
from filters.variety import facts_used
from pipeline.stages.corpus import BuildSearch, BuildVocabulary, IndexCorpus, SurveyLinks, index_stage
from pipeline.stages.model import model_stage
from pipeline.stages.selection import SelectClaims

MODELS = nli_models(PANEL)
SEED = 11  # the wordings were tried out with seed 0
QUERIES_FOR_A_CLAIM = 6


def claim_only_accuracy(claims: Sequence[Claim]) -> float:
    """Logistic regression on word n-grams, tested in five folds on articles that it was not trained on."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedGroupKFold, cross_val_score
    from sklearn.pipeline import make_pipeline

    texts, labels, groups = zip(*((claim.text, claim.label, claim.wiki_a) for claim in claims), strict=True)
    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 3)), LogisticRegression(C=10, max_iter=1000))
    # Folds keep each wording balanced. Otherwise the test has what training lacks, and accuracy falls below chance.
    with warnings.catch_warnings(action="ignore"):  # a rare wording has fewer claims than there are folds
        folds = list(StratifiedGroupKFold(5).split(texts, [f"{c.wording} {c.label}" for c in claims], groups))
    return float(cross_val_score(model, list(texts), list(labels), cv=folds).mean())


def _verifiable(claims: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.label != NOT_ENOUGH_INFO]


@dataclass
class Benchmark:
    data: Path
    index: IndexCorpus
    retriever: Retriever
    sheets: Path

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.index.clone(BuildVocabulary).path)

    @cached_property
    def pool(self) -> Pool:
        return gather(self.retriever.corpus, self.retriever)

    def given(self, claim: Claim) -> Sequence[Reference]:
        """The gold evidence or, for an unverifiable claim, the first sentence of each of its articles."""
        pages = filter(None, (claim.wiki_a, claim.wiki_b))
        return claim.evidence[0] if claim.evidence else [(p, self.retriever.corpus[p].sentences[0].line) for p in pages]

    def answers(self, model: str, claims: Sequence[Claim], retrieves: bool) -> list[Answer]:
        """Each model's answers are kept in the cache, since the parts of this benchmark share many claims."""

        def ask(some: Sequence[Claim]) -> list[list[Answer]]:
            if retrieves:
                return [
                    [answer]
                    for answer in asking.ask(nli.NliChecker(f"nli:{model}"), some, self.retriever, asking.RETRIEVED)
                ]
            pairs = [(c.context or nli.premise(self.retriever.corpus, self.given(c)), c.text) for c in some]
            return [[answer] for answer in nli.infer(model, pairs)]

        if (model, retrieves) not in self._ledgers:
            path = Path(self.index.cache) / "benchmarks" / f"{key(self.index.corpus_key, model, retrieves)}.jsonl"
            path.parent.mkdir(exist_ok=True)
            self._ledgers[model, retrieves] = QueryBudget(ask, 10**9, path, quiet=True)
        return [found[0] for found in self._ledgers[model, retrieves].query(claims) if found]

    @cached_property
    def _ledgers(self) -> dict[tuple[str, bool], QueryBudget]:
        return {}

    def mislabelled(self, claims: Sequence[Claim], models: Sequence[str] = MODELS, retrieves: bool = False) -> str:
        rates = [
            fmean(a.label != c.label for a, c in zip(self.answers(m, claims, retrieves), claims, strict=True))
            for m in models
        ]
        return f"{fmean(rates):.1%} of {len(claims):,}" + (
            f" ({', '.join(f'{r:.1%}' for r in rates)})" * (len(rates) > 1)
        )

    def searched(self, models: Sequence[str], count: int, method: str, retrieves: bool = False) -> list[Claim]:
        def passing(triples: list[list[Claim]]) -> list[list[Claim]]:
            return screen(triples, self.retriever.corpus, self.vocabulary)[0]

        ledger = QueryBudget(
            lambda claims: list(zip(*(self.answers(m, claims, retrieves) for m in models), strict=True)),
            QUERIES_FOR_A_CLAIM * count,
        )
        scores = search_constructed(
            self.pool, list(TEMPLATES), passing, ledger, ledger.budget, method == TDGPN, Random(SEED)
        )
        return [claim for found in best_triples(scores, count // 3) for claim in found]

    def describe(self, claims: Sequence[Claim]) -> None:
        uses = Counter(fact for claim in claims for fact in facts_used(claim))
        print(f"  {len({c.text for c in claims}):,} distinct claims from {len({c.wiki_a for c in claims}):,} articles")
        print(f"  kinds: {dict(Counter(c.attack for c in claims))}; most uses of a fact: {max(uses.values())}")
        print(f"  a claim-only classifier tells SUPPORTS from REFUTES: {claim_only_accuracy(_verifiable(claims)):.1%}")
        print(f"  and all three labels apart: {claim_only_accuracy(claims):.1%}")

    def construction(self) -> None:
        settings = {"model": "", "model_key": "", "preset": GUIDED, "seed": SEED, "count": 2000}
        build(stage := self.index.clone(SelectClaims, attacks=",".join(TEMPLATES), **settings))
        claims, corpus = stage.selection().kept, self.retriever.corpus
        self.describe(claims)
        print(f"  the panel mislabels, with gold evidence and no search: {self.mislabelled(claims[:300])}")
        rows = []
        for claim in Random(SEED).sample(claims, 200):
            pages = [corpus[page] for page in filter(None, (claim.wiki_a, claim.wiki_b))]
            cited = claim.evidence[0] if claim.evidence else [(a.id, s.line) for a in pages for s in a.sentences]
            rows.append(({"claim": claim.text, "evidence": nli.premise(corpus, cited)}, {"ours": claim.label}))
        write_sheet(self.sheets, CONSTRUCTED, rows)
        if rated := read_rated(self.sheets, CONSTRUCTED):
            sound = sum(row["grammatical"] and row["label"] == row["ours"] for row in rated)
            print(f"  grammatical and rightly labelled: {percent(sound, len(rated))}")

    def gold(self) -> None:
        rows = [row for _, row in read_jsonl(self.data / "labelled" / "fool-me-twice-dev.jsonl")]
        fooling = [
            Claim(
                row["text"],
                "people",
                context=f"{row['wikipedia_page']}: {' '.join(e['text'] for e in row['gold_evidence'])}",
                label=row["label"],
            )
            for row in rows
        ]
        print(f"  Fool Me Twice: {self.mislabelled(fooling)}")
        for method in METHODS:
            claims = self.searched(MODELS, 300, method)
            print(
                f"  searched by {method}: {self.mislabelled(claims)}; "
                f"without NOT ENOUGH INFO {self.mislabelled(_verifiable(claims))}"
            )
            self.describe(claims)

    def transfer(self) -> None:
        for model in MODELS:
            claims = self.searched([other for other in MODELS if other != model], 150, TDGPN)
            print(f"  {model}, after a search against the other two: {self.mislabelled(claims, [model])}")

    def retrieval(self) -> None:
        claims = self.searched(MODELS, 300, TDGPN, retrieves=True)
        gold = [Gold(claim, claim.id) for claim in claims]
        overall = score(gold, {m: outcomes_of(gold, self.answers(m, claims, True)) for m in MODELS})["overall"]
        print(f"  potency {overall['potency']:.1%}; wrong labels {self.mislabelled(claims, retrieves=True)}")
        self.describe(claims)
        pages, plain = {claim.wiki_a for claim in claims}, Pool()
        plain.events["named"] = [event for event in self.pool.events["named"] if event.page in pages]
        plain.silences.update({put: [s for s in found if s.page in pages] for put, found in self.pool.silences.items()})
        wording, random, used = Template("{it} {did} in {n}.", year("named"), IS), Random(SEED), Counter[object]()
        easy = [claim for _ in range(50) for claim in triple(plain, "plain", wording, NEAR, random, used, 1)]
        print(
            f"  plain claims from the same articles that the strongest mislabels: "
            f"{self.mislabelled(easy, MODELS[:1], True)}"
        )

    def generated(self) -> None:
        corpus, checker, rows = self.retriever.corpus, MODELS[0], []
        build(model := model_stage("", Path(self.index.cache)))
        sequence = pair_sequence(corpus, self.index.clone(SurveyLinks).read(), GUIDED, GEM, SEED)
        pairs = [pair for pair in sequence.pairs(range(2000), Counter()) if is_held_out(pair.wiki_a)]
        for name, each, learn in (("no search", 1, False), (BEST_OF_N, 8, False), (TDGPN, 8, True)):
            ledger = QueryBudget(
                lambda claims: [[answer] for answer in self.answers(checker, claims, True)], 100 if each == 1 else 150
            )
            generation = Generation(corpus, self.vocabulary, GUIDED, GEM, SEED)
            search = GemSearch(
                model.load_afresh(), generation, self.retriever, choose_judge(MODELS), ledger, each, learn
            )
            tried: list[Claim] = []
            for start in range(0, len(pairs), 6):
                tried += (
                    [claim for _, claim in search.run(pairs[start : start + 6])] if ledger.spent < ledger.budget else []
                )
            breaks = {
                claim.id: claim for claim in tried if claim.id in search.trials and search.trials[claim.id].is_break
            }
            kept = [claim.id in breaks for claim in tried if not claim.reason and claim.id in search.trials]
            print(
                f"  {name}: {100 * len(breaks) / ledger.spent:.0f} breaks per 100 of {ledger.spent} queries; "
                f"kept claims that break {percent(sum(kept), len(kept))}"
            )
            for claim in Random(SEED).sample(list(breaks.values()), min(15, len(breaks))):
                cited = [
                    (page, s.line)
                    for page in filter(None, (claim.wiki_a, claim.wiki_b))
                    for s in corpus[page].sentences[:12]
                ]
                rows.append(
                    (
                        {"claim": claim.text, "evidence": nli.premise(corpus, cited)},
                        {"said": ledger.answers[claim.id][0].label},
                    )
                )
        write_sheet(self.sheets, "breaks", rows)
        if rated := read_rated(self.sheets, "breaks"):
            real = sum(row["grammatical"] and row["label"] != row["said"] for row in rated)
            print(f"  breaks that are real: {percent(real, len(rated))}")


PARTS: dict[str, Callable[[Benchmark], None]] = {
    part.__name__: part
    for part in (Benchmark.construction, Benchmark.gold, Benchmark.transfer, Benchmark.retrieval, Benchmark.generated)
}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--parts", nargs="+", choices=list(PARTS), default=list(PARTS))
    arguments = parser.parse_args()
    index = index_stage(str(arguments.data / "wiki-linked" / "wiki-pages"), arguments.cache)
    build(*(index.clone(stage) for stage in (BuildSearch, BuildVocabulary, SurveyLinks)))
    with index.open_retriever() as retriever:
        benchmark = Benchmark(arguments.data, index, retriever, arguments.sheets)
        for part in arguments.parts:
            print(part, flush=True)
            PARTS[part](benchmark)


if __name__ == "__main__":
    main()
