"""TLS and tokens. The shared tests of these need a client certificate, which Godot cannot give."""

import pytest

from tests.languages import test_group_access as shared
from tests.languages.conftest import TOKEN
from tests.languages.driver import GroupDriver
from tests.languages.godot.programs import driver
from tests.support.certificates import tls_flags


@pytest.fixture(scope="module")
def godot():
    # Godot's TLS library prints its own errors among the replies.
    replies = ["bash", "-o", "pipefail", "-c", '"$@" | grep --line-buffered "^{"', "bash"]
    started = GroupDriver([*replies, *driver()], "websocket")
    yield started
    assert started.stop() == 0


@pytest.fixture(scope="module")
def encrypted(serve, policies, keys, flags):
    return serve(policies, *tls_flags(keys), *flags[flags.index("--token-file") :])


@pytest.fixture
def authority(keys):
    return keys / "server.pem", "", ""


def test_agents_play_under_tls_with_a_token(godot, encrypted, authority):
    godot.open("adder", encrypted, pems=authority, token=TOKEN)
    assert [godot.step("orc", [1, 1]) for _ in range(2)] == [{"orc": [1, 1]}, {"orc": [2, 2]}]
    godot.close()


@pytest.mark.parametrize("token", ["", "open-barley"], ids=["missing", "wrong"])
def test_a_bad_token_is_refused_and_never_quoted(godot, encrypted, authority, token):
    shared.test_a_bad_token_is_refused_and_never_quoted(godot, encrypted, authority, token)


def test_a_server_that_is_not_trusted_is_refused(godot, encrypted, keys):
    error = shared.failure(godot, "adder", encrypted, pems=(keys / "stranger.pem", "", ""), token=TOKEN)
    assert error.reason == "UNAUTHENTICATED" and "certificate" in error.message


def test_a_server_that_wants_a_client_certificate_is_explained(godot, guarded, authority):
    error = shared.failure(godot, "adder", guarded, pems=authority, token=TOKEN, failover_timeout_ms=2000)
    assert "client's certificate" in error.message


def test_the_grpc_port_is_told_from_the_websocket_port(godot, server):
    error = shared.failure(godot, "adder", f"ws://{server.address}", failover_timeout_ms=1000)
    assert error.reason == "UNAVAILABLE" and "use the port of --websocket-listen" in error.message


@pytest.mark.parametrize("address", ["localhost:50052", "http://localhost", "ws://localhost:99999", "ws://me:secret@x"])
def test_an_address_of_another_form_is_refused_and_no_password_is_quoted(godot, address):
    error = shared.failure(godot, "adder", address)
    assert error.reason == "BAD_INPUT" and "ws://HOST:PORT" in error.message and "secret" not in error.message
