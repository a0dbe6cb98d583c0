"""Builds the policy file's graph around a foreign one.

Only operators that have not changed since opset 9 are added, so the foreign nodes need no conversion.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import onnx.compose
import onnx.version_converter
from onnx import helper, numpy_helper

from playcall.errors import BadInput
from playcall.formats.graph import graph_inputs, graph_outputs
from playcall.formats.members import Array, join
from playcall.formats.spec import ACTION_MASK, METADATA_KEY, Space
from playcall_trainer.importing.actions import ActionBinding
from playcall_trainer.importing.batching import Batching
from playcall_trainer.importing.mapping import TensorMapping
from playcall_trainer.importing.model import ForeignModel, Port
from playcall_trainer.importing.observations import ObservationBinding
from playcall_trainer.importing.tracing import RESHAPES, before, nested, upstream

_OLDEST_OPSET = 9
# From this version on, weights need not be listed as inputs.
_OLDEST_IR = 4
_FOREIGN = "model/"
_MASK = join("observation", ACTION_MASK)


class _GraphBuilder:
    """Appends nodes, whose inputs are tensors' names or constant arrays."""

    def __init__(self) -> None:
        self.graph = onnx.GraphProto(name="policy")
        self._names = (f"wrapper/{number}" for number in itertools.count())

    def __call__(self, operator: str, *inputs: str | Array, name: str = "", **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        name = name or next(self._names)
        self.graph.node.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def constant(self, array: Array) -> str:
        name = next(self._names)
        self.graph.initializer.append(numpy_helper.from_array(np.asarray(array), name))
        return name

    def cast(self, tensor: str | Array, dtype: Any, name: str = "") -> str:
        return self("Cast", tensor, name=name, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def rows(self, tensor: str, shape: Sequence[int]) -> str:
        return self("Reshape", tensor, np.array([-1, *shape], np.int64))

    def clip(self, tensor: str, low: Array, high: Array) -> str:
        # Clip itself takes only one pair of bounds for all elements.
        return self("Min", self("Max", tensor, low), high)


def wrap(original: ForeignModel, mapping: TensorMapping, batching: Batching) -> onnx.ModelProto:
    foreign = onnx.compose.add_prefix(_upgraded(original.model), _FOREIGN)
    add = _GraphBuilder()
    _feed(add, mapping, batching)
    _embed(add, foreign.graph, batching)
    _collect(add, mapping, batching)

    spec = mapping.spec
    nodes, needed = upstream(add.graph, [space.name for space in graph_outputs(spec)])
    for node in nested(nodes):
        # An exporter's metadata holds the source paths of whoever trained the model.
        node.ClearField("doc_string")
        node.ClearField("metadata_props")
    inputs, outputs = ([*map(_declared, spaces)] for spaces in (graph_inputs(spec), graph_outputs(spec)))
    weights = [tensor for tensor in add.graph.initializer if tensor.name in needed]
    model = helper.make_model(
        helper.make_graph(nodes, "policy", inputs, outputs, weights),
        opset_imports=foreign.opset_import,
        ir_version=max(foreign.ir_version, _OLDEST_IR),
    )
    helper.set_model_props(model, {METADATA_KEY: spec.to_json()})
    return model


def _upgraded(model: onnx.ModelProto) -> onnx.ModelProto:
    opset = next((entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx")), 0)
    try:
        return model if opset >= _OLDEST_OPSET else onnx.version_converter.convert_version(model, _OLDEST_OPSET)
    except (RuntimeError, onnx.version_converter.ConvertError):
        raise BadInput(f"opset {opset} could not be converted; export at opset {_OLDEST_OPSET} or later") from None


def _feed(add: _GraphBuilder, mapping: TensorMapping, batching: Batching) -> None:
    """Makes each of the foreign graph's inputs from the policy's."""
    sources = {observation.port: _observed(add, observation) for observation in mapping.observations}
    sources |= {state.port: join("state", state.space.name) for state in mapping.states}
    if mapping.reward:
        sources[mapping.reward] = "reward"
    if mapping.mask:
        allowed = add.cast(_MASK, bool)
        sources[mapping.mask] = add("Not", allowed) if mapping.invert_mask else allowed
    games = add("Gather", add("Shape", graph_inputs(mapping.spec)[0].name), np.array([0]))
    for port, value in mapping.constants.items():
        if port.batch_axes:
            sources[port] = add("Expand", np.array(value), add("Concat", games, np.array([port.size]), axis=0))
        else:
            add.cast(np.full(port.shape, value), port.dtype, _FOREIGN + port.name)
    for port, source in sources.items():
        axis = batching.axes[port.name]
        rows = add.rows(source, port.without(axis))
        order = np.argsort(_batch_first(port, axis)).tolist()
        add.cast(add("Transpose", rows, perm=order) if axis else rows, port.dtype, _FOREIGN + port.name)


def _observed(add: _GraphBuilder, observation: ObservationBinding) -> str:
    tensor = join("observation", observation.space.name)
    if normaliser := observation.normaliser:
        tensor = add("Div", add("Sub", add.cast(tensor, np.float64), normaliser.mean), normaliser.deviation)
        tensor = add.clip(tensor, np.array(-normaliser.limit), np.array(normaliser.limit))
    return add("Transpose", tensor, perm=[0, 3, 1, 2]) if observation.moves_channels else tensor


def _embed(add: _GraphBuilder, foreign: onnx.GraphProto, batching: Batching) -> None:
    """Takes the nodes and weights, but not the declared shapes, which would hold the batch at 1."""
    add.graph.initializer.extend(foreign.initializer)
    for node in foreign.node:
        if target := batching.reshapes.get(node.output[0].removeprefix(_FOREIGN)):
            node.input[1] = add.constant(np.array(target))
    add.graph.node.extend(foreign.node)


def _collect(add: _GraphBuilder, mapping: TensorMapping, batching: Batching) -> None:
    """Makes each of the policy's outputs from the foreign graph's."""

    def unshaped(port: Port) -> str:
        # A last reshape is redone here anyway, and is often what squeezed the batch axis away.
        return before(add.graph, _FOREIGN + port.name, RESHAPES)

    def give(prefix: str, space: Space, tensor: str) -> None:
        add.cast(add.rows(tensor, space.shape), space.dtype, join(prefix, space.name))

    first_choice = 0
    for action in mapping.actions:
        values = add.rows(unshaped(action.port), [action.port.size])
        if action.from_logits:
            values = _argmax(add, values, action.space, first_choice if mapping.masked else None, mapping.spec.branches)
        if action.from_means:
            values = add("Gather", values, np.arange(action.space.size), axis=1)
        give("action", action.space, _in_game_units(add, values, action))
        first_choice += sum(action.space.choices)
    for state in mapping.states:
        axis, tensor = batching.axes[state.port.name], _FOREIGN + state.next_port.name
        give(
            "next_state", state.space, add("Transpose", tensor, perm=_batch_first(state.port, axis)) if axis else tensor
        )
    for port, space in mapping.extras.items():
        give("output", space, unshaped(port))


def _argmax(add: _GraphBuilder, logits: str, space: Space, place_in_mask: int | None, branches: Sequence[int]) -> str:
    logits, columns = add.cast(logits, np.float32), np.arange(sum(space.choices))
    if place_in_mask is not None:
        allowed = add("Gather", add.rows(add.cast(_MASK, bool), [sum(branches)]), columns + place_in_mask, axis=1)
        logits = add("Where", allowed, logits, np.array(-np.inf, np.float32))
    parts = np.split(columns, np.cumsum(space.choices)[:-1])
    return add("Concat", *(add("ArgMax", add("Gather", logits, part, axis=1), axis=1) for part in parts), axis=1)


def _in_game_units(add: _GraphBuilder, values: str, action: ActionBinding) -> str:
    space = action.space
    if space.discrete:
        return add("Add", add.cast(values, np.int64), space.bounds[0].ravel().astype(np.int64))
    values = add.cast(values, np.float32)
    low, high = (bound.ravel().astype(np.float32) for bound in space.bounds)
    if action.rescaled:
        values = add("Add", add("Mul", values, (high - low) / 2), (high + low) / 2)
    return add.clip(values, low, high) if space.low or space.high else values


def _batch_first(port: Port, axis: int) -> list[int]:
    return [axis, *(other for other in range(len(port.shape)) if other != axis)]


def _declared(space: Space) -> onnx.ValueInfoProto:
    element = helper.np_dtype_to_tensor_dtype(space.dtype)
    return helper.make_tensor_value_info(space.name, element, ["batch", *space.shape])
