"""Saved games of every format version resume on a compiled policy."""

import pytest

from playcall import Snapshot
from playcall_server.repository.sources import BUNDLED
from tests.languages.driver import GroupDriver
from tests.languages.godot.programs import local_driver
from tests.stored.test_served_files import ACTIONS, OBSERVATIONS
from tests.support.checkout import STORED


@pytest.fixture(scope="module")
def godot(policies):
    files = {"cartpole-memory": BUNDLED / "cartpole-memory.onnx", "adder": policies / "adder.onnx"}
    # With this transport the harness passes an address on as it is, and the driver takes "NAME.onnx" as local.
    started = GroupDriver(local_driver(files), "websocket")
    yield started
    assert started.stop() == 0


def test_a_memory_that_a_released_server_saved_gives_the_same_actions(godot):
    godot.open("cartpole-memory", "cartpole-memory.onnx")
    first, *later = OBSERVATIONS[5:].tolist()
    actions = [godot.step("pole", first, 1, snapshot=STORED / "saved-game-1/cartpole.json")]
    actions += [godot.step("pole", observation, 1) for observation in later]
    godot.close()
    assert actions == [{"pole": [action]} for action in ACTIONS[5:]]


@pytest.mark.parametrize("version", [1, 2])
def test_a_saved_game_keeps_its_seed_step_number_and_sampling(godot, client, version):
    saved = STORED / f"saved-game-{version}/adder.json"
    godot.open("adder", "adder.onnx")
    with client.agent("adder", snapshot=Snapshot.load(saved)) as agent:
        assert godot.step("orc", [1, 2], snapshot=saved) == {"orc": agent.step([1, 2]).action.tolist()}
    godot.close()
