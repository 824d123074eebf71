"""Running other pretrained models: classifiers and sentence encoders, in batches of like length."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from data.errors import UserError
from gem import hub
from gem.device import best_device

BATCH_TOKENS = 1024
MAX_TOKENS = 384


class Pretrained:
    """A model of the `transformers` class named by `kind`, from safetensors and with no remote code."""

    def __init__(self, name: str, kind: str) -> None:
        folder = hub.locate(name)
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.device = best_device()
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            self.model = getattr(transformers, kind).from_pretrained(
                folder, use_safetensors=True, trust_remote_code=False, dtype=self.device.precision
            )
        except Exception as error:  # transformers raises many kinds for a damaged or foreign model
            raise UserError(f"{name}: cannot be loaded ({str(error).splitlines()[0]}).") from None
        self.model.to(self.device.where).eval()

    @torch.inference_mode()
    def run(self, texts: Sequence[str | tuple[str, str]], read: Callable[[Any, Tensor], Tensor]) -> Tensor:
        """One row for each text or pair of texts: what `read` takes from the output and the attention mask."""
        encoded = self.tokenizer(list(texts), truncation=True, max_length=MAX_TOKENS)
        lengths = [len(tokens) for tokens in encoded["input_ids"]]
        order = sorted(range(len(texts)), key=lambda place: -lengths[place])
        rows, start = [], 0
        while start < len(order):
            places = order[start : start + max(1, BATCH_TOKENS // lengths[order[start]])]
            columns = {key: [column[place] for place in places] for key, column in encoded.items()}
            batch = self.tokenizer.pad(columns, return_tensors="pt").to(self.device.where)
            rows.append(read(self.model(**batch), batch["attention_mask"]).float().cpu())
            start += len(places)
        return torch.cat(rows)[torch.tensor(order).argsort()]


class SentenceEncoder(Pretrained):
    def __init__(self, name: str) -> None:
        super().__init__(name, "AutoModel")

    def encode(self, texts: Sequence[str]) -> Tensor:
        """Unit vectors, whose products are cosines."""
        summed = self.run(texts, lambda output, mask: (output.last_hidden_state.float() * mask[..., None]).sum(1))
        return torch.nn.functional.normalize(summed)
