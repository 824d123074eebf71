"""The model stage: a checkpoint, and the keys by which models are known."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import luigi

from data.files.fingerprints import fingerprint, key
from data.files.io import write_text
from gem.checkpoints import WEIGHTS, read_checkpoint
from gem.runtime import hub
from pipeline.base import Stage

if TYPE_CHECKING:
    from gem.weights import LoadedGem


def pretrained_key(name: str, cache: Path) -> str:
    """A hub model is known by its cached revision, and a folder by its content. Fetches the model if need be."""
    folder = hub.locate(name)
    if not Path(hub.full_name(name)).is_dir():
        return key(hub.full_name(name), folder.name)
    return fingerprint(
        {path.name: path for path in folder.iterdir() if path.suffix in (".json", ".safetensors")}, cache
    )


def checkpoint_key(folder: Path, cache: Path) -> str:
    described = read_checkpoint(folder)
    return key(pretrained_key(described.base, cache), fingerprint({WEIGHTS: folder / WEIGHTS}, cache), described.cues)


@lru_cache(maxsize=1)
def _load(checkpoint: Path, _key: str) -> "LoadedGem":
    from gem.weights import load_gem

    return load_gem(checkpoint)


class PrepareModel(Stage):
    """Notes that a checkpoint loads, so that a damaged one is refused before the corpus's long stages."""

    model = luigi.Parameter(significant=False)
    model_key = luigi.Parameter()

    @property
    def path(self) -> Path:
        return Path(self.cache) / "models" / f"{self.model_key}.loads"

    def build(self) -> None:
        self.load()
        write_text(self.path, self.model)

    def load(self) -> "LoadedGem":
        """The one copy that this process shares."""
        return _load(Path(self.model), self.model_key)
