from contextlib import ExitStack

import pytest

import playcall_server
from tests.languages import builds
from tests.languages.driver import AgentsDriver, GroupDriver
from tests.languages.miner import write_miner
from tests.languages.scout import write_scout
from tests.support.certificates import tls_flags
from tests.support.policies import write_adder, write_chooser, write_recurrent
from tests.support.servers import Server

TOKEN = "open-sesame"
SMALL_MESSAGES = ("--max-message-bytes", 2048)


def pytest_configure(config):
    config.addinivalue_line("markers", "in_process: a test of the group that also runs with no server")
    config.addinivalue_line("markers", "with_load: a test of the group that also runs on playcall_server.load alone")
    config.addinivalue_line("markers", "local_only: a test of the group that runs only with no server")


def pytest_generate_tests(metafunc):
    """A test of the group runs for every client, and any other for the languages that have `Agents` to compare."""
    if {"group", "new_group"} & set(metafunc.fixturenames):
        marks, clients = {mark.name for mark in metafunc.definition.iter_markers()}, builds.clients()
        if "pems" in metafunc.fixturenames:
            clients = [each for each in clients if getattr(builds.programs(each[0]), "CLIENT_CERTIFICATES", True)]
        chosen = [] if "local_only" in marks else [client for client in clients if client[1] != "local"]
        if marks & {"in_process", "local_only"}:
            chosen += [client for client in clients if client[1] == "local"]
        if marks & {"in_process", "local_only", "with_load"}:
            chosen.append(("python", "in-process"))
        metafunc.parametrize(("language", "transport"), chosen)
    elif "language" in metafunc.fixturenames:
        metafunc.parametrize("language", ["node", "cpp"])


@pytest.fixture(scope="session")
def idle_drivers():
    """Starting a driver costs more than most tests do, so one serves many. Each must exit cleanly in the end."""
    drivers = {}
    yield drivers
    assert {client: driver.stop() for client, driver in drivers.items()} == dict.fromkeys(drivers, 0)


@pytest.fixture
def group(language, transport, idle_drivers, policies):
    driver = idle_drivers.pop((language, transport), None)
    driver = driver or GroupDriver(builds.driver(language, transport, policies), transport)
    yield driver
    driver.reset()
    idle_drivers[language, transport] = driver


@pytest.fixture
def start_driver(policies):
    """Starts drivers for this test alone, which inherit its environment and standard error. Each must exit cleanly."""
    drivers = []

    def start(kind, language, transport="grpc"):
        drivers.append(kind(builds.driver(language, transport, policies), transport))
        return drivers[-1]

    yield start
    assert [driver.stop() for driver in drivers] == [0] * len(drivers)


@pytest.fixture
def new_group(start_driver, language, transport):
    return lambda: start_driver(GroupDriver, language, transport)


@pytest.fixture
def new_agents(start_driver, language):
    return lambda: start_driver(AgentsDriver, language)


@pytest.fixture
def agents(new_agents):
    return new_agents()


@pytest.fixture(scope="session")
def policies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policies")
    write_adder(folder / "adder.onnx")
    write_adder(folder / "timed.onnx")
    write_adder(folder / "wide.onnx", size=2000)
    write_chooser(folder / "chooser.onnx")
    write_miner(folder / "miner/2.onnx", reordered=True)
    write_recurrent(folder / "recurrent.onnx")
    write_scout(folder / "scout.onnx")
    return folder


@pytest.fixture(scope="session")
def server(policies):
    with Server(policies) as server:
        yield server


@pytest.fixture
def pems(keys):
    return tuple(keys / name for name in ("server.pem", "client.pem", "client.key"))


@pytest.fixture(scope="session")
def flags(keys):
    (keys / "token").write_text(TOKEN)
    return [*tls_flags(keys, mutual=True), "--token-file", keys / "token"]


@pytest.fixture(scope="session")
def guarded(policies, flags):
    with Server(policies, *flags) as server:
        yield server


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    return tmp_path_factory.mktemp("recorded")


@pytest.fixture(scope="session")
def limited(policies, recorded):
    """A second replica, which takes only small messages, and records."""
    with Server(policies, *SMALL_MESSAGES, "--record", recorded) as server:
        yield server


@pytest.fixture
def new_server(policies):
    """Starts servers that a test may stop. Their grace period outlasts it, so one exits only if its games leave."""
    with ExitStack() as servers:
        yield lambda *flags: servers.enter_context(Server(policies, "--grace-period", 3600, *flags))


@pytest.fixture
def client(policies):
    """The policies in this process, where no fault can reach them."""
    with playcall_server.load(policies) as client:
        yield client
