"""Checks on the numbers in a batch. Each is one pass when all is well, and finds the rows only when it is not."""

from collections.abc import Sequence
from functools import lru_cache
from math import isfinite

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import ACTION_MASK, PolicySpec, Space

_ROWS_NAMED = 8


def label(role: str, name: str) -> str:
    return f'{role} "{name}"' if name else role


def name_rows(rows: Sequence[int]) -> str:
    listed = ", ".join(map(str, rows[:_ROWS_NAMED]))
    more = f" and {len(rows) - _ROWS_NAMED} more" if len(rows) > _ROWS_NAMED else ""
    return f"row {listed}" if len(rows) == 1 else f"rows {listed}{more}"


def failing_rows(valid: Array) -> list[int]:
    """The rows in which any element is False."""
    if np.count_nonzero(valid) == valid.size:
        return []
    rows: list[int] = np.flatnonzero(~valid.reshape(len(valid), -1).all(axis=1)).tolist()
    return rows


def may_not_be_finite(array: Array) -> bool:
    """A sum of squares is the quickest test. It also overflows for large numbers, so True needs a closer look."""
    return array.dtype.kind == "f" and not isfinite(np.vdot(array, array))


def check_finite(role: str, arrays: ArrayDict) -> None:
    for name, array in arrays.items():
        if may_not_be_finite(array) and (rows := failing_rows(np.isfinite(array))):
            raise BadInput(
                f"{label(role, name)} has NaN or infinity in {name_rows(rows)}; it must be a finite {array.dtype}", rows
            )


def check_rewards(rewards: Sequence[float]) -> None:
    if not isfinite(sum(rewards)):
        check_finite("reward", {"": np.array(rewards, np.float32)})


def check_observations(spec: PolicySpec, observations: ArrayDict) -> None:
    check_values("observation", spec.observations, observations)
    if ACTION_MASK in observations:
        mask = observations[ACTION_MASK]
        allowed = mask.reshape(len(mask), -1).astype(bool, copy=False)
        if rows := failing_rows(np.logical_or.reduceat(allowed, _first_choices(spec.branches), axis=1)):
            raise BadInput(
                f'observation "{ACTION_MASK}" allows nothing in {name_rows(rows)}; each action needs a choice', rows
            )


@lru_cache(64)
def _first_choices(branches: tuple[int, ...]) -> Array:
    """Where each action's choices begin in a mask."""
    return np.cumsum((0, *branches[:-1]))


def check_values(role: str, spaces: tuple[Space, ...], arrays: ArrayDict) -> None:
    check_finite(role, arrays)
    for space in spaces:
        if space.discrete:
            array, (low, high) = arrays[space.name], space.bounds
            if rows := failing_rows((array >= low) & (array <= high)):
                choices = f"{_bound(space.low)} to {_bound(space.high)}"
                raise BadInput(
                    f"{label(role, space.name)} is outside its choices, {choices}, in {name_rows(rows)}", rows
                )


def _bound(values: tuple[float, ...]) -> int | list[int]:
    return int(values[0]) if len(set(values)) == 1 else [int(value) for value in values]
