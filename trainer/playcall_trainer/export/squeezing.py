"""Removes the axes of size 1 from inside an exported graph.

The torch policy works on [time, batch, frames, ...] and on tables of [branches, choices]. In one step most of those
axes have size 1, and a small model spends as many nodes on adding and removing them as on arithmetic. Here a reshape
only notes that two tensors hold the same data, and a node is emitted for it only where an operator needs that shape.
"""

from collections.abc import Iterator, Sequence
from itertools import count, dropwhile
from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto, helper, numpy_helper

Shape = tuple[int, ...]
"""The batch is -1."""

_RESHAPES = {"Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"}
_ELEMENTWISE = {
    *("Add", "Sub", "Mul", "Div", "Pow", "Max", "Min", "Clip", "Where", "Cast"),
    *("Abs", "Cos", "Exp", "Log", "Neg", "Reciprocal", "Round", "Sign", "Sqrt"),
    *("Elu", "Gelu", "LeakyRelu", "Relu", "Sigmoid", "Softplus", "Tanh"),
    *("And", "Not", "Or", "Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"),
}
_ALONG_AN_AXIS = {"ArgMax", "Concat", "Softmax", "Split"}


def squeeze_unit_axes(graph: GraphProto) -> None:
    """Leaves the shapes of the graph's inputs and outputs as they are. Unused nodes are left for the caller."""
    squeezer = _Squeezer(graph)
    for node in graph.node:
        squeezer.convert(node)
    for output in graph.output:
        squeezer.name_output(output.name)
    del graph.node[:], graph.value_info[:]
    graph.node.extend(squeezer.nodes)


def attribute(node: NodeProto, name: str, default: Any = None) -> Any:
    return next((helper.get_attribute_value(each) for each in node.attribute if each.name == name), default)


class _Squeezer:
    def __init__(self, graph: GraphProto) -> None:
        self.nodes: list[NodeProto] = []
        self._graph = graph
        self._constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        self._shapes = dict(_known_shapes(graph))
        self._producers = {name: node for node in graph.node for name in node.output}
        self._forms = {name: {shape: name} for name, shape in self._shapes.items()}
        """For each tensor of the old graph, the tensors of the new one that hold its data, by their shapes."""
        self._names = (f"squeezed_{number}" for number in count())

    def convert(self, node: NodeProto) -> None:
        if not all(name in self._shapes for name in (*node.input, *node.output) if name):
            self._copy(node)
        elif self._only_reshapes(node):
            self._forms[node.output[0]] = self._forms[node.input[0]]
        elif product := self._product_before_bias(node):
            self._convert_linear(product, node)
        elif node.op_type in _ELEMENTWISE:
            self._convert_elementwise(node)
        elif node.op_type in _ALONG_AN_AXIS and attribute(node, "axis") is not None:
            self._convert_along_axis(node)
        else:
            self._copy(node)

    def name_output(self, name: str) -> None:
        if (tensor := self._as(name)) != name:
            self.nodes.append(helper.make_node("Identity", [tensor], [name]))

    def _only_reshapes(self, node: NodeProto) -> bool:
        if node.op_type not in {*_RESHAPES, "Gather", "Slice", "Transpose"}:
            return False
        before, after = self._shapes[node.input[0]], self._shapes[node.output[0]]
        match node.op_type:
            case "Gather":
                return before[attribute(node, "axis", 0)] == 1 and set(self._shapes[node.input[1]]) <= {1}
            case "Slice":
                axes = self._constants.get(node.input[3]) if len(node.input) > 3 else None
                return axes is not None and before == after and all(before[axis] == 1 for axis in axes)
            case "Transpose":
                order = [axis for axis in attribute(node, "perm", reversed(range(len(before)))) if before[axis] != 1]
                return order == sorted(order)
        return True

    def _product_before_bias(self, node: NodeProto) -> NodeProto | None:
        """Torch exports a linear layer over three axes as a MatMul and an Add."""
        product = self._producers.get(node.input[0]) if node.op_type == "Add" else None
        if product is None or product.op_type != "MatMul":
            return None
        weights, bias = self._constants.get(product.input[1]), self._constants.get(node.input[1])
        if weights is None or bias is None:
            return None
        return product if bias.ndim == 1 and weights.shape[1:] == bias.shape else None

    def _convert_linear(self, product: NodeProto, add: NodeProto) -> None:
        rows, weights = product.input
        inputs, outputs = self._constants[weights].shape
        operands = [self._as(rows, (-1, inputs)), self._constant(self._constants[weights].T), add.input[1]]
        self._emit(helper.make_node("Gemm", [], add.output, transB=1), operands, [(-1, outputs)])

    def _convert_elementwise(self, node: NodeProto) -> None:
        result = self._shapes[node.output[0]]
        first, *others = node.input
        if all(not name or self._shapes[name] == () for name in others):
            # Any shape will do, so take the one that is already there.
            shape, tensor = next(iter(self._forms[first].items()))
            self._emit(node, [tensor, *(name and self._as(name) for name in others)], [shape])
            return

        def squeezed(name: str) -> Shape:
            aligned = (1,) * (len(result) - len(self._shapes[name])) + self._shapes[name]
            kept = (size for size, full in zip(aligned, result, strict=True) if full != 1)
            return tuple(dropwhile(lambda size: size == 1, kept))

        self._emit(node, [self._as(name, squeezed(name)) for name in node.input], [squeezed(node.output[0])])

    def _convert_along_axis(self, node: NodeProto) -> None:
        first = self._shapes[node.input[0]]
        axis = attribute(node, "axis") % len(first)
        kept = [each for each, size in enumerate(first) if size != 1 or each == axis]

        def squeezed(name: str) -> Shape:
            shape = self._shapes[name]
            if len(shape) < len(first):  # An ArgMax without `keepdims`.
                return tuple(first[each] for each in kept if each != axis)
            return tuple(shape[each] for each in kept)

        data = node.input if node.op_type == "Concat" else node.input[:1]
        inputs = [self._as(name, squeezed(name) if name in data else None) for name in node.input]
        emitted = self._emit(node, inputs, [squeezed(name) for name in node.output])
        next(each for each in emitted.attribute if each.name == "axis").i = kept.index(axis)

    def _copy(self, node: NodeProto) -> None:
        self._emit(node, [self._as(name) for name in node.input])

    def _emit(self, like: NodeProto, inputs: Sequence[str], shapes: Sequence[Shape] | None = None) -> NodeProto:
        """Appends a copy of a node with other inputs, and with outputs of these `shapes` if they have changed."""
        node = NodeProto()
        node.CopyFrom(like)
        node.input[:] = inputs
        for position, shape in enumerate(shapes or ()):
            name = like.output[position]
            node.output[position] = name if shape == self._shapes[name] else next(self._names)
            self._forms[name] = {shape: node.output[position]}
        self.nodes.append(node)
        return node

    def _as(self, name: str, shape: Shape | None = None) -> str:
        """A tensor that holds the data of `name` in that shape, or by default in its original one."""
        if name not in self._shapes:
            return name
        forms, shape = self._forms[name], self._shapes[name] if shape is None else shape
        if shape not in forms:
            existing = next(iter(forms.values()))
            if existing in self._constants:
                forms[shape] = self._constant(self._constants[existing].reshape(shape))
            else:
                forms[shape] = next(self._names)
                target = self._constant(np.array(shape, np.int64))
                self.nodes.append(helper.make_node("Reshape", [existing, target], [forms[shape]]))
        return forms[shape]

    def _constant(self, array: np.ndarray[Any, Any]) -> str:
        name = next(self._names)
        self._constants[name] = array
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name


def _known_shapes(graph: GraphProto) -> Iterator[tuple[str, Shape]]:
    """Only those that a Reshape can express: no empty axis, and at most one that is not fixed."""
    for tensor in graph.initializer:
        if all(tensor.dims):
            yield tensor.name, tuple(tensor.dims)
    for value in (*graph.input, *graph.value_info, *graph.output):
        declared = value.type.tensor_type
        shape = tuple(axis.dim_value if axis.HasField("dim_value") else -1 for axis in declared.shape.dim)
        if declared.HasField("shape") and 0 not in shape and shape.count(-1) <= 1:
            yield value.name, shape
