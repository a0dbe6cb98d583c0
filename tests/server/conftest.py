import subprocess

import pytest

from tests.support.policies import write_adder, write_chooser, write_dawdler, write_recurrent
from tests.support.servers import Server
from tests.support.tools import tool
from tests.support.wire import TRANSPORTS, connect


@pytest.fixture(scope="session")
def policies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policies")
    write_adder(folder / "adder.onnx")
    write_adder(folder / "wide.onnx", size=100_000)
    write_chooser(folder / "chooser.onnx")
    write_dawdler(folder / "dawdler.onnx")
    write_recurrent(folder / "recurrent.onnx")
    write_adder(folder / "tiers/2.onnx")
    write_adder(folder / "tiers/10.onnx", gain=10)
    write_adder(folder / "tiers/11.onnx", size=3)
    (folder / "tiers/12.onnx").write_bytes((folder / "tiers/10.onnx").read_bytes()[:100])
    write_adder(folder / "..data/1.onnx")
    return folder


@pytest.fixture(scope="session")
def server(policies):
    with Server(policies) as running:
        yield running
        assert "Traceback" not in running.log()


@pytest.fixture(scope="session", params=TRANSPORTS)
def transport(request):
    return request.param


@pytest.fixture(scope="session")
def stub(server, transport):
    return connect(server, transport)


@pytest.fixture(scope="session")
def grpc_stub(server):
    return connect(server)


@pytest.fixture(scope="session")
def keys(tmp_path_factory):
    """NAME.pem and NAME.key for the self-signed "server", "client" and "stranger", and the encrypted locked.key."""
    folder = tmp_path_factory.mktemp("keys")
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -addext subjectAltName=IP:127.0.0.1"
    commands = [
        f"{make} -subj /CN={name} -out {name}.pem -keyout {name}.key" for name in ("server", "client", "stranger")
    ]
    for command in [*commands, "pkey -in server.key -aes128 -passout pass:hidden -out locked.key"]:
        subprocess.run([tool("openssl"), *command.split()], cwd=folder, check=True, capture_output=True)
    return folder
