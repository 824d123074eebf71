import shutil

import pytest
import torch
from huggingface_hub import hf_hub_download
from hypothesis import settings

from data.index.corpus import Corpus
from data.index.indexing import build_index
from data.index.retrieval import Retriever
from data.index.search import Search, build_search
from data.index.vocabulary import Vocabulary, build_vocabulary
from data.readers.sources import SAMPLE
from gem.checkpoints import WEIGHTS, Checkpoint
from gem.runtime import hub
from gem.runtime.device import EXACT
from gem.training.recipes import RECIPES
from gem.weights import load_gem, trained_weights, untrained_gem, write_tensors
from tests.support import SHARED, Commands

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

SLOW_FIXTURES = {"browser", "luigi", "shared", "undisturbed"}


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def quick_tests_fetch_no_weights(request):
    """With -m "not slow", a test that wants a hub model is skipped and told to take the mark."""
    snapshot = hub._snapshot

    def only_mocks(name):
        return snapshot(name) if name.startswith("test/") else pytest.skip(f"loads {name}: mark it slow")

    with pytest.MonkeyPatch.context() as patch:
        if "not slow" in request.config.option.markexpr:
            patch.setattr(hub, "_snapshot", only_mocks)
        yield


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip(f"needs the public data in {SHARED}")
    return SHARED


@pytest.fixture(scope="session")
def indexed(tmp_path_factory):
    """Open any corpus file or folder."""

    def index(location):
        path = tmp_path_factory.mktemp("index") / "index.sqlite"
        build_index(location, path)
        return Corpus(path)

    return index


@pytest.fixture
def wiki(tmp_path, indexed):
    """A corpus from Markdown text."""

    def make(text):
        (tmp_path / "wiki.md").write_text(text, encoding="utf-8")
        return indexed(tmp_path / "wiki.md")

    return make


@pytest.fixture(scope="session")
def sample(indexed):
    return indexed(SAMPLE)


@pytest.fixture(scope="session")
def linked(shared, indexed):
    return indexed(shared / "wiki-linked" / "wiki-pages")


@pytest.fixture(scope="session")
def vocabulary(sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("vocabulary") / "words.sqlite"
    build_vocabulary(sample, path)
    return Vocabulary(path)


@pytest.fixture(scope="session")
def retriever(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("search") / "index"
    build_search(sample, folder)
    return Retriever(sample, Search(folder))


@pytest.fixture(scope="session")
def tiny_gpt2(tmp_path_factory):
    """A random GPT-2 of two narrow layers, with the real tokenizer."""
    from transformers import GPT2Config, GPT2LMHeadModel

    folder = tmp_path_factory.mktemp("tiny-gpt2")
    torch.manual_seed(0)
    GPT2LMHeadModel(GPT2Config(n_embd=16, n_layer=2, n_head=2, initializer_range=0.3)).save_pretrained(folder)
    shutil.copy(hf_hub_download(hub.full_name("gpt2"), "tokenizer.json"), folder)
    return folder


@pytest.fixture(scope="session")
def tiny_checkpoint(tiny_gpt2, tmp_path_factory):
    folder, recipe = tmp_path_factory.mktemp("tiny-gem"), RECIPES["compact"]
    weights = trained_weights(untrained_gem(tiny_gpt2, recipe.rank))
    noise = torch.Generator().manual_seed(0)
    write_tensors(folder / WEIGHTS, {n: w + 0.1 * torch.randn(w.shape, generator=noise) for n, w in weights.items()})
    Checkpoint(str(tiny_gpt2), recipe.rank).describe(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_gem(tiny_checkpoint):
    return load_gem(tiny_checkpoint, device=EXACT)


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def luigi(tmp_path, cache):
    return Commands(tmp_path, cache)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
