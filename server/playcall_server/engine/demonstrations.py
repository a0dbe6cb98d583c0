"""Actions that a person or a script chose: how they are checked, and how they replace the policy's own."""

from collections.abc import Mapping, Sequence

import numpy as np

from playcall.errors import BadInput
from playcall.formats.last_action import LAST_ACTION, choice_numbers, remembered
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import ACTION_MASK, PolicySpec, Space
from playcall_server.engine.checks import failing_rows, label, name_rows
from playcall_server.engine.model import Demonstrations, ModelOutputs


def check_allowed(spec: PolicySpec, actions: ArrayDict, masks: Array | None, rows: Sequence[int]) -> None:
    """`actions` and `masks` have one row for each of a call's `rows`."""
    first_choice = 0
    for space in spec.actions:
        array, name = actions[space.name], label("the demonstrated action", space.name)
        low, high = space.bounds
        if space.dtype == np.float32:
            # A game's 0.1 is within a bound of 0.1, although it is rounded up to a float32.
            with np.errstate(over="ignore"):
                low, high = low.astype(np.float32), high.astype(np.float32)
        _require(np.isfinite(array), rows, f"{name} has NaN or infinity")
        _require((array >= low) & (array <= high), rows, f"{name} is outside its bounds, {_bounds(space)},")
        if space.discrete and masks is not None:
            positions = first_choice + np.cumsum((0, *space.choices[:-1])) + choice_numbers(space, array)
            allowed = np.take_along_axis(masks.reshape(len(masks), -1), positions, axis=1) != 0
            _require(allowed, rows, f'{name} is forbidden by "{ACTION_MASK}"')
            first_choice += sum(space.choices)


def among(demonstrated: Mapping[int, ArrayDict], rows: Sequence[int]) -> Demonstrations | None:
    """Those in these rows of a batch, numbered by their positions in `rows`."""
    found = {position: demonstrated[row] for position, row in enumerate(rows) if row in demonstrated}
    if not found:
        return None
    names = next(iter(found.values()))
    return Demonstrations(list(found), {name: np.stack([each[name] for each in found.values()]) for name in names})


def overridden(outputs: ModelOutputs, shown: Demonstrations, spec: PolicySpec) -> ModelOutputs:
    """The outputs as if the policy had chosen these actions. `spec` is in the order of the policy's own file."""
    actions = {name: _with_rows(array, shown.rows, shown.actions[name]) for name, array in outputs.actions.items()}
    state = dict(outputs.state)
    if (last := remembered(spec, shown.actions)) is not None:
        state[LAST_ACTION] = _with_rows(state[LAST_ACTION], shown.rows, last)
    return ModelOutputs(actions, state, outputs.outputs)


def _with_rows(array: Array, rows: Sequence[int], values: Array) -> Array:
    # A copy, since the array is the model's own.
    copy = array.copy()
    copy[list(rows)] = values
    return copy


def _require(valid: Array, rows: Sequence[int], fault: str) -> None:
    if invalid := [rows[position] for position in failing_rows(valid)]:
        raise BadInput(f"{fault} in {name_rows(invalid)}", invalid)


def _bounds(space: Space) -> str:
    def shown(bound: Array) -> str:
        listed = ", ".join(f"{value:g}" for value in bound.flat)
        return f"{bound.flat[0]:g}" if (bound == bound.flat[0]).all() else f"[{listed}]"

    return " to ".join(map(shown, space.bounds))
