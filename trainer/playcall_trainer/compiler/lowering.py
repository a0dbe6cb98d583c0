"""Turns a policy's graph into a program for one agent.

With the batch fixed at 1, every shape is known in advance. onnxruntime then works out two kinds of node here and now:
those whose inputs are constant, and those that only rearrange elements, which it runs on the elements' addresses.
"""

import math
from collections.abc import Sequence

import numpy as np
import onnxruntime
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, helper, numpy_helper

from playcall.errors import BadInput
from playcall.formats.graph import graph_inputs, graph_outputs
from playcall.formats.members import Array
from playcall.formats.spec import PolicySpec
from playcall_trainer.compiler import elementwise, layers, recurrent, reductions
from playcall_trainer.compiler.builder import Builder, Value
from playcall_trainer.compiler.expressions import BOOL, DOUBLE, INDEX, Tensor, where
from playcall_trainer.compiler.limits import Unsupported, check_weights
from playcall_trainer.compiler.nodes import Node
from playcall_trainer.compiler.optimising import optimised
from playcall_trainer.compiler.program import Program

COMPUTING = elementwise.OPERATORS | reductions.OPERATORS | layers.OPERATORS | recurrent.OPERATORS
REARRANGING = {
    **dict.fromkeys(("Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Expand", "Tile"), (0,)),
    **dict.fromkeys(("Slice", "Split", "Gather", "GatherElements", "GatherND", "Trilu"), (0,)),
    **dict.fromkeys(("Pad", "ScatterND", "ScatterElements"), (0, 2)),
    "Concat": range(2**31),
}
"""For each operator, the positions of the inputs whose elements it rearranges. Its other inputs must be constant."""
_RANDOM = ("Random", "Multinomial", "Bernoulli", "Dropout")


def open_model(content: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])


def lower(model: ModelProto, spec: PolicySpec) -> Program:
    if any(node.op_type in ("QuantizeLinear", "DynamicQuantizeLinear") for node in model.graph.node):
        raise Unsupported("it is in int8, which would make the source no smaller or faster", "compile the float policy")
    check_weights(sum(math.prod(tensor.dims) for tensor in model.graph.initializer))
    builder = Builder()
    inputs = {space.name: builder.allocate(space.dtype, (1, *space.shape)) for space in graph_inputs(spec)}
    # A game may write true as any number but zero.
    values: dict[str, Value] = {
        name: builder.compute(BOOL, where(tensor, 1, 0)) if tensor.dtype == BOOL else tensor
        for name, tensor in inputs.items()
    }
    outputs = _Lowering(builder, model).graph(model.graph, values)
    for space in graph_outputs(spec):
        found = outputs.get(space.name)
        if found is None or (found.dtype, found.shape) != (space.dtype, (1, *space.shape)):
            raise BadInput(
                f'its graph does not give "{space.name}" as its spec says, in {space.dtype} {list(space.shape)}'
            )
    program = optimised(builder.program(inputs, {space.name: outputs[space.name] for space in graph_outputs(spec)}))
    check_weights(program.cost.weights)
    return program


class _Lowering:
    def __init__(self, builder: Builder, model: ModelProto) -> None:
        self._builder, self._model = builder, model
        self._opset = next((each.version for each in model.opset_import if each.domain in ("", "ai.onnx")), 0)

    def graph(self, graph: GraphProto, outer: dict[str, Value]) -> dict[str, Value]:
        """The graph's outputs, from the values that it may read by name."""
        if any(tensor.data_location == TensorProto.EXTERNAL for tensor in graph.initializer):
            raise BadInput("its weights are in another file, but a policy file must hold its own")
        values = outer | {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        for proto in graph.node:
            if missing := [name for name in proto.input if name and name not in values]:
                raise BadInput(f'its graph reads "{missing[0]}", which neither its spec nor an earlier node gives')
            node = Node(proto, self._opset, [values.get(name) for name in proto.input])
            try:
                results = self._node(node, values)
            except (ValueError, IndexError) as error:
                raise BadInput(f"its {proto.op_type} node cannot run: {' '.join(str(error).split())}") from error
            if any(proto.output[len(results) :]):
                raise node.unsupported(f"more than {len(results)} of its outputs")
            values |= {name: result for name, result in zip(proto.output, results, strict=False) if name}
        return {output.name: values[output.name] for output in graph.output if output.name in values}

    def _node(self, node: Node, values: dict[str, Value]) -> Sequence[Value]:
        operator, domain = node.proto.op_type, node.proto.domain
        variable = [position for position, value in enumerate(node.inputs) if isinstance(value, Tensor)]
        if domain not in ("", "ai.onnx"):
            raise Unsupported(f"it uses the operator {domain}.{operator}")
        if operator == "If":
            branch = node.attribute("then_branch" if node.constant(0, "a condition").item() else "else_branch")
            results = self.graph(branch, values)
            return [results[output.name] for output in branch.output]
        if operator == "Shape":
            return [np.array(node[0].shape[node.attribute("start") : node.attribute("end")], INDEX)]
        if operator == "Size":
            return [np.array(node[0].size, INDEX)]
        if not (variable or operator.startswith(_RANDOM) or any(each.HasField("g") for each in node.proto.attribute)):
            return self._run(node.proto, [node.constant(position, "", ()) for position in range(len(node.inputs))])
        if operator in REARRANGING and all(position in REARRANGING[operator] for position in variable):
            return self._rearrange(node)
        if operator in COMPUTING:
            result = COMPUTING[operator](self._builder, node)
            return [result] if isinstance(result, Tensor | np.ndarray) else result
        if operator in REARRANGING:
            raise node.unsupported("shapes or indices that can change from step to step")
        raise Unsupported(f"it uses the operator {operator}")

    def _rearrange(self, node: Node) -> list[Tensor]:
        node.require_defaults(reduction="none", value=0)
        # onnxruntime has more of these operators for doubles than for integers.
        arrays = [
            self._builder.tensor(value).addresses.astype(DOUBLE)
            if value is not None and position in REARRANGING[node.proto.op_type]
            else node.constant(position, "", ())
            for position, value in enumerate(node.inputs)
        ]
        return [Tensor(node.dtype, addresses.astype(INDEX)) for addresses in self._run(node.proto, arrays)]

    def _run(self, proto: NodeProto, arrays: Sequence[Array]) -> list[Array]:
        """Runs one node alone. Its inputs are renamed, since it may read one tensor as addresses and as values."""
        node = NodeProto(op_type=proto.op_type, attribute=proto.attribute)
        node.input.extend(f"input {position}" if name else "" for position, name in enumerate(proto.input))
        node.output.extend(f"output {position}" for position in range(len(proto.output)))
        feeds = {name: array for name, array in zip(node.input, arrays, strict=True) if name}
        inputs = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape)
            for name, array in feeds.items()
        ]
        graph = helper.make_graph([node], "node", inputs, list(map(helper.make_empty_tensor_value_info, node.output)))
        model = helper.make_model(graph, opset_imports=self._model.opset_import, ir_version=self._model.ir_version)
        try:
            results = open_model(model.SerializeToString()).run(None, feeds)
        except Exception as error:  # onnxruntime's errors have no base class of their own.
            raise ValueError(error) from error
        if not all(isinstance(result, np.ndarray) for result in results):
            raise Unsupported(f"it uses the operator {proto.op_type}")
        return list(results)
