"""The hub's real cache and client, with its two network calls answered from a table."""

import json
from types import SimpleNamespace

import huggingface_hub
import pytest

from data.errors import UserError
from gem.runtime import hub

NAME, REVISION = "test/model", "a" * 40
SHARDS = [f"model-0000{number}-of-00002.safetensors" for number in (1, 2)]
NEEDED = {
    "config.json": "{}",
    "tokenizer_config.json": "{}",
    "chat_template.jinja": "",
    "spm.model": "",
    hub.SHARDS: json.dumps({"weight_map": dict(zip("ab", SHARDS, strict=True))}),
    **dict.fromkeys(SHARDS, ""),
}


@pytest.fixture
def remote(tmp_path, monkeypatch):
    repository = tmp_path / "hub" / "models--test--model"
    state = SimpleNamespace(online=True, calls=[], folder=repository / "snapshots" / REVISION)

    def call(what):
        state.calls.append(what)
        if not state.online:
            raise ConnectionError("no network")

    def model_info(name, revision, timeout):
        call("list")
        files = [*NEEDED, "pytorch_model.bin", "modeling.py", "onnx/config.json"]
        return SimpleNamespace(siblings=[SimpleNamespace(rfilename=file) for file in files])

    def download(name, file, revision=None):
        call(file)
        for folder in (state.folder, repository / "refs"):
            folder.mkdir(parents=True, exist_ok=True)
        (repository / "refs" / "main").write_text(REVISION)
        (state.folder / file).write_text(NEEDED[file])
        return str(state.folder / file)

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(huggingface_hub, "model_info", model_info)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(hub, "_needed_files", hub._needed_files.__wrapped__)
    return state


def test_only_what_is_needed_is_fetched_and_only_once(remote):
    assert {path.name for path in hub.locate(NAME).iterdir()} == set(NEEDED)
    remote.calls.clear()
    assert (hub.locate(NAME), remote.calls) == (remote.folder, [])


@pytest.mark.parametrize("file", NEEDED)
def test_a_missing_file_is_fetched_or_is_an_error(remote, file):
    (hub.locate(NAME) / file).unlink()
    remote.online = False
    with pytest.raises(UserError, match="cannot be fetched.*no network"):
        hub.locate(NAME)
    remote.online = True
    assert (hub.locate(NAME) / file).is_file()


@pytest.mark.parametrize(("file", "message"), [("spm.model", "no vocabulary"), (SHARDS[1], f"no {SHARDS[1]}")])
def test_a_cache_that_another_program_filled_is_checked_without_the_network(remote, file, message):
    for name in NEEDED:
        huggingface_hub.hf_hub_download(NAME, name)
    remote.online = False
    assert hub.locate(NAME) == remote.folder
    (remote.folder / file).unlink()
    for name in (NAME, str(remote.folder)):
        with pytest.raises(UserError, match=message):
            hub.locate(name)
