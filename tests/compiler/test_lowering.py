from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playcall.errors import BadInput
from playcall.formats.spec import PolicySpec, Space
from playcall_trainer.compiler import compile_policy, csharp, gdscript
from playcall_trainer.compiler.limits import MAX_WEIGHTS
from playcall_trainer.compiler.lowering import COMPUTING, REARRANGING
from playcall_trainer.compiler.program import Cost
from tests.compiler.agreement import play
from tests.compiler.graphs import OBSERVATION, OPERATORS, WIDTH, Graph, policy_file, random_episode
from tests.compiler.interpreter import FUNCTIONS, interpret
from tests.support.policies import write_dawdler


@pytest.fixture
def g():
    return Graph(np.random.default_rng(0))


def refusal(content, language="csharp"):
    with pytest.raises(BadInput) as refused:
        compile_policy(content, language, "Npc")
    assert "\n" not in str(refused.value)
    return str(refused.value)


@pytest.mark.parametrize("operator", OPERATORS)
@settings(max_examples=10)
@given(seed=st.integers(0, 2**32))
def test_a_lowered_operator_gives_what_onnxruntime_does(operator, seed):
    episode = random_episode(operator, seed)
    episode.check(interpret(episode))


def test_every_operator_has_random_graphs_and_every_language_has_every_function():
    assert set(OPERATORS) == {*COMPUTING, *REARRANGING, "Shape", "Size", "If"}
    assert csharp.FUNCTIONS.keys() == gdscript.FUNCTIONS.keys() == FUNCTIONS.keys()


def test_a_wrong_weight_does_not_pass_for_agreement(g):
    weights = g.weights(WIDTH, 3)
    episode = play(g.policy(g("Gemm", "observation", weights)))
    other = Graph(g.random)
    episode.content = other.policy(other("Gemm", "observation", weights + np.float32(0.001)))
    with pytest.raises(AssertionError, match=r"action\.result0"):
        episode.check(interpret(episode))


def test_the_cost_counts_only_what_the_results_need(g):
    hidden = g("Relu", g("Gemm", "observation", g.weights(WIDTH, 5), g.weights(5)))
    g("Exp", g("Gemm", hidden, g.weights(5, 100)))
    squares = g("Mul", *[g("Transpose", g("Gemm", hidden, g.weights(5, 2)))] * 2)
    cost = compile_policy(g.policy(squares), "gdscript", "npc").cost
    assert cost == Cost((WIDTH + 1) * 5 + (5 + 1) * 2, WIDTH * 5 + 5 * 2, 2, cost.working_bytes)


def test_any_operator_on_constants_is_worked_out_in_advance(g):
    episode = play(g.policy(g("Add", "observation", g("Atan", g.weights(WIDTH)))))
    episode.check(interpret(episode))


@pytest.mark.parametrize(
    ("build", "named"),
    [
        (lambda g: g("Atan", "observation"), "the operator Atan;"),
        (lambda g: g("RandomNormal", shape=[1, 2]), "the operator RandomNormal;"),
        (lambda g: g("Cast", g("Cast", "observation", to=onnx.TensorProto.FLOAT16), to=1), "computes in float16"),
        (lambda g: g("Tile", g.variable([1]), g("Abs", g.indices([1], 1))), "Tile with shapes or indices that can"),
        (lambda g: g("Conv", g.variable([1, 1, 4]), g.variable([1, 1, 2])), "Conv with weights that can change"),
        (lambda g: g("MaxPool", g.variable([1, 1, 5]), kernel_shape=[2], ceil_mode=1), 'attribute "ceil_mode"'),
        (lambda g: g("MaxPool", g.variable([1, 1, 5]), kernel_shape=[2], outputs=2)[1], "more than 1 of its outputs"),
        (lambda g: g("ScatterND", "observation", [[0]], "observation", reduction="add"), 'attribute "reduction"'),
        (lambda g: g("ReduceSum", g("Abs", g("Expand", "observation", [2**20, 1]))), "more numbers than the limit"),
    ],
)
def test_what_cannot_be_compiled_is_refused_by_name_with_the_advice_to_serve_it(g, build, named):
    result = build(g)
    message = refusal(g.policy(g("Concat", g("Cast", g("Reshape", result, [1, -1]), to=1), "observation", axis=1)))
    assert named in message
    assert message.endswith("serve it with playcall-server instead")


def test_a_loop_is_refused(tmp_path):
    assert "the operator Loop;" in refusal(write_dawdler(tmp_path / "policy.onnx").read_bytes())


def test_too_many_weights_are_refused_even_if_the_graph_computes_them():
    columns = MAX_WEIGHTS // WIDTH + 1
    stored, computed = (Graph(np.random.default_rng(0)) for _ in range(2))
    tiled = computed("Tile", computed.weights(WIDTH, 1), [1, columns])
    for g, weights in (stored, stored.weights(WIDTH, columns)), (computed, tiled):
        message = refusal(g.policy(g("MatMul", "observation", weights)))
        assert message.endswith("weights, but the limit is 1,048,576; serve it with playcall-server instead")


def test_int8_is_refused_with_the_advice_to_compile_the_floats(g):
    scale = np.float32(0.1)
    content = g.policy(g("DequantizeLinear", g("QuantizeLinear", "observation", scale), scale))
    assert refusal(content).endswith("compile the float policy")


def test_a_graph_that_belies_its_spec_is_refused(g):
    g.nodes.append(onnx.helper.make_node("Abs", ["observation"], ["action"]))
    spec = PolicySpec((OBSERVATION,), (Space("", OBSERVATION.dtype, (3,)),))
    assert 'does not give "action" as its spec says, in float32 [3]' in refusal(policy_file(g.nodes, {}, spec))


def test_a_name_that_godot_cannot_hold_is_refused(g):
    g.nodes.append(onnx.helper.make_node("Abs", ["observation"], ["action.a\0b"]))
    spec = PolicySpec((OBSERVATION,), (Space("a\0b", OBSERVATION.dtype, (WIDTH,)),))
    assert "has a null character" in refusal(policy_file(g.nodes, {}, spec), "gdscript")


def test_the_docs_list_the_operators():
    page = (Path(__file__).parents[2] / "docs/shipping.md").read_text()
    rows = page.partition("| Kind | Operators |\n|---|---|\n")[2].partition("\n\n")[0].splitlines()
    assert sorted(name for row in rows for name in row.split("|")[2].strip().split(", ")) == sorted(OPERATORS)
