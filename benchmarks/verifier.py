"""Fit the verifier's two heads to rated output of GEM, and measure them in folds that keep each passage apart."""

import gzip
import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from benchmarks.common import build, options
from benchmarks.corpora import corpora
from data.passages import Passage, as_context
from filters.verifier import HEADS, Written, features
from gem.weights import write_tensors
from pipeline.stages.corpus import index_stage

RATINGS = sorted((Path(__file__).parent.parent / "gem" / "training" / "claims").glob("ratings-*.jsonl.gz"))
SIGNS = 10  # the features before the hidden states
SIGN_WEIGHT = 8  # those few are held back less than the thousands of others
PENALTY = 1200


def fit(
    found: NDArray[np.float32], targets: dict[str, list[bool]], groups: list[str]
) -> dict[str, NDArray[np.float64]]:
    """Write the heads. Answers each one's probabilities for claims that it was not fitted to."""
    scale = np.where(np.arange(found.shape[1]) < SIGNS, SIGN_WEIGHT, 1) / (found.std(0) + 1e-6)
    scaled, model = (found - found.mean(0)) * scale, LogisticRegression(C=1 / PENALTY, max_iter=300)
    weights, biases, held_out = [], [], {}
    for name, target in targets.items():
        held_out[name] = cross_val_predict(
            model, scaled, target, groups=groups, cv=GroupKFold(5), method="predict_proba"
        )[:, 1]
        weights.append(model.fit(scaled, target).coef_[0] * scale)
        biases.append(model.intercept_[0] - weights[-1] @ found.mean(0))
        print(
            f"{name}: area under the ROC curve {roc_auc_score(target, held_out[name]):.3f}, of {len(target):,} claims"
        )
    write_tensors(HEADS, {"weight": torch.tensor(np.array(weights)).float(), "bias": torch.tensor(biases).float()})
    return held_out


def read_ratings(file: Path, data: Path, cache: Path) -> list[tuple[dict[str, Any], list[Passage]]]:
    """Each rated candidate, with its passages."""
    build(index := index_stage(str(corpora(data, cache) / "training"), cache))
    with gzip.open(file) as lines, index.open_corpus() as corpus:
        rows = map(json.loads, lines)
        return [(row, [Passage.at(corpus[p["page"]], p["lines"]) for p in row["passages"]]) for row in rows]


def main() -> None:
    arguments = options(__doc__).parse_args()
    rated = [one for file in RATINGS for one in read_ratings(file, arguments.data, arguments.cache)]
    rows, contexts = [row for row, _ in rated], [as_context(passages) for _, passages in rated]
    written = [
        Written(r.get("original", c), r["claim"], r["log_probabilities"]) for r, c in zip(rows, contexts, strict=True)
    ]
    targets = {"natural": [row["natural"] for row in rows], "supported": [row["label"] == "S" for row in rows]}
    fit(features(written).numpy(), targets, contexts)


if __name__ == "__main__":
    main()
