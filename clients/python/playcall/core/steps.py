"""Steps on their way to a server and back: split to fit a message, or merged to share one."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from playcall.formats.members import Array, ArrayDict
from playcall.formats.spec import Space
from playcall.formats.tensors import WIRE_TYPES, decode
from playcall.v1 import policy_service_pb2 as wire
from playcall.v1.tensor_pb2 import Tensor

# Generous bounds on what surrounds the arrays: names and shapes, and each row's numbers and flags.
_TENSOR_BYTES = 32
_MESSAGE_BYTES = 128
_ROW_BYTES = 32


class Layout:
    """How the rows of some spaces are packed into a server's messages."""

    def __init__(self, spaces: Sequence[Space], max_message_bytes: int, names: int) -> None:
        """`names` is the length of any other text that a row carries, such as its handle."""
        self.spaces = spaces
        self.array_bytes = bytes_of(spaces)
        self._row_bytes = _ROW_BYTES + names + self.array_bytes
        self._header_bytes = sum(_TENSOR_BYTES + len(space.name.encode()) for space in spaces)
        self._room = max_message_bytes - _MESSAGE_BYTES
        self.rows_per_message = self.rows_that_fit(copies=1)

    def rows_that_fit(self, copies: int) -> int:
        """At least one: a row that is too large alone is the server's to refuse."""
        return max(1, (self._room - copies * self._header_bytes) // (copies * self._row_bytes))

    def tensors(self, columns: Sequence[bytes], count: int) -> list[Any]:
        """As dictionaries, which protobuf builds in place. It would copy a message at each level of nesting."""
        return [
            {"name": space.name, "dtype": WIRE_TYPES[space.dtype], "shape": (count, *space.shape), "data": data}
            for space, data in zip(self.spaces, columns, strict=True)
        ]

    def truncations(self, truncated: Sequence[int], finals: Sequence[bytes]) -> wire.Truncations | None:
        if not truncated:
            return None
        return wire.Truncations(rows=truncated, final_observations=self.tensors(finals, len(truncated)))


@dataclass(slots=True)
class Moves:
    """What some games have to tell. It is held as bytes, so the caller is free to overwrite its arrays."""

    rows: list[int]
    observations: Sequence[bytes]
    """One entry per observation space, with the games end to end. Empty for games that are closing."""
    rewards: list[float]
    boundaries: list[bool]
    """Whether an episode ended with that reward."""
    outputs: tuple[str, ...] = ()
    truncated: Sequence[int] = ()
    """The positions, within `rows`, of the episodes that a time limit cut short."""
    finals: Sequence[bytes] = ()

    def rows_that_fit(self, layout: Layout) -> int:
        return layout.rows_that_fit(copies=2) if self.truncated else layout.rows_per_message

    def split(self, layout: Layout, start: int = 0) -> Iterator[tuple[slice, Self]]:
        """The positions from `start` on, in parts that each fit a message."""
        most, count = self.rows_that_fit(layout), len(self.rows)
        for first in range(start, count, most):
            positions = slice(first, min(first + most, count))
            yield positions, self.part(positions)

    def to_replay(self, positions: Array) -> "Moves":
        """Only what shaped the memory and the returns of the games at these positions."""
        count = len(self.rows)
        tables = [np.frombuffer(data, np.uint8).reshape(count, len(data) // count) for data in self.observations]
        return Moves(
            np.take(self.rows, positions).tolist(),
            [table[positions].tobytes() for table in tables],
            np.take(self.rewards, positions).tolist(),
            np.take(self.boundaries, positions).tolist(),
        )

    def part(self, positions: slice) -> Self:
        start, stop = positions.start, positions.stop
        first, last = bisect_left(self.truncated, start), bisect_left(self.truncated, stop)
        return replace(
            self,
            rows=self.rows[start:stop],
            observations=_cut(self.observations, len(self.rows), start, stop),
            rewards=self.rewards[start:stop],
            boundaries=self.boundaries[start:stop],
            truncated=[position - start for position in self.truncated[first:last]],
            finals=_cut(self.finals, len(self.truncated), first, last) if last > first else (),
        )


Likeness = tuple[str, tuple[str, ...], bool]
"""What steps must have in common to share a message: the policy, the outputs wanted, and being a replay or not."""


@dataclass(slots=True)
class Step:
    """Moves that fit one message, addressed and numbered."""

    likeness: Likeness
    layout: Layout
    handles: list[str]
    numbers: list[int]
    moves: Moves
    want_snapshots: bool


def step_request(steps: Sequence[Step]) -> Any:
    """The fields of one `StepRequest` for like steps. A step with truncations must be alone."""
    first = steps[0]
    _, outputs, replay = first.likeness
    want_snapshots = False
    handles: list[str] = []
    numbers: list[int] = []
    rewards: list[float] = []
    starts: list[bool] = []
    for step in steps:
        handles += step.handles
        numbers += step.numbers
        rewards += step.moves.rewards
        starts += step.moves.boundaries
        want_snapshots |= step.want_snapshots
    columns = [b"".join(column) for column in zip(*[step.moves.observations for step in steps], strict=True)]
    return {
        "handles": handles,
        "observations": first.layout.tensors(columns, len(handles)),
        "rewards": rewards if any(rewards) else None,
        "episode_starts": starts if any(starts) else None,
        "step_numbers": numbers,
        "outputs": outputs or None,
        "want_snapshots": want_snapshots,
        "replay": replay,
        "truncations": first.layout.truncations(first.moves.truncated, first.moves.finals),
    }


@dataclass(slots=True)
class Answers:
    """A step's reply, decoded once for all the callers that share it."""

    actions: ArrayDict
    outputs: ArrayDict
    versions: Array
    snapshots: list[wire.Snapshot]

    @classmethod
    def from_proto(cls, reply: wire.StepResponse) -> Self:
        actions, outputs = arrays_of(reply.actions[:]), arrays_of(reply.outputs[:])
        return cls(actions, outputs, np.array(reply.versions[:]), reply.snapshots[:])

    def snapshots_of(self, rows: slice) -> list[wire.Snapshot]:
        own = self.snapshots[rows]
        # A share is copied, or a game that then rests would keep the whole reply alive.
        return own if len(own) == len(self.snapshots) else [deepcopy(snapshot) for snapshot in own]


Share = tuple[Answers, slice]
"""One caller's rows of a reply."""


def bytes_of(spaces: Sequence[Space]) -> int:
    """The size of one game's arrays."""
    return sum(space.size * space.dtype.itemsize for space in spaces)


def arrays_of(tensors: Sequence[Tensor]) -> ArrayDict:
    # Copied, since some games clip an action in place.
    return {tensor.name: decode(tensor).copy() for tensor in tensors}


def concatenated(parts: Sequence[ArrayDict]) -> ArrayDict:
    return parts[0] if len(parts) == 1 else {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _cut(columns: Sequence[bytes], count: int, start: int, stop: int) -> list[bytes]:
    return [data[len(data) // count * start : len(data) // count * stop] for data in columns]
