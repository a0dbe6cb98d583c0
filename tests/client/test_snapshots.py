from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import playcall
from playcall.formats.noise import noise

VERSION_1 = Path(__file__).parents[1] / "stored/saved-game-1/adder.json"


def test_games_at_different_steps_are_saved_and_reopened_across_messages(client):
    observations = np.ones((20, 1000))
    with client.agents("wide", 20, sample=True) as agents:
        agents.step(observations[:15], rows=range(15))
        agents.step(observations[:3], rows=[4, 2, 0])
        with client.agents("wide", snapshot=agents.snapshot()) as twins:
            assert_array_equal(twins.step(observations).action, agents.step(observations).action)


def test_a_policy_with_choices_in_its_observation_is_saved(client):
    with client.agent("echo") as agent:
        agent.step({"pose": ([0, 1], [1, 2, 3]), "word": 3})
        assert agent.snapshot().games[0].step_number == 1


def test_a_file_of_format_version_1_still_opens(client):
    saved = playcall.Snapshot.load(VERSION_1)
    assert saved.to_bytes() == VERSION_1.read_bytes().replace(b'"format_version": 1', b'"format_version": 2')
    with client.agent("adder", snapshot=saved) as agent:
        assert_array_equal(agent.step([0, 0]).action, noise([7], [13], 2)[0])


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (b'"format_version": 1', b'"format_version": 3', "format version 3, but this Playcall reads 1 and 2"),
        (b'"sample": true', b'"sample": null', "damaged"),
        (b"}]}", b"", "damaged"),
        (b'"seed": "7"', b'"seed": "seven"', "damaged"),
        (b"playcall.snapshot", b"other", "not a Playcall snapshot"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(old, new, complaint):
    with pytest.raises(playcall.BadInput, match=complaint):
        playcall.Snapshot.from_bytes(VERSION_1.read_bytes().replace(old, new))


def test_a_snapshot_opens_only_what_it_saved(client):
    saved = playcall.Snapshot.load(VERSION_1)
    with pytest.raises(playcall.BadInput, match='of policy "adder", not of "wide"'):
        client.agent("wide", snapshot=saved)
    with pytest.raises(playcall.BadInput, match="holds 1 games, not 2"):
        client.agents("adder", 2, snapshot=saved)
    with pytest.raises(playcall.BadInput, match="its own seeds"):
        client.agent("adder", snapshot=saved, seed=1)
