from contextlib import ExitStack

import pytest

import playcall
from tests.languages import builds
from tests.languages.puppets import Puppet, as_json, as_numbers
from tests.support.policies import write_adder, write_chooser, write_recurrent
from tests.support.servers import Server
from tests.support.tools import tool


@pytest.fixture(scope="session")
def node():
    """The program, with the client built."""
    builds.build_node()
    return tool("node")


@pytest.fixture(scope="session")
def cpp_build():
    return builds.build_cpp()


@pytest.fixture(params=["node", "cpp"])
def language(request):
    return request.param


@pytest.fixture
def new_puppet(language, request):
    """Starts clients of one language, which must all exit cleanly after the test."""
    if language == "node":
        command, write_call = [request.getfixturevalue("node"), builds.HERE / "puppet.mjs"], as_json
    else:
        command, write_call = [request.getfixturevalue("cpp_build") / "puppet"], as_numbers
    puppets = []

    def start():
        puppets.append(Puppet(command, write_call))
        return puppets[-1]

    yield start
    assert [puppet.stop() for puppet in puppets] == [0] * len(puppets)


@pytest.fixture
def puppet(new_puppet):
    return new_puppet()


@pytest.fixture(scope="session")
def policies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policies")
    write_adder(folder / "adder.onnx")
    write_chooser(folder / "chooser.onnx")
    write_recurrent(folder / "recurrent.onnx")
    return folder


@pytest.fixture(scope="session")
def server(policies):
    with Server(policies) as server:
        yield server


@pytest.fixture
def new_server(policies):
    """Starts servers that a test may stop. Their grace period outlasts it, so one exits only if its games leave."""
    with ExitStack() as servers:
        yield lambda *flags: servers.enter_context(Server(policies, "--grace-period", 3600, *flags))


@pytest.fixture
def client(server):
    """The Python client, on a server that no test disturbs."""
    with playcall.connect(server.address) as client:
        yield client
