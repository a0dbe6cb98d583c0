import numpy as np

from playcall.games.starcraft.screen import NEUTRAL, SELF, beside_q_values, scripted_action
from tests.games.playing import make, play


def marine(screen):
    (pixel,) = np.argwhere(screen[0] == SELF)
    return pixel


def test_the_marine_walks_to_a_pixel_counted_row_by_row():
    walk = np.array([marine(screen) for screen in play(make("Beacon"), lambda _: 3 * 28 + 25).observations])
    assert walk[-1].tolist() == [3, 25]
    assert np.abs(np.diff(walk, axis=0)).max() <= 2


def test_reaching_the_beacon_pays_and_moves_it():
    episode = play(make("Beacon"), scripted_action)
    beacons = np.array(episode.observations) == NEUTRAL
    moved = (beacons[1:] != beacons[:-1]).any((1, 2, 3))
    assert episode.rewards == moved.tolist()
    assert len(episode.rewards) == 240
    assert sum(episode.rewards) >= 20


def test_the_map_of_q_values_is_lightest_at_the_best_pixel():
    env = make("Beacon", render=True)
    env.reset(seed=0)
    frame = env.render()
    picture = beside_q_values(frame, np.eye(28 * 28)[3 * 28 + 25])
    np.testing.assert_array_equal(picture[:, : frame.shape[1]], frame)
    lightness = picture[-420::15, -420::15].sum(-1)
    assert np.argwhere(lightness == lightness.max()).tolist() == [[3, 25]]
