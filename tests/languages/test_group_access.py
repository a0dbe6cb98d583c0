import socket
from types import SimpleNamespace

import pytest

from tests.languages.conftest import TOKEN
from tests.languages.driver import DriverError
from tests.support.servers import Server


@pytest.fixture(scope="module")
def unencrypted(serve, policies, flags):
    return serve(policies, *flags[flags.index("--token-file") :])


@pytest.fixture
def listener():
    """Never accepts, so any connection to it is still waiting when the test looks."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        yield SimpleNamespace(address=address, websocket_address=f"ws://{address}", accept=listener.accept)


def failure(group, *arguments, **options):
    """Why an agent cannot play. A client may say so as the group opens, or in its first poll."""
    try:
        group.open(*arguments, **options)
    except DriverError as error:
        return error
    group.submit("orc", [1, 1])
    error = group.poll().errors["orc"]
    assert "orc" in error.message
    group.close()
    return error


def test_agents_play_under_mutual_tls_with_a_token(group, guarded, pems):
    group.open("adder", guarded, pems=pems, token=TOKEN)
    assert group.describe()["name"] == "adder"
    for total in (1, 2):
        assert group.step("orc", [1, 1]) == {"orc": [total, total]}


@pytest.mark.parametrize("token", ["", "open-barley"], ids=["missing", "wrong"])
def test_a_bad_token_is_refused_and_never_quoted(group, guarded, pems, token):
    error = failure(group, "adder", guarded, pems=pems, token=token)
    assert error.reason == "UNAUTHENTICATED"
    assert "token" in error.message and "barley" not in error.message


def test_a_token_that_would_pass_loopback_unencrypted_is_refused_before_any_connection(group, listener):
    # 0.0.0.0 is not a loopback address, though it leads to this machine.
    remote = group.address(listener).replace("127.0.0.1", "0.0.0.0")
    with pytest.raises(DriverError, match=r"BAD_INPUT: .*(?i:allow_?plaintext_?token)") as refusal:
        group.open("adder", listener, remote, token=TOKEN, hang_timeout_ms=1000)
    assert remote.removeprefix("ws://") in refusal.value.message and TOKEN not in refusal.value.message
    with pytest.raises(BlockingIOError):
        listener.accept()


@pytest.mark.parametrize(("host", "allowed"), [("127.0.0.1", False), ("localhost", False), ("0.0.0.0", True)])
def test_a_token_goes_unencrypted_to_loopback_or_where_allowed(group, unencrypted, host, allowed):
    group.open(
        "adder", group.address(unencrypted).replace("127.0.0.1", host), token=TOKEN, allow_plaintext_token=allowed
    )
    assert group.step("orc", [1, 1]) == {"orc": [1, 1]}


def test_an_unencrypted_token_for_loopback_goes_through_no_proxy(new_group, unencrypted, listener, monkeypatch):
    for name in ("grpc_proxy", "https_proxy", "http_proxy"):
        monkeypatch.setenv(name, f"http://{listener.address}")
    for name in ("no_grpc_proxy", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    group = new_group()
    group.open("adder", unencrypted, token=TOKEN, hang_timeout_ms=20_000, failover_timeout_ms=20_000)
    assert group.step("orc", [1, 1]) == {"orc": [1, 1]}
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_a_server_that_is_not_trusted_is_refused(group, guarded, keys, pems):
    pems = (keys / "stranger.pem", *pems[1:])
    error = failure(group, "adder", guarded, pems=pems, token=TOKEN, failover_timeout_ms=1000)
    assert error.reason in {"UNAUTHENTICATED", "UNAVAILABLE"}
    assert "certificate" in error.message.lower()


@pytest.mark.with_load
def test_an_unknown_policy_is_named(group, server):
    error = failure(group, "chess", server)
    assert error.reason == "UNKNOWN_POLICY" and "chess" in error.message


def test_an_absent_server_is_named(group):
    absent = Server()
    error = failure(group, "adder", absent, failover_timeout_ms=300)
    assert error.reason == "UNAVAILABLE" and group.address(absent).split("//")[-1] in error.message
