import pytest

import playcall
from playcall.client.core.connection import Connection
from playcall.formats.spec import GameSpec
from playcall.v1.policy_service_pb2 import PlayRequest
from tests.client.policies import write_balancer, write_echo
from tests.support.policies import write_adder
from tests.support.servers import Server
from tests.support.wire import TRANSPORTS


@pytest.fixture(scope="session")
def client_policies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policies")
    write_adder(folder / "adder.onnx")
    write_adder(folder / "wide.onnx", size=1000)
    write_echo(folder / "echo.onnx")
    write_balancer(folder / "balancer.onnx")
    write_balancer(folder / "gambler.onnx", sample="true")
    write_balancer(folder / "importer.onnx", GameSpec("this:CartPole-v1"))
    return folder


@pytest.fixture(scope="session")
def server(client_policies):
    """Its messages hold only a few rows of "wide", so that calls have to be split."""
    with Server(client_policies, "--max-message-bytes", 30_000) as running:
        yield running


@pytest.fixture(scope="module", params=TRANSPORTS)
def transport(request):
    return request.param


@pytest.fixture
def address(server, transport):
    return server.address_for(transport)


@pytest.fixture
def client(address):
    with playcall.connect(address) as connected:
        yield connected


@pytest.fixture
def step_messages(monkeypatch):
    """The number of games in each step message that is sent."""
    sizes, next_message = [], Connection.next_message

    def counted(connection):
        message = next_message(connection)
        if isinstance(message, list) and (request := PlayRequest.FromString(b"".join(message))).HasField("step"):
            sizes.append(len(request.step.handles))
        return message

    monkeypatch.setattr(Connection, "next_message", counted)
    return sizes
