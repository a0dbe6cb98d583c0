"""Checks a policy file, and reads its spec and the outline of its graph, without onnx or onnxruntime."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from playcall.errors import BadInput
from playcall.formats.graph import graph_inputs, graph_outputs
from playcall.formats.spec import METADATA_KEY, PolicySpec

# Field numbers in onnx.proto.
_MODEL_GRAPH, _MODEL_METADATA, _MODEL_FUNCTIONS = 7, 14, 25
_FUNCTION_NODES, _FUNCTION_DEFAULTS = 7, 11
_ENTRY_KEY, _ENTRY_VALUE = 1, 2
_GRAPH_NODES, _GRAPH_WEIGHTS, _GRAPH_INPUTS, _GRAPH_OUTPUTS, _GRAPH_SPARSE_WEIGHTS = 1, 5, 11, 12, 15
_NODE_INPUTS, _NODE_OUTPUTS, _NODE_OPERATOR, _NODE_ATTRIBUTES = 1, 2, 4, 5
_ATTRIBUTE_NAME, _ATTRIBUTE_TENSOR, _ATTRIBUTE_GRAPH, _ATTRIBUTE_SPARSE_TENSOR = 1, 5, 6, 22
_TENSOR_STRINGS, _TENSOR_NAME, _TENSOR_EXTERNAL_DATA = 6, 8, 13
_TENSOR_VARINTS = (5, 7, 11)
_VALUE_NAME = 1
_LENGTH_DELIMITED = 2

MAX_NODES = 50_000
_STRING_ATTRIBUTES = ("value_string", "value_strings", "values_strings", "classlabels_strings", "cats_strings")

_Fields = defaultdict[int, list[bytes]]


class _Damaged(BadInput):
    """The bytes are not protobuf."""


@dataclass(frozen=True)
class Node:
    operator: str
    inputs: list[bytes]
    outputs: list[bytes]


@dataclass
class GraphOutline:
    """A graph without its numbers. Tensors are known by their names."""

    inputs: set[bytes] = field(default_factory=set)
    weights: dict[bytes, int] = field(default_factory=dict)
    """The most bytes that each takes in memory."""
    nodes: list[Node] = field(default_factory=list)
    is_flat: bool = True
    """It has no branch, loop or function, whose nodes would be listed among the others."""


def read_spec(content: bytes) -> PolicySpec | None:
    """Raises BadInput unless the file is a whole ONNX model whose graph has the inputs and outputs of its spec.

    A model in onnxruntime's own format, which a server also loads, cannot be read here and gives None.
    """
    if content[4:8] == b"ORTM":
        return None
    model = _fields(content)
    metadata = {_text(entry, _ENTRY_KEY): _text(entry, _ENTRY_VALUE) for entry in map(_fields, model[_MODEL_METADATA])}
    if METADATA_KEY not in metadata:
        raise BadInput(f'it has no "{METADATA_KEY}" metadata, so it is not a policy file')
    spec = PolicySpec.from_json(metadata[METADATA_KEY])
    _check_graph(_fields(b"".join(model[_MODEL_GRAPH])), spec)
    return spec


def _check_graph(graph: _Fields, spec: PolicySpec) -> None:
    weights = set()
    for tensor in map(_fields, graph[_GRAPH_WEIGHTS]):
        if tensor[_TENSOR_EXTERNAL_DATA]:
            raise BadInput("it keeps its weights in another file")
        weights.add(_text(tensor, _TENSOR_NAME))
    inputs, outputs = (
        {_text(_fields(value), _VALUE_NAME) for value in graph[number]} for number in (_GRAPH_INPUTS, _GRAPH_OUTPUTS)
    )
    for role, found, spaces in (("in", inputs - weights, graph_inputs(spec)), ("out", outputs, graph_outputs(spec))):
        if sorted(found) != (names := sorted(space.name for space in spaces)):
            raise BadInput(f"its graph has the {role}puts {sorted(found)}, but its spec describes {names}")
    computed = {name.decode(errors="replace") for node in graph[_GRAPH_NODES] for name in _fields(node)[_NODE_OUTPUTS]}
    if missing := outputs - computed - inputs - weights:
        raise BadInput(f'its graph does not compute "{min(missing)}"')


def read_outline(content: bytes) -> GraphOutline | None:
    """Gives None for a file that is not ONNX. Raises BadInput for a graph whose size no memory limit would bound."""
    outline = GraphOutline()
    try:
        model = _fields(content)
        graph = _fields(b"".join(model.pop(_MODEL_GRAPH, ())))
        outline.inputs = {_name(_fields(value), _VALUE_NAME) for value in graph[_GRAPH_INPUTS]}
        graphs = [graph]
        for function in map(_fields, model[_MODEL_FUNCTIONS]):
            outline.is_flat = False
            graphs += _add_nodes(outline, function[_FUNCTION_NODES])
            graphs += _read_attributes(outline, function[_FUNCTION_DEFAULTS], b"")
        while graphs:
            graph = graphs.pop()
            _refuse_if(graph[_GRAPH_SPARSE_WEIGHTS], "a sparse tensor")
            for tensor in graph.pop(_GRAPH_WEIGHTS, ()):
                _add_weights(outline, tensor)
            graphs += _add_nodes(outline, graph[_GRAPH_NODES])
    except _Damaged:
        return None
    return outline


def _add_nodes(outline: GraphOutline, nodes: list[bytes]) -> list[_Fields]:
    """Returns the graphs that the nodes hold."""
    if len(outline.nodes) + len(nodes) > MAX_NODES:
        raise BadInput(f"its graph has more than {MAX_NODES} nodes")
    graphs = []
    for node in map(_fields, nodes):
        outline.nodes.append(Node(_text(node, _NODE_OPERATOR), node[_NODE_INPUTS], node[_NODE_OUTPUTS]))
        _refuse_if(outline.nodes[-1].operator.startswith("String"), "strings")
        graphs += _read_attributes(outline, node[_NODE_ATTRIBUTES], _name(node, _NODE_OUTPUTS))
    return graphs


def _read_attributes(outline: GraphOutline, attributes: list[bytes], output: bytes) -> list[_Fields]:
    """Adds their tensors to the weights, under the name of the node's `output`. Returns their graphs."""
    graphs = []
    for attribute in map(_fields, attributes):
        _refuse_if(attribute[_ATTRIBUTE_SPARSE_TENSOR], "a sparse tensor")
        _refuse_if(_text(attribute, _ATTRIBUTE_NAME) in _STRING_ATTRIBUTES, "strings")
        if attribute[_ATTRIBUTE_TENSOR]:
            _add_weights(outline, b"".join(attribute[_ATTRIBUTE_TENSOR]), output)
        if attribute[_ATTRIBUTE_GRAPH]:
            outline.is_flat = False
            graphs.append(_fields(b"".join(attribute[_ATTRIBUTE_GRAPH])))
    return graphs


def _add_weights(outline: GraphOutline, tensor: bytes, name: bytes = b"") -> None:
    fields = _fields(tensor)
    _refuse_if(fields[_TENSOR_STRINGS], "strings")
    # An integer that takes one byte in the file may take eight in memory.
    varints = sum(len(packed) for number in _TENSOR_VARINTS for packed in fields[number])
    outline.weights[name or _name(fields, _TENSOR_NAME)] = len(tensor) + 7 * varints


def _refuse_if(found: object, what: str) -> None:
    if found:
        raise BadInput(f"its graph has {what}, but a policy may use only dense tensors of numbers")


def _fields(message: bytes) -> _Fields:
    """The strings and nested messages of a protobuf message, by field number."""
    try:
        parsed = Empty.FromString(message)
    except DecodeError:
        raise _Damaged("it is damaged, or is not an ONNX model") from None
    fields: _Fields = defaultdict(list)
    unknown: Any = UnknownFieldSet(parsed)
    for each in unknown:
        if each.wire_type == _LENGTH_DELIMITED:
            fields[each.field_number].append(each.data)
    return fields


def _name(fields: _Fields, number: int) -> bytes:
    return b"".join(fields[number][-1:])


def _text(fields: _Fields, number: int) -> str:
    return _name(fields, number).decode(errors="replace")
