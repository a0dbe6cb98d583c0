"""Checks a call's fields against a policy's spaces, and converts them to what its model takes."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import PolicySpec, Space
from playcall_server.engine.calls import NamedArrays, Truncations
from playcall_server.engine.checks import check_values, failing_rows, label, name_rows

T = TypeVar("T")


def per_game(field: str, values: Sequence[T], games: int) -> Sequence[T]:
    if values and len(values) != games:
        raise BadInput(f"`{field}` has {len(values)} entries, but needs none or one per game, which is {games}")
    return values


def count_games(tensors: NamedArrays, spaces: tuple[Space, ...]) -> int:
    """By the size of the first space's tensor. `conform` then explains any mismatch."""
    named = dict(tensors)
    return max(1, np.size(named.get(spaces[0].name, named.get("", ()))) // spaces[0].size)


def conform(role: str, tensors: NamedArrays, spaces: tuple[Space, ...], games: int) -> ArrayDict:
    """Arrays of exactly the spaces' types and shapes, in their order."""
    named, arrays = dict(tensors), {}
    for space in spaces:
        array = named.get(space.name)
        if array is None and len(spaces) == 1:
            array = named.get("")
        if array is None or len(tensors) != len(spaces):
            sent, taken = [name for name, _ in tensors], [space.name for space in spaces]
            raise BadInput(f"the {role} tensors are named {sent}, but the policy takes {taken}")
        shape = (games, *space.shape)
        if isinstance(array, list):
            array = np.reshape(array, shape if len(array) == games * space.size else -1)
        if array.shape != shape:
            raise BadInput(
                f"{label(role, space.name)} has shape {list(array.shape)}, "
                f"but the policy takes {list(shape)}, with one row per game"
            )
        arrays[space.name] = array if array.dtype == space.dtype else _convert(role, array, space)
    return arrays


def final_observations(truncations: Truncations, ends: Sequence[bool], spec: PolicySpec) -> dict[int, ArrayDict]:
    """What each truncated game showed last, by its row in the call."""
    rows = truncations.rows
    if not rows:
        if truncations.final_observations:
            raise BadInput("`truncations` has final observations but no rows")
        return {}
    if len(set(rows)) < len(rows) or max(rows) >= len(ends):
        raise BadInput(f"`truncations.rows` must be distinct and below {len(ends)}, not {rows}")
    if unfinished := [row for row in rows if not ends[row]]:
        raise BadInput(f"`truncations.rows` has {unfinished}, where no episode ends", unfinished)
    try:
        # Their masks may allow nothing, since no action follows.
        final = conform("final observation", truncations.final_observations, spec.observations, len(rows))
        check_values("final observation", spec.observations, final)
    except BadInput as error:
        raise BadInput(f"in `truncations`, {error}", [rows[row] for row in error.rows]) from None
    return {row: {name: array[index] for name, array in final.items()} for index, row in enumerate(rows)}


def _convert(role: str, array: Array, space: Space) -> Array:
    # A float that overflows becomes infinite, and is refused as such later.
    with np.errstate(over="ignore", invalid="ignore"):
        converted = array.astype(space.dtype)
    if space.dtype.kind != "f" and (rows := failing_rows(converted == array)):
        raise BadInput(
            f"{label(role, space.name)} has numbers in {name_rows(rows)} that {space.dtype} cannot hold exactly", rows
        )
    return converted
