import pytest

from attacks.constructed.claims import options
from attacks.constructed.pool import Pool
from attacks.constructed.templates import TEMPLATES
from data.index.retrieval import Retriever
from data.index.search import Search, build_search


@pytest.fixture
def pool_of(wiki, tmp_path):
    """A pool from Markdown. Unless told otherwise, it takes every fact as confirmed."""

    def make(text, entails=lambda premise, statement: True):
        corpus = wiki(text)
        build_search(corpus, tmp_path / "search")
        return Pool(corpus, Retriever(corpus, Search(tmp_path / "search")), entails)

    return make


@pytest.fixture(scope="session")
def every_claim():
    """All that the templates can make of a pool: each claim's text, with the first letter of its label."""

    def claims(pool, templates=None):
        return {
            text: label[0]
            for template in templates or sum(TEMPLATES.values(), ())
            for facts in pool.by_page(template.source)
            for fact in facts
            for label, texts in options(template, fact).items()
            for text in texts
        }

    return claims
