"""Who may read the metrics port."""

import asyncio
from http.client import HTTPConnection

import pytest

from playcall_server.monitoring.http import MonitoringServer
from playcall_server.transport.address import Address
from playcall_server.transport.security import Security


def get(server, path, host):
    connection = HTTPConnection(server.metrics_address)
    connection.request("GET", path, headers={"Host": host})
    with connection.getresponse() as reply:
        return reply.status, reply.read().decode()


@pytest.mark.parametrize("path", ["/", "/metrics", "/readyz"])
def test_a_loopback_port_answers_only_under_a_loopback_name(server, path):
    for host in ("localhost", "LocalHost:9464", "localhost.:1", "127.0.0.1", "127.8.0.1:80", "[::1]", "[::1]:9464"):
        assert get(server, path, host)[0] == 200, host
    foreign = (
        "rebound.example:9464",
        "localhost.example",
        "127.0.0.1.example",
        "a.example@localhost",
        "10.0.0.1",
        "[",
        "",
    )
    for host in foreign:
        status, text = get(server, path, host)
        assert status == 403 and "localhost" in text and "adder" not in text, host


@pytest.mark.parametrize(
    ("access", "caller", "host", "token", "shown"),
    [
        ({}, "127.0.0.1", "localhost:9464", "", True),
        ({}, "::ffff:127.0.0.1", "localhost:9464", "", True),
        ({}, "127.0.0.1", "rebound.example", "", False),
        ({}, "192.0.2.1", "localhost", "", False),
        ({"allow_anonymous": True}, "192.0.2.1", "pod", "", True),
        ({"allow_anonymous": True, "token_file": "tokens"}, "192.0.2.1", "pod", "wrong", False),
        ({"token_file": "tokens"}, "192.0.2.1", "pod", "right", True),
    ],
)
def test_beyond_loopback_the_status_page_is_for_those_who_may_play(tmp_path, access, caller, host, token, shown):
    (tmp_path / "tokens").write_text("right")
    security = Security(**{name: tmp_path / value if value == "tokens" else value for name, value in access.items()})

    class Public(MonitoringServer):
        """Is bound to loopback, but believes that it is not, and that `caller` calls."""

        def get_request(self):
            return super().get_request()[0], (caller, 1)

    async def make():
        return Public(Address("127.0.0.1", 0), security, lambda: "", lambda _: b"callers and paths")

    with asyncio.run(make()) as monitoring:
        connection = HTTPConnection(str(monitoring.address))
        monitoring.on_loopback = False
        statuses = []
        for path in ("/", "/metrics", "/readyz"):
            connection.request("GET", path, headers={"Host": host, "Authorization": f"Bearer {token}"})
            monitoring.handle_request()
            with connection.getresponse() as reply:
                statuses.append(reply.status)
    assert statuses == [200 if shown else 403, 200, 200]
