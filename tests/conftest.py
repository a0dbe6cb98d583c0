import gc
import json
import os
from contextlib import ExitStack

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from tests.support.certificates import issue
from tests.support.servers import Server

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["SDL_AUDIODRIVER"] = "dummy"

SLOW_FOLDERS = "tests/client", "tests/end_to_end", "tests/languages", "tests/stored", "tests/trainer"

# With torch loaded, frequent collections take much of the time of an export.
gc.set_threshold(50_000, 10, 10)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def keys(tmp_path_factory):
    """NAME.pem and NAME.key for the self-signed "server", "client" and "stranger"."""
    folder = tmp_path_factory.mktemp("keys")
    for name in ("server", "client", "stranger"):
        issue(folder, name)
    return folder


@pytest.fixture(scope="session")
def bundled():
    with Server() as server:
        yield server


@pytest.fixture(scope="module")
def serve():
    """Starts servers that last for the rest of the module's tests. None may log a traceback."""
    servers = []
    with ExitStack() as stack:

        def start(*arguments, **options):
            servers.append(stack.enter_context(Server(*arguments, **options)))
            return servers[-1]

        yield start
        assert all("Traceback" not in server.log() for server in servers)


@pytest.fixture
def command(server):
    """Runs `playcall` against the nearest `server` fixture."""
    from playcall.cli import app  # Only once the variables above are set.

    def invoke(*arguments):
        result = CliRunner().invoke(app, [*map(str, arguments), "--server", server.address], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.stdout

    return invoke


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share servers, so they run in one process. One language's tests also share a build."""
    for item in items:
        folder = item.path.parent
        if folder.parent.name == "languages":
            group = folder.name
        elif folder.name == "languages" and "language" in item.fixturenames:
            group = item.callspec.params["language"]
        else:
            group = f"{folder.name}.{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))
    # The slow folders go first, so that no core is left idle at the end.
    items.sort(key=lambda item: not item.nodeid.startswith(SLOW_FOLDERS))


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skip is a failure, or a missing tool could hide a broken feature for good."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report
