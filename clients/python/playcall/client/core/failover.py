"""Sessions that outlive their server: when a replica is lost or drains, they are rebuilt on another."""

from collections import deque
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from playcall.client.core import steps
from playcall.client.core.backend import AgentOptions, StepInput
from playcall.client.core.connection import Connection, ConnectionLost
from playcall.client.core.encoding import handle_fields
from playcall.client.core.messages import MAX_SNAPSHOTS, BatchKey, PendingStep, Window
from playcall.client.core.placements import Placement, Placements
from playcall.client.core.pool import ReplicaPool
from playcall.client.core.replay import LoggedStep, ReplayLog
from playcall.client.core.tasks import Operation, Task, gather
from playcall.errors import PlaycallError, VersionGone
from playcall.results import Policy
from playcall.v1 import policy_service_pb2 as wire

# How many step messages may be in flight. Further steps wait and share a message, so a full window costs little.
_WINDOW = 32
_GROUP_WINDOW = 2


class Sessions:
    """One agent's sessions: where each is open, and the log that would rebuild it."""

    policy: Policy
    log: ReplayLog
    step_key: BatchKey

    def __init__(self, pool: ReplicaPool, options: AgentOptions) -> None:
        self.options = options
        self.placements = Placements(self)
        self.tasks: deque[Task[Any]] = deque()
        """The agent's calls and its moves between replicas, which run one at a time."""
        self.is_open = False
        self._pool = pool

    def open(self) -> Operation[Policy]:
        def attempt(connection: Connection) -> Operation[None]:
            self.policy, seeds = yield from self.placements.open(connection, range(self.options.count), ())
            self.log = ReplayLog([wire.Snapshot(version=self.policy.version, seed=seed) for seed in seeds])

        if self.options.snapshots:
            self.log = ReplayLog(self.options.snapshots)
            yield from self._recover(lambda: gather(()), (), (), waits_for_room=False)
        else:
            yield from self._pool.anywhere(attempt)
        self.log.set_bounds(self.policy.spec)
        # A group waits for all of its decisions at once, so its steps are not split.
        grouped = self.options.grouped
        window = Window("step", self.policy.name, _GROUP_WINDOW if grouped else _WINDOW, splits=not grouped)
        self.step_key, self.is_open = BatchKey(window), True
        return self.policy

    def evacuate(self, connection: Connection) -> None:
        """The sessions leave a draining replica with fresh snapshots. Their next call opens them elsewhere."""
        Task(self._evacuate(connection), self.tasks).start()

    def move(self, source: Connection, target: Connection, count: int) -> Task[None]:
        """Moves some sessions by snapshot. If the target refuses them, they stay where they are."""
        return Task(self._move(source, target, count), self.tasks)

    def _evacuate(self, connection: Connection) -> Operation[None]:
        if placement := self.placements.by_connection.get(connection):
            # If the snapshots cannot be had, replaying the log rebuilds the same state.
            with suppress(PlaycallError):
                yield from self._renew(placement, placement.handles)
            yield from self.placements.close(placement, placement.handles)

    def _move(self, source: Connection, target: Connection, count: int) -> Operation[None]:
        if placement := self.placements.by_connection.get(source):
            rows = sorted(placement.handles)[-count:]
            yield from self._renew(placement, rows)
            yield from self.placements.open(target, rows, [self.log.snapshots[row] for row in rows])
            yield from self.placements.close(placement, rows)

    def with_failover(
        self, work: Callable[[], Operation[None]], done: Collection[int], ending: Iterable[int]
    ) -> Operation[None]:
        """Does the work, after rebuilding any sessions that are lost.

        `work` may be cut short and run again, so it adds the rows that it has finished with to `done`. The rows in
        `ending` are at the end of their episodes, so they can go on even if their policy version is gone.
        """
        if not self.placements.lost_rows(done):
            with suppress(ConnectionLost):
                return (yield from work())
        return (yield from self._recover(work, done, ending, waits_for_room=True))

    def _recover(
        self, work: Callable[[], Operation[None]], done: Collection[int], ending: Iterable[int], *, waits_for_room: bool
    ) -> Operation[None]:
        def attempt(connection: Connection) -> Operation[None]:
            if rows := self.placements.lost_rows(done):
                yield from self._restore(connection, rows)
            yield from work()

        may_forget = set(range(self.options.count) if self.options.forget_if_gone else ending)
        while True:
            try:
                return (yield from self._pool.anywhere(attempt, waits_for_room=waits_for_room))
            except VersionGone as gone:
                rows = self.log.sharing_a_version(gone.rows, among=self.placements.lost_rows(done))
                if not rows or not may_forget.issuperset(rows):
                    raise VersionGone(str(gone), rows or gone.rows) from None
                self.log.forget(rows)

    def _restore(self, connection: Connection, rows: list[int]) -> Operation[None]:
        """Opens lost sessions from their snapshots, and replays the steps that they have taken since."""
        replays = self.log.rewind(rows)
        numbers = {row: self.log.snapshots[row].step_number + 1 for row in rows}
        policy, _ = yield from self.placements.open(connection, rows, [self.log.snapshots[row] for row in rows])
        if not self.is_open:
            self.policy = policy
        placement = self.placements.by_connection[connection]

        def send(logged: LoggedStep, placement: Placement, positions: list[int]) -> Operation[None]:
            step, versions, prefixes = logged
            part = steps.select(step, positions)
            result = yield partial(connection.send, self.pending_step(placement, part, numbers, replay=True))
            # A server lets any version or file stand in at an episode start, but this episode has already begun.
            mismatched = [
                at
                for at, position in enumerate(positions)
                if result.versions[at] != versions[position]
                or (prefixes and result.digest_prefixes and result.digest_prefixes[at] != prefixes[position])
            ]
            if mismatched:
                gone = f"{policy.name}@{versions[positions[mismatched[0]]]}"
                raise VersionGone(f'an episode under way needs "{gone}", whose file is gone', mismatched)
            for row in steps.rows_of(part):
                numbers[row] += 1

        try:
            for logged in replays:
                step, versions, _ = logged
                yield from self.placements.send_to(placement, step, range(len(versions)), partial(send, logged))
        except PlaycallError:
            yield from self.placements.close(placement, rows)
            raise

    def renew_all(self) -> Operation[None]:
        yield from gather(
            [self._renew(placement, placement.handles) for placement in self.placements.by_connection.values()]
        )

    def _renew(self, placement: Placement, rows: Iterable[int]) -> Operation[None]:
        """Asks for snapshots by repeating each session's last step number, which advances nothing."""
        stale, most = self.log.stale(rows), min(placement.layout.max_rows, MAX_SNAPSHOTS)
        for start in range(0, len(stale), most):
            part = stale[start : start + most]
            numbers = {row: self.log.next_numbers[row] - 1 for row in part}
            pending = self.pending_step(placement, steps.filler(placement.layout.spaces, part), numbers, replay=True)
            pending.want_snapshots = True
            result = yield partial(placement.connection.send, pending)
            self.log.renew(part, result.snapshots)
        self.log.compact()

    def pending_step(
        self, placement: Placement, step: StepInput, numbers: list[int] | dict[int, int], *, replay: bool = False
    ) -> PendingStep:
        rows = steps.rows_of(step)
        key = BatchKey(self.step_key.window, step.outputs, replay)
        handles = handle_fields([placement.handles[row] for row in rows])
        return PendingStep(key, placement.layout, handles, [numbers[row] for row in rows], step, False)
