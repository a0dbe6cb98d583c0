"""Requests that wait to be sent, and their encoding. Those with the same `BatchKey` share a message."""

from collections.abc import Sequence
from copy import deepcopy
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from playcall.client.core import encoding
from playcall.client.core.backend import AgentOptions, CloseInput, StepInput, StepResult
from playcall.client.core.tasks import Task
from playcall.errors import PlaycallError
from playcall.formats.members import ArrayDict
from playcall.formats.spec import Space, bytes_of
from playcall.formats.tensors import encode
from playcall.results import Policy
from playcall.v1 import policy_service_pb2 as wire

Buffers = list[Any]
"""A serialised message in pieces, bytes or arrays, which the transport joins with a single copy."""

# Generous bounds on what surrounds the arrays: names and shapes, and each row's numbers and flags.
_TENSOR_BYTES = 32
_MESSAGE_BYTES = 128
_ROW_BYTES = 32
_SNAPSHOT_BYTES = 12

MAX_SNAPSHOTS = 1024
"""In one message. A server handles them one at a time, and its other clients wait meanwhile."""


class Window(NamedTuple):
    """A limit on the messages in flight. Each kind of call to each policy has its own, so none holds up another."""

    call: str
    policy: str
    size: int = 2
    splits: bool = False
    """Whether many waiting requests are sent as two messages, so that the client and the server work at once."""


class BatchKey(NamedTuple):
    """What requests must have in common to share a message."""

    window: Window
    outputs: tuple[str, ...] = ()
    replay: bool = False
    sample: bool | None = None
    seeded: bool = False
    resumed: bool = False


class Layout:
    """How the rows of some spaces fit a server's messages."""

    def __init__(self, spaces: Sequence[Space], max_message_bytes: int, handle_bytes: int) -> None:
        self.spaces = spaces
        # Final observations have tensors of their own.
        names = 2 * [space.name for space in spaces]
        self.row_bytes = bytes_of(spaces)
        self.max_rows = max_rows(names, handle_bytes + self.row_bytes, max_message_bytes)
        self.headers = lru_cache(256)(self._headers)

    def rows_that_fit(self, request: StepInput | CloseInput) -> int:
        return max(1, self.max_rows // 2) if request.truncated else self.max_rows

    def _headers(self, count: int) -> tuple[list[tuple[str, bytes]], int]:
        """Each space's name and tensor header for `count` rows, and the length of all the tensors with their data."""
        headers = [(space.name, encoding.observation_header(space, count)) for space in self.spaces]
        return headers, sum(len(header) for _, header in headers) + count * self.row_bytes


class Pending:
    """One task's request. It is for `count` sessions, and takes `size` out of a message's `capacity`."""

    __slots__ = ("alone", "capacity", "count", "key", "size", "task")
    task: Task[Any]

    def __init__(self, key: BatchKey, count: int, size: int, capacity: int) -> None:
        self.key, self.count, self.size, self.capacity = key, count, size, capacity
        self.alone = False

    def encode(self, request_id: int, batch: list[Self]) -> Buffers:
        """One message for the whole batch, of which this is the first."""
        raise NotImplementedError

    def decode(self, response: wire.PlayResponse, batch: list[Self]) -> list[Any]:
        """A reply for each of the batch."""
        return [response] * len(batch)

    def share(self, result: StepResult, batch: list[Self]) -> list[Any]:
        """As `decode`, for the reply to a step."""
        raise ValueError("it answers a step, but the request was not one")


class PendingCall(Pending):
    """A request that shares its message with no other. The reply is the whole response."""

    __slots__ = ("request",)
    _MAX_IN_FLIGHT: ClassVar = 32

    def __init__(self, request: wire.PlayRequest, policy: str = "") -> None:
        super().__init__(BatchKey(Window(request.WhichOneof("call") or "", policy, self._MAX_IN_FLIGHT)), 0, 1, 1)
        self.request = request

    def encode(self, request_id: int, batch: list[Self]) -> Buffers:
        self.request.id = request_id
        return [self.request.SerializeToString()]


class PendingStep(Pending):
    """One step of some sessions. The reply is a `StepResult`."""

    __slots__ = ("handles", "layout", "numbers", "step", "want_snapshots")

    def __init__(
        self, key: BatchKey, layout: Layout, handles: bytes, numbers: list[int], step: StepInput, snapshots: bool
    ) -> None:
        """`handles` are from `encoding.handle_fields`."""
        # Not by `super`, since this runs at every step.
        self.key, self.count, self.capacity, self.alone = key, len(numbers), layout.max_rows, False
        self.size = self.count + len(step.truncated)
        self.layout, self.handles, self.numbers, self.step = layout, handles, numbers, step
        self.want_snapshots = snapshots

    def encode(self, request_id: int, batch: list[Self]) -> Buffers:
        whole = self if len(batch) == 1 else self._merged(batch)
        step, key = whole.step, self.key
        fields = whole.handles + encoding.changing_fields(whole.numbers, step.rewards, step.episode_starts)
        if whole.want_snapshots or key.outputs or key.replay:
            fields += encoding.option_fields(key.outputs, key.replay, whole.want_snapshots)
        if step.truncated:
            _add_truncations(message := wire.StepRequest(), [pending.step for pending in batch])
            fields += message.SerializeToString()
        headers, length = self.layout.headers(whole.count)
        buffers: Buffers = [encoding.step_header(request_id, len(fields) + length), fields]
        for name, header in headers:
            buffers.append(header)
            for pending in batch:
                buffers.append(pending.step.observations[name])
        return buffers

    def decode(self, response: wire.PlayResponse, batch: list[Self]) -> list[Any]:
        raise ValueError("it does not answer the step that was sent")

    def share(self, result: StepResult, batch: list[Self]) -> list[Any]:
        versions = result.versions
        if len(batch) == 1 and len(versions) == self.count:
            return [result]
        actions, outputs, prefixes, snapshots = result.actions, result.outputs, result.digest_prefixes, result.snapshots
        shares, start = [], 0
        for pending in batch:
            stop = start + pending.count
            # Snapshots are copied, or an idle session would keep the whole reply alive.
            own = deepcopy(snapshots[start:stop]) if snapshots else ()
            shares.append(StepResult(actions, outputs, versions[start:stop], start, prefixes[start:stop], own))
            start = stop
        if len(versions) != start:
            raise ValueError(f"it has {len(versions)} rows for {start} games")
        return shares

    def _merged(self, batch: list[Self]) -> "PendingStep":
        """It has no observations, which go into the message from where they are."""
        numbers: list[int] = []
        rewards: list[float] = []
        starts: list[bool] = []
        truncated: list[int] = []
        for pending in batch:
            if (step := pending.step).truncated:
                truncated += [len(numbers) + position for position in step.truncated]
            numbers += pending.numbers
            rewards += step.rewards
            starts += step.episode_starts
        handles = b"".join([pending.handles for pending in batch])
        step = StepInput({}, rewards, starts, truncated=truncated)
        return PendingStep(self.key, self.layout, handles, numbers, step, any(each.want_snapshots for each in batch))


class OpenResult(NamedTuple):
    handles: list[str]
    seeds: list[int]
    policy: Policy
    layout: Layout


class PendingOpen(Pending):
    """Opens as many as fit a message, from `start` on: of `snapshots`, or else of the options' new games."""

    __slots__ = ("seeds", "snapshots")

    def __init__(self, options: AgentOptions, snapshots: Sequence[wire.Snapshot], start: int, limit: int) -> None:
        """`limit` is the server's on a message. It is zero until a reply has stated it, and one game is sent."""
        self.snapshots = snapshots[start : start + MAX_SNAPSHOTS]
        row_bytes = _SNAPSHOT_BYTES + max((snapshot.ByteSize() for snapshot in self.snapshots), default=0)
        capacity = max(1, (limit - _MESSAGE_BYTES - len(options.policy.encode())) // row_bytes)
        if snapshots:
            capacity = min(capacity, MAX_SNAPSHOTS)
        elif not options.seeds:
            capacity = max(options.count, MAX_SNAPSHOTS)
        self.snapshots = self.snapshots[:capacity]
        self.seeds = () if snapshots else options.seeds[start : start + capacity]
        count = len(self.snapshots) or len(self.seeds) or options.count
        key = BatchKey(
            Window("open", options.policy), sample=options.sample, seeded=bool(self.seeds), resumed=bool(snapshots)
        )
        super().__init__(key, count, count, capacity)

    def encode(self, request_id: int, batch: list[Self]) -> Buffers:
        request = wire.OpenRequest(
            policy=self.key.window.policy,
            count=sum(pending.count for pending in batch),
            sample=bool(self.key.sample),
            sample_as_scored=self.key.sample is None,
            seeds=[seed for pending in batch for seed in pending.seeds],
            snapshots=[snapshot for pending in batch for snapshot in pending.snapshots],
        )
        return [wire.PlayRequest(id=request_id, open=request).SerializeToString()]

    def decode(self, response: wire.PlayResponse, batch: list[Self]) -> list[Any]:
        reply = response.open
        handles, seeds, stop = reply.handles[:], reply.seeds[:], 0
        if not len(handles) == len(seeds) == sum(pending.count for pending in batch):
            raise ValueError("it opens another number of games than was asked for")
        described = _described(reply.policy.SerializeToString(), reply.max_message_bytes, len(handles[0]))
        shares = [slice(stop, stop := stop + pending.count) for pending in batch]
        return [OpenResult(handles[share], seeds[share], *described) for share in shares]


class PendingClose(Pending):
    __slots__ = ("handles", "last")

    def __init__(self, policy: str, layout: Layout, handles: list[str], last: CloseInput | None = None) -> None:
        count = len(handles)
        self.handles, self.last = handles, last or CloseInput([0.0] * count, [False] * count)
        super().__init__(BatchKey(Window("close", policy)), count, count + len(self.last.truncated), layout.max_rows)

    def encode(self, request_id: int, batch: list[Self]) -> Buffers:
        request = wire.PlayRequest(id=request_id)
        for pending in batch:
            request.close.handles.extend(pending.handles)
            request.close.rewards.extend(pending.last.rewards)
            request.close.episode_ends.extend(pending.last.episode_ends)
        _add_truncations(request.close, [pending.last for pending in batch])
        return [request.SerializeToString()]


def among(error: PlaycallError, rows: Sequence[int], count: int) -> PlaycallError:
    """The error of a message that held only `rows` of the caller's `count` games, in the caller's own numbering."""
    if not error.rows or (len(rows) == count and list(rows) == list(range(count))):
        return error
    invalid = [rows[position] for position in error.rows]
    return type(error)(f"{error} (the message held only some of the games; at fault are your rows {invalid})", invalid)


def max_rows(tensor_names: Sequence[str], row_bytes: int, max_message_bytes: int) -> int:
    """At least one: a row that is too large alone is the server's to refuse."""
    headers = sum(_TENSOR_BYTES + len(name.encode()) for name in tensor_names)
    return max(1, (max_message_bytes - _MESSAGE_BYTES - headers) // (_ROW_BYTES + row_bytes))


def concatenated(parts: Sequence[ArrayDict]) -> ArrayDict:
    return parts[0] if len(parts) == 1 else {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


@lru_cache(64)
def _described(policy: bytes, max_message_bytes: int, handle_bytes: int) -> tuple[Policy, Layout]:
    """Cached, since reading a spec costs more than all the rest of a spawn."""
    described = Policy.from_proto(wire.Policy.FromString(policy))
    return described, Layout(described.spec.observations, max_message_bytes, handle_bytes)


def _add_truncations(message: wire.StepRequest | wire.CloseRequest, steps: Sequence[StepInput | CloseInput]) -> None:
    finals, start = [], 0
    for step in steps:
        if step.final_observations:
            message.truncations.rows.extend(start + position for position in step.truncated)
            finals.append(step.final_observations)
        start += len(step.rewards)
    if finals:
        message.truncations.final_observations.extend(encode(*member) for member in concatenated(finals).items())
