"""Gives tensors their addresses, and collects the instructions that fill them."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from playcall.formats.members import Array
from playcall_trainer.compiler.expressions import (
    DOUBLE,
    FLOAT,
    INDEX,
    Call,
    Lookup,
    Memory,
    Operand,
    Tensor,
    call,
    less,
    shape_of,
    where,
)
from playcall_trainer.compiler.limits import Unsupported, check_working_numbers
from playcall_trainer.compiler.program import Assign, Dense, Instruction, Program, Rank

Value: TypeAlias = Tensor | Array
"""A tensor of the graph, which is an array if it is constant."""

# GDScript keeps a layer's inputs on the stack, so a wider layer is split.
_MAX_LAYER_INPUTS = 2048
# Godot may misread the last bit of any other number, so those are kept in memory and not written as literals.
_LARGEST_LITERAL = 2**31
_NEUTRAL = {"add": 0.0, "multiply": 1.0, "max": -math.inf, "min": math.inf}


class Builder:
    """No address is used for two tensors, so a view stays valid for the rest of the step."""

    def __init__(self) -> None:
        self._lengths = dict.fromkeys(Memory, 0)
        self._constants: dict[tuple[Memory, bytes], tuple[Tensor, Array]] = {}
        self._layers: dict[tuple[int, bytes], tuple[int, Array]] = {}
        self._instructions: list[Instruction] = []
        # ONNX's operators pad with zeros. When they rearrange addresses, address 0 must therefore hold a zero.
        for dtype in FLOAT, DOUBLE:
            self.tensor(np.zeros((), dtype))

    def program(self, inputs: dict[str, Tensor], outputs: dict[str, Value]) -> Program:
        results = {name: self.contiguous(self.tensor(value)) for name, value in outputs.items()}
        constants, layers = list(self._constants.values()), dict(self._layers.values())
        return Program(inputs, results, constants, layers, self._instructions, self._lengths)

    def allocate(self, dtype: np.dtype[Any], shape: Sequence[int]) -> Tensor:
        if dtype not in (FLOAT, DOUBLE) and dtype.kind not in "biu":
            raise Unsupported(f"it computes in {dtype}")
        memory, size = Memory.of(dtype), math.prod(shape)
        start = self._lengths[memory]
        self._lengths[memory] += size
        check_working_numbers(sum(self._lengths.values()))
        return Tensor(dtype, np.arange(start, start + size).reshape(shape))

    def tensor(self, value: Value) -> Tensor:
        """Puts a constant in memory."""
        if isinstance(value, Tensor):
            return value
        memory = Memory.of(value.dtype)
        numbers = value.astype(FLOAT if memory is Memory.FLOATS else DOUBLE).ravel()
        repeats = numbers.size > 1 and bool((numbers == numbers[0]).all())
        numbers = numbers[:1] if repeats else numbers
        if (key := (memory, numbers.tobytes())) not in self._constants:
            self._constants[key] = self.allocate(value.dtype, numbers.shape), numbers
        addresses = self._constants[key][0].addresses
        shaped = np.broadcast_to(addresses[0], value.shape) if repeats else addresses.reshape(value.shape)
        return Tensor(value.dtype, shaped)

    def compute(self, dtype: np.dtype[Any], value: Operand) -> Tensor:
        target = self.allocate(dtype, shape_of(value))
        self._assign(target, value)
        return target

    def contiguous(self, tensor: Tensor) -> Tensor:
        return tensor if tensor.is_contiguous else self.compute(tensor.dtype, tensor)

    def reduce(self, dtype: np.dtype[Any], function: str, value: Operand, axes: Sequence[int]) -> Tensor:
        """Combines the elements along `axes`, which keep a length of 1."""
        shape = list(shape_of(value))
        for axis in axes:
            shape[axis] = 1
        target = self.allocate(dtype, shape)
        self._assign(target, _NEUTRAL[function])
        self._assign(target, call(function, target, value))
        return target

    def dense(self, source: Tensor, weights: Array, bias: Array | float = 0.0) -> Tensor:
        """From floats [..., inputs] to [..., outputs], with weights [outputs, inputs]."""
        (outputs, inputs), most = weights.shape, _MAX_LAYER_INPUTS
        if source.shape[-1] != inputs:
            raise ValueError(f"a layer of {inputs} inputs is given {source.shape[-1]}")
        if inputs > most:
            total = self.dense(source[..., :most], weights[:, :most], bias)
            for start in range(most, inputs, most):
                part = slice(start, start + most)
                total = self.compute(FLOAT, total + self.dense(source[..., part], weights[:, part]))
            return total
        layer = np.column_stack([weights, np.broadcast_to(bias, outputs)]).astype(FLOAT)
        number, _ = self._layers.setdefault((outputs, layer.tobytes()), (len(self._layers), layer))
        rows = self.contiguous(source).reshape(math.prod(source.shape[:-1]), inputs)
        target = self.allocate(FLOAT, (rows.shape[0], outputs))
        self._instructions.append(Dense(target, rows, number))
        return target.reshape(*source.shape[:-1], outputs)

    def rank(self, scores: Operand, count: int) -> Tensor:
        """The indices of the `count` highest scores along the last axis, from the highest down."""
        source = self.compute(DOUBLE, scores)
        rows = source.reshape(-1, source.shape[-1])
        if count > rows.shape[1]:
            raise ValueError(f"it takes the best {count} of only {rows.shape[1]} elements")
        target = self.allocate(INDEX, (rows.shape[0], count))
        self._instructions.append(Rank(target, rows))
        return target.reshape(*source.shape[:-1], count)

    def look_up(self, value: Value, coordinates: Sequence[Value]) -> Tensor:
        """`value[coordinates]`, with one for each axis. An index beyond the end takes the last element."""
        source = self.contiguous(self.tensor(value))
        known, unknown = np.array(source.start), []
        for axis, (index, length) in enumerate(zip(coordinates, source.shape, strict=True)):
            stride = math.prod(source.shape[axis + 1 :])
            if isinstance(index, Tensor):
                unknown.append(call("clip", where(less(index, 0), index + length, index), 0, length - 1) * stride)
            else:
                known = np.asarray(known + index * stride)
        addresses = self.compute(INDEX, sum(unknown[1:], unknown[0] + known))
        return self.compute(source.dtype, Lookup(source, addresses))

    def _assign(self, target: Tensor, value: Operand) -> None:
        # The shape is taken first, because a constant loses its own when it becomes a literal.
        shape = shape_of(target, value)
        check_working_numbers(math.prod(shape))
        self._instructions.append(Assign(target.rearranged(np.broadcast_to, shape), self._placed(value)))

    def _placed(self, operand: Operand) -> Operand:
        """The operand with each constant as a literal or in memory."""
        if isinstance(operand, Call):
            return Call(operand.function, tuple(map(self._placed, operand.operands)))
        if isinstance(operand, Tensor | Lookup):
            return operand
        array = np.asarray(operand)
        first = float(array.flat[0]) if array.size else 0.0
        is_literal = first.is_integer() and abs(first) <= _LARGEST_LITERAL and (array == first).all()
        return first if is_literal else self.tensor(array)
