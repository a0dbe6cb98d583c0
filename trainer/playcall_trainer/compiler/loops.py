"""Writes an assignment as nested loops over evenly spaced addresses, in any language that has C's operators."""

from collections.abc import Mapping

import numpy as np

from playcall.formats.members import Array
from playcall_trainer.compiler.expressions import Call, Lookup, Operand, Tensor, parts
from playcall_trainer.compiler.program import Assign

ARITHMETIC = {
    "add": "({0} + {1})",
    "subtract": "({0} - {1})",
    "multiply": "({0} * {1})",
    "divide": "({0} / {1})",
    "negate": "(-{0})",
}


class LoopWriter:
    """The source must have the arrays `_floats`, `_doubles` and `_table`, which lists unevenly spaced addresses."""

    def __init__(self, functions: Mapping[str, str]) -> None:
        """`functions` has a template for each function of an expression, and for "integer", which converts an index."""
        self._functions = functions
        self.table: list[int] = []

    def write(self, assign: Assign) -> tuple[dict[str, int], str, str]:
        """Each counter's length from the outermost in, the element that is assigned, and its value."""
        shape = assign.target.shape
        tensors = [assign.target, *(part for part in parts(assign.value) if isinstance(part, Tensor))]
        walks = {tensor: self._walk(np.broadcast_to(tensor.addresses, shape)) for tensor in dict.fromkeys(tensors)}
        # An axis joins the next if every tensor steps from one to the other without a jump.
        lengths: dict[int, int] = {}
        for axis in (axis for axis, length in enumerate(shape) if length > 1):
            outer = max(lengths, default=None)
            joins = outer is not None and all(s[outer] == s[axis] * shape[axis] for _, s, _ in walks.values())
            lengths[axis] = shape[axis] * (lengths.popitem()[1] if joins else 1)
        counters = {axis: f"i{depth}" for depth, axis in enumerate(lengths)}

        def text(operand: Operand) -> str:
            if isinstance(operand, Call):
                return self._functions[operand.function].format(*map(text, operand.operands))
            if isinstance(operand, Lookup):
                return f"_{operand.source.memory.value}[{self._functions['integer'].format(text(operand.addresses))}]"
            if isinstance(operand, Tensor):
                start, strides, in_table = walks[operand]
                index = offset(start, {counter: strides[axis] for axis, counter in counters.items()})
                return f"_{operand.memory.value}[{f'_table[{index}]' if in_table else index}]"
            return f"({operand})" if str(operand).startswith("-") else str(operand)

        return {counters[axis]: length for axis, length in lengths.items()}, text(assign.target), text(assign.value)

    def _walk(self, addresses: Array) -> tuple[int, list[int], bool]:
        """The first index, its stride along each axis, and whether it is an index into the table."""
        # An axis along which the addresses repeat takes no room in the table.
        for axis in range(addresses.ndim):
            if (addresses == (first := addresses.take([0], axis))).all():
                addresses = first
        if (strides := _strides(addresses)) is not None:
            return int(addresses.flat[0]), strides, False
        start = len(self.table)
        self.table += addresses.ravel().tolist()
        return start, _strides(np.arange(addresses.size).reshape(addresses.shape)) or [], True


def offset(start: int, strides: Mapping[str, int]) -> str:
    """`start` plus each counter times its stride."""
    terms = [counter if stride == 1 else f"{stride} * {counter}" for counter, stride in strides.items() if stride]
    return " + ".join([str(start), *terms] if start or not terms else terms).replace("+ -", "- ")


def _strides(addresses: Array) -> list[int] | None:
    steps = [np.diff(addresses, axis=axis) for axis in range(addresses.ndim)]
    strides = [int(step.flat[0]) if step.size else 0 for step in steps]
    return strides if all((step == stride).all() for step, stride in zip(steps, strides, strict=True)) else None
