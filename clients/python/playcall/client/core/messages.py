"""Requests that wait to be sent, and their encoding. Those with the same `BatchKey` share a message."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from playcall.client.core import encoding
from playcall.client.core.backend import AgentOptions, CloseInput, StepInput, StepResult
from playcall.client.core.tasks import Task
from playcall.errors import PlaycallError
from playcall.formats.members import ArrayDict
from playcall.formats.spec import PolicySpec, bytes_of
from playcall.formats.statistics import Statistics
from playcall.formats.tensors import encode
from playcall.results import Policy, read_parameters
from playcall.v1 import policy_service_pb2 as wire

Buffers = list[Any]
"""A serialised message in pieces, bytes or arrays, which the transport joins with a single copy."""

# Generous bounds on what surrounds the arrays: names and shapes, and each row's numbers and flags.
_TENSOR_BYTES = 32
_MESSAGE_BYTES = 128
_ROW_BYTES = 32
_SNAPSHOT_BYTES = 12
_KEY_BYTES = 3
_STATISTIC_BYTES = 16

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
    keyed: bool = False


class Layout:
    """How the rows of a policy's calls fit a server's messages."""

    def __init__(self, spec: PolicySpec, max_message_bytes: int, handle_bytes: int) -> None:
        self.spaces = spaces = spec.observations
        # Final observations and demonstrated actions have tensors of their own.
        names = [space.name for space in (*spaces, *spaces, *spec.actions)]
        self.row_bytes = bytes_of(spaces)
        self.max_rows = max_rows(names, handle_bytes + self.row_bytes, max_message_bytes)
        self._unit = _ROW_BYTES + handle_bytes + self.row_bytes
        self._action_rows = self._as_rows(_ROW_BYTES + bytes_of(spec.actions))
        self.rows_with_demonstrations = max(1, self.max_rows // (1 + self._action_rows))
        self.headers = lru_cache(256)(self._headers)

    def rows_that_fit(self, request: StepInput | CloseInput) -> int:
        """However the request is cut, so many of its rows fit a message."""
        shown = isinstance(request, StepInput) and bool(request.demonstrations)
        statistics = max(map(self._statistics_rows, (request.statistics or {}).values()), default=0)
        return max(1, self.max_rows // (1 + bool(request.truncated) + shown * self._action_rows + statistics))

    def extra_rows(self, request: StepInput | CloseInput) -> int:
        """The room that a request's final observations, demonstrations and statistics take, in ordinary rows."""
        shown = len(request.demonstrations or ()) if isinstance(request, StepInput) else 0
        statistics = sum(map(self._statistics_rows, (request.statistics or {}).values()))
        return len(request.truncated) + shown * self._action_rows + statistics

    def _statistics_rows(self, statistics: Statistics) -> int:
        return self._as_rows(sum(_STATISTIC_BYTES + len(name.encode()) for name in statistics))

    def _as_rows(self, size: int) -> int:
        return -(-size // self._unit)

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
        self.size = self.count
        if step.truncated or step.demonstrations or step.statistics:
            self.size += layout.extra_rows(step)
        self.layout, self.handles, self.numbers, self.step = layout, handles, numbers, step
        self.want_snapshots = snapshots

    def encode(self, request_id: int, batch: list[Self]) -> Buffers:
        whole = self if len(batch) == 1 else self._merged(batch)
        step, key = whole.step, self.key
        fields = whole.handles + encoding.changing_fields(whole.numbers, step.rewards, step.episode_starts)
        if whole.want_snapshots or key.outputs or key.replay:
            fields += encoding.option_fields(key.outputs, key.replay, whole.want_snapshots)
        if whole.size > whole.count:
            _add_endings(message := wire.StepRequest(), steps := [pending.step for pending in batch])
            _add_demonstrations(message, steps)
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
            rows = slice(start, stop)
            shares.append(StepResult(actions, outputs, versions[rows], start, prefixes[rows], own, result.parameters))
            start = stop
        if len(versions) != start:
            raise ValueError(f"it has {len(versions)} rows for {start} games")
        return shares

    def _merged(self, batch: list[Self]) -> "PendingStep":
        """It has no arrays, which go into the message from where they are."""
        numbers: list[int] = []
        rewards: list[float] = []
        starts: list[bool] = []
        size = 0
        for pending in batch:
            step = pending.step
            size += pending.size
            numbers += pending.numbers
            rewards += step.rewards
            starts += step.episode_starts
        handles = b"".join([pending.handles for pending in batch])
        step = StepInput({}, rewards, starts)
        whole = PendingStep(self.key, self.layout, handles, numbers, step, any(each.want_snapshots for each in batch))
        whole.size = size
        return whole


class OpenResult(NamedTuple):
    handles: list[str]
    seeds: list[int]
    policy: Policy
    layout: Layout


class PendingOpen(Pending):
    """Opens as many as fit a message, from `start` on: of `snapshots`, or else of the options' new games."""

    __slots__ = ("keys", "seeds", "snapshots")

    def __init__(
        self, options: AgentOptions, snapshots: Sequence[wire.Snapshot], keys: Sequence[str], start: int, limit: int
    ) -> None:
        """`limit` is the server's on a message. It is zero until a reply has stated it, and one game is sent."""
        self.snapshots = snapshots[start : start + MAX_SNAPSHOTS]
        row_bytes = _SNAPSHOT_BYTES + max((snapshot.ByteSize() for snapshot in self.snapshots), default=0)
        self.keys = keys[start : start + MAX_SNAPSHOTS]
        row_bytes += max((_KEY_BYTES + len(key.encode()) for key in self.keys), default=0)
        capacity = max(1, (limit - _MESSAGE_BYTES - len(options.policy.encode())) // row_bytes)
        if snapshots or keys:
            capacity = min(capacity, MAX_SNAPSHOTS)
        elif not options.seeds:
            capacity = max(options.count, MAX_SNAPSHOTS)
        self.snapshots, self.keys = self.snapshots[:capacity], self.keys[:capacity]
        self.seeds = () if snapshots else options.seeds[start : start + capacity]
        count = len(self.snapshots) or len(self.seeds) or len(self.keys) or options.count
        key = BatchKey(
            Window("open", options.policy),
            sample=options.sample,
            seeded=bool(self.seeds),
            resumed=bool(snapshots),
            keyed=bool(keys),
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
            keys=[key for pending in batch for key in pending.keys],
        )
        return [wire.PlayRequest(id=request_id, open=request).SerializeToString()]

    def decode(self, response: wire.PlayResponse, batch: list[Self]) -> list[Any]:
        reply = response.open
        handles, seeds, stop = reply.handles[:], reply.seeds[:], 0
        if not len(handles) == len(seeds) == sum(pending.count for pending in batch):
            raise ValueError("it opens another number of games than was asked for")
        policy, layout = _described(reply.policy.SerializeToString(), reply.max_message_bytes, len(handles[0]))
        if reply.parameters:
            policy = replace(policy, parameters=read_parameters(reply.parameters))
        shares = [slice(stop, stop := stop + pending.count) for pending in batch]
        return [OpenResult(handles[share], seeds[share], policy, layout) for share in shares]


class PendingClose(Pending):
    __slots__ = ("handles", "last")

    def __init__(self, policy: str, layout: Layout, handles: list[str], last: CloseInput | None = None) -> None:
        count = len(handles)
        self.handles, self.last = handles, last or CloseInput([0.0] * count, [False] * count)
        super().__init__(
            BatchKey(Window("close", policy)), count, count + layout.extra_rows(self.last), layout.max_rows
        )

    def encode(self, request_id: int, batch: list[Self]) -> Buffers:
        request = wire.PlayRequest(id=request_id)
        for pending in batch:
            request.close.handles.extend(pending.handles)
            request.close.rewards.extend(pending.last.rewards)
            request.close.episode_ends.extend(pending.last.episode_ends)
        _add_endings(request.close, [pending.last for pending in batch])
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
    return described, Layout(described.spec, max_message_bytes, handle_bytes)


def _add_endings(message: wire.StepRequest | wire.CloseRequest, steps: Sequence[StepInput | CloseInput]) -> None:
    finals, start = [], 0
    for step in steps:
        if step.final_observations:
            message.truncations.rows.extend(start + position for position in step.truncated)
            finals.append(step.final_observations)
        for position, statistics in (step.statistics or {}).items():
            message.statistics.rows.extend([start + position] * len(statistics))
            message.statistics.names.extend(statistics)
            message.statistics.values.extend(statistics.values())
        start += len(step.rewards)
    if finals:
        message.truncations.final_observations.extend(encode(*member) for member in concatenated(finals).items())


def _add_demonstrations(message: wire.StepRequest, steps: Sequence[StepInput]) -> None:
    actions: list[ArrayDict] = []
    start = 0
    for step in steps:
        if step.demonstrations:
            message.demonstrations.rows.extend(start + position for position in step.demonstrations)
            actions += step.demonstrations.values()
        start += len(step.rewards)
    if actions:
        message.demonstrations.actions.extend(encode(*member) for member in concatenated(actions).items())
