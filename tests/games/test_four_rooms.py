import numpy as np
import pytest

from tests.games.playing import in_turn, make, play

UP, RIGHT, DOWN, LEFT = range(4)
FROM_THE_TOP_LEFT = [DOWN] * 2 + [RIGHT] * 8 + [DOWN] * 6


def start_of(env, seed):
    return tuple(np.argwhere(env.reset(seed=seed)[0][2])[0])


@pytest.mark.parametrize(("detour", "wasted"), [([], 0), ([UP], 1), ([RIGHT, LEFT], 2)])
def test_steps_over_the_shortest_path_are_reported(detour, wasted):
    env = make("FourRooms", detour_cost=0.01)
    seed = next(seed for seed in range(2000) if start_of(env, seed) == (1, 1))
    episode = play(env, in_turn(*detour, *FROM_THE_TOP_LEFT), seed)
    assert episode.terminated
    assert episode.infos[-1] == {"shortest_path": 16, "steps_over_shortest": wasted}
    assert sum(episode.rewards) == pytest.approx(1 - 0.01 * wasted)


def test_an_episode_starts_anywhere_but_on_the_goal():
    env = make("FourRooms", goal=[3, 6])
    starts = {start_of(env, seed) for seed in range(1500)}
    assert len(starts) == 103
    assert (3, 6) not in starts


def test_an_episode_is_cut_after_100_steps():
    episode = play(make("FourRooms", goal=[11, 11]), lambda _: UP)
    assert (episode.rewards, episode.terminated) == ([0] * 100, False)
