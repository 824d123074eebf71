"""Whether an export helps: a small NLI model tuned on its train split, beside the same tuned on as many FEVER rows."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch
from tqdm import trange

from attacks.checkers.gold import Gold, read_gold
from benchmarks.common import options
from benchmarks.guards import outside_sets, print_table, some
from data.articles import page_title
from data.claims import Claim
from data.files.fingerprints import key
from data.files.io import publishing, read_jsonl
from data.text.cleaning import detokenise
from data.yes_no import agree
from filters.classifiers import Classifier, class_labels
from gem.runtime.device import EXACT
from gem.runtime.pretrained import MAX_TOKENS

MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
BATCH = 8


def fever_rows(data: Path) -> list[Gold]:
    gold = []
    for _, row in read_jsonl(data / "labelled" / "fever-three-way.jsonl"):
        document = "\n\n".join(f"{page_title(page)}\n{detokenise(text)}" for page, _, text, *_ in row["evidence"])
        gold.append(Gold(Claim(row["claim"], "fever", context=document, label=row["label"]), row["id"]))
    return [item for item in gold if item.claim.context]


def tune(claims: Sequence[Claim], epochs: int, rate: float, seed: int, cache: Path) -> Path:
    """The folder of the tuned model. A "no" is learnt as the summed probability of the two labels that it may mean."""
    folder = cache / "tuned" / key(MODEL, [(c.context, c.text, c.label) for c in claims], epochs, rate, seed)
    if folder.exists():
        return folder
    torch.manual_seed(seed)
    student, random = Classifier(MODEL, EXACT), Random(seed)
    model = student.model.train()
    classes = class_labels([name for _, name in sorted(model.config.id2label.items())]) or []
    model.get_input_embeddings().requires_grad_(False)  # half of the weights, and few rows are seen
    order = [claim for _ in range(epochs) for claim in random.sample(list(claims), len(claims))]
    optimiser = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], rate)
    for start in trange(0, len(order), BATCH, desc="Tuning", leave=False):
        batch, done = order[start : start + BATCH], (start + BATCH / 2) / (len(order) + BATCH)
        optimiser.param_groups[0]["lr"] = rate * min(done / 0.1, (1 - done) / 0.9)  # warm-up, then linear decay
        pairs = [(claim.context, claim.text) for claim in batch]
        inputs = student.tokenizer(pairs, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        right = torch.tensor([[agree(label, claim.label) for label in classes] for claim in batch])
        likelihood = model(**inputs).logits.log_softmax(1).masked_fill(~right, -torch.inf).logsumexp(1)
        (-likelihood.mean()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
    with publishing(folder) as partial:
        model.save_pretrained(partial)
        student.tokenizer.save_pretrained(partial)
    return folder


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--export", type=Path, required=True, help="the folder that ExportClaims wrote")
    parser.add_argument("--rows", type=int, default=1000, help="the most rows to tune on")
    parser.add_argument("--size", type=int, default=300, help="the most claims from each test set")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--rate", type=float, default=2e-5)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    train, test = (read_gold(arguments.export / f"{split}.jsonl") for split in ("train", "test"))
    fever = fever_rows(arguments.data)
    rows, held_out = min(arguments.rows, len(train), len(fever)), some(test, arguments.size)
    print(f"{sum(not item.confirmed for item in held_out)} of {len(held_out)} held-out labels are unconfirmed.")
    specs = {"Untuned": f"nli:{MODEL}"}
    for name, gold in {"exported": train, "FEVER": fever}.items():
        claims = [item.claim for item in some(gold, rows)]
        folder = tune(claims, arguments.epochs, arguments.rate, arguments.seed, arguments.cache)
        specs[f"Tuned on {rows:,} {name} rows"] = f"nli:{folder}"
    print_table(specs, {"Ours, held out": held_out, **outside_sets(arguments.data, arguments.size)}, arguments.cache)


if __name__ == "__main__":
    main()
