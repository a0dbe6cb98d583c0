import json

import pytest

from tests.languages.builds import run
from tests.languages.node.programs import HERE, node
from tests.support.certificates import issue, tls_flags

NAME = "replicas.test"


def reached(server):
    addresses = {"grpc": server.address, "websocket": server.websocket_address, "metrics": server.metrics_address}
    return addresses | {"pid": server.process.pid}


@pytest.fixture
def named(serve, policies, tmp_path):
    """A server whose certificate has only a DNS name, which the tests resolve to loopback addresses."""
    issue(tmp_path, "server", valid_for=f"DNS:{NAME}")
    return serve(policies, *tls_flags(tmp_path))


def test_what_only_the_javascript_client_has(server, limited, named, policies, tmp_path):
    by_name = {kind: reached(named)[kind].replace("127.0.0.1", NAME) for kind in ("grpc", "websocket")}
    servers = {"server": reached(server), "limited": reached(limited), "named": by_name, "policies": str(policies)}
    servers["ca"] = (tmp_path / "server.pem").read_text(encoding="ascii")
    no_proxy = dict.fromkeys(("grpc_proxy", "https_proxy", "http_proxy"), "")
    report = run(node(), "--test", HERE / "client.test.mjs", env={"SERVERS": json.dumps(servers)} | no_proxy)
    assert "fail 0" in report and "pass 0" not in report
