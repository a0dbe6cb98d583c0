from collections import Counter

import onnx
import pytest
import torch

from playcall.formats.graph import graph_inputs, graph_outputs
from playcall_trainer.export import writing
from playcall_trainer.export.graphs import OnnxGraph, TorchGraph
from playcall_trainer.export.parity import ExportMismatch, check_parity
from playcall_trainer.export.writing import export_policy, to_onnx
from playcall_trainer.recipe.files import load_recipe
from playcall_trainer.recipe.spaces import game_spaces
from tests.trainer.learners import learner, strict, trained

BRIEF = {"rollout": 16, "epochs": 2, "learning_rate": 0.01}


@pytest.fixture(scope="module")
def graph():
    torch.manual_seed(0)
    agent = learner(strict("dict"), BRIEF, memory="lstm", frames=2, last_action=True, last_reward=True)
    policy = trained(agent).policy
    return TorchGraph(policy, policy.spec())


@pytest.fixture(scope="module")
def model(graph):
    return to_onnx(graph)


class Tampered:
    """The true export, with a fault put into its feeds or its results."""

    def __init__(self, model, before=dict, after=dict):
        self.exported, self.before, self.after = OnnxGraph(model.SerializeToString()), before, after

    def run(self, feeds):
        return self.after(self.exported.run(self.before(feeds)))


def swap(first, second):
    return lambda named: named | {first: named[second], second: named[first]}


def test_the_graph_is_named_and_shaped_as_its_spec_says(graph, model):
    for tensors, spaces in ((model.graph.input, graph_inputs), (model.graph.output, graph_outputs)):
        shapes = {t.name: [d.dim_value or "batch" for d in t.type.tensor_type.shape.dim] for t in tensors}
        assert shapes == {space.name: ["batch", *space.shape] for space in spaces(graph.spec)}
    assert OnnxGraph(model.SerializeToString()).spec == graph.spec
    onnx.checker.check_model(model, full_check=True)


def test_the_graph_has_no_random_operator_and_no_source_path(model):
    assert not [node.op_type for node in model.graph.node if node.op_type.startswith(("Random", "Multinomial"))]
    assert b".py" not in model.SerializeToString()


def test_a_true_export_passes(graph, model):
    check_parity(graph, Tampered(model))


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        ({"after": swap("next_state.lstm_1.hidden", "next_state.lstm_1.cell")}, '"next_state.lstm_1.hidden"'),
        ({"before": swap("observation.left", "observation.right")}, '"action.aim"'),
        ({"before": lambda feeds: feeds | {"sample": feeds["sample"] & False}}, '"action'),
        ({"before": lambda feeds: feeds | {"reward": feeds["reward"] * 0}}, '"action.aim"'),
        ({"after": lambda out: out | {"action.aim": out["action.aim"] / 2}}, '"action.aim"'),
        ({"after": lambda out: out | {"action.move": out["action.move"] * 0}}, '"action.move"'),
        ({"after": lambda out: out | {"output.value": out["output.value"] * float("nan")}}, '"output.value"'),
        ({"after": lambda out: out | {"output.value": out["output.value"][:1]}}, '"output.value" .* batch of 3'),
    ],
)
def test_a_wrong_export_is_an_error_that_names_the_tensor(graph, model, fault, named):
    with pytest.raises(ExportMismatch, match=named):
        check_parity(graph, Tampered(model, **fault))


def test_either_side_of_a_tie_is_allowed():
    policy = learner("CartPole-v1").policy
    torch.nn.init.zeros_(policy.network.head.logits.weight)
    graph = TorchGraph(policy, policy.spec())

    class OtherSide:
        def run(self, feeds):
            results = graph.run(feeds)
            results["action"][~feeds["sample"]] = 1
            return results

    check_parity(graph, OtherSide())
    torch.nn.init.constant_(policy.network.head.logits.bias[:1], 0.001)
    with pytest.raises(ExportMismatch):
        check_parity(graph, OtherSide())


def test_no_file_appears_when_the_check_fails(graph, model, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "to_onnx", lambda _: model)
    export_policy(graph.policy, graph.spec, tmp_path / "good.onnx")
    other = learner(strict("dict"), BRIEF, memory="lstm", frames=2, last_action=True, last_reward=True).policy
    with pytest.raises(ExportMismatch):
        export_policy(other, graph.spec, tmp_path / "bad.onnx")
    assert [path.name for path in tmp_path.iterdir()] == ["good.onnx"]


def test_a_step_is_exported_with_no_time_axis_and_one_product_for_the_gates():
    recipe = load_recipe("cartpole-memory")
    spaces = game_spaces(recipe)
    policy = recipe.build_policy(spaces.observations, spaces.actions)
    policy.update_statistics({"observation": torch.randn(5, 3, 1, 4)})
    graph = TorchGraph(policy, policy.spec())
    model = to_onnx(graph)
    check_parity(graph, OnnxGraph(model.SerializeToString()))
    operators = Counter(node.op_type for node in model.graph.node)
    assert operators.total() <= 32
    # Before the memory, the gates, after the memory, the logits and the value.
    assert (operators["Gemm"], operators["MatMul"]) == (5, 0)
    values = onnx.shape_inference.infer_shapes(model).graph.value_info
    assert max(len(value.type.tensor_type.shape.dim) for value in values) == 2
