"""The model stage: a checkpoint merged with its GPT-2, ready to load."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import luigi

from data.files.fingerprints import fingerprint, key
from gem.checkpoints import SHIPPED, WEIGHTS, read_checkpoint
from gem.runtime import hub
from pipeline.base import Stage, absolute

if TYPE_CHECKING:
    from gem.weights import LoadedGem

MODEL_VERSION = 1


def pretrained_key(name: str, cache: Path) -> str:
    """A hub model is known by its cached revision, and a folder by its content. Fetches the model if need be."""
    folder = hub.locate(name)
    if not Path(hub.full_name(name)).is_dir():
        return key(hub.full_name(name), folder.name)
    return fingerprint(
        {path.name: path for path in folder.iterdir() if path.suffix in (".json", ".safetensors")}, cache
    )


@lru_cache(maxsize=1)
def _load(checkpoint: Path, merged: Path) -> "LoadedGem":
    from gem.weights import load_gem

    return load_gem(checkpoint, merged)


class PrepareModel(Stage):
    model = luigi.Parameter(significant=False)
    model_key = luigi.Parameter()

    @property
    def path(self) -> Path:
        return Path(self.cache) / "models" / f"{key(self.model_key, MODEL_VERSION)}.safetensors"

    def build(self) -> None:
        from gem.weights import store_merged

        store_merged(Path(self.model), self.path)

    def load(self) -> "LoadedGem":
        """The one copy that this process shares."""
        return _load(Path(self.model), self.path)

    def load_afresh(self) -> "LoadedGem":
        """A copy that can learn."""
        from gem.runtime.device import best_device
        from gem.weights import load_gem

        return load_gem(Path(self.model), self.path, best_device())


def model_stage(model: str, cache: Path) -> PrepareModel:
    """The stage for the checkpoint that `--model` names: the shipped one, where it names none."""
    folder = absolute(model) if model else SHIPPED
    base = pretrained_key(read_checkpoint(folder).base, cache)
    weights = fingerprint({WEIGHTS: folder / WEIGHTS}, cache)
    return PrepareModel(cache=str(cache), model=str(folder), model_key=key(base, weights))
