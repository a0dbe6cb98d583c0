"""Checks a call's fields against a policy's spaces, and converts them to what its model takes."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import ACTION_MASK, PolicySpec, Space
from playcall.formats.statistics import Statistics, checked_statistics
from playcall_server.engine.calls import DemonstratedRows, NamedArrays, StatisticLists, Truncations
from playcall_server.engine.checks import check_values, failing_rows, label, name_rows
from playcall_server.engine.demonstrations import check_allowed

T = TypeVar("T")


class Ending(NamedTuple):
    """What a game said about the end of an episode, besides its reward."""

    final_observation: ArrayDict | None
    statistics: Statistics | None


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


def observation_arrays(role: str, tensors: NamedArrays, spec: PolicySpec, games: int) -> ArrayDict:
    """As `conform`, but it ignores the members that only a critic reads."""
    if spec.critic_only:
        tensors = [tensor for tensor in tensors if tensor[0] not in spec.critic_only_names]
    return conform(role, tensors, spec.observations, games)


def demonstrated_actions(
    demonstrations: DemonstratedRows, observations: ArrayDict, spec: PolicySpec, games: int
) -> dict[int, ArrayDict]:
    """By their rows in the call."""
    if not (rows := demonstrations.rows):
        if demonstrations.actions:
            raise BadInput("`demonstrations` has actions but no rows")
        return {}
    _check_rows("demonstrations", rows, games)
    try:
        actions = conform("demonstrated action", demonstrations.actions, spec.actions, len(rows))
    except BadInput as error:
        raise BadInput(f"in `demonstrations`, {error}", [rows[row] for row in error.rows]) from None
    check_allowed(spec, actions, observations[ACTION_MASK][list(rows)] if ACTION_MASK in observations else None, rows)
    return _by_row(rows, actions)


def endings(
    truncations: Truncations | None, statistics: StatisticLists | None, ends: Sequence[bool], spec: PolicySpec
) -> dict[int, Ending]:
    """By their rows in the call. Most episodes have none."""
    finals = _final_observations(truncations, ends, spec) if truncations else {}
    reported = _statistics(statistics, ends) if statistics else {}
    return {row: Ending(finals.get(row), reported.get(row)) for row in finals.keys() | reported.keys()}


def _statistics(lists: StatisticLists, ends: Sequence[bool]) -> dict[int, Statistics]:
    if not len(lists.rows) == len(lists.names) == len(lists.values):
        raise BadInput("`statistics` needs as many `rows` as `names` and `values`")
    by_row: dict[int, Statistics] = {}
    for row, name, value in zip(lists.rows, lists.names, lists.values, strict=True):
        if name in (reported := by_row.setdefault(row, {})) and row < len(ends):
            raise BadInput(f"`statistics` has the name {name!r:.80} twice in row {row}", [row])
        reported[name] = value
    _check_ended("statistics", list(by_row), ends)
    for row, reported in by_row.items():
        try:
            checked_statistics(reported)
        except BadInput as error:
            raise BadInput(f"in row {row}, {error}", [row]) from None
    return by_row


def _final_observations(truncations: Truncations, ends: Sequence[bool], spec: PolicySpec) -> dict[int, ArrayDict]:
    """What each truncated game showed last, by its row in the call."""
    rows = truncations.rows
    if not rows:
        if truncations.final_observations:
            raise BadInput("`truncations` has final observations but no rows")
        return {}
    _check_ended("truncations", rows, ends)
    try:
        # Their masks may allow nothing, since no action follows.
        final = observation_arrays("final observation", truncations.final_observations, spec, len(rows))
        check_values("final observation", spec.observations, final)
    except BadInput as error:
        raise BadInput(f"in `truncations`, {error}", [rows[row] for row in error.rows]) from None
    return _by_row(rows, final)


def _check_rows(field: str, rows: Sequence[int], games: int) -> None:
    if len(set(rows)) < len(rows) or max(rows, default=-1) >= games:
        raise BadInput(f"`{field}.rows` must be distinct and below {games}, not {rows}")


def _check_ended(field: str, rows: Sequence[int], ends: Sequence[bool]) -> None:
    _check_rows(field, rows, len(ends))
    if unfinished := [row for row in rows if not ends[row]]:
        raise BadInput(f"`{field}.rows` has {unfinished}, where no episode ends", unfinished)


def _by_row(rows: Sequence[int], arrays: ArrayDict) -> dict[int, ArrayDict]:
    return {row: {name: array[index] for name, array in arrays.items()} for index, row in enumerate(rows)}


def _convert(role: str, array: Array, space: Space) -> Array:
    # A float that overflows becomes infinite, and is refused as such later.
    with np.errstate(over="ignore", invalid="ignore"):
        converted = array.astype(space.dtype)
    if space.dtype.kind != "f" and (rows := failing_rows(converted == array)):
        raise BadInput(
            f"{label(role, space.name)} has numbers in {name_rows(rows)} that {space.dtype} cannot hold exactly", rows
        )
    return converted
