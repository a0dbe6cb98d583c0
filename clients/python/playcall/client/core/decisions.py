"""A backend's results as the `Decision` that a game takes."""

from typing import Any

import numpy as np

from playcall.client.core.backend import StepResult
from playcall.formats.members import ArrayDict, nest
from playcall.results import Decision


def single_decision(result: StepResult) -> Decision:
    row = result.start
    if (array := result.actions.get("")) is None:
        action = nest(_row(result.actions, row))
    else:
        action = array.item(row) if array.ndim == 1 else array[row]
    return Decision(action, _row(result.outputs, row) if result.outputs else {}, result.versions[0])


def vector_decision(result: StepResult) -> Decision:
    rows = slice(result.start, result.start + len(result.versions))
    actions = {name: array[rows] for name, array in result.actions.items()}
    outputs = {name: array[rows] for name, array in result.outputs.items()} if result.outputs else {}
    return Decision(nest(actions), outputs, np.fromiter(result.versions, int, len(result.versions)))


def _row(arrays: ArrayDict, row: int) -> dict[str, Any]:
    return {name: array.item(row) if array.ndim == 1 else array[row] for name, array in arrays.items()}
