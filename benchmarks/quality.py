"""The `paper` preset beside `guided`, on the `wiki-linked` articles that nothing was tuned on."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from attacks.catalogue import GEM, GEM_SUPPORT, GUIDED, PAPER
from attacks.checkers.nli import premise
from attacks.generated.generation import Generation
from attacks.generated.pairs import pair_sequence
from benchmarks.accuracy import report_accuracy
from benchmarks.common import build, is_held_out, options, percent, read_rated, write_sheet
from data.articles import Article, Sentence, page_id
from data.claims import Claim
from data.files.io import read_jsonl
from data.index.corpus import Corpus
from data.index.vocabulary import Vocabulary
from data.text.words import content_words, counted, folded
from filters.fluency import LEAST_FLUENCY, fluency
from filters.language import LANGUAGE_RULES, repetition
from filters.paper import PAPER_RULES
from filters.rule import Source, first_reason
from filters.safety import sensitive_matter, toxic
from filters.variety import Variety
from pipeline.stages.corpus import BuildVocabulary, IndexCorpus, SurveyLinks, index_stage
from pipeline.stages.model import model_stage

SEED = 11
FIRST_VISIT = 1000  # the claims of earlier visits were read while the rules were written
PAIRS_AT_ONCE = 32
# 150 claims of the default preset, in the round_robin's proportions, and some of the baseline's.
WANTED = {(GUIDED, GEM): 100, (GUIDED, GEM_SUPPORT): 50, (PAPER, GEM): 50}


def _generate(index: IndexCorpus, generation: Generation, count: int) -> tuple[list[Claim], list[Claim]]:
    """The first claims that a run would keep if it had only held-out wiki-A articles, and all candidates decoded."""
    links, gem = index.clone(SurveyLinks).read(), model_stage("", Path(index.cache)).load()
    sequence = pair_sequence(generation.corpus, links, generation.preset, generation.attack, SEED)
    pairs = [
        p for p in sequence.pairs(range(FIRST_VISIT, len(generation.corpus.linked)), Counter()) if is_held_out(p.wiki_a)
    ]
    variety, kept, decoded = Variety(generation.preset == GUIDED), [], []
    for start in range(0, len(pairs), PAIRS_AT_ONCE):
        briefs = list(generation.briefs(pairs[start : start + PAIRS_AT_ONCE]))
        for _, claim in generation.judge(briefs, generation.write(gem, briefs)):
            decoded.append(claim)
            if not claim.reason and not variety.reason(claim):
                variety.keep(claim)
                kept.append(claim)
        if len(kept) >= count:
            break
    return kept[:count], decoded


def _report_run(kept: Sequence[Claim], decoded: Sequence[Claim], corpus: Corpus, vocabulary: Vocabulary) -> None:
    used = [word in folded(claim.text) for claim in kept for word in content_words(" ; ".join(claim.target_words))]
    sources = (Source(corpus[claim.wiki_a or ""], corpus[claim.wiki_b or ""], vocabulary) for claim in decoded)
    sound = [not first_reason((*PAPER_RULES, repetition), *case) for case in zip(decoded, sources, strict=True)]
    print(f"  content target words in kept claims: {percent(sum(used), len(used))}")
    print(f"  candidates that pass the six rules and the repetition rule: {percent(sum(sound), len(sound))}")
    print(f"  mean length of kept claims: {fmean(len(claim.text) for claim in kept):.0f} characters")
    print(f"  rejected: {counted(Counter(claim.reason for claim in decoded if claim.reason))}")


def _report_filters(rows: Sequence[dict[str, str]], vocabulary: Vocabulary) -> None:
    """The paper's wiki-A articles are not at hand, so each claim's first word stands for its subject.

    Rules that consult wiki-A therefore find nothing there to excuse a pronoun or a sensitive word.
    """
    claims = [Claim(row["claim"], GEM) for row in rows]
    subjects = [claim.text.split()[0] for claim in claims]
    scores = fluency([(claim.text, len(subject)) for claim, subject in zip(claims, subjects, strict=True)])
    reasons: dict[bool, list[str | None]] = {True: [], False: []}
    for row, claim, subject, score, rude in zip(rows, claims, subjects, scores, toxic(claims), strict=True):
        page = Article(page_id(subject), (Sentence(0, f"{subject} is a subject."),))
        reason = first_reason((*LANGUAGE_RULES, sensitive_matter), claim, Source(page, page, vocabulary))
        reasons[row["annotation"].startswith("OK")].append(
            reason or rude or ("low_fluency" if score < LEAST_FLUENCY else None)
        )
    for accepted, found in reasons.items():
        rejected = Counter(filter(None, found))
        print(
            f"  {'accepted' if accepted else 'refused'} by the organisers, rejected here: "
            f"{percent(rejected.total(), len(found))}: {counted(rejected)}"
        )


def _report_ratings(sheets: Path) -> None:
    rated = read_rated(sheets, "language")
    groups = {
        source: [row for row in rated if row["source"] == source] for source in sorted({r["source"] for r in rated})
    }
    for source, rows in (groups | {GUIDED: [row for row in rated if row["source"].startswith(GUIDED)]}).items():
        clean = [row for row in rows if row["grammatical"]]
        print(
            f"  {source}: no language error {percent(len(clean), len(rows))}; "
            f"also makes sense {percent(sum(row['sense'] for row in clean), len(rows))}"
        )
    supported = [row["label"] == "SUPPORTS" for row in read_rated(sheets, "support")]
    print(f"  {GEM_SUPPORT} claims that their evidence supports: {percent(sum(supported), len(supported))}")


def main() -> None:
    parser = options(__doc__)
    parser.add_argument(
        "--parts", nargs="+", choices=("accuracy", "claims", "ratings"), default=("accuracy", "claims", "ratings")
    )
    arguments = parser.parse_args()
    index = index_stage(str(arguments.data / "wiki-linked" / "wiki-pages"), arguments.cache)
    build(index.clone(BuildVocabulary), index.clone(SurveyLinks), model_stage("", arguments.cache))
    vocabulary = Vocabulary(index.clone(BuildVocabulary).path)
    published = [row for _, row in read_jsonl(arguments.data / "breakers" / "tmlab-155.jsonl") if "AI" in row["attack"]]
    with index.open_corpus() as corpus:
        if "accuracy" in arguments.parts:
            print("token accuracy")
            report_accuracy(corpus, arguments.data, arguments.cache)
        if "claims" in arguments.parts:
            kept = {}
            for (preset, attack), count in WANTED.items():
                print(f"{preset}, {attack}")
                kept[preset, attack], decoded = _generate(
                    index, Generation(corpus, vocabulary, preset, attack, SEED), count
                )
                _report_run(kept[preset, attack], decoded, corpus, vocabulary)
            print("the new filters on the paper's own claims")
            _report_filters(published, vocabulary)
            ours = [
                ({"claim": claim.text}, {"source": ", ".join(run)}) for run, claims in kept.items() for claim in claims
            ]
            write_sheet(
                arguments.sheets,
                "language",
                ours + [({"claim": row["claim"]}, {"source": "published"}) for row in published],
            )
            write_sheet(
                arguments.sheets,
                "support",
                [
                    ({"claim": c.text, "evidence": premise(corpus, c.evidence[0])}, {})
                    for c in kept[GUIDED, GEM_SUPPORT]
                ],
            )
    if "ratings" in arguments.parts:
        print("blind ratings")
        _report_ratings(arguments.sheets)


if __name__ == "__main__":
    main()
