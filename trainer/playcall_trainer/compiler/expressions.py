"""Tensors as the compiler sees them, and elementwise expressions over them.

A tensor is an array of addresses. Reshaping, slicing, transposing or joining tensors only rearranges their addresses,
so it costs nothing when the policy runs.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any, TypeAlias

import numpy as np

from playcall.formats.members import Array

FLOAT, DOUBLE, INDEX, BOOL = (np.dtype(each) for each in (np.float32, np.float64, np.int64, bool))


class Memory(Enum):
    """The two arrays that hold all the numbers of a step. Storing a float32 result rounds it, just as ONNX does."""

    FLOATS = "floats"
    DOUBLES = "doubles"

    @classmethod
    def of(cls, dtype: np.dtype[Any]) -> "Memory":
        return cls.FLOATS if dtype == FLOAT or dtype.itemsize == 1 else cls.DOUBLES


class Expression:
    """Its operands broadcast as numpy's do. A boolean is 0 or 1."""

    # With an array on the left of an operator, numpy then leaves the operation to this class.
    __array_ufunc__ = None

    def __add__(self, other: "Operand") -> "Call":
        return call("add", self, other)

    def __radd__(self, other: "Operand") -> "Call":
        return call("add", other, self)

    def __sub__(self, other: "Operand") -> "Call":
        return call("subtract", self, other)

    def __rsub__(self, other: "Operand") -> "Call":
        return call("subtract", other, self)

    def __mul__(self, other: "Operand") -> "Call":
        return call("multiply", self, other)

    def __rmul__(self, other: "Operand") -> "Call":
        return call("multiply", other, self)

    def __truediv__(self, other: "Operand") -> "Call":
        return call("divide", self, other)

    def __rtruediv__(self, other: "Operand") -> "Call":
        return call("divide", other, self)

    def __neg__(self) -> "Call":
        return call("negate", self)


Operand: TypeAlias = Expression | Array | float


@dataclass(frozen=True, eq=False)
class Tensor(Expression):
    dtype: np.dtype[Any]
    addresses: Array

    @property
    def memory(self) -> Memory:
        return Memory.of(self.dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.addresses.shape

    @property
    def ndim(self) -> int:
        return self.addresses.ndim

    @property
    def size(self) -> int:
        return self.addresses.size

    @property
    def start(self) -> int:
        return int(self.addresses.flat[0]) if self.size else 0

    @property
    def is_contiguous(self) -> bool:
        return np.array_equal(self.addresses.ravel(), self.start + np.arange(self.size))

    def rearranged(self, rearrange: Callable[..., Array], *arguments: Any) -> "Tensor":
        """A view through a function of numpy's, such as `np.transpose`."""
        return Tensor(self.dtype, np.asarray(rearrange(self.addresses, *arguments)))

    def reshape(self, *shape: int) -> "Tensor":
        return self.rearranged(np.reshape, shape)

    def __getitem__(self, index: Any) -> "Tensor":
        return Tensor(self.dtype, np.asarray(self.addresses[index]))


@dataclass(frozen=True, eq=False)
class Call(Expression):
    function: str
    """A key of every language's `functions`."""
    operands: tuple[Operand, ...]


@dataclass(frozen=True, eq=False)
class Lookup(Expression):
    """The elements of `source` at addresses that are known only when the policy runs."""

    source: Tensor
    addresses: Tensor


def call(function: str, *operands: Operand) -> Call:
    return Call(function, operands)


def less(left: Operand, right: Operand) -> Call:
    return call("less", left, right)


def equal(left: Operand, right: Operand) -> Call:
    return call("equal", left, right)


def where(condition: Operand, if_true: Operand, if_false: Operand) -> Call:
    return call("where", condition, if_true, if_false)


def joined(tensors: list[Tensor], axis: int) -> Tensor:
    return Tensor(tensors[0].dtype, np.concatenate([tensor.addresses for tensor in tensors], axis))


def parts(operand: Operand) -> Iterator[Operand]:
    """The operand itself, and all that it is made of."""
    yield operand
    if isinstance(operand, Call):
        for each in operand.operands:
            yield from parts(each)
    elif isinstance(operand, Lookup):
        yield operand.addresses


def shape_of(*operands: Operand) -> tuple[int, ...]:
    arrays = (part for operand in operands for part in parts(operand) if isinstance(part, Tensor | np.ndarray))
    return np.broadcast_shapes(*(array.shape for array in arrays))
