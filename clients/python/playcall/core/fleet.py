"""The replicas that a client can use: when to dial each, and which one to give work to."""

import math
import random
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from playcall.core.jobs import Job, Operation
from playcall.core.session import Lost, Session
from playcall.errors import AccessDenied, Draining, OverLimit, PlaycallError, Unavailable, UnknownPolicy, VersionGone

T = TypeVar("T")

TICK_SECONDS = 0.1
"""Time is counted in ticks, so that a client which was itself held up does not blame its servers."""
LOOK_UP_SECONDS = 0.5
"""How often a driver asks whether to resolve the addresses again."""

# Its own generator, so that a game which seeds the global one neither disturbs it nor is disturbed.
_random = random.Random()

_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 2.0
_PAUSE_GROWTH = 1.6
# A stream that lasted this long was no failed attempt, so the back-off starts over.
_STEADY_SECONDS = 1.0
# How long `connect` waits for the other replicas, so that the first games are spread too.
_STRAGGLER_SECONDS = 1.0
# A server that dies during the handshake looks like one that refuses a certificate, but only once.
_SURE_DENIALS = 2
_RECORDS_SECONDS = 5.0


class Absent(Lost):
    """Nothing listens at an address, or something other than Playcall does."""


class Target(NamedTuple):
    address: str
    """What is dialled."""
    name: str
    """The address as the caller gave it, which may stand for several."""


@dataclass
class _Replica:
    session: Session | None = None
    failure: PlaycallError | None = None
    """Why the last stream ended."""
    denials: int = 0
    pause: float = _FIRST_PAUSE
    dial_time: float = 0.0


class Fleet:
    def __init__(self, name: str, failover_timeout: float, hang_timeout: float) -> None:
        self._name = name
        self._failover_timeout = failover_timeout
        self._hang_timeout = hang_timeout
        self._targets: Collection[Target] = ()
        self._replicas: dict[Target, _Replica] = {}
        self._parked: list[Job[Any]] = []
        self._now = self._located = 0.0
        self._closed = False

    @property
    def wants_look_up(self) -> bool:
        return self._now - self._located >= _RECORDS_SECONDS or not self._usable()

    def locate(self, targets: Collection[Target]) -> None:
        """A replica that is no longer among the targets is used until its stream ends."""
        self._targets, self._located = targets, self._now
        for target in targets:
            self._replicas.setdefault(target, _Replica())

    def dials(self) -> list[tuple[Target, Session]]:
        """The streams that the driver is to open now."""
        dials = []
        for target, replica in list(self._replicas.items()):
            if replica.session is not None and replica.session.ended is not None:
                self._back_off(replica, replica.session)
            if replica.session is None and target not in self._targets:
                del self._replicas[target]
            elif replica.session is None and replica.dial_time <= self._now and not self._closed:
                replica.session = Session(target.address, self._hang_timeout, self._wake)
                replica.dial_time = self._now
                dials.append((target, replica.session))
        return dials

    def tick(self) -> None:
        self._now += TICK_SECONDS
        for session in self._sessions():
            session.tick(TICK_SECONDS)
        self._wake()

    def close(self) -> None:
        self._closed = True
        for session in self._sessions():
            session.end(_closed_client())
        self._wake()

    def connected(self, wait: float) -> Operation[None]:
        """Ends once a replica answers. With none, it fails when each has been tried and `wait` has passed."""
        while True:
            failures, usable = self._failures(), self._usable()
            all_tried = len(failures) + len(usable) == len(self._replicas)
            if usable and (all_tried or self._now >= _STRAGGLER_SECONDS):
                return
            if all_tried and (denial := _first(AccessDenied, failures)):
                raise denial
            if all_tried and self._now >= wait:
                raise self._not_connected(failures)
            yield self._parked.append

    def anywhere(self, attempt: Callable[[Session], Operation[T]], *, waits_for_room: bool = False) -> Operation[T]:
        """Tries each replica in turn. A refusal by all of them is final; a loss is tried again until the deadline."""
        passing = (Lost, Draining, OverLimit) if waits_for_room else (Lost, Draining)
        # The deadline runs from the first trouble, which may come late in a slow call.
        deadline, pause = math.inf, _FIRST_PAUSE
        setbacks: list[PlaycallError] = []
        while True:
            if not (sessions := self._usable()):
                deadline = min(deadline, self._now + self._failover_timeout)
                sessions = yield from self._usable_by(deadline, setbacks)
            setbacks = []
            for session in sessions:
                try:
                    return (yield from attempt(session))
                except (Lost, Draining, OverLimit, UnknownPolicy, VersionGone) as setback:
                    setbacks.append(setback)
            if not any(isinstance(setback, passing) for setback in setbacks):
                raise setbacks[0]
            deadline = min(deadline, self._now + self._failover_timeout)
            retry_time, pause = self._now + _jittered(pause), _longer(pause)
            while self._now < retry_time and not self._closed:
                yield self._parked.append
            if self._now >= deadline:
                raise _first(OverLimit, setbacks) or self._given_up(setbacks)

    def _usable(self) -> list[Session]:
        """Those with the fewest of this client's games come first. Ties fall at random, to spread many clients."""
        sessions = [session for session in self._sessions() if session.usable]
        return sorted(sessions, key=lambda session: (session.games, _random.random()))

    def _usable_by(self, deadline: float, setbacks: list[PlaycallError]) -> Operation[list[Session]]:
        while not (sessions := self._usable()):
            if self._closed:
                raise _closed_client()
            failures = self._failures()
            denials = min((replica.denials for replica in self._replicas.values()), default=0)
            if self._now >= deadline or denials >= _SURE_DENIALS:
                raise _first(AccessDenied, failures) or self._given_up(failures + setbacks)
            yield self._parked.append
        return sessions

    def _back_off(self, replica: _Replica, ended: Session) -> None:
        if ended.answered and self._now - replica.dial_time >= _STEADY_SECONDS:
            replica.pause, replica.dial_time = _FIRST_PAUSE, self._now
        else:
            replica.pause, replica.dial_time = _longer(replica.pause), self._now + _jittered(replica.pause)
        replica.denials = replica.denials + 1 if isinstance(ended.ended, AccessDenied) else 0
        replica.session, replica.failure = None, ended.ended

    def _sessions(self) -> list[Session]:
        return [replica.session for replica in self._replicas.values() if replica.session is not None]

    def _failures(self) -> list[PlaycallError]:
        """The latest of each replica that cannot be used."""
        latest = [
            replica.failure if replica.session is None else replica.session.ended or replica.failure
            for replica in self._replicas.values()
            if replica.session is None or not replica.session.usable
        ]
        return [failure for failure in latest if failure is not None]

    def _wake(self) -> None:
        parked, self._parked = self._parked, []
        for job in parked:
            job.resume()

    def _not_connected(self, failures: list[PlaycallError]) -> Unavailable:
        for failure in failures:
            if not isinstance(failure, Absent):
                return Unavailable(str(failure))
        advice = "start one with `playcall-server`" if self._replicas else "the name does not resolve"
        return Unavailable(f"no Playcall server answers at {self._name}; {advice}")

    def _given_up(self, causes: list[PlaycallError]) -> Unavailable:
        cause = f": {causes[0]}" if causes else ""
        return Unavailable(f"no server at {self._name} took the call within {self._failover_timeout:g} s{cause}")


def _first(kind: type[PlaycallError], errors: list[PlaycallError]) -> PlaycallError | None:
    """A copy, since an exception gathers a traceback where it is raised, and so callers cannot share one."""
    return next((kind(str(error)) for error in errors if isinstance(error, kind)), None)


def _jittered(pause: float) -> float:
    return pause * _random.uniform(0.5, 1)


def _longer(pause: float) -> float:
    return min(pause * _PAUSE_GROWTH, _LONGEST_PAUSE)


def _closed_client() -> Unavailable:
    return Unavailable("the client has been closed")
