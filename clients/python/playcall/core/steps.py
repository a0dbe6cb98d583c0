"""Steps on their way to a server and back: split to fit a message, or merged to share one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from playcall.formats.members import Array, Members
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
        self._row_bytes = _ROW_BYTES + names + sum(space.size * space.dtype.itemsize for space in spaces)
        self._header_bytes = sum(_TENSOR_BYTES + len(space.name.encode()) for space in spaces)
        self._room = max_message_bytes - _MESSAGE_BYTES
        self.rows_per_message = self.rows_that_fit(copies=1)

    def rows_that_fit(self, copies: int) -> int:
        """At least one: a row that is too large alone is the server's to refuse."""
        return max(1, (self._room - copies * self._header_bytes) // (copies * self._row_bytes))

    def tensors(self, columns: Sequence[bytes], count: int) -> list[Tensor]:
        return [
            Tensor(name=space.name, dtype=WIRE_TYPES[space.dtype], shape=(count, *space.shape), data=data)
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

    def split(self, layout: Layout) -> list[Self]:
        most = layout.rows_that_fit(copies=2) if self.truncated else layout.rows_per_message
        count = len(self.rows)
        return [self] if count <= most else [self._part(start, start + most) for start in range(0, count, most)]

    def _part(self, start: int, stop: int) -> Self:
        first, last = np.searchsorted(self.truncated, (start, stop)).tolist()
        return replace(
            self,
            rows=self.rows[start:stop],
            observations=_cut(self.observations, len(self.rows), start, stop),
            rewards=self.rewards[start:stop],
            boundaries=self.boundaries[start:stop],
            truncated=[position - start for position in self.truncated[first:last]],
            finals=_cut(self.finals, len(self.truncated), first, last) if last > first else (),
        )


@dataclass(slots=True)
class Step:
    """Moves that fit one message, addressed and numbered."""

    policy: str
    layout: Layout
    handles: list[str]
    numbers: list[int]
    moves: Moves


def step_request(steps: Sequence[Step]) -> wire.StepRequest:
    """One request for steps of one policy that want the same outputs. A step with truncations must be alone."""
    first = steps[0]
    handles: list[str] = []
    numbers: list[int] = []
    rewards: list[float] = []
    starts: list[bool] = []
    for step in steps:
        handles += step.handles
        numbers += step.numbers
        rewards += step.moves.rewards
        starts += step.moves.boundaries
    columns = [b"".join(column) for column in zip(*[step.moves.observations for step in steps], strict=True)]
    return wire.StepRequest(
        handles=handles,
        observations=first.layout.tensors(columns, len(handles)),
        rewards=rewards,
        episode_starts=starts,
        step_numbers=numbers,
        outputs=first.moves.outputs,
        truncations=first.layout.truncations(first.moves.truncated, first.moves.finals),
    )


@dataclass(slots=True)
class Answers:
    """A step's reply, decoded once for all the callers that share it."""

    actions: Members
    outputs: Members
    versions: Array

    @classmethod
    def from_proto(cls, reply: wire.StepResponse) -> Self:
        return cls(arrays_of(reply.actions), arrays_of(reply.outputs), np.array(reply.versions[:]))


Share = tuple[Answers, slice]
"""One caller's rows of a reply."""


def arrays_of(tensors: Sequence[Tensor]) -> Members:
    # Copied, since some games clip an action in place.
    return {tensor.name: decode(tensor).copy() for tensor in tensors}


def concatenated(parts: Sequence[Members]) -> Members:
    return parts[0] if len(parts) == 1 else {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _cut(columns: Sequence[bytes], count: int, start: int, stop: int) -> list[bytes]:
    return [data[len(data) // count * start : len(data) // count * stop] for data in columns]
