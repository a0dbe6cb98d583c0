"""Finds where a policy's value fell in an episode, and which inputs made it fall."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from playcall.drift.detection import input_name
from playcall.formats.members import Array, ArrayDict, join
from playcall.formats.spec import ACTION_MASK, PolicySpec, Space
from playcall_trainer.evaluation.explain.pictures import picture_axes
from playcall_trainer.export.graphs import StepGraph

_MOST_FALLS, _MOST_INPUTS = 3, 5
# As parts of the episode's largest fall, and of the fall that is being explained.
_NOTABLE_FALL, _NOTABLE_INPUT = 0.4, 0.05
_NEIGHBOURS = 3
_MOST_ELEMENTS = 512
_GRID = 6


@dataclass(frozen=True)
class Influence:
    """How much of a fall goes away if this one input keeps its value from the step before."""

    input: str
    member: str
    element: int | None
    share: float
    box: tuple[float, float, float, float] | None = None
    """For a part of a picture: its left, top, width and height, as parts of the whole."""


@dataclass(frozen=True)
class Fall:
    step: int
    """The first step with the lower value, counted from 0."""
    size: float
    inputs: list[Influence]


def values_of(results: ArrayDict) -> Array | None:
    """The critic's value at each step, or else the best action's."""
    if (value := results.get("output.value")) is not None:
        return np.asarray(value.reshape(len(value), -1).mean(1))
    q_values = results.get("output.q_values")
    return None if q_values is None else np.asarray(q_values.reshape(len(q_values), -1).max(1))


def steps_of_falls(values: Array) -> list[int]:
    """The largest falls from one step to the next, largest first. Those beside a larger one are part of it."""
    falls = np.nan_to_num(-np.diff(values, prepend=values[:1]), posinf=0, neginf=0)
    least, steps = max(_NOTABLE_FALL * falls.max(), 0), list[int]()
    while len(steps) < _MOST_FALLS and falls[step := int(falls.argmax())] > least:
        steps.append(step)
        falls[max(step - _NEIGHBOURS, 0) : step + _NEIGHBOURS + 1] = 0
    return steps


def explain_fall(graph: StepGraph, feeds: ArrayDict, before: ArrayDict, step: int, values: Array) -> Fall:
    """`feeds` are the graph's inputs at the step, and `before` is the observation before it. Neither is batched."""
    size, parts = float(values[step - 1] - values[step]), list(_changed_parts(graph.spec, feeds, before))
    if not parts:
        return Fall(step, size, [])
    trials = {name: np.repeat(array[None], len(parts), 0) for name, array in feeds.items()}
    for row, (part, index) in enumerate(parts):
        trials[join("observation", part.member)][(row, *index)] = before[part.member][index]
    regained = values_of(graph.run(trials))
    assert regained is not None
    shares = np.nan_to_num((regained - values[step]) / size).tolist()
    ranked = sorted(zip(shares, parts, strict=True), key=lambda each: -each[0])[:_MOST_INPUTS]
    inputs = [Influence(**vars(part) | {"share": share}) for share, (part, _) in ranked if share > _NOTABLE_INPUT]
    return Fall(step, size, inputs)


def _changed_parts(spec: PolicySpec, feeds: ArrayDict, before: ArrayDict) -> Iterator[tuple[Influence, Any]]:
    """Each with its index in its member."""
    for space in spec.observations:
        changed = feeds[join("observation", space.name)] != before[space.name]
        yield from ((part, index) for part, index in _parts(space) if np.any(changed[index]))


def _parts(space: Space) -> Iterator[tuple[Influence, tuple[Any, ...]]]:
    if axes := picture_axes(space):
        height, width = (space.shape[axis] for axis in axes)
        rows, columns = (np.array_split(np.arange(side), min(side, _GRID)) for side in (height, width))
        for down, across in product(rows, columns):
            (top, bottom), (left, right) = ((int(each[0]), int(each[-1])) for each in (down, across))
            sides = {axes[0]: slice(top, bottom + 1), axes[1]: slice(left, right + 1)}
            name = f"{input_name(space.name, None)}, rows {top} to {bottom} and columns {left} to {right}"
            box = left / width, top / height, len(across) / width, len(down) / height
            index = tuple(sides.get(axis, slice(None)) for axis in range(len(space.shape)))
            yield Influence(name, space.name, None, 0, box), index
    elif space.size > _MOST_ELEMENTS or space.name == ACTION_MASK:
        yield Influence(input_name(space.name, None), space.name, None, 0), (...,)
    else:
        for element, index in enumerate(np.ndindex(space.shape)):
            yield Influence(input_name(space.name, element), space.name, element, 0), index
