import numpy as np
import pytest

from playcall.games.flappy.game import scripted_action
from tests.games.playing import in_turn, make, play

RANGES = {"gravity": [0.5, 2], "speed": [0.8, 1.2]}


def physics(info):
    return info["gravity"], info["speed"]


def test_the_scripted_player_clears_all_20_pipes():
    episode = play(make("Flappy", stray_cost=0), scripted_action)
    assert (sum(episode.rewards), episode.infos[-1]["cleared_share"]) == (20, 1)


@pytest.mark.parametrize("action", [0, 1])
def test_each_crash_costs_once_and_the_game_goes_on(action):
    episode = play(make("Flappy", stray_cost=0), lambda _: action)
    assert (len(episode.rewards), episode.terminated) == (600, False)
    assert (sum(episode.rewards), episode.infos[-1]["cleared_share"]) == (-20, 0)


def test_the_return_gives_the_share_cleared():
    slips = np.random.default_rng(0)
    episode = play(
        make("Flappy", stray_cost=0), lambda observation: scripted_action(observation) or slips.random() < 0.1
    )
    share = episode.infos[-1]["cleared_share"]
    assert 0 < share < 1
    assert share == pytest.approx(0.5 + sum(episode.rewards) / 40)


def test_straying_from_the_gap_costs_in_proportion():
    free, charged = (play(make("Flappy", stray_cost=cost), lambda _: 1) for cost in (0, 0.5))
    from_the_middle = 0.28 * np.abs([observation[3] for observation in charged.observations[1:]])
    costs = np.subtract(free.rewards, charged.rewards)
    np.testing.assert_allclose(costs, 0.5 * np.maximum(from_the_middle - 0.11, 0), atol=1e-6)


def test_gravity_and_speed_scale_the_fall_and_the_approach():
    def moved(**options):
        first, second = play(make("Flappy", max_episode_steps=1, **options), in_turn(0)).observations
        return (second - first)[1:3]

    np.testing.assert_allclose(moved(gravity=2, speed=0.5), moved() * [2, 0.5], rtol=1e-4)


def test_physics_is_drawn_per_episode_unless_a_task_fixes_it():
    def drawn(**options):
        env = make("Flappy", **RANGES, **options)
        return {physics(env.reset(seed=seed)[1]) for seed in range(20)}

    assert len(drawn()) == 20
    assert all(0.5 <= gravity <= 2 and 0.8 <= speed <= 1.2 for gravity, speed in drawn())
    assert len(drawn(task=1)) == 1
    assert drawn(task=1) != drawn(task=2)


def test_physics_drifts_smoothly_across_its_range():
    gravity, speed = np.transpose([*map(physics, play(make("Flappy", drift=300, **RANGES), lambda _: 0).infos)])
    np.testing.assert_allclose([gravity.min(), gravity.max(), speed.min(), speed.max()], [0.5, 2, 0.8, 1.2], atol=0.01)
    assert np.abs(np.diff(gravity)).max() == pytest.approx(1.5 / 150)
    assert gravity[300] == pytest.approx(gravity[0])
