from dataclasses import replace

import numpy as np
import pytest

from playcall.formats.spec import PolicySpec, Space

FLOAT, WHOLE = np.dtype(np.float32), np.dtype(np.int64)
COIN, MINE = Space("coin", FLOAT, (2,)), Space("mine", FLOAT, (2,), (0.0,), (0.1,))
MASK = Space("action_mask", np.dtype(bool), (5,))
MOVE, FIRE = Space("move", WHOLE, (), (0.0,), (2.0,), True), Space("fire", WHOLE, (), (0.0,), (1.0,), True)
AIM = Space("aim", FLOAT, (1,), (-1.0,), (1.0,))
SPEC = PolicySpec((COIN, MINE), (MOVE, FIRE, AIM))


@pytest.mark.parametrize(
    "changes",
    [
        {"observations": (MINE, COIN), "actions": (AIM, FIRE, MOVE)},
        {"observations": (replace(COIN, low=(-np.inf,), high=(np.inf, np.inf)), MINE)},
        {"observations": (COIN, replace(MINE, low=(0.0, 0.0), high=(float(np.float32(0.1)),)))},
        {"state": (COIN,), "noise_size": 3, "about": {"sample": "true"}},
    ],
)
def test_the_same_spaces_written_another_way_do_not_differ(changes):
    other = replace(SPEC, **changes)
    assert other.differences(SPEC) == SPEC.differences(other) == []


@pytest.mark.parametrize(
    ("changes", "sentences"),
    [
        (
            {"observations": (COIN, replace(MINE, name="bomb"))},
            ['observation "mine" is missing', 'observation "bomb" is new'],
        ),
        ({"observations": (replace(COIN, name=""),)}, ["the observation is one array, not made of ['coin', 'mine']"]),
        ({"observations": (MINE, replace(COIN, shape=(3,)))}, ['observation "coin" has shape [3], not [2]']),
        ({"observations": (MINE, replace(COIN, dtype=WHOLE))}, ['observation "coin" has type int64, not float32']),
        (
            {"observations": (COIN, replace(MINE, high=(0.1, 0.2)))},
            ['observation "mine" ranges from 0 to 0.2 in element 1, not from 0 to 0.1'],
        ),
        ({"actions": (replace(MOVE, high=(3.0,)), FIRE, AIM)}, ['action "move" ranges from 0 to 3, not from 0 to 2']),
        ({"actions": (MOVE, replace(FIRE, discrete=False), AIM)}, ['action "fire" is continuous, not discrete']),
    ],
)
def test_each_real_difference_gets_a_sentence(changes, sentences):
    assert replace(SPEC, **changes).differences(SPEC) == sentences


def test_the_order_of_discrete_actions_matters_inside_a_mask():
    masked = replace(SPEC, observations=(COIN, MASK))
    assert replace(masked, observations=(MASK, COIN), actions=(MOVE, AIM, FIRE)).differences(masked) == []
    assert replace(masked, actions=(FIRE, MOVE, AIM)).differences(masked) == [
        "\"action_mask\" lists the actions in the order ['fire', 'move'], not ['move', 'fire']"
    ]
