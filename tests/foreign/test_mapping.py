"""Which tensor is taken for what, the flags that override it, and the questions that are asked."""

import json

import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete
from typer.testing import CliRunner

from playcall_trainer.cli import app, importing
from tests.foreign.graphs import SAMPLES, Imported, game

PAIR = Box(-9, 9, (2,))
COPY = "(float[B,2] obs) => (float[B,2] action) { action = Identity(obs) }"
UNNAMED = COPY.replace("action", "y")
SQUASHED = UNNAMED.replace("Identity", "Tanh")
LOGITS = "(float[B,5] obs) => (float[B,5] logits) { logits = Identity(obs) }"
MASKED = """(float[B,2] obs, float[B,2] action_masks) => (int64[B,1] action) <float large = {100}> {
    bonus = Mul(action_masks, large)
    scores = Add(obs, bonus)
    action = ArgMax<axis = 1>(scores)
}"""
TWO_STATES = """(float[B,1] obs, float[B,2] a, float[B,2] b) => (float[B,1] action, float[B,2] x, float[B,2] y) {
    action = Neg(obs)
    x = Add(a, obs)
    y = Sub(b, obs)
}"""
TWO_SENSES = "(float[B,2] left, float[B,2] right) => (float[B,4] action) { action = Concat<axis = 1>(left, right) }"
PAIRS = game("Pairs", PAIR, Box(np.float32([0, -4]), np.float32([10, 4])))
FROM_ONE = game("FromOne", PAIR, Discrete(2, start=1))
WITH_MASK = game("WithMask", Dict(board=PAIR, action_mask=MultiBinary(2)), Discrete(2))
BRANCHES = game("Branches", Box(-9, 9, (5,)), MultiDiscrete([3, 2]))
SENSES = game("Senses", Dict(near=PAIR, far=PAIR, time=Discrete(3)), Box(-9, 9, (4,)))
IMAGE = game("Image", Box(0, 255, (2, 2, 3), np.uint8), Box(0, 255, (3,)))


def test_numbered_outputs_of_an_actor_critic_are_recognised_and_printed(bench):
    policy = bench.imports(SAMPLES / "sb3_ppo_cartpole.onnx")
    assert policy.lines[1:] == [
        "input observation float32 [4]",
        "56 action 2 choices",
        "24 output.value",
        "54 - dropped: not needed",
    ]
    policy = bench.imports(SAMPLES / "sb3_ppo_cartpole.onnx", "--ignore=24", "--extra=54=log_prob")
    assert [space.name for space in policy.spec.outputs] == ["log_prob"]


def test_an_unnamed_float_output_may_be_actions_or_logits(bench):
    assert "pass --action y or --logits y" in bench.refusal(UNNAMED)
    assert bench.imports(UNNAMED, "--action=y")([[3, 4]]) == {"action": [[3, 4]]}
    assert bench.imports(UNNAMED, "--logits=y")([[3, 4]]) == {"action": [1]}


def test_a_game_settles_that_an_output_is_logits_and_where_choices_start(bench):
    assert bench.imports(UNNAMED, FROM_ONE)([[3, 4], [4, 3]]) == {"action": [2, 1]}


def test_several_unnamed_outputs_are_not_chosen_among(bench):
    several = "(float[B,1] obs) => (float[B,1] p, float[B,1] q) { p = Neg(obs) q = Abs(obs) }"
    assert "pass --action p or --action q" in bench.refusal(several)
    assert bench.imports(several, "--action=p=push", "--action=q")([[2]]) == {"action.push": [[-2]], "action.q": [[2]]}


def test_logits_split_into_branches_and_are_held_to_a_mask(bench):
    scores = [[1, 3, 2, 5, 4]]
    assert bench.imports(LOGITS, BRANCHES)(scores) == {"action": [[1, 0]]}
    assert bench.imports(LOGITS, "--choices=3,2", "--add-mask")(scores, [[1, 0, 1, 0, 1]]) == {"action": [[2, 1]]}
    assert "cannot be the logits" in bench.refusal(LOGITS, "--choices=3,3")


def test_choices_that_the_graph_hides_are_asked_for_and_checked(bench):
    signs = """(float[B,1] obs) => (int64[B,1] action) <float zero = {0}> {
        positive = Greater(obs, zero)
        action = Cast<to = 7>(positive)
    }"""
    assert "--choices" in bench.refusal(signs)
    assert bench.imports(signs, "--choices=2")([[-1], [1]]) == {"action": [0, 1]}
    assert "not among [1] choices" in bench.refusal(signs, "--choices=1")


def test_a_mask_reaches_the_graph_or_allows_everything_if_the_game_has_none(bench):
    policy = bench.imports(MASKED, WITH_MASK)
    assert [space.name for space in policy.spec.observations] == ["board", "action_mask"]
    assert policy([[0, 1], [0, 1]], [[1, 1], [1, 0]]) == {"action": [1, 0]}
    assert "action_masks - always 1" in bench.imports(MASKED, FROM_ONE).lines


def test_a_mask_of_the_opposite_sense_is_noticed(bench):
    opposite = MASKED.replace("Add", "Sub")
    assert "--invert-mask" in bench.refusal(opposite)
    assert bench.imports(opposite, "--invert-mask")([[0, 1]], [[1, 0]]) == {"action": [0]}


def test_unitys_two_kinds_of_action_become_two_members(bench):
    policy = bench.imports("""(float[B,2] obs_0) => (deterministic_continuous_actions, deterministic_discrete_actions) {
        deterministic_continuous_actions = Sign(obs_0)
        deterministic_discrete_actions = ArgMax<axis = 1>(obs_0)
    }""")
    assert policy([[-3, 4]]) == {"action.continuous": [[-1, 1]], "action.discrete": [1]}


def test_states_are_paired_by_name_and_never_by_position(bench):
    policy = bench.imports("""(float[B,1] obs, float[B,1] h_in, float[B,1] c_in) => (action, c_out, h_out) {
        action = Neg(obs)
        h_out = Add(h_in, obs)
        c_out = Sub(c_in, obs)
    }""")
    assert policy([[1]], [10], [20]) == {"action": [[-1]], "next_state.h": [11], "next_state.c": [19]}


def test_states_that_only_shapes_would_pair_are_asked_about(bench):
    assert "pass --state a=x or --state a=y or --observation a" in bench.refusal(TWO_STATES)
    policy = bench.imports(TWO_STATES, "--state=a=x", "--state=b=y")
    assert policy([[1]], [[1, 2]], [[3, 4]]) == {"action": [[-1]], "next_state.a": [[2, 3]], "next_state.b": [[2, 3]]}


def test_a_terminal_is_asked_instead_of_refused(bench, monkeypatch):
    monkeypatch.setattr(importing, "_on_a_terminal", lambda: True)
    arguments = ["import", str(bench.file(TWO_STATES)), "-o", str(bench.policy)]
    result = CliRunner().invoke(app, arguments, input="2\n1\n", catch_exceptions=False)
    assert "2  --state a=y" in result.stderr
    assert Imported(bench.policy, "")([[1]], [[0, 0]], [[10, 10]])["next_state.a"] == [[9, 9]]


def test_the_last_action_is_fed_back_and_other_inputs_can_be_held_constant(bench):
    policy = bench.imports(
        """(float[B,1] obs, float[B,1] prev_action, float[B,1] episode_starts, float gain) => (float[B,1] action) {
            total = Sum(obs, prev_action, episode_starts)
            action = Mul(total, gain)
        }""",
        "--constant=gain=2",
    )
    assert policy([[1], [2]], [10, 20]) == {"action": [[22], [44]], "next_state.action": [22, 44]}


def test_members_of_one_shape_are_matched_by_key_and_never_by_position(bench):
    assert "pass --observation left=KEY" in bench.refusal(TWO_SENSES, SENSES)
    policy = bench.imports(TWO_SENSES, SENSES, "--observation=left=far")
    assert "- observation.time not used" in policy.lines
    assert policy([[1, 2]], [[3, 4]], [0]) == {"action": [[3, 4, 1, 2]]}
    assert [space.name for space in bench.imports(TWO_SENSES).spec.observations] == ["left", "right"]


def test_an_images_channels_are_moved_to_where_the_graph_wants_them(bench):
    brightest = "(float[B,3,2,2] obs) => (action) { action = ReduceMax<axes = [2, 3], keepdims = 0>(obs) }"
    assert bench.imports(brightest, IMAGE)(np.arange(12).reshape(1, 2, 2, 3)) == {"action": [[9, 10, 11]]}


def test_a_squashed_action_is_not_rescaled_or_left_alone_without_a_word(bench):
    assert "pass --rescale or --no-rescale" in bench.refusal(SQUASHED, PAIRS)
    extremes = [[-99, -99], [0, 0], [99, 99]]
    assert bench.imports(SQUASHED, PAIRS, "--rescale")(extremes) == {"action": [[0, -4], [5, 0], [10, 4]]}
    assert bench.imports(SQUASHED, PAIRS, "--no-rescale")(extremes) == {"action": [[0, -1], [0, 0], [1, 1]]}


def test_actions_are_clipped_to_the_games_bounds_and_to_nothing_else(bench):
    assert bench.imports(COPY, PAIRS)([[-7, 7]]) == {"action": [[0, 4]]}
    assert bench.imports(COPY, PAIRS, "--no-clip")([[-7, 7]]) == {"action": [[-7, 7]]}
    assert bench.imports(COPY)([[-7, 7]]) == {"action": [[-7, 7]]}


def statistics(bench, **changes):
    path = bench.folder / "stats.json"
    path.write_text(json.dumps({"mean": [1, 2], "var": [3, 15], "epsilon": 1, "clip_obs": 5} | changes), "utf-16")
    return f"--normalize={path}"


def test_observations_are_normalised_and_clipped(bench):
    assert bench.imports(COPY, statistics(bench))([[5, 6], [-99, 99]]) == {"action": [[2, 1], [-5, 5]]}
    one_member = statistics(bench, mean={"right": 1}, var={"right": 3}, clip_obs=None)
    assert bench.imports(TWO_SENSES, one_member)([[1, 2]], [[3, 99]]) == {"action": [[1, 2, 1, 49]]}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"mean": [1, 2, 3]}, '"mean" must be one finite number, or [2] of them'),
        ({"mean": "zero"}, '"mean" must be one finite number'),
        ({"var": [1, -1]}, '"var" must not be negative'),
        ({"var": {"other": 1}}, "need the same keys"),
        ({"epsilon": None}, "epsilon: input should be a valid number"),
    ],
)
def test_bad_statistics_are_refused(bench, changes, reason):
    assert reason in bench.refusal(COPY, statistics(bench, **changes))


@pytest.mark.parametrize(
    ("source", "flags", "reason"),
    [
        (COPY, ["--action=typo"], 'no output "typo"; it has "action" [1, 2]'),
        (COPY, ["--state=obs"], 'expected --state INPUT=OUTPUT, not "obs"'),
        (COPY, ["--observation=obs", "--mask=obs"], 'give "obs" two roles'),
        (COPY, ["--observation=obs=a.b"], '"a.b" cannot be a key'),
        (COPY, ["--constant=obs=1"], "no input is left to be the observation"),
        (COPY, ["--ignore=action", "--observation=obs"], "no output is left to be the action"),
        (COPY, ["--batch-axis=obs=1"], "has no axis 1 that is open or 1"),
        (COPY, ["--rescale"], "--rescale needs finite bounds"),
        (COPY, [PAIRS, "--rescale", "--no-clip"], "cannot go with --no-clip"),
        (COPY, ["--low=few"], "--low takes numbers"),
        (COPY, ["--game-option=hide=[1]"], "--game-option needs --game"),
        (COPY, ["--game=CartPole-v1"], '"obs" [1, 2] does not fit the game, which has float32 [4]'),
        (COPY, [PAIRS, "--logits=action"], "holds logits, but the game's action is continuous"),
        (COPY, ["--invert-mask"], "--invert-mask needs an input that is the mask"),
        (LOGITS, ["--rescale"], "are for continuous actions"),
        (LOGITS, [BRANCHES, "--add-mask"], "--add-mask needs a game that gives"),
        (LOGITS, [BRANCHES, "--choices=2,3"], "--choices does not describe the actions"),
        (MASKED, [WITH_MASK, "--constant=action_masks=1"], "would ignore the action mask"),
        (TWO_SENSES, ["--mask=left"], "cannot be the mask of 0 choices"),
        (TWO_SENSES, ["--reward=left"], "cannot be the reward"),
        (TWO_SENSES, ["--state=left=action", "--action=action"], 'cannot be fed from "action" [1, 4]'),
        (TWO_SENSES, [SENSES, "--observation=left=lost"], 'no member "lost"'),
        (SAMPLES / "sb3_ppo_cartpole.onnx", ["--game=Acrobot-v1"], "picks among [2] choices, not [3]"),
        (SAMPLES / "mlagents_lstm_2branch.onnx", ["--game=Acrobot-v1"], "which has int64 [] of 3 choices"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_flags_and_games_that_do_not_fit_the_graph_are_refused(bench, source, flags, reason):
    assert reason in bench.refusal(source, *flags)
