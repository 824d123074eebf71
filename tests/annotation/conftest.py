import pytest

from tests.annotation.desk import Desk


@pytest.fixture
def desk(tmp_path, retriever):
    return Desk(tmp_path, retriever)
