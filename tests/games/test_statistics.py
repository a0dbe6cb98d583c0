"""A game that normalises with running statistics would be served other numbers than it was scored on."""

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import NormalizeObservation, NormalizeReward, RecordEpisodeStatistics
from gymnasium.wrappers.utils import RunningMeanStd
from pettingzoo.utils import BaseParallelWrapper, parallel_to_aec

from playcall.errors import BadInput
from playcall.formats.spec import CALLABLE_GAME, GameSpec, WrapperSpec
from playcall.games import make_games, make_one
from playcall.games.adapters.multi_agent import make_multi_agent
from tests.games.teams import HUNT, Hunt


def pole():
    return gymnasium.make("CartPole-v1")


class Bundle(gymnasium.Wrapper):
    def __init__(self, env):
        super().__init__(NormalizeObservation(env))


class Holder(gymnasium.Env):
    def __init__(self):
        self.levels = [NormalizeObservation(pole())]


class EachAgent(BaseParallelWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.moments = {agent: RunningMeanStd(shape=(2,)) for agent in env.possible_agents}


def env():
    return parallel_to_aec(EachAgent(Hunt()))


def made_by(factory):
    return GameSpec(CALLABLE_GAME, factory=factory)


@pytest.mark.parametrize(
    "game",
    [
        GameSpec("CartPole-v1", wrappers=(WrapperSpec("gymnasium.wrappers:NormalizeObservation"),)),
        GameSpec("CartPole-v1", wrappers=(WrapperSpec(f"{__name__}:Bundle"),)),
        GameSpec("tests/Normalised-v0"),
        made_by(lambda: RecordEpisodeStatistics(NormalizeObservation(pole()))),
        made_by(Holder),
    ],
)
def test_running_statistics_of_observations_are_refused_at_any_depth(game, monkeypatch):
    registered = gymnasium.envs.registration.EnvSpec("tests/Normalised-v0", lambda: NormalizeObservation(pole()))
    monkeypatch.setitem(gymnasium.registry, registered.id, registered)
    with pytest.raises(BadInput, match=r'NormalizeObservation learns statistics .* set "network\.normalise"'):
        make_games(game, 1)


def test_running_statistics_of_rewards_are_refused():
    with pytest.raises(BadInput, match=r'set "agent\.rewards\.normalise"'):
        make_games(made_by(lambda: NormalizeReward(pole())), 1)


@pytest.mark.parametrize(
    "game", [GameSpec(f"pettingzoo:{__name__}"), GameSpec(HUNT, wrappers=(WrapperSpec(f"{__name__}:EachAgent"),))]
)
def test_running_statistics_are_refused_in_a_game_of_several_agents(game):
    with pytest.raises(BadInput, match="EachAgent learns statistics"):
        make_multi_agent(game)


def test_frozen_statistics_are_a_fixed_part_of_the_game():
    def frozen():
        game = NormalizeObservation(pole())
        game.obs_rms.mean, game.update_running_mean = np.ones(4, np.float32), False
        return game

    game = make_one(made_by(frozen))
    for seed in range(3):
        np.testing.assert_allclose(game.reset(seed=seed)[0], pole().reset(seed=seed)[0] - 1, atol=1e-6)
