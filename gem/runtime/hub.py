"""Finding pretrained models, in a folder or on the Hugging Face hub. Only safetensors weights are fetched."""

import sys
from contextlib import suppress
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

from data.errors import UserError
from data.files.fingerprints import key
from data.files.io import read_json, write_json

WEIGHTS = "model.safetensors"
SHARDS = f"{WEIGHTS}.index.json"  # a large model has this list of files in its place

_SHORT_NAMES = {
    "distilgpt2": "distilbert/distilgpt2",
    "gpt2": "openai-community/gpt2",
    **{name: f"openai-community/gpt2-{size}" for size in ("medium", "large", "xl") for name in (size, f"gpt2-{size}")},
    "smollm2": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "small": "openai-community/gpt2",
}
_TOKENIZER = ["tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "vocab.*", "merges.txt"]
_CHAT = ["chat_template.jinja", "generation_config.json", "added_tokens.json", "tokenizer.model"]


def full_name(name: str) -> str:
    """A name that means the same from any folder: a hub id, or an absolute path."""
    if name.lower() in _SHORT_NAMES and not (Path(name) / WEIGHTS).is_file():
        return _SHORT_NAMES[name.lower()]
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def locate(name: str) -> Path:
    """The folder that holds the whole of a model. Whatever the hub's cache lacks of it is fetched."""
    name = full_name(name)
    folder = Path(name) if Path(name).is_dir() else _snapshot(name)
    if lacking := _lacking(folder):
        cure = "" if Path(name).is_dir() else " If its download was cut short, run this again with the network on."
        raise UserError(f"{name}: this model has no {lacking}.{cure}")
    return folder


def _lacking(folder: Path) -> str | None:
    """Without its vocabulary, transformers would build an empty tokenizer and say nothing."""
    index = read_json(folder / SHARDS) if (folder / SHARDS).is_file() and not (folder / WEIGHTS).is_file() else None
    weights = sorted(set(index.get("weight_map", {}).values())) if isinstance(index, dict) else []
    for needed in ("config.json", *(weights or [WEIGHTS])):
        if not (folder / needed).is_file():
            return f"{needed}. Weights are loaded from safetensors only" if needed == WEIGHTS else needed
    vocabularies = (["tokenizer.json"], ["vocab.txt"], ["vocab.json", "merges.txt"], ["*.model"])
    if not any(all(any(map(Path.is_file, folder.glob(file))) for file in files) for files in vocabularies):
        return "vocabulary (tokenizer.json, vocab.txt, vocab.json with merges.txt, or a SentencePiece .model)"
    return None


@cache
def _needed_files(name: str, revision: str, timeout: int | None) -> list[str]:
    """The files that we use of those that a revision has. The hub is asked once; if it is out of reach, none."""
    import huggingface_hub

    note = Path(huggingface_hub.constants.HF_ASSETS_CACHE) / "fever-gem" / f"{key(name, revision)}.json"
    if note.is_file():
        files = read_json(note)
    else:
        try:
            listed = huggingface_hub.model_info(name, revision=revision, timeout=timeout).siblings or []
        except Exception:  # the hub's client raises its own errors and those of its HTTP library
            return []
        files = [file.rfilename for file in listed if "/" not in file.rfilename]
        with suppress(OSError):  # the cache may be read-only
            write_json(note, files)
    weights = [WEIGHTS] if WEIGHTS in files else [SHARDS, "model-*-of-*.safetensors"]
    patterns = ["config.json", *_TOKENIZER, *_CHAT, *(["*.model"] if "tokenizer.json" not in files else []), *weights]
    return [file for file in files if any(fnmatch(file, pattern) for pattern in patterns)]


def _snapshot(name: str) -> Path:
    """A model's folder in the hub's cache. A revision that is partly there is completed, not mixed with a newer."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = (try_to_load_from_cache(name, file) for file in (WEIGHTS, SHARDS, "config.json"))
        found = next((path for path in cached if isinstance(path, str)), None) or hf_hub_download(name, "config.json")
        folder = Path(found).parent
        needed = _needed_files(
            name, folder.name, timeout=None if _lacking(folder) else 5
        )  # a usable copy never waits long
        if missing := [file for file in needed if not (folder / file).is_file()]:
            print(f"Fetching {name} from huggingface.co, once.", file=sys.stderr)
        for file in missing:
            hf_hub_download(name, file, revision=folder.name)
    except Exception as error:  # as above
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise UserError(
            f"{name}: not a folder, and cannot be fetched from huggingface.co ({cause}). "
            "Check the name and the network."
        ) from None
    return folder
