"""A run's `report.html`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import mean

from annotation.results import read_results
from annotation.tools.pages import render
from data.articles import Article
from data.claims import Claim
from data.files.io import write_text
from data.index.corpus import Corpus
from data.labels import ANNOTATOR_LABELS
from data.runs import Run
from data.text.words import words
from pipeline.reports.entries import DISPUTED, UNLABELLED, contrast_sets, list_entries
from pipeline.reports.funnel import funnel
from pipeline.reports.glossary import GLOSSARY, amount, plain
from pipeline.reports.marking import mark_targets


def length_by_targets(claims: Sequence[Claim]) -> list[tuple[int, int, float]]:
    """The paper's Figure 3: each number of target words, how many claims had it, and their mean length in words."""
    lengths = defaultdict(list)
    for claim in claims:
        lengths[sum(len(words(target)) for target in claim.target_words)].append(len(words(claim.text)))
    return [(targets, len(found), mean(found)) for targets, found in sorted(lengths.items()) if targets]


def write_report(run: Run, name: str, corpus: Corpus, joined: Sequence[Run] = ()) -> None:
    """`joined` are the other runs whose labels were collected into this one's folder."""

    def article(page: str | None) -> Article:
        """An empty one stands in for a page that the corpus lacks, so that its title is still shown."""
        return (corpus.get(page) if page else None) or Article(page or "", ())

    results = read_results(run)
    entries = list_entries(run, joined, results)
    statuses = Counter(entry.status for entry in entries)
    rejected, spare = funnel(run)
    page = render(
        "pipeline.reports",
        "report.html",
        name=name,
        record=run.record,
        rejected=rejected,
        spare=spare,
        figure=length_by_targets(run.claims),
        entries=entries,
        sets=contrast_sets(entries),
        attacks=Counter(entry.claim.attack for entry in entries),
        statuses={status: statuses[status] for status in (*ANNOTATOR_LABELS, DISPUTED, UNLABELLED) if statuses[status]},
        by_source=Counter((entry.status, entry.source) for entry in entries),
        results=results,
        glossary=GLOSSARY,
        plain=plain,
        amount=amount,
        article=article,
        mark_targets=mark_targets,
    )
    write_text(run.folder / "report.html", page)
