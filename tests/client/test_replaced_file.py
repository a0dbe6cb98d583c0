"""Memory that one file made never reaches another file that has the same version number."""

import pytest

import playcall
from tests.support.policies import write_adder
from tests.support.servers import Server
from tests.support.wire import wait_until


def test_act_gives_state_only_to_the_file_that_made_it(tmp_path):
    write_adder(tmp_path / "npc/1.onnx")
    with Server(tmp_path, "--watch-interval", 0.05) as server, playcall.connect(server.address) as client:
        state = client.act("npc", [[1, 1]]).state
        write_adder(tmp_path / "new", gain=10).replace(tmp_path / "npc/1.onnx")
        wait_until(lambda: client.act("npc", [[1, 1]]).action.tolist() == [[10, 10]])
        assert client.act("npc", [[1, 1]], state=state).action.tolist() == [[2, 2]]
        server.kill()
        server.start()
        with pytest.raises(playcall.VersionGone, match="another file"):
            client.act("npc", [[1, 1]], state=state)
        assert client.act("npc", [[1, 1]], state=state, episode_starts=[True]).action.tolist() == [[10, 10]]


def test_an_episode_is_not_replayed_on_another_file(tmp_path):
    write_adder(tmp_path / "npc/1.onnx")
    with Server(tmp_path) as server, playcall.connect(server.address) as client:
        agent, forgetful = client.agent("npc"), client.agent("npc", forget_if_gone=True)
        for each in (agent, forgetful):
            each.step([1, 1])
        server.kill()
        write_adder(tmp_path / "npc/1.onnx", gain=10)
        server.start()
        with pytest.raises(playcall.VersionGone, match="npc@1"):
            agent.step([1, 1])
        assert agent.step([1, 1], episode_start=True).action.tolist() == [10, 10]
        assert forgetful.step([1, 1]).action.tolist() == [10, 10]
