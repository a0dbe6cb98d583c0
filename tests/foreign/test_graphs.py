"""Awkward files and graphs: batches, opsets, random operators and external data."""

import numpy as np
import onnx
import pytest

from playcall.errors import BadInput
from tests.foreign.graphs import SAMPLES, model
from tests.trainer.commands import trainer

NEGATE = "(float[B,2] obs) => (float[B,2] action) { action = Neg(obs) }"


def test_a_batch_of_one_that_is_baked_into_a_reshape_is_freed(bench):
    policy = bench.imports("""(float[1,2,2] obs) => (float[1,4] action) <int64[2] flat = {1, -1}, float[1,4] row> {
        row = Reshape(obs, flat)
        action = Softmax(row)
    }""")
    assert policy(np.zeros((3, 2, 2))) == {"action": [[0.25] * 4] * 3}


def test_a_batch_of_one_behind_a_time_axis_is_freed(bench):
    policy = bench.imports("""(float[1,2] obs, float[1,1,2] h_in) => (float[1,1,2] action, float[1,1,2] h_out)
    <int64[3] sequence = {1, 1, 2}, int64[1] time = {0}> {
        steps = Reshape(obs, sequence)
        both = Concat<axis = 0>(steps, h_in)
        h_out = ReduceSum(both, time)
        action = Neg(h_out)
    }""")
    assert policy([[1, 2], [3, 4]], [[10, 20], [30, 40]])["next_state.h"] == [[11, 22], [33, 44]]


def test_state_may_have_its_batch_on_another_axis(bench):
    policy = bench.imports("""(float[B,3] obs, float[2,B,3] h0) => (float[B,3] action, float[2,B,3] hn) {
        hn = Add(h0, obs)
        action = ReduceMax<axes = [0], keepdims = 0>(hn)
    }""")
    assert "h0 state.h [2, 3], batch on axis 1" in policy.lines
    state = [[[0, 0, 0], [1, 1, 1]], [[2, 2, 2], [3, 3, 3]]]
    assert policy([[1, 2, 3], [0, 0, 0]], state) == {
        "action": [[2, 3, 4], [3, 3, 3]],
        "next_state.h": [[[1, 2, 3], [2, 3, 4]], [[2, 2, 2], [3, 3, 3]]],
    }


def test_a_hidden_batch_axis_is_found_by_trying_and_can_be_overridden(bench):
    batch_first = """(float[1,2] obs, float[1,1,2] h_in) => (float[1,2] action, float[1,1,2] h_out)
    <int64[1] one = {1}> {
        step = Unsqueeze(obs, one)
        h_out = Add(h_in, step)
        action = Neg(obs)
    }"""
    assert "h_in state.h [2], batch on axis 0" in bench.imports(batch_first).lines
    assert "cannot be made to take a batch" in bench.refusal(batch_first, "--batch-axis=h_in=1")


def test_an_action_whose_batch_axis_was_squeezed_away_gets_it_back(bench):
    policy = bench.imports("""(float[1,3] obs) => (int64 best) <int64[1] first = {0}> {
        choices = ArgMax<axis = 1, keepdims = 0>(obs)
        best = Squeeze(choices, first)
    }""")
    assert policy([[0, 0, 1], [1, 0, 0]]) == {"action": [2, 0]}


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("mean = ReduceMean<axes = [0]>(obs) action = Sub(obs, mean)", "for that game alone"),
        ("action = ReduceMax<axes = [0]>(obs)", "has shape [1, 2], not [3, 2]"),
        ("row = Squeeze(obs, first) action = Neg(row)", "with a batch of 3, onnxruntime cannot run the graph"),
    ],
)
def test_a_graph_that_cannot_take_a_batch_is_refused_with_the_reason(bench, body, reason):
    refusal = bench.refusal(f"(float[1,2] obs) => (action) <int64[1] first = {{0}}> {{ {body} }}")
    assert "cannot be made to take a batch of independent games" in refusal
    assert reason in refusal


def test_a_fault_that_only_carried_state_shows_is_caught(bench):
    assert "at step 2 of a batch of 3" in bench.refusal("""(float[B,2] obs, float[B,2] h_in) => (action, h_out) {
        shared = ReduceMax<axes = [0]>(h_in)
        h_out = Add(shared, obs)
        action = Neg(obs)
    }""")


def test_random_and_constant_outputs_are_pruned(bench):
    policy = bench.imports(SAMPLES / "mlagents_lstm_2branch.onnx")
    assert "discrete_actions - dropped: random (Multinomial)" in policy.lines
    assert "version_number - dropped: constant" in policy.lines
    assert "Multinomial" not in {node.op_type for node in onnx.load(policy.path).graph.node}
    assert policy.spec.branches == (3, 2)


def test_a_sampled_action_is_refused_and_the_value_does_not_pass_for_it(bench):
    sampled = """(float[B,2] obs) => (float[B,2] action, float[B,1] critic) {
        noise = RandomNormalLike(obs)
        action = Add(obs, noise)
        critic = ReduceMax<axes = [1]>(obs)
    }"""
    assert '"action" is random (RandomNormalLike); export the deterministic action' in bench.refusal(sampled)
    assert "cannot be used in a policy" in bench.refusal(sampled, "--action=action")


def test_a_random_operator_inside_a_branch_is_found(bench):
    assert "random (RandomUniformLike)" in bench.refusal("""(float[B,2] obs) => (float[B,2] action) <bool yes = {1}> {
        action = If(yes) <
            then_branch = first () => (float[B,2] noise) { noise = RandomUniformLike(obs) },
            else_branch = second () => (float[B,2] same) { same = Identity(obs) }
        >
    }""")


@pytest.mark.parametrize("opset", [7, 9, 12, 21])
def test_old_and_new_opsets_import_with_weights_listed_as_inputs(bench, opset):
    old = model("(float[1,2] obs, float[2] bias = {0, 1}) => (float[1,2] logits) { logits = Add(obs, bias) }", opset)
    old.ir_version = 3 if opset == 7 else 10
    assert bench.imports(old, "--add-mask")([[0, 0], [2, 0], [2, 0]], [[1, 1], [1, 1], [0, 1]]) == {"action": [1, 0, 1]}


def test_external_data_ends_up_inside_the_policy(bench):
    split = model("(float[B,2] obs) => (float[B,2] action) { action = Add(obs, bias) }")
    split.graph.initializer.append(onnx.numpy_helper.from_array(np.array([1, 2], np.float32), "bias"))
    path = bench.folder / "split.onnx"
    onnx.save(split, path, save_as_external_data=True, location="weights.data", size_threshold=0)
    assert bench.imports(path)([[0, 0]]) == {"action": [[1, 2]]}
    (bench.folder / "weights.data").unlink()
    assert "needs its external data file" in bench.refusal(path)


def test_an_exporters_notes_are_left_behind(bench):
    noted = model(NEGATE)
    noted.graph.node[0].doc_string = "private/train.py"
    assert b"private" not in bench.imports(noted).path.read_bytes()


def test_files_that_are_not_foreign_models_are_refused(bench):
    path = bench.folder / "other.onnx"
    path.write_bytes((SAMPLES / "rsl_rl_gru.onnx").read_bytes()[:1000])
    assert "is damaged, or is not an ONNX model" in bench.refusal(path)
    path.write_bytes(b"")
    assert "is not an ONNX model" in bench.refusal(path)
    bench.imports(NEGATE).path.rename(path)
    assert "is a policy file already" in bench.refusal(path)
    assert "Mystery" in bench.refusal(NEGATE.replace("Neg", "Mystery"))


def test_the_original_is_never_overwritten(bench):
    path = bench.file(NEGATE)
    with pytest.raises(BadInput, match="would overwrite"):
        trainer("import", path, "-o", path)


def test_an_input_needs_one_batch_axis(bench):
    assert "has no batch axis" in bench.refusal(NEGATE.replace("B,2", "2"))
    sequences = NEGATE.replace("B,2", "T,B,2")
    assert "--batch-axis obs=AXIS" in bench.refusal(sequences)
    assert bench.imports(sequences, "--batch-axis=obs=1")([[[1, 2]], [[3, 4]]]) == {"action": [[[-1, -2]], [[-3, -4]]]}
