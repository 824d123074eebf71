import pytest


@pytest.fixture
def folder(tmp_path, indexed):
    """A corpus from files, given as text or bytes by their paths."""

    def make(files):
        for name, content in files.items():
            path = tmp_path / "docs" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return indexed(tmp_path / "docs")

    return make


@pytest.fixture
def read(folder):
    """The sentences of one file, as text."""
    return lambda name, content: [s.text for article in folder({name: content}) for s in article.sentences]
