"""Where each of an agent's sessions is open, and how a request is divided among those replicas."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from playcall.client.core.backend import CloseInput, StepInput
from playcall.client.core.connection import Connection, SessionOwner
from playcall.client.core.encoding import handle_fields
from playcall.client.core.messages import Layout, PendingClose, PendingOpen, among
from playcall.client.core.steps import rows_of
from playcall.client.core.tasks import Operation, gather
from playcall.errors import PlaycallError
from playcall.results import Policy
from playcall.v1 import policy_service_pb2 as wire


@dataclass(slots=True)
class Placement:
    """Those of an agent's sessions that are open on one connection."""

    connection: Connection
    layout: Layout
    handles: dict[int, str] = field(default_factory=dict)
    """By row."""


class Route(NamedTuple):
    """How to step all of an agent's sessions with one request."""

    connection: Connection
    layout: Layout
    handles: bytes
    """Encoded, in the order of the rows."""


Send = Callable[[Placement, list[int]], Operation[None]]
"""Sends, as one message, the part of a request that is at these positions."""


class Placements:
    def __init__(self, owner: SessionOwner) -> None:
        self._owner = owner
        self._options = owner.options
        self.by_connection: dict[Connection, Placement] = {}
        self.whole: Route | None = None
        """Set while all sessions are on one connection and fit one message."""

    def open(
        self, connection: Connection, rows: Sequence[int], snapshots: Sequence[wire.Snapshot]
    ) -> Operation[tuple[Policy, list[int]]]:
        """Opens all of these sessions or none, as new ones if there are no snapshots. Returns the policy and seeds."""
        connection.reserve(self._owner, len(rows))
        seeds: list[int] = []
        keys = [self._options.keys[row] for row in rows] if self._options.keys else ()
        while (start := len(seeds)) < len(rows):
            pending = PendingOpen(self._options, snapshots, keys, start, connection.max_message_bytes)
            part = rows[start : start + pending.count]
            try:
                opened = yield partial(connection.send, pending)
            except PlaycallError as error:
                connection.release(self._owner, len(rows) - start)
                if start:
                    yield from self.close(self.by_connection[connection], rows[:start])
                raise among(error, part, self._options.count) from None
            placement = self.by_connection.setdefault(connection, Placement(connection, opened.layout))
            placement.handles.update(zip(part, opened.handles, strict=True))
            seeds += opened.seeds
        self._find_whole()
        return opened.policy, seeds

    def close(self, placement: Placement, rows: Iterable[int]) -> Operation[None]:
        """Closes those of these sessions that are here, with no reward or episode end."""
        here = [row for row in rows if row in placement.handles]
        handles, layout = [placement.handles[row] for row in here], placement.layout
        name = self._options.policy.partition("@")[0]
        # Whatever goes wrong, the sessions end with their stream.
        with suppress(PlaycallError):
            for start in range(0, len(handles), layout.max_rows):
                pending = PendingClose(name, layout, handles[start : start + layout.max_rows])
                yield partial(placement.connection.send, pending)
        self.remove(placement, here)

    def remove(self, placement: Placement, rows: Sequence[int]) -> None:
        if not rows:
            return
        for row in rows:
            del placement.handles[row]
        if not placement.handles:
            del self.by_connection[placement.connection]
        placement.connection.release(self._owner, len(rows))
        self._find_whole()

    def _find_whole(self) -> None:
        self.whole, count = None, self._options.count
        for placement in self.by_connection.values():
            if len(placement.handles) == count <= placement.layout.max_rows:
                handles = handle_fields([placement.handles[row] for row in range(count)])
                self.whole = Route(placement.connection, placement.layout, handles)

    def lost_rows(self, done: Collection[int]) -> list[int]:
        for placement in [each for each in self.by_connection.values() if each.connection.ended is not None]:
            self.remove(placement, list(placement.handles))
        placed = [placement.handles for placement in self.by_connection.values()]
        if sum(map(len, placed)) == self._options.count:
            return []
        return sorted(set(range(self._options.count)).difference(done, *placed))

    def send(self, request: StepInput | CloseInput, done: Collection[int], send: Send) -> Operation[None]:
        """Sends each replica its rows, other than those in `done`. All replicas are sent to at once."""
        rows, operations = _rows(request), []
        for placement in self.by_connection.values():
            here = placement.handles
            if positions := [position for position, row in enumerate(rows) if row in here and row not in done]:
                operations.append(self.send_to(placement, request, positions, send))
        return operations[0] if len(operations) == 1 else gather(operations)

    def send_to(
        self, placement: Placement, request: StepInput | CloseInput, positions: Sequence[int], send: Send
    ) -> Operation[None]:
        """Sends these positions of a request to one replica, one message after another."""
        rows, most = _rows(request), placement.layout.rows_that_fit(request)
        for start in range(0, len(positions), most):
            some = list(positions[start : start + most])
            try:
                yield from send(placement, some)
            except PlaycallError as error:
                raise among(error, [rows[position] for position in some], self._options.count) from None


def _rows(request: StepInput | CloseInput) -> Sequence[int]:
    return rows_of(request) if isinstance(request, StepInput) else range(len(request.rewards))
