"""ONNX's LSTM, GRU and RNN operators, which imported models use. The trainer's own export writes their gates out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from playcall.formats.members import Array
from playcall_trainer.compiler.builder import Builder, Value
from playcall_trainer.compiler.expressions import FLOAT, Expression, Operand, Tensor, call, joined
from playcall_trainer.compiler.nodes import Node, Operator

_SEQUENCE_LENGTHS, _FIRST_STATE, _PEEPHOLES = 4, 5, 7


@dataclass(frozen=True)
class _Cell:
    """One direction of a recurrent node. Each step goes from an input [batch, inputs] and states to the next states."""

    builder: Builder
    node: Node
    direction: int

    def lstm(self, x: Tensor, hidden: Tensor, cell: Tensor) -> list[Tensor]:
        gates = _split(self._gates(x, hidden), 4)
        peepholes: Sequence[Operand] = [0, 0, 0]
        if self.node.optional(_PEEPHOLES) is not None:
            peepholes = np.split(self._weights(_PEEPHOLES), 3)
        admit = self._activate(0, "sigmoid", gates[0] + cell * peepholes[0])
        keep = self._activate(0, "sigmoid", gates[2] + cell * peepholes[2])
        cell = self.builder.compute(FLOAT, keep * cell + admit * self._activate(1, "tanh", gates[3]))
        show = self._activate(0, "sigmoid", gates[1] + cell * peepholes[1])
        return [self.builder.compute(FLOAT, show * self._activate(2, "tanh", cell)), cell]

    def gru(self, x: Tensor, hidden: Tensor) -> list[Tensor]:
        gated, new = slice(2 * hidden.shape[1]), slice(2 * hidden.shape[1], None)
        keep, reset = _split(
            self.builder.compute(FLOAT, self._activate(0, "sigmoid", self._gates(x, hidden, gated))), 2
        )
        if self.node.attribute("linear_before_reset"):
            of_input, of_hidden = self._biases()
            recalled = self.builder.dense(hidden, self._weights(2)[new], of_hidden[new])
            candidate: Operand = self.builder.dense(x, self._weights(1)[new], of_input[new]) + reset * recalled
        else:
            candidate = self._gates(x, self.builder.compute(FLOAT, reset * hidden), new)
        return [self.builder.compute(FLOAT, keep * hidden + (1 - keep) * self._activate(1, "tanh", candidate))]

    def rnn(self, x: Tensor, hidden: Tensor) -> list[Tensor]:
        return [self.builder.compute(FLOAT, self._activate(0, "tanh", self._gates(x, hidden)))]

    def _weights(self, position: int) -> Array:
        weights: Array = self.node.constant(position, "weights")[self.direction]
        return weights

    def _biases(self) -> list[Array]:
        given = self.node.optional(3) is not None
        return np.split(self._weights(3) if given else np.zeros(2 * len(self._weights(1))), 2)

    def _gates(self, x: Tensor, hidden: Tensor, rows: slice = slice(None)) -> Tensor:
        weights = np.hstack([self._weights(1), self._weights(2)])
        return self.builder.dense(joined([x, hidden], 1), weights[rows], np.add(*self._biases())[rows])

    def _activate(self, position: int, default: str, x: Operand) -> Expression:
        names = self.node.attribute("activations", ())
        each = len(names) // len(self.node.constant(1, "weights"))
        name = names[self.direction * each + position].decode() if names else default
        if name.lower() not in ("sigmoid", "tanh", "relu"):
            raise self.node.unsupported(f"the activation {name}")
        return call(name.lower(), x)


def _split(gates: Tensor, count: int) -> list[Tensor]:
    return [Tensor(gates.dtype, part) for part in np.split(gates.addresses, count, 1)]


def _stacked(tensors: Sequence[Tensor]) -> Tensor:
    return joined([tensor[None] for tensor in tensors], 0)


def _unroll(step: Callable[..., list[Tensor]], states: int, builder: Builder, node: Node) -> Sequence[Value]:
    """Gives every hidden state [time, directions, batch, size], and then each last state [directions, batch, size]."""
    node.require_defaults(layout=0, clip=None, input_forget=0)
    if node.dtype != FLOAT:
        raise node.unsupported(f"inputs of {node.dtype}")
    inputs = builder.tensor(node[0])
    (steps, batch, _), (directions, _, size) = inputs.shape, node[2].shape
    if (node.constant(_SEQUENCE_LENGTHS, "sequence lengths", steps) != steps).any():
        raise node.unsupported("sequences that end early")
    given = (node.optional(_FIRST_STATE + number) for number in range(states))
    first = [builder.tensor(np.zeros((directions, batch, size), FLOAT) if each is None else each) for each in given]
    sequences, last = [], []
    for direction in range(directions):
        order = -1 if direction or node.attribute("direction") == "reverse" else 1
        state, sequence = [each[direction] for each in first], []
        for time in range(steps)[::order]:
            state = step(_Cell(builder, node, direction), inputs[time], *state)
            sequence.append(state[0])
        sequences.append(_stacked(sequence[::order]))
        last.append(state)
    return _stacked(sequences).rearranged(np.swapaxes, 0, 1), *map(_stacked, zip(*last, strict=True))


OPERATORS: dict[str, Operator] = {
    "LSTM": partial(_unroll, _Cell.lstm, 2),
    "GRU": partial(_unroll, _Cell.gru, 1),
    "RNN": partial(_unroll, _Cell.rnn, 1),
}
