"""Gymnasium's `Sequence` becomes padded rows beside their count."""

from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from playcall.errors import BadInput
from playcall.formats.spec import CALLABLE_GAME, GameSpec
from playcall.games import make_games

POINT = spaces.Box(-9, 9, (2,))
UNIT = spaces.Dict(kind=spaces.Discrete(2), place=POINT)


class Shows(gymnasium.Env):
    def __init__(self, space, shown, actions=None):
        self.observation_space, self.action_space, self._shown = space, actions or spaces.Discrete(2), shown

    def reset(self, *, seed=None, options=None):
        return self._shown, {}

    def step(self, action):
        return self._shown, 0.0, False, True, {}


def first_observation(space, shown, vector=False, **options):
    def make_vector(num_envs):
        return gymnasium.vector.SyncVectorEnv([partial(Shows, space, shown)] * num_envs)

    game = GameSpec(CALLABLE_GAME, options, factory=make_vector if vector else partial(Shows, space, shown))
    return {name: rows[1].tolist() for name, rows in make_games(game, 2).reset(0).items()}


@pytest.mark.parametrize("vector", [False, True])
@pytest.mark.parametrize(
    ("space", "shown", "rows"),
    [
        (spaces.Sequence(POINT), (), []),
        (spaces.Sequence(POINT), ([1, 2], [0, 0]), [[1, 2], [0, 0]]),
        (spaces.Sequence(POINT, stack=True), np.array([[1, 2]]), [[1, 2]]),
        (spaces.Sequence(spaces.Discrete(3, start=1)), (3, 1), [3, 1]),
        (spaces.Sequence(UNIT), ({"kind": 1, "place": [3, 4]},), [[0, 1, 3, 4]]),
        (spaces.Sequence(UNIT, stack=True), {"kind": np.array([1]), "place": np.array([[3, 4]])}, [[0, 1, 3, 4]]),
    ],
)
def test_rows_are_padded_beside_their_count(space, shown, rows, vector):
    seen = first_observation(spaces.Dict(foes=space), {"foes": shown}, vector, lists_up_to={"foes": 3})
    assert seen["foes.count"] == len(rows) and seen["foes"][: len(rows)] == rows
    assert len(seen["foes"]) == 3 and not np.any(seen["foes"][len(rows) :])


def test_a_bare_list_has_room_for_32():
    seen = first_observation(spaces.Sequence(POINT), ([1, 2],))
    assert (np.shape(seen[""]), seen["count"]) == ((32, 2), 1)


@pytest.mark.parametrize(
    ("shown", "limit", "message"),
    [
        ([[1, 2]] * 3, 2, 'has 3 rows, but has room for 2; raise the game option "lists_up_to"'),
        ([[1, 2, 3]], 2, r"has shape \[3\], but its space has shape \[2\]"),
        (7, 2, "is not a sequence of Box"),
        ([], 0, '"lists_up_to" takes a number of rows'),
        ([], {"fos": 2}, r"names \"fos\", but the lists are \['foes'\]"),
    ],
)
def test_a_list_that_does_not_fit_is_refused(shown, limit, message):
    with pytest.raises(BadInput, match=message):
        first_observation(spaces.Dict(foes=spaces.Sequence(POINT)), {"foes": shown}, lists_up_to=limit)


def test_an_action_cannot_be_a_list():
    with pytest.raises(BadInput, match="Sequence in an observation"):
        make_games(GameSpec(CALLABLE_GAME, factory=partial(Shows, POINT, [0, 0], spaces.Sequence(POINT))), 1)
