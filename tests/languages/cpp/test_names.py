"""DNS names, answered by hosts.cc."""

import os

import pytest

from tests.languages.cpp.programs import build, driver
from tests.languages.driver import DriverError, GroupDriver
from tests.support.servers import Server
from tests.support.wire import wait_until


@pytest.fixture
def publish(tmp_path):
    """Gives the name these records. Until the first call, a lookup blocks."""

    def publish(*addresses):
        (tmp_path / "draft").write_text(" ".join(address.partition(":")[0] for address in addresses))
        (tmp_path / "draft").replace(tmp_path / "records")

    return publish


@pytest.fixture
def npcs(tmp_path, publish):
    no_proxies = [f"--unset={name}" for name in os.environ if name.endswith("_proxy")]
    settings = [f"LD_PRELOAD={build() / 'libhosts.so'}", f"REPLICAS={tmp_path / 'records'}"]
    group = GroupDriver(["env", *no_proxies, *settings, *driver()], "grpc")
    yield group
    publish()
    assert group.stop() == 0


def named(server):
    return server.address.replace("127.0.0.1", "replicas.test")


def test_polls_return_while_a_lookup_blocks_and_a_new_record_takes_half(npcs, publish, server, policies):
    npcs.open("recurrent", named(server))
    for key in range(10):
        npcs.submit(key, [1, 2, 3, 4])
    assert [npcs.actions(timeout_ms) for timeout_ms in (0, 20, 20)] == [{}, {}, {}]
    publish(server.address)
    assert len(npcs.actions()) == 10

    newcomer = Server(policies)
    newcomer.address = server.address.replace("127.0.0.1", "127.0.0.2")
    with newcomer:
        publish(server.address, newcomer.address)
        wait_until(lambda: newcomer.metric("playcall_open_games") == 5)


@pytest.mark.parametrize("host", ["replicas.test", "localhost.replicas.test", "127.0.0.1.replicas.test"])
def test_a_name_is_not_trusted_with_an_unencrypted_token(npcs, server, host):
    with pytest.raises(DriverError, match="allow_plaintext_token"):
        npcs.open("adder", server.address.replace("127.0.0.1", host), token="secret")


def test_a_name_that_does_not_resolve_is_named(npcs, publish, server):
    publish()
    npcs.open("adder", named(server), failover_timeout_ms=300)
    npcs.submit("orc", [1, 1])
    assert f"{named(server)}: the name did not resolve" in npcs.poll().errors["orc"].message
