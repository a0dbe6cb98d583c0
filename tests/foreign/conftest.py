import pytest

from tests.foreign.graphs import Bench


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)
