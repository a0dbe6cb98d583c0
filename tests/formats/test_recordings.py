import numpy as np
import pytest

from playcall.errors import BadInput
from playcall.formats.recordings import Recording
from playcall.formats.spec import Space

OBSERVATIONS = (Space("", np.dtype(np.float32), (2,)),)
ACTIONS = (Space("", np.dtype(np.int64), (), (0,), (2,), discrete=True),)
SEEN = np.arange(10.0).reshape(5, 2)
CLEAN = {"observations": SEEN, "actions": [0, 1, 2, 1, 0], "rewards": [1.0, 2, 3, 4, 5], "terminated": [0, 1, 0, 0, 0]}


@pytest.fixture
def load(tmp_path):
    def load(arrays):
        np.savez_compressed(
            tmp_path / "own.npz", **{name: value for name, value in arrays.items() if value is not None}
        )
        return Recording.load(tmp_path / "own.npz").fitted(OBSERVATIONS, ACTIONS)

    return load


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"observations": None, "Obs": SEEN.astype(np.float16)},
        {"observations": None, "observation/state": SEEN},
        {"actions": np.array([[0.0], [1], [2], [1], [0]]), "rewards": np.arange(1, 6)[:, None]},
        {"terminated": None, "dones": [False, True, False, False, True], "timeouts": [0, 0, 0, 0, 1]},
        {"terminated": None, "episode_starts": [1, 0, 1, 0, 0]},
        {"truncated": [0, 1, 0, 0, 1]},
    ],
)
def test_arrays_as_people_save_them_give_the_same_episodes(load, change):
    first, second = load(CLEAN | change).episodes()
    assert first.observations[""].tolist() == SEEN[:2].tolist() and first.observations[""].dtype == np.float32
    assert (second.actions[""].tolist(), second.rewards.tolist()) == ([2, 1, 0], [3, 4, 5])
    assert (first.terminated.tolist(), first.truncated.any()) == ([False, True], False)
    assert (second.truncated.tolist(), second.terminated.any()) == ([False, False, True], False)


def test_each_truncated_episode_keeps_its_own_final_observation_through_saving(load, tmp_path):
    with (tmp_path / "again.npz").open("wb") as file:
        load(CLEAN | {"truncated": [1, 0, 0, 0, 0], "next_obs": SEEN + 100}).save(file)
    finals = [episode.final_observations for episode in Recording.load(tmp_path / "again.npz").episodes()]
    assert [final and final[""].tolist() for final in finals] == [[[100, 101]], {}, [[108, 109]]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"actions": None}, 'needs arrays named "observations" and "actions"'),
        ({"terminated": None}, "to tell its episodes apart"),
        ({"observations": SEEN[:4]}, r'"observations" has shape \[4, 2\], but there are 5 actions'),
        ({"rewards": [1, 2]}, '"rewards" has 2 entries'),
        ({"rewards": [1, 2, np.nan, 4, 5]}, "other than finite numbers"),
        ({"actions": [0, 1, 3, 0, 0]}, "choices outside 0 to 2"),
        ({"actions": [0, 1, 0.5, 0, 0]}, "int64 cannot hold"),
        ({"observations": np.array([{"a": 1}] * 5)}, "holds Python objects"),
        ({"format_version": 3}, "format version 3"),
        ({"format_version": 2, "keys": ["orc"]}, "there are 2 episodes"),
        ({"format_version": 2, "seeds": [0.5, 1]}, '"seeds" is damaged'),
        ({"demonstrated": [1, 0]}, '"demonstrated" has 2 entries'),
    ],
)
def test_a_fault_is_named(load, change, message):
    with pytest.raises(BadInput, match=message):
        load(CLEAN | change)
