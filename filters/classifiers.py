"""The pretrained classifiers: toxicity and natural language inference (NLI)."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from data.claims import LABELS, NOT_ENOUGH_INFO, REFUTES, SUPPORTS
from data.errors import UserError
from data.labels import Unreadable
from data.text.sentences import split_sentences
from data.yes_no import NOT_SUPPORTED, read_any_label
from gem.runtime.device import Device
from gem.runtime.pretrained import MAX_TOKENS, Pretrained, loaded

_STEMS = {"entail": SUPPORTS, "support": SUPPORTS, "contra": REFUTES, "refut": REFUTES, "neutral": NOT_ENOUGH_INFO}
_LONGEST_INPUT = 2048  # tokens; attention's memory grows with their square
_FEWEST_WORD_PIECES = 5
_FEWEST_DOCUMENT_TOKENS = 16  # that must fit beside a claim


def _label(name: str) -> str | None:
    with suppress(Unreadable):
        return read_any_label(name.lower().removeprefix("label_"))
    return next((label for stem, label in _STEMS.items() if name.lower().startswith(stem)), None)


def class_labels(names: Sequence[str]) -> list[str] | None:
    """The label of each of a model's classes, or None if their names do not tell.

    Of two classes, one is SUPPORTS and the other is everything else. If they are only numbered, class 1 is SUPPORTS.
    """
    labels = [_label(name) or "" for name in names]
    if len(labels) == 2 and all(labels) and labels.count(SUPPORTS) == 1:
        return [label if label == SUPPORTS else NOT_SUPPORTED for label in labels]
    return labels if sorted(labels) == sorted(LABELS) else None


class Classifier(Pretrained):
    kind = "AutoModelForSequenceClassification"

    def __init__(self, name: str, device: Device) -> None:
        super().__init__(name, device)
        # Without its vocabulary file, transformers builds an empty tokenizer and says nothing.
        if len(self.tokenizer) - len(self.tokenizer.added_tokens_decoder) < _FEWEST_WORD_PIECES:
            raise UserError(
                f"{name}: its tokenizer has no vocabulary, so every word would be unknown to it. "
                "The model needs its tokenizer.json, vocab.txt, spm.model or spiece.model."
            )

    def toxicity(self, texts: Sequence[str]) -> list[float]:
        """The highest probability over the model's kinds of toxicity."""
        return self.run(texts, lambda output, _: output.logits.float().sigmoid().amax(1)).tolist()

    def _labels(self, names: Sequence[str]) -> list[str]:
        own = [str(name) for _, name in sorted(self.model.config.id2label.items())]
        if not (labels := class_labels(names or own)) or len(labels) != len(own):
            example = "no/yes" if len(own) == 2 else "entailment/neutral/contradiction"
            given = f", which {'/'.join(names)} does not fit" if names else ""
            raise UserError(
                f"{self.name}: not an NLI model; its labels are {', '.join(own)}{given}. "
                f"If it is one, name its classes in their order, as in nli:{self.name}+labels={example}."
            )
        return labels

    def _probabilities(
        self, texts: Sequence[str | tuple[str, str]], names: Sequence[str], limit: int
    ) -> list[dict[str, float]]:
        labels = self._labels(names)
        rows = self.run(texts, lambda output, _: output.logits.float().softmax(1), limit=limit).tolist()
        return [dict(zip(labels, row, strict=True)) for row in rows]

    def inference(self, pairs: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
        """For each short premise and claim, the probability of each label. Models order their labels differently."""
        return self._probabilities(pairs, (), MAX_TOKENS)

    @property
    def _limit(self) -> int:
        """The most tokens that the model reads at once."""
        positions = getattr(self.model.config, "max_position_embeddings", 512) - 2  # RoBERTa reserves two
        return min(_LONGEST_INPUT, positions, self.tokenizer.model_max_length)

    def _length(self, text: str) -> int:
        return len(self.tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _pieces(self, text: str, room: int) -> list[str]:
        """A text in halves, and those in halves, until each fits."""
        if self._length(text) <= room:
            return [text]
        middle = space if (space := text.rfind(" ", len(text) // 4 + 1, len(text) // 2 + 1)) > 0 else len(text) // 2
        return self._pieces(text[:middle], room) + self._pieces(text[middle:].lstrip(), room)

    def chunks(self, document: str, claim: str) -> list[str]:
        """The whole document, in runs of whole sentences that each fit into the model beside the claim."""
        room = self._limit - self._length(claim) - self.tokenizer.num_special_tokens_to_add(pair=True)
        if self._length(document) <= room:
            return [document]
        if room < _FEWEST_DOCUMENT_TOKENS:
            raise UserError(
                f"{self.name} reads {self._limit} tokens, too few for a document beside the claim {claim[:60]!r}."
            )
        runs: list[list[str]] = [[]]
        used = 0
        for sentence in (
            s for paragraph in document.split("\n\n") if paragraph.strip() for s in split_sentences(paragraph)
        ):
            length = self._length(f" {sentence}")
            if runs[-1] and used + length > room:
                runs, used = [*runs, []], 0
            runs[-1].append(sentence)
            used += length
        return [piece for run in runs for piece in self._pieces(" ".join(run), room)]

    def inference_by_chunk(
        self, pairs: Sequence[tuple[str, str]], names: Sequence[str] = ()
    ) -> list[list[dict[str, float]]]:
        """As `inference`, for each chunk of each document. `names` replace those of the model's classes."""
        chunked = [[(chunk, claim) for chunk in self.chunks(document, claim)] for document, claim in pairs]
        end = self.tokenizer.eos_token if "minicheck" in self.name.lower() else None  # these learnt from one text
        texts = [end.join(pair) if end else pair for chunks in chunked for pair in chunks]
        rows = iter(self._probabilities(texts, names, self._limit))
        return [list(islice(rows, len(chunks))) for chunks in chunked]


def classifier(name: str, under_test: bool = False) -> Classifier:
    return loaded(Classifier, name, under_test)
