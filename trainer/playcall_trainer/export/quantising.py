"""Rewrites a policy's large layers in 8-bit integers, with onnxruntime's static quantiser.

Static ranges are fixed when the file is made. Dynamic ones are measured over each batch, which would make an action
depend on the other sessions that happen to share its batch.
"""

import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from onnx import GraphProto, NodeProto, TensorProto, numpy_helper
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static

from playcall.errors import BadInput
from playcall.formats.members import ArrayDict
from playcall.formats.spec import METADATA_KEY, PolicySpec

_PRODUCTS = ("Gemm", "MatMul")
_LAYERS = ("Conv", *_PRODUCTS)
# Converting the input of a smaller layer takes longer than its integer product saves.
_MIN_WEIGHTS = 1024


class _Feeds(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, feeds: Sequence[ArrayDict]) -> None:
        self._feeds = iter(feeds)

    def get_next(self) -> ArrayDict | None:
        return next(self._feeds, None)


def layers_to_quantise(graph: GraphProto) -> list[NodeProto]:
    """The large layers, except for the heads, in whose outputs a small error would change the action."""
    sizes = {each.name: math.prod(each.dims) for each in graph.initializer if each.data_type == TensorProto.FLOAT}
    chosen, feeding_a_layer = [], set[str]()
    for node in reversed(graph.node):
        is_hidden = not feeding_a_layer.isdisjoint(node.output)
        if node.op_type in _LAYERS and is_hidden and sizes.get(node.input[1], 0) >= _MIN_WEIGHTS:
            chosen.append(node)
        if node.op_type in _LAYERS or is_hidden:
            feeding_a_layer.update(node.input)
    if not chosen:
        raise BadInput(f"this policy has no hidden layer of {_MIN_WEIGHTS} or more float weights; leave out --int8")
    return chosen


def quantised(content: bytes, spec: PolicySpec, feeds: Sequence[ArrayDict]) -> bytes:
    """The policy file in int8, with `spec` as its spec. The `feeds` set the range of each layer's input."""
    model = onnx.load_from_string(content)
    # The quantiser finds nodes by name, and a graph may leave them unnamed.
    for number, node in enumerate(model.graph.node):
        node.name = f"n{number}"
    layers = layers_to_quantise(model.graph)
    convolved = {node.output[0] for node in layers if node.op_type == "Conv"}
    # A convolution's output is quantised too, and the ReLU after it is then folded into that range.
    layers += [node for node in model.graph.node if node.op_type == "Relu" and node.input[0] in convolved]
    with TemporaryDirectory() as folder, _without_advice():
        source, target = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        onnx.save(model, source)
        quantize_static(
            source,
            target,
            _Feeds(feeds),
            quant_format=QuantFormat.QDQ,
            op_types_to_quantize=[*_LAYERS, "Relu"],
            nodes_to_quantize=[node.name for node in layers],
            activation_type=QuantType.QUInt8,
            weight_type=QuantType.QInt8,
            per_channel=True,
            # With all 8 bits, the sums overflow on x86 processors that lack VNNI.
            reduce_range=True,
            calibration_providers=["CPUExecutionProvider"],
            extra_options={"OpTypesToExcludeOutputQuantization": list(_PRODUCTS)},
        )
        model = onnx.load(target)
    _keep_products_apart_from_relus(model.graph)
    _strip(model.graph)
    onnx.helper.set_model_props(model, {METADATA_KEY: spec.to_json()})
    result: bytes = model.SerializeToString()
    return result


def _keep_products_apart_from_relus(graph: GraphProto) -> None:
    """onnxruntime runs an int8 Gemm in floats if a ReLU follows it, but not if the same function is written as Max."""
    dequantised = {node.output[0] for node in graph.node if node.op_type == "DequantizeLinear"}
    products = {node.output[0] for node in graph.node if node.op_type == "Gemm" and node.input[1] in dequantised}
    relus = [node for node in graph.node if node.op_type == "Relu" and node.input[0] in products]
    for node in relus:
        node.op_type = "Max"
        node.input.append("playcall.zero")
    if relus:
        graph.initializer.append(numpy_helper.from_array(np.zeros((), np.float32), "playcall.zero"))


def _strip(graph: GraphProto) -> None:
    """Removes what a runtime can do without, which is a tenth of a small policy's int8 file."""
    del graph.value_info[:]
    biases = {tensor.name for tensor in graph.initializer if tensor.data_type == TensorProto.INT32}
    zero_points = set()
    for node in graph.node:
        node.ClearField("name")
        # ONNX fixes the zero point of an int32 tensor at zero.
        if node.op_type == "DequantizeLinear" and node.input[0] in biases:
            zero_points.update(node.input[2:])
            del node.input[2:]
    weights = [tensor for tensor in graph.initializer if tensor.name not in zero_points]
    del graph.initializer[:]
    graph.initializer.extend(weights)
    # The body of a branch or a loop reads outer tensors by name.
    if any(each.HasField("g") for node in graph.node for each in node.attribute):
        return
    short = {name: name for name in ("", *(each.name for each in (*graph.input, *graph.output)))}
    for names in (names for node in graph.node for names in (node.input, node.output)):
        names[:] = [short.setdefault(name, f"t{len(short)}") for name in names]
    for tensor in graph.initializer:
        tensor.name = short.setdefault(tensor.name, f"t{len(short)}")


@contextmanager
def _without_advice() -> Iterator[None]:
    """The quantiser logs advice about its own tools, through the root logger."""

    def is_error(record: logging.LogRecord) -> bool:
        return record.levelno >= logging.ERROR

    logging.root.addFilter(is_error)
    try:
        yield
    finally:
        logging.root.removeFilter(is_error)
