"""What every one of Playcall's own games promises."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from playcall.errors import BadInput
from tests.games.playing import make, play

GAMES = [
    ("Beacon", {}),
    ("Composite", {}),
    ("Flappy", {"gravity": [0.5, 2], "speed": [0.8, 1.2], "drift": 100}),
    ("FourRooms", {}),
    ("Trading", {"assets": 2, "length": 20}),
    ("Trading", {"prices": "stocks", "orders": "weights", "length": 20}),
]


@pytest.mark.filterwarnings("ignore:.*Box observation space m.*infinity")
@pytest.mark.parametrize(("name", "options"), GAMES)
def test_a_game_passes_gymnasiums_checker(name, options):
    check_env(make(name, **options).unwrapped)


@pytest.mark.parametrize(("name", "options"), GAMES)
def test_the_seed_decides_an_episode_whatever_came_before(name, options):
    env = make(name, **options)

    def observations(seed):
        env.action_space.seed(0)
        return play(env, lambda _: env.action_space.sample(), seed).observations

    first, other, again = observations(1), observations(2), observations(1)
    assert data_equivalence(tuple(first), tuple(again), exact=True)
    assert not data_equivalence(tuple(first), tuple(other))
    assert all(env.observation_space.contains(observation) for observation in first)


@pytest.mark.parametrize(("name", "options"), GAMES)
def test_the_picture_follows_the_game_and_keeps_its_size(name, options):
    env = make(name, render=True, **options)
    env.reset(seed=0)
    env.action_space.seed(0)
    before = env.render()
    for _ in range(3):
        env.step(env.action_space.sample())
    after = env.render()
    assert (after.dtype, after.shape) == (np.uint8, before.shape)
    assert (after != before).any()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("Beacon", {"size": 8}, '"size" takes a whole number from 16, not 8'),
        ("Flappy", {"gravity": "strong"}, '"gravity" takes a number from 0.1 to 5'),
        ("Flappy", {"speed": [2, 1]}, r"a range \[low, high\]"),
        ("Flappy", {"task": 0}, "need a range"),
        ("FourRooms", {"goal": [0, 0]}, "not a wall"),
        ("Trading", {"orders": "limit"}, '"discrete" or "weights"'),
        ("Trading", {"commission": float("nan")}, '"commission" takes a number from 0 to 0.1'),
        ("Trading", {"period": "test"}, "has no dates"),
        ("Trading", {"prices": "os:system"}, "no such price file"),
        ("Trading", {"prices": 3}, "a path or a list of paths"),
        ("Trading", {"prices": "stocks", "assets": ["TSLA"]}, "among AAPL, IBM, MSFT"),
        ("Trading", {"prices": "stocks", "split": "01/02/2011"}, "a date such as"),
        ("Trading", {"prices": "stocks", "dates": "european"}, '"day-first" or "month-first"'),
    ],
)
def test_a_bad_option_is_named(name, options, message):
    with pytest.raises(BadInput, match=message):
        make(name, **options)
