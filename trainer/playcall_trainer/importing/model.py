"""A foreign model as it was exported, which runs one game at a time."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.external_data_helper
import onnx.inliner
import onnxruntime
from google.protobuf.message import DecodeError

from playcall.errors import BadInput
from playcall.formats.members import ArrayDict
from playcall.formats.spec import METADATA_KEY
from playcall.formats.tensors import MAX_AXES
from playcall_trainer.importing.tracing import random_operator, upstream
from playcall_trainer.importing.unity import add_deterministic_actions

# Protobuf's own limit, which a policy file cannot exceed.
_MAX_BYTES = 2**31
# The check holds 64 games' inputs, and their masks of choices, at once.
MAX_GAME_ELEMENTS = 2**23


class OnnxRuntimeError(BadInput):
    """onnxruntime refused a graph, or failed in it."""


class OnnxSession:
    def __init__(self, model: onnx.ModelProto) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors have no base class of their own.
            raise OnnxRuntimeError(f"onnxruntime cannot load the graph: {_reason(error)}") from None

    def run(self, tensors: Sequence[str], feeds: ArrayDict) -> ArrayDict:
        try:
            return dict(zip(tensors, self._session.run(tensors, feeds), strict=True))
        except Exception as error:
            raise OnnxRuntimeError(f"onnxruntime cannot run the graph: {_reason(error)}") from None


@dataclass(frozen=True)
class Port:
    """An input or an output of the foreign graph, in the shape that it has for one game."""

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    batch_axes: tuple[int, ...] = ()
    """For an input, the axes that might be the batch."""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def without(self, axis: int) -> tuple[int, ...]:
        return self.shape[:axis] + self.shape[axis + 1 :]

    def __str__(self) -> str:
        return f'"{self.name}" {list(self.shape)}'


class ForeignModel:
    def __init__(self, path: Path, batch_axes: Mapping[str, int]) -> None:
        self.model = _load(path)
        self.graph = self.model.graph
        self.derived = add_deterministic_actions(self.graph)
        # Old exporters list the weights among the inputs.
        weights = {tensor.name for tensor in self.graph.initializer}
        declared = [value for value in self.graph.input if value.name not in weights]
        self.inputs = {value.name: _input(value, batch_axes.get(value.name)) for value in declared}
        if (elements := sum(port.size for port in self.inputs.values())) > MAX_GAME_ELEMENTS:
            raise BadInput(f"{path} takes {elements:,} numbers for one game, but the limit is {MAX_GAME_ELEMENTS:,}")
        self.session = OnnxSession(self.model)
        examples = self.session.run([value.name for value in self.graph.output], self._ones())
        self.outputs = {
            name: Port(name, array.dtype, array.shape)
            for name, array in examples.items()
            if isinstance(array, np.ndarray)
        }

    def examples(self, tensors: Sequence[str]) -> ArrayDict:
        """The values of any tensors, internal ones too, for one game. Running finds shapes that inference cannot."""
        if not tensors:
            return {}
        exposed = onnx.ModelProto()
        exposed.CopyFrom(self.model)
        exposed.graph.output.extend(onnx.ValueInfoProto(name=name) for name in set(tensors) - self.outputs.keys())
        return OnnxSession(exposed).run(list(dict.fromkeys(tensors)), self._ones())

    def inputs_of(self, *tensors: str) -> set[str]:
        return self.inputs.keys() & upstream(self.graph, tensors)[1]

    def defect(self, output: str) -> str | None:
        """Why an output cannot be used in a policy, if it cannot."""
        if operator := random_operator(self.graph, output):
            return f"random ({operator})"
        return None if self.inputs_of(output) else "constant"

    def _ones(self) -> ArrayDict:
        # Not zeros, because a mask of zeros allows nothing.
        return {name: np.ones(port.shape, port.dtype) for name, port in self.inputs.items()}


def _load(path: Path) -> onnx.ModelProto:
    _check_size(path, path.stat().st_size)
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
    except DecodeError:
        raise BadInput(f"{path} is damaged, or is not an ONNX model within protobuf's 100 levels of nesting") from None
    if not model.graph.output:
        raise BadInput(f"{path} is not an ONNX model with outputs")
    if any(entry.key == METADATA_KEY for entry in model.metadata_props):
        raise BadInput(f"{path} is a policy file already; serve it as it is")
    try:
        _check_size(path, path.stat().st_size + _external_bytes(model, path.parent))
        onnx.load_external_data_for_model(model, str(path.parent))
    except (onnx.checker.ValidationError, OSError, ValueError) as error:
        raise BadInput(f"{path} needs its external data file in the same folder: {_reason(error)}") from None
    try:
        # Inside a function, a random operator or a fixed batch would go undetected.
        return onnx.inliner.inline_local_functions(model) if model.functions else model
    except (onnx.checker.ValidationError, RuntimeError) as error:
        raise BadInput(f"the functions in {path} cannot be expanded: {_reason(error)}") from None


def _check_size(path: Path, size: int) -> None:
    if size > _MAX_BYTES:
        raise BadInput(f"{path} takes {size:,} bytes with its weights, but the limit is {_MAX_BYTES // 2**30} GiB")


def _external_bytes(model: onnx.ModelProto, folder: Path) -> int:
    external = filter(onnx.external_data_helper.uses_external_data, model.graph.initializer)
    places = map(onnx.external_data_helper.ExternalDataInfo, external)
    return sum(place.length or (folder / place.location).stat().st_size for place in places)


def _input(value: onnx.ValueInfoProto, batch_axis: int | None) -> Port:
    tensor = value.type.tensor_type
    numeric = set(onnx.helper.get_all_tensor_dtypes()) - {onnx.TensorProto.STRING}
    if not tensor.HasField("shape") or tensor.elem_type not in numeric:
        raise BadInput(f'input "{value.name}" is not a tensor of numbers with a declared shape')
    if len(tensor.shape.dim) > MAX_AXES:
        raise BadInput(f'input "{value.name}" has {len(tensor.shape.dim)} axes, but the limit is {MAX_AXES}')
    sizes = [dimension.dim_value for dimension in tensor.shape.dim]
    shape = tuple(max(size, 1) for size in sizes)
    ones = [axis for axis, size in enumerate(shape) if size == 1]
    unsized = [axis for axis, size in enumerate(sizes) if size < 1]
    if batch_axis is not None and batch_axis not in ones:
        raise BadInput(f'--batch-axis: input "{value.name}" {list(shape)} has no axis {batch_axis} that is open or 1')
    if batch_axis is None and len(unsized) > 1:
        raise BadInput(
            f'input "{value.name}" leaves the size of axes {unsized} open; '
            f"name the batch with --batch-axis {value.name}=AXIS, and the others are taken to be 1"
        )
    axes = (unsized or ones) if batch_axis is None else [batch_axis]
    return Port(value.name, onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type), shape, tuple(axes))


def _reason(error: Exception) -> str:
    """One line, without onnxruntime's error code and its places in its own source."""
    line = " ".join(str(error).split())
    return re.sub(r"^\[ONNXRuntimeError\] : \d+ : \w+ : |/\S+\.(?:cc|h):\d+ [^(]*\([^)]*\)(?: const)? ", "", line)
