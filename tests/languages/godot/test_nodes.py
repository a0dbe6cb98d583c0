"""The add-on's nodes in real Godot. The adder's action is the sum of the episode's observations and rewards."""

import json
import os
import subprocess
from contextlib import closing

import numpy as np
import pytest

from tests.languages.builds import local_files, run
from tests.languages.godot.programs import local_driver
from tests.languages.godot.project import project
from tests.support.godot import headless
from tests.support.hosts import ListeningHost
from tests.support.recordings import episodes_in
from tests.support.servers import free_address
from tests.support.wire import wait_until

SCOUT_SIGHT = """{
    "self": [true, 2], "enemies": [Vector2(1, 2), [3, 4]], "action_mask": [false, true, true], "hidden": "anything"
}"""


@pytest.fixture(scope="module")
def play(policies, server):
    """Plays game.gd, and gives its events and its standard error."""
    local_driver(local_files(policies))

    def play(mode, address=server.websocket_address, *, status=0, env=None, **settings):
        variables = {"GAME": json.dumps({"policy_name": "adder"} | settings), "PLAYCALL_WEBSOCKET": address}
        command = headless(project(), "--script", "game.gd", "--", f"--playcall-mode={mode}")
        done = subprocess.run(command, env=os.environ | variables | (env or {}), capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        assert "SCRIPT ERROR" not in done.stderr and "leaked" not in done.stderr, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()], done.stderr

    return play


def each(name, events):
    return [event[name] for event in events if name in event]


@pytest.mark.parametrize("mode", ["trainer", "server", "local"])
def test_every_mode_gives_the_same_actions_at_the_same_pace(play, mode):
    events, errors = play(mode, dies_at=2, max_steps=3, decision_period=3, actions=6)
    first, second, third = [1, 2], [12, 14], [23, 26]
    assert (each("action", events), errors) == ([first, second, first, second, third, first], "")
    assert len(each("began", events)) == 3
    frames = each("frame", events)
    # A truncation takes the turn of one decision.
    assert np.diff(frames).tolist() == [3, 3, 3, 3, 6]
    assert each("delta", events)[-1] == pytest.approx(1 / 30, rel=1e-9)


def test_a_trainer_hears_rewards_and_statistics_and_its_parameters_come_before_the_first_episode(play, policies):
    with closing(ListeningHost(policies / "scout.onnx", {"enemies": 2})) as host:
        scout = {"policy_name": "scout", "observation": SCOUT_SIGHT, "outputs": ["seen"]}
        events, _ = play("trainer", host.websocket_address, **scout, max_steps=2, actions=3)
        assert list(host.endings.values()) == [(10, 2, {"taken": 2})]
    assert events[0] == {"began": {"enemies": 2}}
    assert (events[1]["action"], events[1]["outputs"]) == ({"aim": [2, 2], "move": 2}, {"seen": [3, 10, 2]})


def test_training_is_not_held_to_real_time(play):
    """In real time these decisions would take ten minutes, and the test would time out."""
    events, _ = play("trainer", decision_period=6000, actions=4)
    assert each("frame", events)[-1] >= 3 * 6000


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"observation": "Vector3(1, 2, 3)"}, "the observation has 3 numbers, but the policy takes 2"),
        ({"observation": '[1, "two"]'}, "the observation holds a value of type String"),
        ({"observation": '{"eyes": [1, 2]}'}, "the policy takes one array"),
        ({"policy_name": "scout", "observation": '{"enemies": [[1, 2, 3], [4]]}'}, "a row of 3 numbers"),
    ],
)
def test_a_game_that_cannot_be_trained_quits_with_the_cause(play, settings, cause):
    _, errors = play("trainer", status=1, **settings)
    assert cause in errors


def test_an_unknown_mode_is_refused(play):
    _, errors = play("shipped", status=1)
    assert 'trainer, server, local or human, not "shipped"' in errors


def test_a_player_is_recorded(play, limited, recorded):
    for path in recorded.glob("adder/*.npz"):
        path.unlink()
    events, _ = play("human", limited.websocket_address, demonstration="[7, 8]", dies_at=3, actions=4)
    assert each("action", events) == [[7, 8]] * 4
    wait_until(lambda: episodes_in(recorded / "adder"))
    episode = episodes_in(recorded / "adder")[0]
    assert episode.demonstrated.tolist() == [True] * 3 and episode.actions[""].tolist() == [[7, 8]] * 3
    assert episode.rewards.tolist() == [10] * 3 and episode.terminated[-1]


def test_a_player_plays_on_with_no_server_and_is_told_that_nothing_is_recorded(play):
    events, errors = play("human", f"ws://{free_address()}", demonstration="[7, 8]", actions=0, max_wait=2)
    assert each("action", events)[:5] == [[7, 8]] * 5
    assert "was not recorded" in errors and "nothing listens there" in errors


@pytest.mark.parametrize(("saver", "resumer"), [("server", "local"), ("local", "server")])
def test_an_agent_saved_in_one_mode_resumes_in_another(play, tmp_path, saver, resumer):
    saved = str(tmp_path / "npc.json")
    play(saver, saved_game=saved, saves_at=2, actions=2)
    events, _ = play(resumer, saved_game=saved, resumes=True, actions=1)
    assert (each("began", events), each("action", events)) == ([], [[13, 16]])


def test_an_agent_whose_saved_game_is_of_another_file_says_so_and_plays_on(play, tmp_path):
    saved = tmp_path / "npc.json"
    play("local", policy_name="recurrent", observation="[1, 2, 3, 4]", saved_game=str(saved), saves_at=1, actions=1)
    saved.write_text(saved.read_text().replace('"recurrent"', '"adder"'))
    events, _ = play("local", saved_game=str(saved), resumes=True, actions=1)
    (failure,) = each("failed", events)
    assert "another file" in failure and each("action", events) == [[1, 2]]


def test_ray_sensors_read_alike_in_two_and_three_dimensions():
    readings = json.loads(run(*headless(project(), "--script", "sensors.gd")))
    for dimensions in ("2d", "3d"):
        assert readings[dimensions] == {
            "with_areas": pytest.approx([0.75, 0, 0.25, 0, 0.5, 1], abs=1e-3),
            "bodies": pytest.approx([0, 0, 0.25, 0, 0.5, 1], abs=1e-3),
            "circle": pytest.approx([0, 0.5], abs=1e-3),
        }
    assert readings["rows"] == pytest.approx([0.9, 0.25, 0], abs=1e-3)
