"""Protobuf requests as the engine's calls.

A list takes many times more memory in Python than on the wire, so each is measured before it is read. `rows` is the
limit on the games in a call. Repeated fields are sliced, which protobuf does much faster than it iterates over them.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from playcall.errors import BadInput, OverLimit
from playcall.formats.members import Array
from playcall.formats.statistics import MAX_STATISTICS
from playcall.formats.tensors import decode
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.tensor_pb2 import Tensor
from playcall_server.engine.calls import (
    ActCall,
    CloseCall,
    DemonstratedRows,
    NamedArrays,
    OpenCall,
    StatisticLists,
    StepCall,
    Truncations,
)
from playcall_server.engine.snapshots import GameSnapshot
from playcall_server.transport.fields import MAX_TENSORS

T = TypeVar("T")


def read_open(request: wire.OpenRequest, rows: int) -> OpenCall:
    seeds, keys = _per_game("seeds", request.seeds, rows), _per_game("keys", request.keys, rows)
    return OpenCall(request.policy, request.count, _sample(request), seeds, LazySnapshots(request.snapshots), keys)


def read_step(request: wire.StepRequest, rows: int) -> StepCall:
    observations, plain = _read_tensors("observation", request.observations)
    return StepCall(
        _per_game("handles", request.handles, rows),
        observations,
        _per_game("rewards", request.rewards, rows),
        _per_game("episode_starts", request.episode_starts, rows),
        _per_game("step_numbers", request.step_numbers, rows),
        _per_tensor("outputs", request.outputs),
        request.want_snapshots,
        request.replay,
        _read_truncations(request.truncations, rows) if request.HasField("truncations") else None,
        plain,
        _read_demonstrations(request.demonstrations, rows) if request.HasField("demonstrations") else None,
        _read_statistics(request.statistics, rows) if request.HasField("statistics") else None,
    )


def read_close(request: wire.CloseRequest, rows: int) -> CloseCall:
    return CloseCall(
        _per_game("handles", request.handles, rows),
        request.want_snapshots,
        _per_game("rewards", request.rewards, rows),
        _per_game("episode_ends", request.episode_ends, rows),
        _read_truncations(request.truncations, rows),
        _read_statistics(request.statistics, rows),
    )


def read_act(request: wire.ActRequest, rows: int) -> ActCall:
    observations, plain = _read_tensors("observation", request.observations)
    return ActCall(
        request.policy,
        observations,
        _read_tensors("state", request.state)[0],
        _per_game("rewards", request.rewards, rows),
        _per_game("episode_starts", request.episode_starts, rows),
        _sample(request),
        _per_game("seeds", request.seeds, rows),
        _per_game("step_numbers", request.step_numbers, rows),
        _per_tensor("outputs", request.outputs),
        plain,
        request.digest,
    )


class LazySnapshots(Sequence[GameSnapshot]):
    """Converts only what is asked for, since the engine opens many games a slice at a time."""

    def __init__(self, snapshots: Sequence[wire.Snapshot]) -> None:
        self._snapshots = snapshots

    def __len__(self) -> int:
        return len(self._snapshots)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [*map(_read_snapshot, self._snapshots[index])]
        return _read_snapshot(self._snapshots[index])


def _sample(request: wire.OpenRequest | wire.ActRequest) -> bool | None:
    return None if request.sample_as_scored and not request.sample else request.sample


def _read_snapshot(saved: wire.Snapshot) -> GameSnapshot:
    return GameSnapshot(saved.seed, saved.version, saved.step_number, saved.episode_return, saved.state)


def _read_truncations(truncations: wire.Truncations, rows: int) -> Truncations:
    final, _ = _read_tensors("final observation", truncations.final_observations)
    return Truncations(_per_game("truncations.rows", truncations.rows, rows), final)


def _read_demonstrations(demonstrations: wire.Demonstrations, rows: int) -> DemonstratedRows:
    actions, _ = _read_tensors("demonstrated action", demonstrations.actions)
    return DemonstratedRows(_per_game("demonstrations.rows", demonstrations.rows, rows), actions)


def _read_statistics(statistics: wire.Statistics, rows: int) -> StatisticLists:
    most = max(rows, MAX_STATISTICS)
    return StatisticLists(
        _per_game("statistics.rows", statistics.rows, most),
        _per_game("statistics.names", statistics.names, most),
        _per_game("statistics.values", statistics.values, most),
    )


def _read_tensors(role: str, tensors: Sequence[Tensor]) -> tuple[NamedArrays, bool]:
    """Also says whether the first came as plain numbers."""
    arrays: list[tuple[str, Array | list[float]]] = []
    plain = False
    for tensor in _per_tensor(role, tensors):
        try:
            array = decode(tensor)
        except BadInput as error:
            raise BadInput(f"{role} {error}") from None
        # Only plain numbers, which come as float64, need the slow look at the message.
        has_values = array.itemsize == 8 and bool(tensor.values)
        plain = plain or (has_values and not arrays)
        if array.dtype.kind == "b":
            # Any byte but zero is true, whereas a model would compute with the byte itself.
            array = array.view(np.uint8) != 0
        arrays.append((tensor.name, array.tolist() if has_values and not tensor.shape else array))
    return arrays, plain


def _per_game(field: str, values: Sequence[T], rows: int) -> Sequence[T]:
    if (count := len(values)) > rows:
        raise OverLimit(f"`{field}` has {count} entries, over both --max-games and --max-queued-steps")
    return values[:] if count else ()


def _per_tensor(field: str, values: Sequence[T]) -> Sequence[T]:
    if (count := len(values)) > MAX_TENSORS:
        raise BadInput(f"{count} tensors are named as {field}, over the limit of {MAX_TENSORS}")
    return values[:] if count else ()
