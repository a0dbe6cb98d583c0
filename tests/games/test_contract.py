import re

import numpy as np
import pytest

from playcall.errors import BadInput
from playcall.formats.spec import GameSpec, WrapperSpec
from playcall.games import capped, game_to_play, make_games
from playcall.v1 import policy_spec_pb2 as wire
from tests.games.mistaken import FAULTS, MISTAKEN


def first_step(fault):
    games = make_games(GameSpec(MISTAKEN, {"fault": fault}), 2)
    games.reset(0)
    (space,) = games.actions
    return games.step({"": np.stack([space.bounds[0]] * 2).astype(space.dtype)})


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("fractions as bytes", "holds 0.25, which does not fit uint8"),
        ("counts from one", "holds 3, outside its choices, 0 to 2"),
        ("another size", "has shape [5], but its space has shape [2]"),
        ("another size later", "has shape [5], but its space has shape [2]"),
        ("no observation", "is not an array of numbers: it is a NoneType"),
        ("a member too many", "the members ['far', 'near', 'wide'], but its space has"),
        ("a member lost", 'observation "far" of game'),
        ("nothing allowed", "allows nothing"),
        ("old step", "the old Gym API; in Gymnasium, `step` must"),
        ("old reset", "the old Gym API; in Gymnasium, `reset` must return"),
        ("old seeding", "the old Gym API; in Gymnasium, `reset` must take"),
        ("two rewards", "which is not one number"),
    ],
)
def test_a_game_that_a_server_would_refuse_is_refused_in_one_line(fault, message):
    with pytest.raises(BadInput, match=re.escape(message)) as refusal:
        first_step(fault)
    assert "\n" not in str(refusal.value)


def test_a_reward_may_come_in_an_array():
    assert first_step("reward in an array").rewards.tolist() == [1, 1]


@pytest.mark.parametrize("fault", ["int16", "binary", "int32 choices", "float16 scalar", "pinned"])
def test_an_action_arrives_in_its_spaces_own_type(fault):
    assert first_step(fault).infos[0]["action"].dtype == FAULTS[fault]["action_space"].dtype


@pytest.mark.parametrize(("fault", "error"), [("unknown", "KeyError: 'unknown'"), ("type error", "TypeError: object")])
def test_an_error_in_the_games_own_constructor_shows_only_its_own_traceback(fault, error):
    with pytest.raises(BadInput, match=rf'(?s)Traceback.*mistaken\.py", line \d+, in __init__.*{error}') as refusal:
        first_step(fault)
    assert str(refusal.value).count("File ") == 1


def test_a_wrong_option_of_a_users_game_is_one_line():
    with pytest.raises(BadInput, match=r"\A[^\n]*unexpected keyword argument 'falt'[^\n]*\Z"):
        make_games(GameSpec(MISTAKEN, {"falt": "board"}), 1)


SHORT = WrapperSpec("gymnasium.wrappers:TimeLimit", {"max_episode_steps": 2})
TIMED = WrapperSpec("gymnasium.wrappers:TimeAwareObservation")


def test_wrappers_apply_innermost_first_and_are_stored_with_the_game():
    game = GameSpec("CartPole-v1", {"hide": [1]}, (SHORT, TIMED))
    assert GameSpec.from_proto(game.to_proto()) == game
    games = make_games(capped(game, None), 1)
    assert games.observations[0].high[-1] == 2
    games.reset(0)
    assert [games.step({"": np.zeros(1, int)}).truncated[0] for _ in range(2)] == [False, True]
    with pytest.raises(BadInput, match="not a list of"):
        GameSpec.from_proto(wire.Game(id="a", options='{"playcall.wrappers": [5]}'))


def test_a_policy_imports_only_what_the_user_allows():
    own = GameSpec("mazes.easy:Maze-v0", {}, (SHORT,))
    assert game_to_play(own, None, ["mazes", "gymnasium.wrappers"], "it") == own
    assert game_to_play(own, "mine:Maze-v1", ["gymnasium"], "it").wrappers == (SHORT,)
    with pytest.raises(BadInput, match=r'pass --allow-import "mazes\.easy"$'):
        game_to_play(own, None, ["maze", "gymnasium"], "it")
    with pytest.raises(BadInput, match=r'pass --allow-import "gymnasium\.wrappers"$'):
        game_to_play(own, "CartPole-v1", [], "it")
