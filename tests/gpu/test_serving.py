import json

import pytest

from tests.support.processes import python
from tests.support.servers import Server

pytestmark = pytest.mark.gpu


def returns(server, policy, episodes):
    command = "-m", "playcall", "play", policy, "--server", server.address, "--json"
    played = python(*command, "--episodes", episodes, "--seed", 0)
    return json.loads(played.stdout)["returns"]


@pytest.mark.parametrize(("device", "policy", "episodes"), [("auto", "cartpole-memory", 10), ("cuda", "pong", 2)])
def test_whole_games_end_as_they_do_on_the_cpu(device, policy, episodes):
    with Server("--device", device) as gpu, Server("--device", "cpu") as cpu:
        assert f"serving {policy}@1 on cuda" in gpu.log()
        assert returns(gpu, policy, episodes) == returns(cpu, policy, episodes)
