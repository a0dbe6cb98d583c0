"""Checks a policy file and reads its spec without onnxruntime, which the client does not need."""

from collections import defaultdict
from typing import Any

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from playcall.errors import BadInput
from playcall.formats.graph import graph_inputs, graph_outputs
from playcall.formats.spec import METADATA_KEY, PolicySpec

# Field numbers in onnx.proto.
_MODEL_GRAPH, _MODEL_METADATA = 7, 14
_ENTRY_KEY, _ENTRY_VALUE = 1, 2
_GRAPH_NODES, _GRAPH_WEIGHTS, _GRAPH_INPUTS, _GRAPH_OUTPUTS = 1, 5, 11, 12
_NODE_OUTPUTS = 2
_TENSOR_NAME, _TENSOR_EXTERNAL_DATA = 8, 13
_VALUE_NAME = 1
_LENGTH_DELIMITED = 2

_Fields = defaultdict[int, list[bytes]]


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


def _fields(message: bytes) -> _Fields:
    """The strings and nested messages of a protobuf message, by field number."""
    try:
        parsed = Empty.FromString(message)
    except DecodeError:
        raise BadInput("it is damaged, or is not an ONNX model") from None
    fields: _Fields = defaultdict(list)
    unknown: Any = UnknownFieldSet(parsed)
    for field in unknown:
        if field.wire_type == _LENGTH_DELIMITED:
            fields[field.field_number].append(field.data)
    return fields


def _text(fields: _Fields, number: int) -> str:
    return b"".join(fields[number][-1:]).decode(errors="replace")
