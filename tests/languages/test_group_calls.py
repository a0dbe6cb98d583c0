"""The adder's action is the sum of every observation and reward so far, so a step lost or taken twice shows."""

import json
import math

import numpy as np
import pytest

from playcall import Snapshot
from tests.client.replicas import frozen
from tests.languages.driver import DriverError
from tests.support.recordings import episodes_in
from tests.support.wire import wait_until

SEED = 2**63 + 7
SIGHT = {"scores": [1, 3, 2], "action_mask": bytes([1, 1, 1]), "level": [4]}


@pytest.fixture
def episodes(server):
    """Gives the number of episodes that have finished in this test, and the sum of their returns."""
    before = server.score(policy="adder")
    return lambda: pytest.approx(np.subtract(server.score(policy="adder"), before).tolist())


@pytest.fixture
def orc(group, server):
    """A group in which one agent has taken one step."""
    group.open("adder", server)
    assert group.step("orc", [1, 1]) == {"orc": [1, 1]}
    return group


@pytest.mark.in_process
def test_describe_gives_the_policys_spaces(group, server):
    group.open("chooser", server)
    described = group.describe()
    spaces = {
        kind: {space["name"]: space["shape"] for space in described.pop(kind)}
        for kind in ("observations", "actions", "outputs")
    }
    assert described == {"name": "chooser", "version": 1}
    assert spaces == {
        "observations": {"scores": [3], "action_mask": [3], "level": []},
        "actions": {"": []},
        "outputs": {"logits": [3]},
    }


@pytest.mark.in_process
def test_a_dictionary_goes_by_name_and_its_mask_is_obeyed(group, server):
    group.open("chooser", server)
    group.submit("orc", dict(reversed(SIGHT.items())))
    group.submit("elf", SIGHT | {"action_mask": bytes([1, 0, 1])})
    assert group.actions() == {"orc": [1], "elf": [2]}


@pytest.mark.in_process
def test_each_agent_gets_the_outputs_that_it_asked_for(orc):
    orc.submit("orc", [1, 2], outputs=["value"])
    orc.submit("elf", [1, 2])
    assert {key: each["outputs"] for key, each in orc.poll().decisions.items()} == {"orc": {"value": [5]}, "elf": {}}


@pytest.mark.in_process
def test_a_fault_names_its_agent_and_cause_and_costs_the_others_nothing(group, server):
    faults = {
        "goblin": (SIGHT | {"scores": [1, 2]}, "scores"),
        "troll": (SIGHT | {"scores": [1, math.nan, 2]}, "scores"),
        "wraith": (SIGHT | {"action_mask": bytes(3)}, "mask"),
        "dragon": (SIGHT | {"level": [9]}, "level"),
        "kobold": (SIGHT | {"level": [1.5]}, "level"),
        "ghost": ({"scores": [1, 3, 2], "level": [4]}, "action_mask"),
    }
    group.open("chooser", server)
    group.submit("orc", SIGHT)
    for key, (observation, _) in faults.items():
        group.submit(key, observation)
    group.submit("wizard", SIGHT, outputs=["wisdom"])
    group.submit("elf", SIGHT)

    polled = group.poll()
    assert polled.actions == {"orc": [1], "elf": [1]}
    causes = {key: cause for key, (_, cause) in faults.items()} | {"wizard": "wisdom"}
    assert {key: error.reason for key, error in polled.errors.items()} == dict.fromkeys(causes, "BAD_INPUT")
    for key, error in polled.errors.items():
        assert key in error.message and causes[key] in error.message

    for key in causes:
        group.submit(key, SIGHT)
    assert group.actions() == {key: [1] for key in causes}


@pytest.mark.in_process
def test_a_policy_that_fails_for_one_agent_answers_the_others(orc):
    orc.step("giant", [3e38, 0])
    orc.submit("giant", [3e38, 0])
    orc.submit("orc", [1, 1])
    polled = orc.poll()
    assert polled.actions == {"orc": [2, 2]}
    assert polled.errors["giant"].reason == "POLICY_FAILED" and "giant" in polled.errors["giant"].message


@pytest.mark.in_process
def test_a_refused_steps_reward_is_carried_on_unless_it_is_the_fault(orc):
    for observation, reward in [([1, 2, 3], 10), ([math.nan, 0], 20), ([5, 5], math.nan)]:
        orc.submit("orc", observation, reward)
        polled = orc.poll()
        assert (polled.decisions, polled.errors["orc"].reason) == ({}, "BAD_INPUT")
    assert orc.step("orc", [1, 1], 40) == {"orc": [72, 72]}


def test_a_poll_that_times_out_loses_nothing_and_is_taken_once(orc, server):
    steps = server.metric("playcall_steps_total")
    with frozen(server):
        orc.submit("orc", [2, 2], 10)
        orc.submit("elf", [5, 5])
        assert [orc.actions(timeout_ms) for timeout_ms in (0, 50, 50)] == [{}, {}, {}]
    assert orc.actions() == {"orc": [13, 13], "elf": [5, 5]}
    assert orc.actions() == {}
    assert server.metric("playcall_steps_total") == steps + 2


def test_skipped_steps_add_their_rewards_up(orc, server):
    with frozen(server):
        orc.submit("orc", [2, 2], 10)
        assert orc.actions(250) == {}
        for observation, reward in [([1000, 1000], 20), ([2000, 2000], 40), ([4, 4], 80)]:
            orc.submit("orc", observation, reward)
            assert orc.actions(0) == {}
    polled = orc.poll()
    assert (polled.actions, polled.errors, polled.skipped) == ({"orc": [157, 157]}, {}, 2)


def test_a_late_decision_never_reaches_the_keys_next_agent(orc, server, episodes):
    with frozen(server):
        orc.submit("orc", [2, 2], 10)
        assert orc.actions(250) == {}
        orc.submit("orc", [4, 4], 20)
        orc.finish("orc", 40)
        orc.submit("orc", [8, 8])
    assert orc.actions() == {"orc": [8, 8]}
    assert episodes() == [1, 70]


def test_finishing_an_unknown_key_does_nothing(orc, episodes):
    orc.finish("elf", 10)
    orc.finish("orc", 20)
    orc.finish("orc", 40)
    assert orc.actions() == {}
    assert episodes() == [1, 20]


def test_an_agent_that_took_no_step_has_no_episode(orc, episodes):
    orc.submit("elf", [math.nan, 0], 10)
    assert orc.poll().errors.keys() == {"elf"}
    orc.finish("elf", 20)
    assert orc.actions() == {}
    assert episodes() == [0, 0]


@pytest.mark.parametrize("final_observation", [[1, 2, 3], [math.nan, 0]], ids=["shape", "nan"])
def test_a_bad_final_observation_never_turns_a_time_limit_into_a_death(orc, server, episodes, final_observation):
    orc.step("elf", [1, 1])
    orc.finish("orc", 10, final_observation=final_observation)
    orc.finish("elf", 20, final_observation=[1, 1])
    assert {key: error.reason for key, error in orc.poll().errors.items()} == {"orc": "BAD_INPUT"}
    wait_until(lambda: orc.actions() or server.metric("playcall_open_games", policy="adder") == 0)
    assert episodes() == [1, 20]


def test_leaving_sends_the_finishes_and_ends_no_other_episode(orc, server, episodes):
    orc.step("elf", [1, 1])
    orc.finish("orc", 10)
    orc.close()
    wait_until(lambda: server.metric("playcall_open_games", policy="adder") == 0)
    assert episodes() == [1, 10]


def test_a_time_limit_is_recorded_as_one_and_a_death_is_not(group, limited, recorded):
    for path in recorded.glob("timed/*.npz"):
        path.unlink()
    group.open("timed", limited)
    for key in ("orc", "elf", "imp"):
        group.submit(key, [1, 1])
    group.actions()
    group.finish("orc", 1)
    group.finish("elf", 2, final_observation=[6, 7])
    group.finish("imp", 3)
    group.actions()

    wait_until(lambda: len(episodes_in(recorded / "timed")) == 3)
    found = episodes_in(recorded / "timed")
    ends = [(*each.rewards, *each.terminated, *each.truncated) for each in found]
    assert sorted(ends) == [(1, True, False), (2, False, True), (3, True, False)]
    assert [each.final_observations[""].tolist() for each in found if each.final_observations] == [[[6, 7]]]


def test_an_observation_that_fits_no_message_is_its_agents_error(group, limited):
    group.open("wide", limited)
    group.submit("orc", [1] * 2000)
    error = group.poll().errors["orc"]
    assert error.reason in {"OVER_LIMIT", "BAD_INPUT"} and "orc" in error.message


@pytest.mark.in_process
def test_a_saved_game_is_pythons_and_resumes_either_way(group, server, client, tmp_path):
    """So any two languages can exchange one."""
    with (
        client.agent("adder", sample=True, seed=SEED) as agent,
        client.agent("adder", sample=True, seed=SEED + 2) as third,
    ):
        group.open("adder", server, sample=True, seed=SEED)
        for reward in range(3):
            assert group.step("orc", [1, 2], reward) == {"orc": agent.step([1, 2], reward).action.tolist()}
        group.save("orc", tmp_path / "theirs.json")
        agent.snapshot().save(tmp_path / "pythons.json")
        assert Snapshot.load(tmp_path / "theirs.json") == agent.snapshot()

        expected, newborn = agent.step([3, 4], 5).action.tolist(), third.step([3, 4]).action.tolist()
    with client.agent("adder", snapshot=Snapshot.load(tmp_path / "theirs.json")) as resumed:
        assert resumed.step([3, 4], 5).action.tolist() == expected
    group.submit("orc", [3, 4], 5)
    group.submit("twin", [3, 4], 5, snapshot=tmp_path / "pythons.json")
    group.submit("elf", [3, 4])
    assert group.actions() == {"orc": expected, "twin": expected, "elf": newborn}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_saved_game_resumes_after_an_editor_has_saved_it_again(orc, tmp_path, encoding):
    orc.save("orc", saved := tmp_path / "orc.json")
    edited = json.loads(saved.read_bytes()) | {"note": "dragón 🐉"}
    text = "\ufeff" + json.dumps(edited, indent=2, ensure_ascii=False)
    saved.write_text(text, encoding=encoding, newline="\r\n")
    assert orc.step("twin", [1, 1], snapshot=saved) == {"twin": [2, 2]}


@pytest.mark.in_process
def test_a_damaged_saved_game_is_refused(orc, tmp_path):
    orc.save("orc", saved := tmp_path / "orc.json")
    state = Snapshot.load(saved).games[0].state
    for damage in (b"", b"{", saved.read_bytes().replace(b"playcall.snapshot", b"other")):
        (tmp_path / "damaged.json").write_bytes(damage)
        with pytest.raises(DriverError, match="BAD_INPUT"):
            orc.submit("elf", [1, 1], snapshot=tmp_path / "damaged.json")
            raise orc.poll().errors["elf"]

    # Only the server can tell that the state is cut short.
    snapshot = Snapshot.load(saved)
    snapshot.games[0].state = state[:-1]
    snapshot.save(saved)
    orc.submit("ghost", [1, 1], snapshot=saved)
    orc.submit("imp", [1, 1])
    polled = orc.poll()
    assert polled.actions == {"imp": [1, 1]}
    assert polled.errors["ghost"].reason == "BAD_INPUT" and "ghost" in polled.errors["ghost"].message


@pytest.mark.in_process
def test_saving_an_unknown_key_names_it(orc, tmp_path):
    with pytest.raises(DriverError, match="unicorn"):
        orc.save("unicorn", tmp_path / "saved.json")
