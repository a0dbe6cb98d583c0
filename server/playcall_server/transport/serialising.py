"""Pieces of protobuf's wire format, from which a step's response is joined without building a message.

A serialised message is just its fields end to end, so the bytes that stay the same from step to step are made once.
"""

from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from playcall.formats.tensors import WIRE_TYPES
from playcall.v1.tensor_pb2 import Tensor

_VARINT, _LENGTH_DELIMITED = 0, 2


def varint(number: int) -> bytes:
    """Seven bits to a byte, lowest first. The top bit says that another byte follows."""
    groups = []
    while number > 0x7F:
        groups.append(number & 0x7F | 0x80)
        number >>= 7
    groups.append(number)
    return bytes(groups)


def integer_tag(field: int) -> bytes:
    """What comes before a `varint`."""
    return varint(field << 3 | _VARINT)


@lru_cache(1024)
def field_header(field: int, size: int) -> bytes:
    """What comes before `size` bytes of a message, of bytes or of packed numbers."""
    return varint(field << 3 | _LENGTH_DELIMITED) + varint(size)


@lru_cache(1024)
def tensor_header(field: int, name: str, dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes:
    """All of a Tensor field but the array's own bytes, which must follow."""
    size = prod(shape) * dtype.itemsize
    described = Tensor(name=name, dtype=WIRE_TYPES[dtype], shape=shape).SerializeToString()
    described += field_header(Tensor.DATA_FIELD_NUMBER, size)
    return field_header(field, len(described) + size) + described
