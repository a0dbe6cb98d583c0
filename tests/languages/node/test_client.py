import json

import pytest

from tests.languages.builds import run
from tests.languages.node.programs import HERE, node
from tests.support.servers import Server
from tests.support.tools import tool

NAME = "replicas.test"


def reached(server):
    addresses = {"grpc": server.address, "websocket": server.websocket_address, "metrics": server.metrics_address}
    return addresses | {"pid": server.process.pid}


@pytest.fixture
def named(policies, tmp_path):
    """A server whose certificate has only a DNS name, which the tests resolve to loopback addresses."""
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key"]
    names = ["-subj", f"/CN={NAME}", "-addext", f"subjectAltName=DNS:{NAME}"]
    run(tool("openssl"), "req", "-x509", *key, *names, "-out", "cert", cwd=tmp_path)
    with Server(policies, "--tls-cert", tmp_path / "cert", "--tls-key", tmp_path / "key", websocket=True) as server:
        yield server


def test_what_only_the_javascript_client_has(server, limited, named, tmp_path):
    by_name = {kind: reached(named)[kind].replace("127.0.0.1", NAME) for kind in ("grpc", "websocket")}
    servers = {"server": reached(server), "limited": reached(limited), "named": by_name}
    servers["ca"] = (tmp_path / "cert").read_text(encoding="ascii")
    no_proxy = dict.fromkeys(("grpc_proxy", "https_proxy", "http_proxy"), "")
    report = run(node(), "--test", HERE / "client.test.mjs", env={"SERVERS": json.dumps(servers)} | no_proxy)
    assert "fail 0" in report and "pass 0" not in report
