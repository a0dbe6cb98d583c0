import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

import playcall
import playcall_server
from tests.support.policies import write_adder
from tests.support.wire import wait_until


@pytest.fixture(scope="module")
def local(policies):
    with playcall_server.load(policies) as client:
        yield client


def test_a_game_moves_from_grpc_to_websocket_to_in_process_and_back_with_no_differing_action(server, local):
    random = np.random.default_rng(0)
    script = [(random.normal(size=(5, 4)), random.normal(size=5), random.random(5) < 0.1) for _ in range(80)]

    def play(client, steps, **options):
        with client.agents("recurrent", 5, **options) as agents:
            return [agents.step(*step).action.tolist() for step in steps], agents.snapshot()

    with playcall.connect(server.address) as grpc, playcall.connect(server.websocket_address) as websocket:
        expected, last = play(grpc, script, sample=True, seed=3)
        moved, saved = play(grpc, script[:20], sample=True, seed=3)
        for start, client in ((20, websocket), (40, local), (60, grpc)):
            actions, saved = play(client, script[start : start + 20], snapshot=saved)
            moved += actions
    assert (moved, saved) == (expected, last)
    assert play(local, script, sample=True, seed=3) == (expected, last)


def test_it_takes_what_the_server_takes_and_opens_no_port(policies):
    def ports():
        return {socket.laddr for socket in psutil.Process().net_connections()}

    before, threads = ports(), set(threading.enumerate())
    with playcall_server.load(policies / "adder.onnx", f"other={policies / 'chooser.onnx'}") as client:
        assert [policy.name for policy in client.policies()] == ["adder", "other"]
        agent = client.agent("adder")
        assert agent.step([1, 2]).action.tolist() == [1, 2]
        assert ports() <= before
    assert set(threading.enumerate()) <= threads
    with pytest.raises(playcall.Unavailable, match="has been closed"):
        agent.step([1, 2])
    agent.close()


def test_mistakes_are_explained(policies, tmp_path):
    (tmp_path / "text.onnx").write_text("hello")
    with pytest.raises(playcall.BadInput, match=r"text\.onnx: it is not an ONNX model"):
        playcall_server.load(tmp_path / "text.onnx")
    with pytest.raises(playcall.BadInput, match="does not exist"):
        playcall_server.load(tmp_path / "absent.onnx")
    with pytest.raises(playcall.BadInput, match="`device` is"):
        playcall_server.load(policies, device="gpu")


def test_decisions_outlive_later_steps_and_a_bad_step_advances_nothing(local):
    with local.agents("adder", 3) as agents:
        first = agents.step(np.ones((3, 2)), outputs=["value"])
        with pytest.raises(playcall.BadInput, match="NaN") as caught:
            agents.step([[1, 1], [np.nan, 1]], rows=[0, 2])
        assert caught.value.rows == (2,)
        assert agents.step(np.ones((3, 2)), outputs=["value"]).action.tolist() == [[2, 2]] * 3
        assert (first.action.tolist(), first.outputs["value"].tolist()) == ([[1, 1]] * 3, [2] * 3)
    with pytest.raises(playcall.UnknownHandle, match="has been closed"):
        agents.step(np.ones((3, 2)))


def test_act_carries_state_and_loads_a_pinned_version(local):
    first = local.act("tiers@2", [[1, 1]])
    assert local.act("tiers@2", [[1, 2]], state=first.state).action.tolist() == [[2, 3]]
    assert (first.action.tolist(), local.act("tiers", [[1, 1]]).action.tolist()) == ([[1, 1]], [[10, 10]])


def test_a_group_is_one_batch_in_which_a_bad_observation_fails_alone(local):
    with local.group("adder") as group:
        for key, seen in (("a", 1), ("b", np.inf), ("c", 3)):
            group.submit(key, [seen, 0])
        assert {key: decision.action[0] for key, decision in group.poll(0).items()} == {"a": 1, "c": 3}
        assert list(group.errors) == ["b"]


def test_threads_share_it_even_under_a_running_event_loop(local, policies):
    def play(seen):
        with local.agent("adder") as agent:
            return [agent.step([seen, 0]).action[0] for _ in range(200)][-1]

    async def load():
        with playcall_server.load(policies / "adder.onnx") as client:
            return client.describe("adder").version

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(play, range(8))) == [200 * seen for seen in range(8)]
    assert asyncio.run(load()) == 1


def test_a_new_version_is_played_from_the_next_episode_and_a_lost_one_is_reported(tmp_path):
    write_adder(tmp_path / "adder/1.onnx")
    with playcall_server.load(tmp_path) as client, client.agent("adder") as agent:
        agent.step([1, 1])
        saved = agent.snapshot()
        write_adder(tmp_path / "adder/2.onnx", gain=10)
        wait_until(lambda: client.describe("adder").version == 2)
        assert [agent.step([1, 1], episode_start=start).action[0] for start in (False, True)] == [2, 10]
    (tmp_path / "adder/1.onnx").unlink()
    with playcall_server.load(tmp_path) as client:
        with pytest.raises(playcall.VersionGone):
            client.agent("adder", snapshot=saved)
        assert client.agent("adder", snapshot=saved, forget_if_gone=True).step([1, 1]).action[0] == 10
