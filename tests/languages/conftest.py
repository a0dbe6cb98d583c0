from contextlib import ExitStack

import pytest

import playcall
from tests.languages import builds
from tests.languages.agents_driver import AgentsDriver, as_json, as_numbers
from tests.support.policies import write_adder, write_chooser, write_recurrent
from tests.support.servers import Server


@pytest.fixture(params=["node", "cpp"])
def language(request):
    """The languages that have `Agents`. The group's tests have their own list."""
    return request.param


@pytest.fixture
def new_agents(language):
    """Starts clients of one language, which must all exit cleanly after the test."""
    command, drivers = builds.programs(language).agents_driver(), []

    def start():
        drivers.append(AgentsDriver(command, as_json if language == "node" else as_numbers))
        return drivers[-1]

    yield start
    assert [driver.stop() for driver in drivers] == [0] * len(drivers)


@pytest.fixture
def agents(new_agents):
    return new_agents()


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


@pytest.fixture(scope="session")
def bundled():
    with Server() as server:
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
