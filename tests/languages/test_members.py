"""Observations and actions go by their members' names."""

import pytest

import playcall
from tests.languages.driver import DriverError, Ending, Turn
from tests.languages.miner import SIGHT, expected, step, write_miner
from tests.support.servers import Server
from tests.support.wire import wait_until

GAMES = 6


@pytest.fixture
def doomed(server, tmp_path):
    """A replica that also has an earlier version, and so lists the members in another order than `server`."""
    write_miner(tmp_path / "miner/1.onnx")
    write_miner(tmp_path / "miner/2.onnx", reordered=True)
    with Server(tmp_path) as doomed:
        assert described(doomed) == [names[::-1] for names in described(server)]
        yield doomed


def described(server):
    with playcall.connect(server.address) as client:
        spec = client.describe("miner").spec
    return [[space.name for space in spaces] for spaces in (spec.observations, spec.actions)]


@pytest.mark.in_process
def test_an_unknown_member_is_refused_by_name(group, server):
    group.open("miner", server)
    unknown = {"elf": "coins", "imp": "stats.mana", "troll": "coin.extra"}
    for key, name in unknown.items():
        group.submit(key, SIGHT | {name: [5, 6]})
    group.submit("orc", SIGHT)
    polled = group.poll()
    assert polled.decisions.keys() == {"orc"}
    for key, name in unknown.items():
        assert polled.errors[key].reason == "BAD_INPUT" and name in polled.errors[key].message


@pytest.mark.in_process
def test_an_unknown_member_of_a_final_observation_is_refused_by_name(group, server):
    group.open("miner", server)
    step(group, "orc")
    group.finish("orc", final_observation=SIGHT | {"stats.mana": [5, 6]})
    error = group.poll().errors["orc"]
    assert error.reason == "BAD_INPUT" and "stats.mana" in error.message


def test_a_vector_refuses_an_unknown_member_in_every_call(agents, server):
    agents.open("miner", [server.address], count=2)
    good, bad = Turn(SIGHT), SIGHT | {"stats.mana": [5, 6]}
    calls = [
        lambda: agents.step([good, Turn(bad)]),
        lambda: agents.step([good, Turn(SIGHT, episode_start=True, final_observation=bad)]),
        lambda: agents.close([Ending(), Ending(episode_end=True, final_observation=bad)]),
    ]
    for call in calls:
        with pytest.raises(DriverError, match=r'BAD_INPUT: .*"stats.mana" in row 1 is not one that the policy takes'):
            call()


def test_agents_play_on_alike_at_a_replica_that_lists_the_members_in_another_order(group, doomed, server, client):
    keys = [str(number) for number in range(GAMES)]
    group.open("miner", doomed, server)
    step(group, *keys)
    wait_until(lambda: step(group) or 0 < doomed.metric("playcall_open_games") < GAMES)
    assert step(group, *keys) == {key: expected(client, 2, sample=True, seed=int(key)) for key in keys}
    doomed.kill()
    assert step(group, *keys) == {key: expected(client, 3, sample=True, seed=int(key)) for key in keys}


def test_a_vector_plays_on_alike_at_a_replica_that_lists_the_members_in_another_order(agents, doomed, server, client):
    def check(steps):
        actions = [decision["action"] for decision in agents.step([Turn(SIGHT)] * GAMES)]
        assert actions == [expected(client, steps, sample=True, seed=row) for row in range(GAMES)]

    agents.open("miner", [doomed.address, server.address], count=GAMES)
    wait_until(lambda: 0 < doomed.metric("playcall_open_games") < GAMES)
    check(1)
    doomed.kill()
    check(2)
