"""A backend's results as the `Decision` that a game takes."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from playcall.client.core.backend import StepResult
from playcall.formats.members import Array, ArrayDict, nest
from playcall.results import Decision


def single_decision(result: StepResult) -> Decision:
    row = result.start
    if (array := result.actions.get("")) is None:
        action = nest(_row(result.actions, row))
    else:
        action = array.item(row) if array.ndim == 1 else array[row]
    return Decision(action, _row(result.outputs, row) if result.outputs else {}, result.versions[0])


def single_decisions(result: StepResult) -> Iterable[Decision]:
    """`single_decision` for each of a step's sessions."""
    rows = slice(result.start, result.start + len(result.versions))
    array = result.actions.get("")
    actions = map(nest, _rows(result.actions, rows)) if array is None else _values(array[rows])
    outputs = _rows(result.outputs, rows) if result.outputs else [{} for _ in result.versions]
    return map(Decision, actions, outputs, result.versions)


def vector_decision(result: StepResult) -> Decision:
    actions, outputs, count = result.actions, result.outputs, len(result.versions)
    rows = slice(result.start, result.start + count)
    array = actions.get("")
    action = nest({name: each[rows] for name, each in actions.items()}) if array is None else array[rows]
    outputs = {name: each[rows] for name, each in outputs.items()} if outputs else {}
    return Decision(action, outputs, np.fromiter(result.versions, int, count))


def _rows(arrays: ArrayDict, rows: slice) -> list[dict[str, Any]]:
    columns = [_values(array[rows]) for array in arrays.values()]
    return [dict(zip(arrays, row, strict=True)) for row in zip(*columns, strict=True)]


def _values(array: Array) -> Iterable[Any]:
    """A Python number for each row that is a scalar."""
    values: Iterable[Any] = array.tolist() if array.ndim == 1 else array
    return values


def _row(arrays: ArrayDict, row: int) -> dict[str, Any]:
    return {name: array.item(row) if array.ndim == 1 else array[row] for name, array in arrays.items()}
