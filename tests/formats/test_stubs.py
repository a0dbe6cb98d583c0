"""The stubs, and the client, with the oldest Python and libraries that pyproject.toml allows."""

import json
import os
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from tests.support.checkout import ROOT
from tests.support.policies import write_adder
from tests.support.servers import Server
from tests.support.tools import tool


@pytest.fixture(scope="module")
def oldest_python():
    subprocess.run(["make", ".floors/installed", f"OLDEST_PYTHON={tool('python3.11')}"], cwd=ROOT, check=True)

    def run(*arguments):
        env = os.environ | {"PYTHONPATH": str(ROOT / "clients/python")}
        return subprocess.check_output([ROOT / ".floors/bin/python", *arguments], env=env, text=True)

    return run


def test_the_committed_stubs_match_the_protos(oldest_python, tmp_path):
    subprocess.run(["make", "stubs", f"STUBS={tmp_path}"], cwd=ROOT, check=True, capture_output=True)

    def stubs(folder):
        return {path.name: path.read_text() for path in (folder / "playcall/v1").glob("*_pb2*")}

    assert stubs(tmp_path)
    assert stubs(ROOT / "clients/python") == stubs(tmp_path), "run `make stubs`"


def test_the_client_plays_at_its_floors(oldest_python, tmp_path):
    requirements = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    floors = {each.name: Version(floor.version) for each in requirements for floor in each.specifier}
    versions = "import importlib.metadata, sys; print(*map(importlib.metadata.version, sys.argv[1:]))"
    assert list(map(Version, oldest_python("-c", versions, *floors).split())) == list(floors.values())

    with Server(write_adder(tmp_path / "adder.onnx")) as server:
        program = Path(__file__).with_name("floors_program.py")
        assert oldest_python(program, server.address, server.websocket_address) == "played\n" * 2
        described = oldest_python("-m", "playcall", "describe", "adder", "--server", server.address, "--json")
    assert json.loads(described)["spec"]["actions"][0]["shape"] == [2]
    assert "Usage" in oldest_python("-m", "playcall", "--help")
