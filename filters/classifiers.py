"""The pretrained classifiers: toxicity and natural language inference (NLI)."""

from collections.abc import Sequence

from data.claims import NOT_ENOUGH_INFO, REFUTES, SUPPORTS
from data.errors import UserError
from gem.runtime.pretrained import Pretrained, loaded

_NLI_LABELS = {"entail": SUPPORTS, "support": SUPPORTS, "contra": REFUTES, "refut": REFUTES, "neutral": NOT_ENOUGH_INFO}


class Classifier(Pretrained):
    kind = "AutoModelForSequenceClassification"

    def toxicity(self, texts: Sequence[str]) -> list[float]:
        """The highest probability over the model's kinds of toxicity."""
        return self.run(texts, lambda output, _: output.logits.float().sigmoid().amax(1)).tolist()

    def inference(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        """For each premise and claim, the probability of each FEVER label. Models order their labels differently."""
        names = [name.lower() for _, name in sorted(self.model.config.id2label.items())]
        labels = [next((label for stem, label in _NLI_LABELS.items() if name.startswith(stem)), "") for name in names]
        if sorted(labels) != sorted({*_NLI_LABELS.values()}):
            raise UserError(f"{self.name}: not an NLI model; its labels are {', '.join(names)}.")
        rows = self.run(pairs, lambda output, _: output.logits.float().softmax(1)).tolist()
        return [dict(zip(labels, row, strict=True)) for row in rows]


def classifier(name: str, under_test: bool = False) -> Classifier:
    return loaded(Classifier, name, under_test)
