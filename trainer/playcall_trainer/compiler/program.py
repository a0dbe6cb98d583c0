"""What a graph is lowered to: a list of three kinds of instruction, which every language can write in a few lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from playcall.formats.members import Array
from playcall_trainer.compiler.expressions import Lookup, Memory, Operand, Tensor, parts


@dataclass(frozen=True, eq=False)
class Assign:
    """`target = value`, one element at a time in row-major order.

    The value broadcasts to the target's shape. The target may repeat an address, so `total = total + x` can be a sum.
    """

    target: Tensor
    value: Operand

    def reads(self) -> Iterator[Tensor]:
        for part in parts(self.value):
            if isinstance(part, Tensor | Lookup):
                yield part.source if isinstance(part, Lookup) else part


@dataclass(frozen=True, eq=False)
class Dense:
    """`target = activation(source @ weights.T + bias)`, from contiguous floats [rows, inputs] to [rows, outputs]."""

    target: Tensor
    source: Tensor
    layer: int
    """An index into the program's layers."""
    activation: str | None = None

    def reads(self) -> Iterator[Tensor]:
        yield self.source


@dataclass(frozen=True, eq=False)
class Rank:
    """The indices [rows, count] of the largest of contiguous doubles [rows, length]. The first of a tie goes first."""

    target: Tensor
    source: Tensor

    def reads(self) -> Iterator[Tensor]:
        yield self.source


Instruction: TypeAlias = Assign | Dense | Rank


@dataclass(frozen=True)
class Cost:
    """What one step of one agent takes."""

    weights: int
    multiply_adds: int
    """In dense layers and convolutions, which use vector instructions."""
    other_operations: int
    """Elements that are computed or copied one at a time."""
    working_bytes: int


@dataclass(frozen=True)
class Program:
    """Its inputs, outputs and constants are contiguous."""

    inputs: dict[str, Tensor]
    outputs: dict[str, Tensor]
    constants: list[tuple[Tensor, Array]]
    layers: dict[int, Array]
    """Each is [outputs, inputs + 1], with the bias as its last column."""
    instructions: list[Instruction]
    lengths: dict[Memory, int]

    @property
    def cost(self) -> Cost:
        multiply_adds = others = 0
        for instruction in self.instructions:
            match instruction:
                case Dense(target, source):
                    multiply_adds += target.size * source.shape[1]
                case Rank(_, source):
                    others += source.size
                case Assign(target):
                    others += target.size
        weights = sum(each.size for each in (*self.layers.values(), *(values for _, values in self.constants)))
        return Cost(weights, multiply_adds, others, 4 * self.lengths[Memory.FLOATS] + 8 * self.lengths[Memory.DOUBLES])
