"""Finds the programs that `make test` fetches."""

import shutil
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / ".tools"


def tool(name):
    """The program's path. Without it the test is skipped, except in CI, where conftest.py fails a skip."""
    found = shutil.which(name, path=TOOLS / "bin") or shutil.which(name)
    if found is None:
        pytest.skip(f"{name} is neither in .tools nor on PATH; `make test` fetches it if a conda client is installed")
    return found
