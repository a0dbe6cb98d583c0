"""Small graphs in the layouts of game engines' and libraries' exports."""

import json

import numpy as np
import onnx
import pytest
from gymnasium.spaces import Box, Discrete

from tests.foreign.graphs import game, model

PAIR = Box(-9, 9, (2,))
ONE_FORCE = game("OneForce", PAIR, Box(-2, 2, (1,)))
TWO_FORCES = game("TwoForces", PAIR, Box(-2, 2, (2,)))
TWO_CHOICES = game("TwoChoices", PAIR, Discrete(2))
GODOT = """(float[B,2] obs, float[B] state_ins) => (float[B,2] output, float[B] state_outs) {
    output = Neg(obs)
    state_outs = Identity(state_ins)
}"""
UNITY_SCORES = """
    version_number = Constant<value = float[1] {3}>()
    large = Constant<value = float {100}>()
    bonus = Mul(action_masks, large)
    scores = Add(obs_0, bonus)
    first, second = Split<axis = 1, split = [3, 2]>(scores)
"""


def test_a_unity_file_that_only_samples_takes_its_likeliest_choices_and_keeps_its_memory(bench):
    inputs = "float[B,5] obs_0, float[B,5] action_masks, float[B,1,1] recurrent_in"
    text = f"""({inputs}) => (version_number, discrete_actions, recurrent_out) {{ {UNITY_SCORES}
        one = Multinomial<dtype = 7>(first)
        other = Multinomial<dtype = 7>(second)
        discrete_actions = Concat<axis = 1>(one, other)
        recurrent_out = Add(recurrent_in, large)
    }}"""
    policy = bench.imports(model(text, 9))
    assert "discrete_actions action 3 + 2 choices, without sampling" in policy.lines
    assert policy([[0, 0.1, 0, 0.1, 0]] * 2, [[1, 1, 1, 1, 1], [0, 0, 1, 0, 1]], [1, 2]) == {
        "action": [[1, 0], [2, 1]],
        "next_state.recurrent": [101, 102],
    }


def test_the_oldest_unity_files_give_their_means_and_the_best_of_each_branch(bench):
    outputs = "version_number, continuous_actions, discrete_actions, discrete_action_output_shape"
    text = f"""(float[B,5] obs_0, float[B,5] action_masks) => ({outputs}) {{ {UNITY_SCORES}
        discrete_action_output_shape = Constant<value = float[1] {{5}}>()
        one = LogSoftmax(first)
        other = LogSoftmax(second)
        discrete_actions = Concat<axis = 1>(one, other)
        three = Constant<value = float {{3}}>()
        noise = RandomNormalLike(obs_0)
        scaled = Mul(noise, large)
        drawn = Add(obs_0, scaled)
        clipped = Clip<min = -3.0, max = 3.0>(drawn)
        continuous_actions = Div(clipped, three)
    }}"""
    policy = bench.imports(model(text, 9))
    assert policy([[0, 1.5, 9, -9, 0]], [[1, 1, 0, 1, 1]]) == {
        "action.continuous": [[0, 0.5, 1, -1, 0]],
        "action.discrete": [[1, 1]],
    }
    assert "RandomNormalLike" not in {node.op_type for node in onnx.load(policy.path).graph.node}


def test_godots_dummy_state_is_dropped_and_its_output_is_read_as_the_flags_say(bench):
    policy = bench.imports(GODOT)
    assert (policy.spec.state, policy([[3, -4]])) == ((), {"action": [[-1, 1]]})
    assert "pass --logits output" in policy.lines[-1]
    assert bench.imports(GODOT, "--logits=output")([[3, -4]]) == {"action": [1]}
    assert bench.imports(GODOT, "--means=output")([[3, -4]]) == {"action": [[-1]]}
    assert [space.name for space in bench.imports(GODOT, "--state=state_ins=state_outs").spec.state] == ["state_ins"]


def test_godots_continuous_actions_are_clamped_as_its_add_on_clamps_them(bench):
    for flags in [], ["--action=output"], [game("Unbounded", PAIR, Box(-np.inf, np.inf, (2,)))]:
        assert bench.imports(GODOT, *flags)([[-3, 3], [0.5, -0.25]]) == {"action": [[1, -1], [-0.5, 0.25]]}
    assert bench.imports(GODOT, "--no-clip")([[-3, 3]]) == {"action": [[3, -3]]}


def test_godots_export_from_rllib_is_not_taken_for_the_action_itself(bench):
    exported = model(GODOT.replace("Neg(obs)", "Add(obs, bias)"))
    exported.graph.node[0].input[1] = "_logits._model.0.bias"
    exported.graph.initializer.append(onnx.numpy_helper.from_array(np.zeros(2, np.float32), "_logits._model.0.bias"))
    assert "pass --logits output or --means output" in bench.refusal(exported)
    assert bench.imports(exported, "--means=output")([[0.5, -4]]) == {"action": [[0.5]]}


def test_means_are_not_served_until_it_is_known_whether_they_are_rescaled(bench):
    rllib = "(float[B,2] obs) => (float[B,2] output) { output = Neg(obs) }"
    assert "pass --rescale or --no-rescale" in bench.refusal(rllib, ONE_FORCE)


def test_a_games_picture_reaches_a_unity_model_as_fractions(bench):
    unity = """(float[B,1,2,2] obs_0) => (deterministic_continuous_actions) {
        deterministic_continuous_actions = Flatten(obs_0)
    }"""
    policy = bench.imports(unity, game("Camera", Box(0, 255, (2, 2, 1), np.uint8), Box(-1, 1, (4,))))
    assert policy(np.reshape([0, 51, 102, 255], (1, 2, 2, 1)))["action"][0] == pytest.approx([0, 0.2, 0.4, 1])


def test_a_pictures_statistics_may_have_their_channels_first(bench):
    means = np.arange(12).reshape(3, 2, 2)
    (bench.folder / "stats.json").write_text(
        json.dumps({"mean": means.tolist(), "var": 1, "epsilon": 0, "clip_obs": None})
    )
    screen = game("Screen", Box(0, 255, (2, 2, 3), np.uint8), Box(-99, 99, (12,)))
    flat = "(float[B,3,2,2] obs) => (action) { action = Flatten(obs) }"
    policy = bench.imports(flat, screen, f"--normalize={bench.folder / 'stats.json'}")
    assert policy([means.transpose(1, 2, 0) + 1]) == {"action": [[1] * 12]}


def test_a_model_with_no_mask_takes_the_bare_observation_of_a_game_with_one_in_its_info(bench):
    taxi = "(float[B,1] obs) => (logits) { logits = Concat<axis = 1>(obs, obs, obs, obs, obs, obs) }"
    assert [space.name for space in bench.imports(taxi, "--game=Taxi-v4").spec.observations] == [""]


def test_a_state_under_godots_names_that_does_change_is_kept(bench):
    assert bench.imports(GODOT.replace("Identity", "Neg"))([[0, 0]], [5])["next_state.state_ins"] == [-5]


def test_a_game_settles_that_an_output_is_means_and_then_log_deviations(bench):
    assert "pass --rescale or --no-rescale" in bench.refusal(GODOT, ONE_FORCE)
    policy = bench.imports(GODOT, ONE_FORCE, "--no-rescale")
    assert "output action [1], the means without their log deviations, not rescaled, clipped to [-2, 2]" in policy.lines
    assert policy([[-1, 7], [5, 7]]) == {"action": [[1], [-2]]}
    assert bench.imports(GODOT, ONE_FORCE, "--rescale")([[-0.25, 7]]) == {"action": [[0.5]]}
    assert "does not fit the game" in bench.refusal(GODOT, TWO_FORCES, "--means=output")
    assert "does not fit the game" in bench.refusal(GODOT.replace("output", "action"), ONE_FORCE)
    assert "cannot be means" in bench.refusal(GODOT.replace("B,2", "B,3"), "--means=output")


def generated(outputs, body):
    return f"""(float[1,2] input) => ({outputs}) <int64[1] last = {{1}}> {{
        linear = ReduceMax<axes = [1]>(input)
        {body}
    }}"""


def test_an_actor_critic_with_generated_names_is_known_by_its_structure(bench):
    body = """linear_1 = ReduceMin<axes = [1]>(input) view = Identity(linear_1)
        sum = ReduceSum<keepdims = 0>(SOURCE, last)"""
    policy = bench.imports(generated("view, linear, sum", body.replace("SOURCE", "linear_1")), ONE_FORCE)
    assert policy([[-1, 1]]) == {"action": [[-1]], "output.value": [1]}
    unbounded = generated("view, linear, sum", body.replace("SOURCE", "linear_1"))
    assert "Stable-Baselines3 clips" in bench.refusal(unbounded)
    assert bench.imports(unbounded, "--low=-2", "--high=2")([[-7, 1]])["action"] == [[-2]]
    unrelated = generated("view, linear, sum", body.replace("SOURCE", "input"))
    assert "pass --action view or --action linear or --action sum" in bench.refusal(unrelated, ONE_FORCE)


@pytest.mark.parametrize(
    ("body", "flag", "action"),
    [("ArgMax<axis = 1>(input)", TWO_CHOICES, 1), ("Neg(input)", TWO_CHOICES, 0), ("Neg(input)", TWO_FORCES, [1, -1])],
)
def test_the_only_output_that_fits_the_game_is_the_action(bench, body, flag, action):
    source = generated("linear, view", f"view = {body}")
    assert bench.imports(source, flag)([[-1, 1]]) == {"action": [action]}
    assert "the action could come from any of" in bench.refusal(source)


def test_outputs_that_the_game_does_not_tell_apart_are_still_asked_about(bench):
    assert "could come from" in bench.refusal(generated("a, b", "a = Neg(input) b = Abs(input)"), TWO_FORCES)
    wide = generated("linear, wide", "wide = Concat<axis = 1>(input, input)")
    assert "could come from" in bench.refusal(wide, ONE_FORCE), "a value must not pass for the action"


def test_names_are_printed_as_text(bench):
    named = model("(float[B,2] obs) => (float[B,2] action, float[B,2] x) { action = Neg(obs) x = Abs(obs) }")
    named.graph.output[1].name = named.graph.node[1].output[0] = "[red]$x\n\x1b[2J"
    path = bench.file(named).rename(bench.folder / "[b]:smile:\n\udcff.onnx")
    policy = bench.imports(path)
    assert policy.lines[-1] == r"[red]$x\n\x1b[2J - dropped: not needed"
    assert policy.spec.about["imported_from"] == r"[b]:smile:\n\udcff.onnx"


def test_a_model_past_a_limit_is_refused_before_anything_is_allocated(bench):
    negate = "(float[B,SHAPE] obs) => (action) { action = Neg(obs) }"
    assert "the limit is 8,388,608" in bench.refusal(negate.replace("SHAPE", "1000000,1000000"))
    assert "has 71 axes, but the limit is 32" in bench.refusal(negate.replace("SHAPE", ",".join("1" * 70)))
    counts = "(float[B,1] obs) => (int64[B,1] action) { action = Cast<to = 7>(obs) }"
    assert "choices, but the limit is 8,388,608" in bench.refusal(counts, f"--choices={10**12}")

    sparse = bench.folder / "weights.data"
    with sparse.open("wb") as file:
        file.truncate(2**31 + 1)
    assert "the limit is 2 GiB" in bench.refusal(sparse)
    split = model("(float[B,2] obs) => (action) { action = Add(obs, bias) }")
    bias = split.graph.initializer.add(name="bias", data_type=1, dims=[2], data_location=onnx.TensorProto.EXTERNAL)
    bias.external_data.add(key="location", value=sparse.name)
    (bench.folder / "split.onnx").write_bytes(split.SerializeToString())
    assert "the limit is 2 GiB" in bench.refusal(bench.folder / "split.onnx")


def test_graphs_that_nest_or_chain_deeply_give_no_traceback(bench):
    deep = model("(float[B,2] obs) => (action) { action = Neg(obs) }")
    graph = deep.graph
    for _ in range(40):
        graph = graph.node.add().attribute.add().g
    (bench.folder / "deep.onnx").write_bytes(deep.SerializeToString())
    assert "100 levels of nesting" in bench.refusal(bench.folder / "deep.onnx")

    links = " ".join(f"x{at + 1} = Concat<axis = 1>(x{at})" for at in range(1100))
    chain = f"(float[B,2] obs) => (action) {{ x0 = Tanh(obs) {links} action = Identity(x1100) }}"
    assert bench.imports(chain)(np.zeros((1, 2))) == {"action": [[0, 0]]}
