"""A group's agents step together, and yet each succeeds, fails or waits by itself."""

import math

import pytest

import playcall
import playcall_server
from playcall_server.engine.engine import Engine
from tests.client.replicas import frozen
from tests.support.servers import Server


def step_all(group, keys, timeout=None):
    for key in keys:
        group.submit(key, [1, 1])
    return {key: decision.action[0] for key, decision in group.poll(timeout).items()}


@pytest.fixture
def other_server(client_policies):
    with Server(client_policies) as running:
        yield running


def test_a_poll_in_process_is_one_step_of_the_engine(client_policies, monkeypatch):
    sizes, step = [], Engine.step
    monkeypatch.setattr(Engine, "step", lambda *given: sizes.append(len(given[1].handles)) or step(*given))
    with playcall_server.load(client_policies / "adder.onnx") as client, client.group("adder") as group:
        step_all(group, range(5))
        group.finish(0)
        assert step_all(group, range(5)) == {0: 1, 1: 2, 2: 2, 3: 2, 4: 2}
    assert sizes == [5, 5]


def test_an_invalid_step_costs_the_other_agents_one_round_trip(client, step_messages):
    with client.group("adder") as group:
        step_all(group, range(4))
        step_messages.clear()
        group.submit(2, [math.nan, 0])
        assert step_all(group, [0, 1, 3]) == {0: 2, 1: 2, 3: 2}
        assert list(group.errors) == [2] and step_messages == [4, 3, 1]


def test_a_slow_replica_holds_up_no_decision_or_snapshot_of_another(server, other_server):
    with playcall.connect([server.address, other_server.address]) as client, client.group("adder") as group:
        step_all(group, range(4))
        with frozen(other_server):
            answered = step_all(group, range(4), timeout=0)
            while len(answered) < 2:
                answered |= step_all(group, [], timeout=0.01)
        late = step_all(group, [])
        assert (len(answered), len(late)) == (2, 2)
        with frozen(other_server):
            for key in range(4):
                group.submit(key, [1, 1])
            assert [group.snapshot(key, timeout=3).games[0].step_number for key in answered] == [3, 3]


def test_the_steps_of_many_polls_fail_over_at_once(server, other_server):
    keys = range(800)
    with playcall.connect([server.address, other_server.address]) as client, client.group("adder") as group:
        step_all(group, keys)
        actions = {}
        with frozen(other_server):
            for key in keys:
                actions |= step_all(group, [key], timeout=0)
            other_server.kill()
        assert actions | step_all(group, []) == dict.fromkeys(keys, 2)
