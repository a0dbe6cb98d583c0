import pkgutil
import re
import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.support.servers import Server
from tests.support.wire import wait_until

COMMANDS = {"playcall": "playcall.cli", "playcall-server": "playcall_server.cli", "trainer": "playcall_trainer.cli"}
VERSION = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]["version"]


def invoke(command, *arguments, **options):
    return CliRunner().invoke(pkgutil.resolve_name(f"{COMMANDS[command]}:app"), arguments, **options)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_prints_its_version(command):
    result = invoke(command, "--version")
    assert (result.exit_code, result.stdout) == (0, f"Playcall {VERSION}\n")


def test_a_variable_named_playcall_version_is_not_that_flag():
    result = invoke("playcall-server", "--grace-period=-1", env={"PLAYCALL_VERSION": "1"})
    assert "--grace-period must be" in str(result.exception)


def test_the_log_line_that_scripts_wait_for_keeps_its_form():
    with Server() as server:
        wait_until(lambda: "listening on" in server.log())
        (found,) = re.findall(r"listening on (\S+), .*metrics at (\S+)$", server.log(), re.MULTILINE)
    assert found == (server.address, f"http://{server.metrics_address}/metrics")
