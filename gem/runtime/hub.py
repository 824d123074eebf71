"""Finding pretrained models, in a folder or on the Hugging Face hub. Only safetensors weights are fetched."""

import sys
from pathlib import Path

from data.errors import UserError

WEIGHTS = "model.safetensors"
SHARDS = f"{WEIGHTS}.index.json"  # a large model has this list of files in its place

_GPT2_SIZES = {
    "distilgpt2": "distilbert/distilgpt2",
    "gpt2": "openai-community/gpt2",
    **{name: f"openai-community/gpt2-{size}" for size in ("medium", "large", "xl") for name in (size, f"gpt2-{size}")},
    "small": "openai-community/gpt2",
}
_TOKENIZER = ["tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "vocab.*", "merges.txt"]
_CHAT = ["chat_template.jinja", "generation_config.json", "added_tokens.json", "tokenizer.model"]


def full_name(name: str) -> str:
    """A name that means the same from any folder: a hub id, or an absolute path."""
    if name.lower() in _GPT2_SIZES and not (Path(name) / WEIGHTS).is_file():
        return _GPT2_SIZES[name.lower()]
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def locate(name: str) -> Path:
    """The folder that holds a model. The network is used only if the model has not been downloaded."""
    name = full_name(name)
    folder = Path(name) if Path(name).is_dir() else _downloaded(name) or _download(name)
    for needed in ("config.json", WEIGHTS):
        if not (folder / needed).is_file() and not (needed == WEIGHTS and (folder / SHARDS).is_file()):
            raise UserError(f"{name}: this model has no {needed}. Weights are loaded from safetensors only.")
    return folder


def _downloaded(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        found = [try_to_load_from_cache(name, file) for file in (WEIGHTS, SHARDS)]
    except ValueError:
        return None
    return next((Path(path).parent for path in found if isinstance(path, str)), None)


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download

    print(f"Fetching {name} from huggingface.co, once.", file=sys.stderr)
    try:
        # The weights come last, so that a download that was cut short is never taken as whole.
        patterns = ["config.json", *_TOKENIZER, *_CHAT, "model-*-of-*.safetensors"]
        sharded = any(Path(snapshot_download(name, allow_patterns=patterns)).glob("model-*.safetensors"))
        return Path(hf_hub_download(name, SHARDS if sharded else WEIGHTS)).parent
    except Exception as error:  # the hub's client raises its own errors and those of its HTTP library
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise UserError(
            f"{name}: not a folder, and cannot be fetched from huggingface.co ({cause}). "
            "Check the name and the network."
        ) from None
