import pytest

from tests.server.engines import adder_engine
from tests.support.policies import write_adder, write_chooser, write_dawdler, write_recurrent
from tests.support.servers import Server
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


@pytest.fixture
def engine(policies):
    return adder_engine(policies)


@pytest.fixture(scope="session")
def grpc_stub(server):
    return connect(server)
