"""The replicas that a client can use: when to dial each, and which one to give work to."""

import math
import random
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, TypeVar

from playcall.client.addresses import Target
from playcall.client.core.connection import Connection, ConnectionLost, NoServer
from playcall.client.core.tasks import Operation, RunQueue, Task
from playcall.errors import AccessDenied, Draining, OverLimit, PlaycallError, Unavailable, UnknownPolicy, VersionGone

T = TypeVar("T")

TICK_SECONDS = 0.1
"""Time is counted in ticks, so that a client which was itself held up does not blame its servers."""
LOOK_UP_SECONDS = 0.5
"""How often a driver asks whether to resolve the addresses again."""

# Its own generator, so that a program which seeds the global one neither disturbs it nor is disturbed.
_random = random.Random()

# Exponential backoff between attempts: the first and the longest delay in seconds, and the factor between two delays.
_INITIAL_BACKOFF = 0.05
_MAX_BACKOFF = 2.0
_BACKOFF_MULTIPLIER = 1.6
# A connection that lasted this long was no failed attempt, so the back-off starts over.
_BACKOFF_RESET_SECONDS = 1.0
# How long `connect` waits for the other replicas, so that the first sessions are spread too.
_CONNECT_ALL_SECONDS = 1.0
# A server that dies during the handshake looks like one that refuses a certificate, but only once.
_MAX_AUTH_FAILURES = 2
# How often DNS names are resolved again while a replica is usable.
_DNS_REFRESH_SECONDS = 5.0


@dataclass
class _Replica:
    connection: Connection | None = None
    failure: PlaycallError | None = None
    """Why the last connection ended."""
    denials: int = 0
    backoff: float = _INITIAL_BACKOFF
    dial_time: float = 0.0


class ReplicaPool:
    def __init__(self, name: str, failover_timeout: float, hang_timeout: float) -> None:
        self.tasks = RunQueue()
        self._name = name
        self._failover_timeout = failover_timeout
        self._hang_timeout = hang_timeout
        self._targets: Collection[Target] = ()
        self._replicas: dict[Target, _Replica] = {}
        self._waiting: list[Task[Any]] = []
        self.now = self._located = 0.0
        self._closed = False

    @property
    def wants_look_up(self) -> bool:
        return self.now - self._located >= _DNS_REFRESH_SECONDS or not self.usable()

    def locate(self, targets: Collection[Target]) -> None:
        """A replica that is no longer among the targets is used until its connection ends."""
        self._targets, self._located = targets, self.now
        for target in targets:
            self._replicas.setdefault(target, _Replica())

    def dials(self) -> list[Connection]:
        """The connections that the driver is to open now."""
        dials = []
        for target, replica in list(self._replicas.items()):
            if replica.connection is not None and replica.connection.ended is not None:
                self._back_off(replica, replica.connection)
            if replica.connection is None and target not in self._targets:
                del self._replicas[target]
            elif replica.connection is None and replica.dial_time <= self.now and not self._closed:
                replica.connection = Connection(target, self._hang_timeout, self.tasks, self._wake)
                replica.dial_time = self.now
                dials.append(replica.connection)
        return dials

    def tick(self) -> None:
        self.now += TICK_SECONDS
        for connection in self._connections():
            connection.tick(TICK_SECONDS)
        self._wake()

    def flush(self) -> None:
        """Sends the requests that were held back during a backlog."""
        for connection in self._connections():
            connection.flush()

    def close(self) -> None:
        self._closed = True
        for connection in self._connections():
            connection.end(_closed_client())
        self._wake()

    def connected(self, wait: float) -> Operation[None]:
        """Ends once a replica answers. With none, it fails when each has been tried and `wait` has passed."""
        while True:
            failures, usable = self._failures(), self.usable()
            all_tried = len(failures) + len(usable) == len(self._replicas)
            if usable and (all_tried or self.now >= _CONNECT_ALL_SECONDS):
                return
            if all_tried and (denial := _first(AccessDenied, failures)):
                raise denial
            if all_tried and self.now >= wait:
                raise self._not_connected(failures)
            yield self._waiting.append

    def anywhere(self, attempt: Callable[[Connection], Operation[T]], *, waits_for_room: bool = False) -> Operation[T]:
        """Tries each replica in turn. A refusal by all of them is final; a loss is tried again until the deadline."""
        transient = (ConnectionLost, Draining, OverLimit) if waits_for_room else (ConnectionLost, Draining)
        # The deadline runs from the first trouble, which may come late in a slow call.
        deadline, backoff = math.inf, _INITIAL_BACKOFF
        errors: list[PlaycallError] = []
        while True:
            if not (connections := self.usable()):
                deadline = min(deadline, self.now + self._failover_timeout)
                connections = yield from self._usable_by(deadline, errors)
            errors = []
            for connection in connections:
                try:
                    return (yield from attempt(connection))
                except (ConnectionLost, Draining, OverLimit, UnknownPolicy, VersionGone) as error:
                    errors.append(error)
            if not any(isinstance(error, transient) for error in errors):
                raise errors[0]
            deadline = min(deadline, self.now + self._failover_timeout)
            retry_time, backoff = self.now + _jittered(backoff), _longer(backoff)
            while self.now < retry_time and not self._closed:
                yield self._waiting.append
            if self.now >= deadline:
                raise _first(OverLimit, errors) or self._given_up(errors)

    def usable(self) -> list[Connection]:
        """Those with the fewest of this client's sessions come first. Ties fall at random, to spread many clients."""
        connections = [connection for connection in self._connections() if connection.usable]
        return sorted(connections, key=lambda connection: (connection.games, _random.random()))

    def _usable_by(self, deadline: float, errors: list[PlaycallError]) -> Operation[list[Connection]]:
        while not (connections := self.usable()):
            if self._closed:
                raise _closed_client()
            failures = self._failures()
            denials = min((replica.denials for replica in self._replicas.values()), default=0)
            if self.now >= deadline or denials >= _MAX_AUTH_FAILURES:
                raise _first(AccessDenied, failures) or self._given_up(failures + errors)
            yield self._waiting.append
        return connections

    def _back_off(self, replica: _Replica, ended: Connection) -> None:
        if ended.answered and self.now - replica.dial_time >= _BACKOFF_RESET_SECONDS:
            replica.backoff, replica.dial_time = _INITIAL_BACKOFF, self.now
        else:
            replica.backoff, replica.dial_time = _longer(replica.backoff), self.now + _jittered(replica.backoff)
        replica.denials = replica.denials + 1 if isinstance(ended.ended, AccessDenied) else 0
        replica.connection, replica.failure = None, ended.ended

    def _connections(self) -> list[Connection]:
        return [replica.connection for replica in self._replicas.values() if replica.connection is not None]

    def _failures(self) -> list[PlaycallError]:
        """The latest of each replica that cannot be used."""
        latest = [
            replica.failure if replica.connection is None else replica.connection.ended or replica.failure
            for replica in self._replicas.values()
            if replica.connection is None or not replica.connection.usable
        ]
        return [failure for failure in latest if failure is not None]

    def _wake(self) -> None:
        waiting, self._waiting = self._waiting, []
        self.tasks.resume((task, None, None) for task in waiting)

    def _not_connected(self, failures: list[PlaycallError]) -> Unavailable:
        for failure in failures:
            if not isinstance(failure, NoServer):
                return Unavailable(str(failure))
        flag = " --websocket-listen HOST:PORT" if any(target.websocket for target in self._replicas) else ""
        advice = f"start one with `playcall-server{flag}`" if self._replicas else "the name does not resolve"
        return Unavailable(f"no Playcall server answers at {self._name}; {advice}")

    def _given_up(self, causes: list[PlaycallError]) -> Unavailable:
        cause = f": {causes[0]}" if causes else ""
        return Unavailable(f"no server at {self._name} took the call within {self._failover_timeout:g} s{cause}")


def _first(kind: type[PlaycallError], errors: list[PlaycallError]) -> PlaycallError | None:
    """A copy, since an exception gathers a traceback where it is raised, and so callers cannot share one."""
    return next((kind(str(error)) for error in errors if isinstance(error, kind)), None)


def _jittered(backoff: float) -> float:
    return backoff * _random.uniform(0.5, 1)


def _longer(backoff: float) -> float:
    return min(backoff * _BACKOFF_MULTIPLIER, _MAX_BACKOFF)


def _closed_client() -> Unavailable:
    return Unavailable("the client has been closed")
