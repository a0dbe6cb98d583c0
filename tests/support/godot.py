"""Finds Godot 4, and makes projects for it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.tools import TOOLS

ADDON = Path(__file__).parents[2] / "clients/godot/addons/playcall"


def godot():
    """The program's path. Without it the test is skipped, except in CI, where conftest.py fails a skip."""
    if named := os.environ.get("GODOT"):
        assert shutil.which(named), f"GODOT is {named}, which is not a program"
        return shutil.which(named)
    found = shutil.which("godot", path=TOOLS / "bin") or shutil.which("godot")
    if found is None:
        pytest.skip("Godot 4 is not in $GODOT, in .tools or on PATH; on Debian, `make tools` fetches it")
    return found


def headless(project, *arguments):
    """The command that runs a project with no window. Its output is only what the project prints."""
    return [godot(), "--headless", "--no-header", "--path", str(project), *map(str, arguments)]


def import_project(project):
    """Lists the project's `class_name`s, without which no script can use them."""
    done = subprocess.run(headless(project, "--import"), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
