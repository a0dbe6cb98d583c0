"""Wherever and however a game gives its mask, the policy gets one flat member."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from playcall.errors import BadInput
from playcall.formats.spec import CALLABLE_GAME, GameSpec, PolicySpec
from playcall.games import flatten_space, make_games
from playcall.games.episodes import check_fit
from playcall.games.fitting import as_trained

SEEN, BITS = spaces.Box(0, 99, (1,)), spaces.MultiBinary
TAXI = next(name for name in gymnasium.registry if name.startswith("Taxi"))


class Gate(gymnasium.Env):
    """Gives `mask` in `place`, from the step `first` on."""

    def __init__(self, actions, mask, place, declared=None, first=0):
        self.action_space, self.mask, self.place, self.first = actions, mask, place, first
        self.observation_space = SEEN if declared is None else spaces.Dict(observation=SEEN, action_mask=declared)
        if place == "method":
            self.action_masks = lambda: mask

    def reset(self, *, seed=None, options=None):
        self.time = 0
        return self.show()

    def step(self, action):
        self.time += 1
        observation, info = self.show()
        return observation, 0.0, False, False, info

    def show(self):
        seen, mask = np.float32([self.time]), {"action_mask": self.mask} if self.time >= self.first else {}
        if self.place == "observation":
            return {"observation": seen} | mask, {}
        return seen, mask if self.place == "info" else {}


def masks(*arguments, steps=1, options=None, **keywords):
    games = make_games(GameSpec(CALLABLE_GAME, options or {}, factory=lambda: Gate(*arguments, **keywords)), 1)
    actions = {space.name: space.zeros(1) for space in games.actions}
    seen = [games.reset(0), *(games.step(actions).observations for _ in range(steps))]
    assert [each["observation"].item() for each in seen] == list(range(steps + 1))
    return [each["action_mask"][0].tolist() for each in seen]


@pytest.mark.parametrize(
    ("actions", "mask", "flat"),
    [
        (spaces.Discrete(3), [True, False, True], [1, 0, 1]),
        (spaces.MultiDiscrete([3, 2]), (np.int8([1, 0, 0]), np.int8([0, 1])), [1, 0, 0, 0, 1]),
        (spaces.MultiDiscrete([3, 2]), np.int8([1, 0, 0, 0, 1]), [1, 0, 0, 0, 1]),
        (spaces.MultiDiscrete([[2], [3]]), ((np.int8([0, 1]),), (np.int8([1, 1, 0]),)), [0, 1, 1, 1, 0]),
        (spaces.Tuple([SEEN, spaces.Discrete(2), spaces.Discrete(2)]), (None, np.int8([0, 1]), None), [0, 1, 1, 1]),
        (
            spaces.Dict([("move", spaces.Discrete(3)), ("aim", SEEN), ("fire", spaces.Discrete(2))]),
            {"fire": np.int8([1, 0]), "aim": None, "move": np.int8([0, 0, 1])},
            [0, 0, 1, 1, 0],
        ),
        (BITS(3), np.int8([0, 1, 2]), [1, 0, 0, 1, 1, 1]),
    ],
)
@pytest.mark.parametrize("place", ["info", "observation", "method"])
def test_a_mask_that_the_space_leaves_out_is_read_in_any_form(actions, mask, flat, place):
    assert masks(actions, mask, place) == [flat, flat]


def test_a_declared_tuple_or_dictionary_becomes_one_member():
    pair = spaces.Tuple([BITS(3), BITS(2)])
    assert masks(spaces.MultiDiscrete([3, 2]), ([1, 0, 0], [0, 1]), "observation", pair)[0] == [1, 0, 0, 0, 1]
    actions, named = spaces.Dict(aim=SEEN, fire=spaces.Discrete(2)), spaces.Dict(fire=BITS(2))
    assert masks(actions, {"fire": [0, 1]}, "observation", named)[0] == [0, 1]


@pytest.mark.parametrize(("place", "declared"), [("info", None), ("observation", BITS(2))])
def test_a_mask_that_reset_leaves_out_allows_everything_until_it_comes(place, declared):
    assert masks(spaces.Discrete(2), [0, 1], place, declared, first=1) == [[1, 1], [0, 1]]


def test_a_mask_that_first_comes_later_is_refused_with_the_option_that_reads_it():
    late = spaces.Discrete(2), [0, 1], "info"
    with pytest.raises(BadInput, match=r'"action_mask" only after its first steps.*"read_masks"'):
        masks(*late, first=2, steps=2)
    assert masks(*late, first=2, steps=2, options={"read_masks": True}) == [[1, 1], [1, 1], [0, 1]]


@pytest.mark.parametrize("mask", [[1, 1], ([1, 1], [1, 1, 1]), {"move": [1, 1, 1]}, "all", [0, -np.inf, 0, 0, 0]])
def test_a_mask_that_does_not_fit_the_actions_is_refused(mask):
    with pytest.raises(BadInput, match=r'"action_mask" of game .* does not fit its actions'):
        masks(spaces.MultiDiscrete([3, 2]), mask, "info")


def test_taxi_has_its_mask_and_a_policy_trained_without_it_still_plays():
    games = make_games(GameSpec(TAXI), 1)
    assert games.reset(3)["action_mask"][0].tolist() == gymnasium.make(TAXI).reset(seed=3)[1]["action_mask"].tolist()
    assert as_trained(GameSpec(TAXI), PolicySpec(games.observations, games.actions)) == GameSpec(TAXI)
    unmasked = PolicySpec(flatten_space(spaces.Discrete(500)), games.actions)
    with pytest.warns(match="trained without one"):
        games = make_games(as_trained(GameSpec(TAXI), unmasked), 1)
    check_fit(games, unmasked)
    assert list(games.reset(3)) == [""]
