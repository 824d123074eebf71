"""Running other pretrained models: classifiers and sentence encoders, in batches of like length."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from data.errors import UserError
from gem.runtime import hub
from gem.runtime.deberta import speed_up_deberta
from gem.runtime.device import Device, best_device, quickest_device
from gem.runtime.int8 import CALIBRATION_TEXT, quantise

BATCH_TOKENS = 1024
MAX_TOKENS = 384


class Pretrained:
    """A model of the `transformers` class named by `kind`, from safetensors and with no remote code."""

    kind: ClassVar[str]

    def __init__(self, name: str, device: Device) -> None:
        folder = hub.locate(name)
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.name, self.device = name, device
        precision = "auto" if device.largest_weight else device.precision
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            self.model, report = getattr(transformers, self.kind).from_pretrained(
                folder, use_safetensors=True, trust_remote_code=False, dtype=precision, output_loading_info=True
            )
        except Exception as error:  # transformers raises many kinds for a damaged or foreign model
            raise UserError(f"{name}: cannot be loaded ({str(error).splitlines()[0]}).") from None
        # transformers would fill these with random numbers. A sentence encoder does not use its pooler.
        if missing := sorted(weight for weight in report["missing_keys"] if not weight.startswith("pooler.")):
            raise UserError(f"{name}: not a model of the kind {self.kind}, as it has no weights for {missing[0]}.")
        self.model.to(device.where).eval()
        if device.largest_weight:
            self._quantise()

    def _quantise(self) -> None:
        """What is left in floating point takes float32, but for the large table of token embeddings."""
        table = self.model.get_input_embeddings()
        for module in self.model.modules():
            if module is not table and not isinstance(module, nn.Linear):
                for weight in module.parameters(recurse=False):
                    weight.data = weight.data.float()
        table.to(torch.float16 if table.weight.itemsize > 2 else table.weight.dtype)
        table.register_forward_hook(lambda _, __, found: found.float())
        trial = self.tokenizer(CALIBRATION_TEXT, return_tensors="pt")
        quantise(self.model, lambda: self.model(**trial), self.device.largest_weight)

    @torch.inference_mode()
    def run(
        self,
        texts: Sequence[str | tuple[str, str]],
        read: Callable[[Any, Any], Tensor],
        part: Any = None,
        limit: int = MAX_TOKENS,
    ) -> Tensor:
        """For each text or pair of texts, what `read` takes from the model's (or `part`'s) output and its input."""
        if not texts:
            return torch.empty(0)
        encoded = self.tokenizer(list(texts), truncation=True, max_length=limit)
        lengths = [len(tokens) for tokens in encoded["input_ids"]]
        order = sorted(range(len(texts)), key=lambda index: -lengths[index])
        rows, start = [], 0
        while start < len(order):
            indices = order[start : start + max(1, BATCH_TOKENS // lengths[order[start]])]
            columns = {key: [column[index] for index in indices] for key, column in encoded.items()}
            batch = self.tokenizer.pad(columns, return_tensors="pt").to(self.device.where)
            rows.append(read((part or self.model)(**batch), batch).float().cpu())
            start += len(indices)
        return torch.cat(rows)[torch.tensor(order).argsort()]


Kind = TypeVar("Kind", bound=Pretrained)

_loaded: dict[tuple[object, str, bool], Any] = {}


def loaded(kind: type[Kind], name: str, under_test: bool = False) -> Kind:
    """Each model is loaded when it is first needed, and once in a process.

    A model under test is neither quantised nor patched: its answers must be its own.
    """
    if (kind, name, under_test) not in _loaded:
        _loaded[kind, name, under_test] = pretrained = kind(name, best_device() if under_test else quickest_device())
        if not under_test:
            speed_up_deberta(pretrained.model, pretrained.device.precision)
    return _loaded[kind, name, under_test]


class LanguageModel(Pretrained):
    kind = "AutoModelForCausalLM"

    def __init__(self, name: str, device: Device) -> None:
        super().__init__(name, device)
        self.tokenizer.pad_token, self.tokenizer.padding_side = self.tokenizer.eos_token, "right"
        self.model.config.use_cache = False


class SentenceEncoder(Pretrained):
    kind = "AutoModel"

    def encode(self, texts: Sequence[str]) -> Tensor:
        """Unit vectors, whose products are cosines."""
        summed = self.run(texts, lambda output, batch: (output[0].float() * batch["attention_mask"][..., None]).sum(1))
        return functional.normalize(summed)
