"""A run's `report.html`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import mean
from typing import Any

from annotation.tools.pages import render
from data.articles import page_title
from data.claims import Claim, read_claims
from data.files.io import read_json, write_text
from data.runs import Run
from data.text.words import folded, words


def _marked(claim: Claim) -> list[tuple[str, bool]]:
    """A claim's text in parts, and whether each is a target word."""
    targets = set(re.findall(r"\w+", " ".join(claim.target_words).casefold()))
    return [(part, part.casefold() in targets) for part in re.split(r"(\w+)", claim.text) if part]


def _funnel(counts: dict[str, Any]) -> list[tuple[str, int, int]]:
    """Each reason, how many it rejected, and how many candidates that leaves."""
    left, rows = counts["candidates"], []
    for reason, count in sorted(counts["rejected"].items(), key=lambda item: item[0] in ("not_best", "surplus")):
        left -= count
        rows.append((reason, count, left))
    return rows


def _figure_three(claims: Sequence[Claim]) -> list[tuple[int, int, float]]:
    """For each number of target words, how many claims had it and their mean length in words."""
    lengths = defaultdict(list)
    for claim in claims:
        lengths[len(folded(" ; ".join(claim.target_words)))].append(len(words(claim.text)))
    return [(targets, len(found), mean(found)) for targets, found in sorted(lengths.items()) if targets]


def write_report(run: Run, name: str) -> None:
    labels, agreement = run.folder / "labels.jsonl", run.folder / "agreement.json"
    settled = {claim.id: claim for claim in read_claims(labels)} if labels.is_file() else {}
    claims = [settled.get(claim.id, claim) for claim in run.claims]
    figures = read_json(agreement) if agreement.is_file() else None
    page = render(
        "pipeline.reports",
        "report.html",
        name=name,
        title=page_title,
        record=run.record,
        funnel=_funnel(run.record.counts),
        figure=_figure_three(claims),
        claims=[(claim, _marked(claim)) for claim in claims],
        collected=figures if figures and figures["votes"] else None,
    )
    write_text(run.folder / "report.html", page)
