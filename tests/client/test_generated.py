import pytest

from clients.python.generate import FILES, PACKAGE, blocking_source


@pytest.mark.parametrize("name", FILES)
def test_the_blocking_client_is_what_the_asyncio_one_generates(name):
    assert (PACKAGE / "client" / name).read_text() == blocking_source(name), "run `make blocking`"
