"""Rewrites an exported graph with fewer nodes, since a small model's time goes mostly on dispatching them."""

from collections import Counter

import numpy as np
import onnx
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper
from onnxscript import optimizer

from playcall_trainer.export.squeezing import attribute, squeeze_unit_axes


def simplified(model: onnx.ModelProto) -> onnx.ModelProto:
    # The body of a branch or a loop reads outer tensors by name, which these rewrites do not follow.
    if any(each.HasField("g") for node in model.graph.node for each in node.attribute):
        return model
    squeeze_unit_axes(model.graph)
    optimizer.remove_unused_nodes(model)
    _keep_choices_as_integers(model.graph)
    _join_products(model.graph)
    return optimizer.optimize(model)


def _keep_choices_as_integers(graph: GraphProto) -> None:
    """Flat actions are floats, so the result of an ArgMax is cast to float32 and back."""
    choices = {node.output[0] for node in graph.node if node.op_type == "ArgMax"}
    casts = [node for node in graph.node if node.op_type == "Cast"]
    floats = {
        cast.output[0]: cast.input[0]
        for cast in casts
        if cast.input[0] in choices and attribute(cast, "to") == TensorProto.FLOAT
    }
    for cast in casts:
        if cast.input[0] in floats and attribute(cast, "to") == TensorProto.INT64:
            cast.CopyFrom(helper.make_node("Identity", [floats[cast.input[0]]], list(cast.output)))


def _join_products(graph: GraphProto) -> None:
    """Turns `x W + h U`, as in an LSTM's gates, into the single product `[x h] [W; U]`."""
    constants = {tensor.name: tensor for tensor in graph.initializer}
    uses = Counter([*(name for node in graph.node for name in node.input), *(each.name for each in graph.output)])
    used_once = {node.output[0]: node for node in graph.node if uses[node.output[0]] == 1}

    def is_linear(node: NodeProto | None) -> bool:
        if node is None or node.op_type != "Gemm" or not all(name in constants for name in node.input[1:]):
            return False
        options = [attribute(node, *each) for each in (("alpha", 1), ("beta", 1), ("transA", 0), ("transB", 0))]
        return options == [1, 1, 0, 1]

    def columns(name: str) -> list[str]:
        node = used_once.get(name)
        return list(node.input) if node and node.op_type == "Concat" and attribute(node, "axis") in (1, -1) else [name]

    nodes = []
    for node in graph.node:
        if node.op_type != "Add" or not all(is_linear(used_once.get(name)) for name in node.input):
            nodes.append(node)
            continue
        products, total = [used_once[name] for name in node.input], node.output[0]
        weights = np.hstack([numpy_helper.to_array(constants[product.input[1]]) for product in products])
        biases = [numpy_helper.to_array(constants[name]) for product in products for name in product.input[2:]]
        bias = sum(biases, np.zeros(len(weights), weights.dtype))
        names = [f"{total}_{part}" for part in ("inputs", "weights", "bias")]
        graph.initializer.extend([numpy_helper.from_array(weights, names[1]), numpy_helper.from_array(bias, names[2])])
        inputs = [name for product in products for name in columns(product.input[0])]
        nodes += [
            helper.make_node("Concat", inputs, names[:1], axis=1),
            helper.make_node("Gemm", names, [total], transB=1),
        ]
    del graph.node[:]
    graph.node.extend(nodes)
