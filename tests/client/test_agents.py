from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import playcall
from playcall.client.blocking import driver
from tests.client.replicas import frozen
from tests.support.processes import python
from tests.support.servers import Server, free_address


def test_a_game_remembers_until_an_episode_starts(client):
    with client.agent("adder") as agent:
        assert agent.step([1, 2]).action.tolist() == [1, 2]
        decision = agent.step(np.array([1.0, 2.0]), reward=10, outputs=["value"])
        assert (decision.action.tolist(), decision.outputs, decision.version) == ([12, 14], {"value": 26.0}, 1)
        assert agent.step((5, 5), reward=10, episode_start=True, final_observation=[0, 0]).action.tolist() == [5, 5]


def test_nested_observations_give_actions_as_a_game_takes_them(client):
    with client.agent("echo") as agent:
        action = agent.step({"pose": ([0.5, 1], [1, 2, 3]), "word": 3}).action
    assert action["move"].tolist() == [0.5, 1] and action["move"].flags.writeable
    assert type(action["say"]) is int and action["say"] == 3


@pytest.mark.parametrize(
    ("observation", "complaint"),
    [
        ({"pose": ([0, 1], [1, 2, 3])}, r"has the members \['pose.0', 'pose.1'\].*'word'"),
        ({"pose": ([0, 1], [1, 2, 3]), "word": 1, "more": 1}, "'more'"),
        (np.zeros(3), "is one array"),
        ({"pose": ([0, 1, 2], [1, 2, 3]), "word": 1}, r'"pose.0" has shape \[3\], but policy "echo" takes \[2\]'),
        ({"pose": ([0, 1], [1, 2, 300]), "word": 1}, "holds 300, which does not fit uint8"),
        ({"pose": ([0, 1], [1, 2, 3]), "word": 1.5}, "holds 1.5"),
        ({"pose": ([0, [1]], [1, 2, 3]), "word": 1}, "not an array of numbers"),
        ({"pose": ([0, 1], [1, 2, 3]), "word": "hi"}, "not an array of numbers"),
        ({"pose": ([0, 1], [1, 2, 3]), "word": 9}, "word"),
    ],
)
def test_a_bad_observation_is_named(client, observation, complaint):
    with client.agent("echo") as agent, pytest.raises(playcall.BadInput, match=complaint):
        agent.step(observation)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"rewards": [1]}, "one value for each of 2 games"),
        ({"rows": [0, 0]}, "distinct"),
        ({"rows": [0, 2]}, "from 0 to 1"),
        ({"rows": []}, "at least one game"),
        ({"outputs": ["wisdom"]}, "wisdom"),
        ({"outputs": 3}, "list of names"),
        ({"timeout": -1}, "number of seconds"),
        ({"truncated": [True, False], "final_observations": [[0, 0]]}, "episode_starts"),
        ({"final_observations": [[0, 0]]}, "needs `truncated`"),
        ({"rewards": [0, np.nan]}, "reward"),
    ],
)
def test_a_refused_step_advances_nothing(client, arguments, complaint):
    with client.agents("adder", 2) as agents:
        with pytest.raises(playcall.BadInput, match=complaint):
            agents.step(np.ones((2, 2)), **arguments)
        assert_array_equal(agents.step(np.ones((2, 2))).action, 1)


def test_a_subset_of_rows_moves_only_those_games(client):
    with client.agents("adder", 3) as agents:
        assert agents.step([[3, 3], [1, 1]], rows=[2, 0]).action[:, 0].tolist() == [3, 1]
        assert agents.step([[2, 2]], rows=[False, True, False]).action[:, 0].tolist() == [2]
        with pytest.raises(playcall.BadInput) as refusal:
            agents.step([[np.nan, 0], [0, 0]], rows=[2, 1])
        assert refusal.value.rows == (2,)
        decision = agents.step(np.zeros((3, 2)), rewards=[10, 10, 10], episode_starts=[0, 1, 0])
        assert decision.action[:, 0].tolist() == [11, 0, 13]
        assert decision.version.tolist() == [1, 1, 1]


def test_a_call_larger_than_a_message_is_split(client):
    observations = np.arange(20.0)[:, None].repeat(1000, axis=1)
    cut_short = np.arange(20) % 3 == 0
    ending = {"truncated": cut_short, "final_observations": observations[cut_short]}
    with client.agents("wide", 20) as agents:
        assert_array_equal(agents.step(observations).action, observations)
        decision = agents.step(observations, episode_starts=cut_short, outputs=["value"], **ending)
        assert_array_equal(decision.outputs["value"], np.arange(20) * np.where(cut_short, 1000, 2000))
        agents.close(np.ones(20), cut_short, **ending)


def test_a_split_call_that_fails_half_way_advances_each_game_once(client):
    good = np.ones((20, 1000))
    bad = good.copy()
    bad[18] = np.nan
    with client.agents("wide", 20) as agents:
        with pytest.raises(playcall.BadInput) as refusal:
            agents.step(bad)
        assert refusal.value.rows == (18,)
        with pytest.raises(playcall.OutOfStep, match="send it again"):
            agents.step(good * 2)
        assert_array_equal(agents.step(good).action, 1)
        assert_array_equal(agents.step(good).action, 2)


def test_a_step_repeated_after_a_timeout_is_taken_once(client, server):
    with client.agent("adder") as agent:
        with frozen(server):
            for _ in range(2):
                with pytest.raises(playcall.TimedOut):
                    agent.step([1, 1], timeout=0.01)
        assert agent.step([1, 1]).action[0] == 1
        assert agent.step([1, 1]).action[0] == 2


def test_steps_that_timed_out_count_in_order_though_their_array_is_overwritten(client, server):
    observation = np.zeros(2, np.float32)
    with client.agent("adder") as agent:
        with frozen(server):
            for value, start in ((1, False), (10, True), (100, False)):
                observation[:] = value
                with pytest.raises(playcall.TimedOut):
                    agent.step(observation, episode_start=start, timeout=0.01)
        observation[:] = 1000
        assert agent.step(observation).action[0] == 1110


def test_a_late_step_that_failed_is_reported_by_the_next(client, server):
    with client.agent("adder") as agent:
        with frozen(server), pytest.raises(playcall.TimedOut):
            agent.step([np.nan, 1], timeout=0.01)
        with pytest.raises(playcall.BadInput, match="an earlier step"):
            agent.step([1, 1])
        assert agent.step([2, 2]).action[0] == 2


def test_threads_share_a_client_and_one_at_fault_harms_no_other(client):
    def play(number):
        with client.agent("adder") as agent:
            for _ in range(40):
                if number == 0:
                    with pytest.raises(playcall.BadInput):
                        agent.step([np.inf, 0])
                total = agent.step([number, 1]).action
            return total.tolist()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(play, range(8))) == [[40 * number, 40] for number in range(8)]


def test_closing_frees_the_games_and_ends_the_agent(client, server):
    with client.agents("wide", 5) as agents:
        assert server.metric("playcall_open_games", policy="wide") == 5
        agents.close(rewards=np.ones(5), episode_ends=np.ones(5))
        assert server.metric("playcall_open_games", policy="wide") == 0
        with pytest.raises(playcall.UnknownHandle, match="has been closed"):
            agents.step(np.ones((5, 1000)))


def test_act_gives_what_an_open_game_would_even_when_split(client):
    rows = np.arange(20)
    observations = rows[:, None].repeat(1000, axis=1)
    state = None
    with client.agents("wide", len(rows), sample=True, seed=3) as agents:
        for number in (1, 2, 3):
            given = {"rewards": rows, "episode_starts": rows % number == 0}
            decision = client.act("wide", observations, state=state, sample=True, seed=3, step_number=number, **given)
            assert_array_equal(decision.action, agents.step(observations, **given).action)
            state = decision.state
    with pytest.raises(playcall.BadInput, match="holds 20 games, but there are 2"):
        client.act("wide", observations[:2], state=state)


def test_policies_are_listed_and_described(client):
    assert {"adder", "echo"} < {policy.name for policy in client.policies()}
    assert client.describe("adder@1").spec.observations[0].shape == (2,)
    for call in (client.describe, client.agent):
        with pytest.raises(playcall.UnknownPolicy, match="nobody"):
            call("nobody")


@pytest.mark.parametrize("scheme", ["", "ws://", "wss://"])
def test_an_address_with_no_server_is_named(scheme):
    address = scheme + free_address()
    with pytest.raises(playcall.Unavailable, match=f"no Playcall server answers at {address}"):
        playcall.connect(address)


def test_a_name_that_no_message_can_hold_is_refused(client):
    with client.agent("adder") as agent:
        for call in (lambda: agent.step([1, 1], outputs=["\udc80"]), lambda: client.agent("\udc80")):
            with pytest.raises(playcall.BadInput, match="udc80"):
                call()
        assert agent.step([1, 1]).action[0] == 1


def test_a_group_larger_than_a_time_slice_still_steps_in_one_message(address, monkeypatch, step_messages):
    monkeypatch.setattr(driver, "_SLICE_SECONDS", 20e-6)
    with playcall.connect(address) as client, client.group("adder") as group:
        for total in (1, 2):
            step_messages.clear()
            for key in range(200):
                group.submit(key, [1, key])
            decisions = group.poll()
            assert [decisions[key].action.tolist() for key in range(200)] == [
                [total, total * key] for key in range(200)
            ]
        assert step_messages == [200]


def test_a_closed_client_says_so(client):
    agent = client.agent("adder")
    client.close()
    for call in (client.policies, lambda: agent.step([1, 1])):
        with pytest.raises(playcall.Unavailable, match="has been closed"):
            call()


def test_a_starting_server_is_waited_for_and_a_dead_one_is_reported(client_policies, transport):
    with Server(client_policies / "adder.onnx") as server, ThreadPoolExecutor() as pool:
        server.kill()
        connecting = pool.submit(playcall.connect, server.address_for(transport), wait=60, failover_timeout=0.3)
        server.start()
        with connecting.result() as client, client.agent("adder") as agent:
            assert agent.step([1, 1]).action[0] == 1
            server.kill()
            with pytest.raises(playcall.Unavailable, match=r"took the call within 0\.3 s"):
                agent.step([1, 1])


def test_the_library_imports_nothing_heavy():
    code = "import sys, playcall; print(*{'typer', 'rich', 'gymnasium', 'torch', 'onnxruntime'} & set(sys.modules))"
    assert python("-c", code).stdout.strip() == ""
