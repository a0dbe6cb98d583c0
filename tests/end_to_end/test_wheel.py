import json
import os
import subprocess
import sys
from importlib.metadata import Distribution

import pytest

from tests.support.processes import python
from tests.support.servers import Server


def test_the_wheel_trains_serves_and_plays_away_from_the_checkout(installed, tmp_path):
    env = os.environ | {"PYTHONPATH": str(installed)}

    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True)

    assert run(sys.executable, "-c", "import playcall_server as p; print(p.__file__)").startswith(str(installed))
    run(installed / "bin/trainer", "train", "cartpole-ppo", "--steps=1000", "--publish=policies")
    with Server(tmp_path / "policies", installed / "playcall_server/policies", env=env) as server:
        for name in ("cartpole-ppo", "cartpole-memory"):
            played = run(installed / "bin/playcall", "play", name, "--server", server.address, "--json")
            assert len(json.loads(played)["returns"]) == 10


def test_only_the_trainer_extra_brings_torch(installed):
    (wheel,) = Distribution.discover(name="playcall", path=[str(installed)])
    (torch,) = (requirement for requirement in wheel.requires if requirement.startswith("torch"))
    assert torch.endswith("extra == 'trainer'")


@pytest.mark.parametrize(
    ("package", "arguments", "missing", "extra"),
    [("playcall_trainer", ["recipes"], "torch", "trainer,server"), ("playcall_server", [], "onnxruntime", "server")],
)
def test_a_command_names_its_missing_extra(package, arguments, missing, extra):
    without = f"import sys; sys.modules['{missing}'] = None; from {package}.__main__ import main; main()"
    refusal = python("-c", without, *arguments, status=1).stderr
    assert refusal == f'error: {missing} is not installed; in a clone of Playcall, run: pip install ".[{extra}]"\n'
