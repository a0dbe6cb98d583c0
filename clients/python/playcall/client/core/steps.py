"""Pure functions that cut a step into parts, and join the parts' results."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from playcall.client.core.backend import CloseInput, GroupStep, PackedObservation, StepInput, StepResult
from playcall.formats.members import ArrayDict
from playcall.formats.spec import ACTION_MASK, Space

T = TypeVar("T")


class StepPart(NamedTuple):
    positions: list[int]
    """Within the whole step, ascending."""
    step: StepInput
    result: StepResult


def rows_of(step: StepInput) -> Sequence[int]:
    return range(len(step.rewards)) if step.rows is None else step.rows


def select(step: StepInput, positions: list[int]) -> StepInput:
    """The step of the sessions at these positions, which ascend."""
    if len(positions) == len(step.rewards):
        return step
    rows = rows_of(step)
    return StepInput(
        _take(step.observations, positions),
        [step.rewards[position] for position in positions],
        [step.episode_starts[position] for position in positions],
        step.outputs,
        [rows[position] for position in positions],
        *_truncations(step, positions),
        _renumbered(step.demonstrations, positions),
        _renumbered(step.statistics, positions),
    )


def of_group(step: GroupStep, positions: Sequence[int]) -> StepInput:
    """The step of the sessions at these positions, which ascend, as if they were one agent's."""
    observations, rewards = step.observations, step.rewards
    if len(positions) < len(rewards):
        observations, rewards = [observations[at] for at in positions], [rewards[at] for at in positions]
    part = StepInput(unpacked(step.spaces, observations), rewards, [False] * len(rewards), step.outputs)
    if step.demonstrations:
        part.demonstrations = _renumbered(step.demonstrations, positions)
    return part


def unpacked(spaces: Sequence[Space], observations: Sequence[PackedObservation]) -> ArrayDict:
    """Read-only arrays, with one row for each observation."""
    return {
        space.name: np.ndarray((len(rows), *space.shape), space.dtype, b"".join(rows))
        for space, rows in zip(spaces, zip(*observations, strict=True), strict=True)
    }


def select_close(last: CloseInput, rows: list[int]) -> CloseInput:
    rewards, ends = [last.rewards[row] for row in rows], [last.episode_ends[row] for row in rows]
    return CloseInput(rewards, ends, *_truncations(last, rows), _renumbered(last.statistics, rows))


def equal(one: StepInput, other: StepInput) -> bool:
    def content(step: StepInput) -> tuple[object, ...]:
        shown = step.demonstrations or {}
        members = [step.observations, step.final_observations or {}, *shown.values()]
        scalars = step.rewards, step.episode_starts, step.outputs, list(rows_of(step)), list(step.truncated)
        return (
            *scalars,
            list(shown),
            step.statistics or {},
            [array.tobytes() for each in members for array in each.values()],
        )

    return content(one) == content(other)


def is_part_of(step: StepInput, part: StepPart) -> bool:
    return part.positions[-1] < len(step.rewards) and equal(select(step, part.positions), part.step)


def joined(parts: Sequence[StepPart]) -> StepResult:
    """The result of the whole step."""
    if len(parts) == 1:
        return parts[0].result
    results = [part.result for part in parts]
    order = np.argsort([position for part in parts for position in part.positions])
    shares = [slice(result.start, result.start + len(result.versions)) for result in results]

    def join(arrays: list[ArrayDict]) -> ArrayDict:
        pairs = list(zip(arrays, shares, strict=True))
        return {name: np.concatenate([each[name][share] for each, share in pairs])[order] for name in arrays[0]}

    versions = np.concatenate([result.versions for result in results])[order].tolist()
    return StepResult(
        join([each.actions for each in results]),
        join([each.outputs for each in results]),
        versions,
        parameters=results[-1].parameters,
    )


def filler(spaces: Sequence[Space], rows: list[int]) -> StepInput:
    """A step that passes the server's checks, for a repeat, whose values are not used."""
    observations = {space.name: space.zeros(len(rows)) for space in spaces}
    for space in spaces:
        if space.name == ACTION_MASK or space.discrete:
            observations[space.name][...] = 1 if space.name == ACTION_MASK else space.bounds[0]
    return StepInput(observations, [0.0] * len(rows), [False] * len(rows), rows=rows)


def _truncations(request: StepInput | CloseInput, positions: list[int]) -> tuple[list[int], ArrayDict | None]:
    chosen = set(positions) if request.truncated else ()
    finals = [index for index, position in enumerate(request.truncated) if position in chosen]
    observations = _take(request.final_observations, finals) if finals and request.final_observations else None
    return [bisect_left(positions, request.truncated[index]) for index in finals], observations


def _renumbered(by_position: dict[int, T] | None, positions: Sequence[int]) -> dict[int, T] | None:
    """The entries at these positions, under their places among them."""
    return by_position and {new: by_position[old] for new, old in enumerate(positions) if old in by_position}


def _take(arrays: ArrayDict, positions: list[int]) -> ArrayDict:
    # A slice copies nothing.
    contiguous = positions[-1] - positions[0] + 1 == len(positions)
    index = slice(positions[0], positions[-1] + 1) if contiguous else positions
    return {name: array[index] for name, array in arrays.items()}
