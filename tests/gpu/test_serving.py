import json
import subprocess
import sys

import pytest

from tests.support.servers import Server

pytestmark = pytest.mark.gpu


def returns(server, policy, episodes):
    command = [sys.executable, "-m", "playcall", "play", policy, "--server", server.address, "--json"]
    played = subprocess.run([*command, "--episodes", str(episodes), "--seed", "0"], capture_output=True, text=True)
    assert played.returncode == 0, played.stderr
    return json.loads(played.stdout)["returns"]


@pytest.mark.parametrize(("device", "policy", "episodes"), [("auto", "cartpole-memory", 10), ("cuda", "pong", 2)])
def test_whole_games_end_as_they_do_on_the_cpu(device, policy, episodes):
    with Server("--device", device) as gpu, Server("--device", "cpu") as cpu:
        assert f"serving {policy}@1 on cuda" in gpu.log()
        assert returns(gpu, policy, episodes) == returns(cpu, policy, episodes)
