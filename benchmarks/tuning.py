"""Whether an export helps: a small NLI model tuned on its train split, beside the same tuned on as many FEVER rows."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from random import Random
from typing import Any

import torch
from tqdm import tqdm

from attacks.checkers.gold import Gold, read_gold
from benchmarks.common import is_held_out, options
from benchmarks.guards import outside_sets, print_table, some
from benchmarks.verifier import RATINGS, read_ratings
from data.articles import page_title
from data.claims import LABELS, SUPPORTS, Claim
from data.files.fingerprints import key
from data.files.io import publishing, read_jsonl, write_jsonl
from data.passages import as_context
from data.text.cleaning import detokenise
from data.yes_no import agree
from filters.classifiers import Classifier, class_labels
from gem.runtime.device import EXACT, best_device
from gem.runtime.pretrained import MAX_TOKENS
from pipeline import ExportClaims

MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
BATCH = 16
POOL = 8 * BATCH  # claims that are sorted by length together, to save padding
TEST_SHARE = 0.3  # half for choosing settings, and half for the figures


def export_rated(data: Path, cache: Path) -> Path:
    """GEM's sound rated candidates, under their model-given labels, as `ExportClaims` splits them."""
    rows, folder = {}, cache / "benchmarks" / "tuning"
    for row, passages in read_ratings(RATINGS[0], data, cache):
        if row["sound"]:
            doc = as_context(passages)
            rows[doc, row["claim"]] = {
                "doc": doc,
                "claim": row["claim"],
                "label": next(label for label in LABELS if label[0] == row["label"]),
                "label_source": "model",
                "attack": row["attack"],
                "wiki_a": passages[0].page,
                "wiki_b": passages[-1].page,
            }
    write_jsonl(folder / "rated.jsonl", rows.values())
    given: dict[str, Any] = {"claims": folder / "rated.jsonl", "test_share": TEST_SHARE, "out": folder, "cache": cache}
    with redirect_stdout(sys.stderr):
        return ExportClaims(**given).execute()


def fever_rows(data: Path) -> list[Gold]:
    gold = []
    for _, row in read_jsonl(data / "labelled" / "fever-three-way.jsonl"):
        document = "\n\n".join(f"{page_title(page)}\n{detokenise(text)}" for page, _, text, *_ in row["evidence"])
        gold.append(Gold(Claim(row["claim"], "fever", context=document, label=row["label"]), row["id"]))
    return [item for item in gold if item.claim.context]


def batches(claims: Sequence[Claim], random: Random) -> list[list[Claim]]:
    """One epoch."""
    order, found = random.sample(list(claims), len(claims)), []
    for start in range(0, len(order), POOL):
        pool = sorted(order[start : start + POOL], key=lambda claim: len(claim.context) + len(claim.text))
        found += [pool[first : first + BATCH] for first in range(0, len(pool), BATCH)]
    return random.sample(found, len(found))


def tune(claims: Sequence[Claim], epochs: int, rate: float, seed: int, cache: Path) -> Path:
    """The folder of the tuned model.

    A "no" is learnt as the summed probability of the two labels that it may mean. Supported claims weigh as much in
    all as the others do, as in balanced accuracy: rejecting everything would also end the false accepts.
    """
    folder = cache / "tuned" / key(MODEL, [(c.context, c.text, c.label) for c in claims], epochs, rate, seed, BATCH)
    if folder.exists():
        return folder
    student, random, device = Classifier(MODEL, EXACT), Random(seed), best_device()
    model = student.model.to(device.where)  # without dropout, which is slow on a processor
    classes = class_labels([name for _, name in sorted(model.config.id2label.items())]) or []
    supported = sum(claim.label == SUPPORTS for claim in claims) / len(claims)
    model.get_input_embeddings().requires_grad_(False)  # half of the weights, and few rows are seen
    optimiser = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], rate, fused=True)
    steps = [batch for _ in range(epochs) for batch in batches(claims, random)]
    for step, batch in enumerate(tqdm(steps, desc="Tuning", leave=False)):
        done = (step + 0.5) / len(steps)
        optimiser.param_groups[0]["lr"] = rate * min(done / 0.1, (1 - done) / 0.9)  # warm-up, then linear decay
        pairs = [(claim.context, claim.text) for claim in batch]
        inputs = student.tokenizer(pairs, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        with device.computing():
            logits = model(**inputs.to(device.where)).logits.float().cpu()
        right = torch.tensor([[agree(label, claim.label) for label in classes] for claim in batch])
        shares = torch.tensor([supported if claim.label == SUPPORTS else 1 - supported for claim in batch])
        likelihood = logits.log_softmax(1).masked_fill(~right, -torch.inf).logsumexp(1)
        (-likelihood / (2 * shares)).mean().backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    with publishing(folder) as partial:
        model.save_pretrained(partial)
        student.tokenizer.save_pretrained(partial)
    return folder


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--export", type=Path, help="a folder that ExportClaims wrote (default: the rated candidates)")
    parser.add_argument(
        "--dev", action="store_true", help="score the half of the documents that settings are chosen on"
    )
    parser.add_argument("--on", nargs="*", choices=("exported", "FEVER"), default=("exported", "FEVER"))
    parser.add_argument("--rows", type=int, default=2000, help="the most rows to tune on")
    parser.add_argument("--size", type=int, default=300, help="the most claims from each test set")
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--rate", type=float, default=3e-5)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    export = arguments.export or export_rated(arguments.data, arguments.cache)
    train, test = (read_gold(export / f"{split}.jsonl") for split in ("train", "test"))
    sources = {"exported": train, "FEVER": fever_rows(arguments.data)}
    rows, specs = min(arguments.rows, *map(len, sources.values())), {"Untuned": f"nli:{MODEL}"}
    for name in arguments.on:
        claims = [item.claim for item in some(sources[name], rows)]
        folder = tune(claims, arguments.epochs, arguments.rate, arguments.seed, arguments.cache)
        specs[f"Tuned on {rows:,} {name} rows"] = f"nli:{folder}"
    sets = {
        name: some([item for item in gold if is_held_out(item.claim.context) != arguments.dev], arguments.size)
        for name, gold in {"Ours, held out": test, **outside_sets(arguments.data)}.items()
    }
    print_table(specs, sets, arguments.cache)


if __name__ == "__main__":
    main()
