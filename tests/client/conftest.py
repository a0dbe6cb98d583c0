import math

import pytest

import playcall
import playcall_server
from playcall.client.core.connection import Connection
from playcall.formats.releases import Candidate, Release
from playcall.formats.spec import GameSpec
from playcall.v1.policy_service_pb2 import PlayRequest
from tests.client.policies import write_balancer, write_echo, write_picker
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
    write_adder(folder / "sampled.onnx", size=1, sample="true")
    write_adder(folder / "greedy.onnx", size=1, sample="false")
    write_adder(folder / "mixed/1.onnx", size=1)
    write_adder(folder / "mixed/2.onnx", size=1, sample="true")
    write_picker(folder / "npc/1.onnx", ["coin", "mine"])
    write_picker(folder / "npc/2.onnx", ["mine", "coin"], bounds=((-math.inf,), (math.inf,)))
    write_picker(folder / "wider/1.onnx", ["coin", "mine"])
    write_picker(folder / "wider/2.onnx", ["mine", "coin"], mines=4)
    for canary in ("mixed", "npc"):
        (folder / canary / "release.json").write_text(Release(1, Candidate(2, 0.5)).to_json())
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


@pytest.fixture(params=[*TRANSPORTS, "in-process"])
def any_client(request, server, client_policies):
    local = request.param == "in-process"
    with (
        playcall_server.load(client_policies) if local else playcall.connect(server.address_for(request.param)) as each
    ):
        yield each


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
