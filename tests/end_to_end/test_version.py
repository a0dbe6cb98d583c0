import pkgutil
import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.release.surface import COMMANDS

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
