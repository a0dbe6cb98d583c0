"""Candidate ways to batch a graph that was traced at batch size 1. The parity check finds the right one."""

import itertools
from dataclasses import dataclass

from playcall_trainer.importing.mapping import TensorMapping
from playcall_trainer.importing.model import ForeignModel


@dataclass(frozen=True)
class Batching:
    axes: dict[str, int]
    """The batch axis of each input that has one."""
    reshapes: dict[str, list[int]]
    """New targets for Reshape nodes, by their output."""


def batchings(original: ForeignModel, mapping: TensorMapping) -> list[Batching]:
    """The likeliest first. ONNX's recurrent operators have state as [layers, batch, size]."""
    states = {state.port.name for state in mapping.states}
    fixed = _fixed_reshapes(original)
    found = []
    for of_reshapes, of_inputs, of_states in itertools.product((None, 0, 1), (0, 1), (1, 0)):
        axes = {
            name: _nth(port.batch_axes, of_states if name in states and len(port.shape) > 2 else of_inputs)
            for name, port in original.inputs.items()
            if port.batch_axes
        }
        reshapes = {} if of_reshapes is None else {name: _opened(shape, of_reshapes) for name, shape in fixed.items()}
        if (batching := Batching(axes, reshapes)) not in found:
            found.append(batching)
    return found


def _fixed_reshapes(original: ForeignModel) -> dict[str, tuple[int, ...]]:
    """The shapes that `view(1, -1)` and its like give, where tracing made the batch a constant."""
    nodes = [
        node
        for node in original.graph.node
        if node.op_type == "Reshape" and original.inputs_of(node.input[0]) and not original.inputs_of(node.input[1])
    ]
    arrays = original.examples([name for node in nodes for name in (node.input[1], node.output[0])])
    return {node.output[0]: arrays[node.output[0]].shape for node in nodes if list(arrays[node.input[1]][:1]) == [1]}


def _opened(shape: tuple[int, ...], nth: int) -> list[int]:
    batch = nth if shape[: nth + 1] == (1,) * (nth + 1) and len(shape) > 2 else 0
    return [-1 if axis == batch else size for axis, size in enumerate(shape)]


def _nth(axes: tuple[int, ...], nth: int) -> int:
    return axes[min(nth, len(axes) - 1)]
