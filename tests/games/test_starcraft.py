"""The adapter against PySC2's own mock game, observations and actions. StarCraft II itself is not run."""

import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from playcall.errors import BadInput
from playcall.games.starcraft.screen import NEUTRAL, SELF, scripted_action
from tests.games.playing import make, play

mock_sc2_env = pytest.importorskip("pysc2_evolved.env.mock_sc2_env")
FUNCTIONS = pytest.importorskip("pysc2_evolved.lib.actions").FUNCTIONS
StepType = pytest.importorskip("pysc2_evolved.env.environment").StepType


class MockStarCraft(mock_sc2_env.SC2TestEnv):
    """Shows a marine and a beacon, and pays 1 a step. The marine can move once it has been selected."""

    def __init__(self, **settings):
        super().__init__(**settings)
        self.settings, self.calls, self.closed = settings, [], False
        self.next_timestep[0] = self.next_timestep[0]._replace(reward=1)
        self.seen = self.next_timestep[0].observation
        self.seen.feature_screen.player_relative[2, 9] = SELF
        self.seen.feature_screen.player_relative[4:7, 19:22] = NEUTRAL

    def offer(self, *functions):
        self.seen["available_actions"] = np.array([function.id for function in (FUNCTIONS.no_op, *functions)])

    def step(self, actions, step_mul=None):
        (call,) = actions
        if call is None:
            self.offer(FUNCTIONS.select_army)
        else:
            assert call.function in self.seen.available_actions
            self.calls.append(call)
            if call.function == FUNCTIONS.select_army.id:
                self.offer(FUNCTIONS.select_army, FUNCTIONS.Move_screen)
        return super().step(actions)

    def as_sent(self, call):
        return self._features[0].transform_action(self.seen, call, skip_available=True)

    def close(self):
        self.closed = True


@pytest.fixture
def launched(monkeypatch):
    games = []

    def launch(**settings):
        games.append(MockStarCraft(**settings))
        return games[-1]

    monkeypatch.setattr(mock_sc2_env.sc2_env, "SC2Env", launch)
    return games


def test_the_adapter_passes_the_checker_with_the_simulators_spaces(launched):
    adapter, simulator = make("StarCraft"), make("Beacon")
    check_env(adapter.unwrapped)
    assert (adapter.observation_space, adapter.action_space) == (simulator.observation_space, simulator.action_space)


def test_it_selects_the_unit_then_moves_to_x_column_and_y_row(launched):
    episode = play(make("StarCraft"), scripted_action)
    (game,) = launched
    assert episode.observations[0][0, 2, 9] == SELF
    assert game.calls == [FUNCTIONS.select_army("select")] + [FUNCTIONS.Move_screen("now", (20, 5))] * 9
    target = game.as_sent(game.calls[1]).action_feature_layer.unit_command.target_screen_coord
    assert (target.x, target.y) == (20, 5)
    assert episode.rewards == [1] * 9


@pytest.mark.parametrize(
    ("map_name", "frame", "discount", "truncated"),
    [
        ("MoveToBeacon", 1920, 0, True),
        ("DefeatRoaches", 1920, 0, True),
        ("DefeatRoaches", 400, 0, False),
        ("FindAndDefeatZerglings", 1920, 0, False),
        ("Simple64", 9000, 0, False),
        ("Simple64", 9000, 1, True),
    ],
)
def test_a_time_limit_is_a_truncation_and_a_defeat_is_terminal(launched, map_name, frame, discount, truncated):
    env = make("StarCraft", map_name=map_name)
    env.reset()
    (game,) = launched
    game.seen.game_loop[0] = frame
    # PySC2 gives a discount of 0 whenever the map itself ends the episode, by its timer too.
    game.next_timestep[0] = game.next_timestep[0]._replace(step_type=StepType.LAST, discount=discount)
    assert env.step(0)[2:4] == (not truncated, truncated)


def test_it_sends_a_no_op_when_it_cannot_move(launched):
    env = make("StarCraft")
    env.reset()
    launched[0].offer()
    env.step(0)
    assert launched[0].calls[-1] == FUNCTIONS.no_op()


def test_one_launch_serves_every_episode(launched):
    with make("StarCraft", skip=4) as env:
        env.reset(seed=7)
        env.reset(seed=8)
    (game,) = launched
    assert game.calls == [FUNCTIONS.select_army("select")] * 2
    assert (game.settings["random_seed"], game.settings["step_mul"], game.closed) == (7, 4, True)


@pytest.mark.parametrize(("map_name", "message"), [("MoveToBeacon", "SC2PATH"), ("Nowhere", "Nowhere")])
def test_a_game_that_cannot_start_says_why(monkeypatch, tmp_path, map_name, message):
    monkeypatch.setenv("SC2PATH", str(tmp_path / "missing"))
    with pytest.raises(BadInput, match=f"cannot be started.*{message}"):
        make("StarCraft", map_name=map_name).reset()


def test_a_missing_pysc2_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "playcall.games.starcraft.adapter", raising=False)
    monkeypatch.setitem(sys.modules, "pysc2_evolved.env", None)
    with pytest.raises(BadInput, match="needs the package pysc2-evolved"):
        make("StarCraft")
