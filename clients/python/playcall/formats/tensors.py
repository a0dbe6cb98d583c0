"""Arrays as protobuf tensors, and back."""

import math
from typing import Any

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.v1 import tensor_pb2 as wire

DTYPES: dict[wire.DataType.ValueType, np.dtype[Any]] = {
    wire.DATA_TYPE_BOOL: np.dtype("?"),
    wire.DATA_TYPE_UINT8: np.dtype("u1"),
    wire.DATA_TYPE_INT32: np.dtype("<i4"),
    wire.DATA_TYPE_INT64: np.dtype("<i8"),
    wire.DATA_TYPE_FLOAT32: np.dtype("<f4"),
    wire.DATA_TYPE_FLOAT64: np.dtype("<f8"),
}
WIRE_TYPES = {dtype: code for code, dtype in DTYPES.items()}
MAX_AXES = 32
"""Of any array, with its batch axis."""


def encode(name: str, array: Array) -> wire.Tensor:
    """`array` must have one of `DTYPES`."""
    return wire.Tensor(name=name, dtype=WIRE_TYPES[array.dtype], shape=array.shape, data=array.tobytes())


def decode(tensor: wire.Tensor) -> Array:
    """A read-only view of the bytes. Plain numbers come as float64, and flat where no shape was given."""
    if len(sizes := tensor.shape) > MAX_AXES:
        raise BadInput(f'tensor "{tensor.name}" has {len(sizes)} axes, but the limit is {MAX_AXES}')
    shape = tuple(sizes[:])
    data = tensor.data
    if tensor.values:
        if data:
            raise BadInput(f'tensor "{tensor.name}" has both `data` and `values`; send one of them')
        flat = np.array(tensor.values, np.float64)
        shape = shape or flat.shape
    elif (dtype := DTYPES.get(tensor.dtype)) is None:
        raise BadInput(f'tensor "{tensor.name}" needs either `values`, or `data` with a known `dtype`')
    elif len(data) % dtype.itemsize:
        raise BadInput(f'tensor "{tensor.name}" has {len(data)} bytes, which is not a whole number of {dtype}')
    else:
        flat = np.frombuffer(data, dtype)
    try:
        return flat.reshape(shape)
    except ValueError:
        raise BadInput(
            f'tensor "{tensor.name}" has {flat.size} elements, but its shape {list(shape)} takes {math.prod(shape)}'
        ) from None
