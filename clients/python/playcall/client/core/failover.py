"""Games that outlive their server: when a replica is lost or drains, they are rebuilt on another."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from typing import Any

from playcall.client.core import steps
from playcall.client.core.backend import AgentOptions, StepInput, StepResult
from playcall.client.core.connection import Connection, ConnectionLost
from playcall.client.core.messages import MAX_SNAPSHOTS, BatchKey, Layout, PendingClose, PendingOpen, PendingStep, among
from playcall.client.core.pool import ReplicaPool
from playcall.client.core.replay import ReplayLog
from playcall.client.core.tasks import Operation, Task, gather
from playcall.errors import OutOfStep, OverLimit, PlaycallError, UnknownHandle, VersionGone
from playcall.results import Policy
from playcall.v1 import policy_service_pb2 as wire

_MAX_QUEUED_STEPS = 1000
# Step messages in flight. Beyond them steps wait and merge, so a full window costs little.
_WINDOW = 32
_GROUP_WINDOW = 2
_LATE_FAILURE = "an earlier step failed after its caller had stopped waiting, and none has been taken since: "


@dataclass(slots=True)
class Placement:
    """Those of an agent's games that are open on one connection."""

    connection: Connection
    layout: Layout
    handles: dict[int, str] = field(default_factory=dict)
    """By row."""


_Send = Callable[[Placement, list[int], StepInput], Operation[None]]
"""Sends the part of a step that is at some positions."""


class AgentState:
    """One agent's games, as `OpenGames`: where each is open, and what would rebuild it. Its tasks run in turn."""

    policy: Policy
    _log: ReplayLog
    _key: BatchKey

    def __init__(self, pool: ReplicaPool, options: AgentOptions) -> None:
        self.options = options
        self._pool = pool
        self._tasks: deque[Task[Any]] = deque()
        self._open = False
        self._placements: dict[Connection, Placement] = {}
        self._whole: tuple[Placement, list[str]] | None = None
        """While all the games are on one connection and fit one message: that placement, and its handles in order."""
        self._last: tuple[StepInput, Task[StepResult]] | None = None
        self._taken: list[steps.StepPart] = []
        """The parts of a step that have been answered while others have not."""
        self._closed_rows: set[int] = set()

    def open(self) -> Task[Policy]:
        return Task(self._open_games(), self._tasks)

    def step(self, step: StepInput) -> Task[StepResult]:
        if len(self._tasks) >= _MAX_QUEUED_STEPS:
            raise OverLimit(f"{len(self._tasks)} earlier steps are still unanswered, so this one is not taken")
        late = self._last if self._last is not None and self._last[1].abandoned else None
        task = Task(self._step(step, late), self._tasks)
        self._last = step, task
        return task

    def snapshots(self) -> Task[list[wire.Snapshot]]:
        return Task(self._snapshots(), self._tasks)

    def close(self, last: StepInput | None) -> Task[None]:
        return Task(self._close(last), self._tasks)

    def evacuate(self, connection: Connection) -> None:
        """The games leave a draining replica with fresh snapshots. Their next call opens them elsewhere."""
        Task(self._evacuate(connection), self._tasks).start()

    def move(self, source: Connection, target: Connection, count: int) -> Task[None]:
        """Moves some games by snapshot. If the target refuses them, they stay where they are."""
        return Task(self._move(source, target, count), self._tasks)

    # The calls.

    def _open_games(self) -> Operation[Policy]:
        def attempt(connection: Connection) -> Operation[None]:
            self.policy, seeds = yield from self._place(connection, range(self.options.count), ())
            self._log = ReplayLog([wire.Snapshot(version=self.policy.version, seed=seed) for seed in seeds])

        if self.options.snapshots:
            self._log = ReplayLog(self.options.snapshots)
            yield from self._recover(lambda: gather(()), (), (), waits_for_room=False)
        else:
            yield from self._pool.anywhere(attempt)
        self._log.set_bounds(self.policy.spec)
        window = _GROUP_WINDOW if self.options.grouped else _WINDOW
        self._key = BatchKey(("step", self.policy.name, window), ((), False))
        self._open = True
        return self.policy

    def _step(self, step: StepInput, late: tuple[StepInput, Task[StepResult]] | None) -> Operation[StepResult]:
        """`late` is the previous step, if its caller stopped waiting. It has ended by the time this starts."""
        if late is not None:
            retry, error = steps.equal(late[0], step), late[1].error
            if retry and error is None:
                return late[1].value
            # Going on would leave a gap in the agent's memory that nobody has heard of.
            if error is not None and (not retry or str(error).startswith(_LATE_FAILURE)):
                raise _reported_late(error)
        if self._whole is not None and step.rows is None and not self._taken:
            (placement, handles), log = self._whole, self._log
            key = BatchKey(self._key.window, (step.outputs, False)) if step.outputs else self._key
            pending = PendingStep(key, placement.layout, handles, log.next_numbers, step, log.room < 0)
            if pending.size <= pending.capacity and not (pending.want_snapshots and pending.count > MAX_SNAPSHOTS):
                try:
                    result: StepResult = yield partial(placement.connection.send, pending)
                except ConnectionLost:
                    pass
                else:
                    log.add(step, result)
                    # Taken even if another agent in the message asked, so that they fall due together from now on.
                    if pending.snapshots:
                        log.renew_all(pending.snapshots)
                    return result
        return (yield from self._step_in_parts(step))

    def _step_in_parts(self, step: StepInput) -> Operation[StepResult]:
        """Any step: of some rows, of games that are lost or on several replicas, or too large for a message."""
        self._check_open()
        taken, resumed = self._taken, bool(self._taken)
        if not all(steps.is_part_of(step, part) for part in taken):
            raise self._unfinished()
        done = {row for part in taken for row in steps.rows_of(part.step)}

        def send(placement: Placement, positions: list[int], part: StepInput) -> Operation[None]:
            result = yield partial(placement.connection.send, self._pending(placement, part, self._log.next_numbers))
            self._log.add(part, result)
            taken.append(steps.StepPart(positions, part, result))
            done.update(steps.rows_of(part))

        def work() -> Operation[None]:
            if self._log.room < 0 and not taken:
                yield from self._renew_all()
            yield from self._send_in_parts(step, done, send)

        try:
            yield from self._surviving(work, done, compress(steps.rows_of(step), step.episode_starts))
        except PlaycallError:
            # A step that is too large for a message keeps its answered parts, for the next try.
            fits = all(len(step.rewards) <= each.layout.rows_that_fit(step) for each in self._placements.values())
            if taken and fits and not resumed:
                yield from self._undo(done)
            raise
        self._taken = []
        return steps.joined(taken)

    def _undo(self, rows: Collection[int]) -> Operation[None]:
        """Takes back what one replica answered of a step that failed on another. Replay rebuilds those games."""
        self._log.drop_last(len(self._taken))
        self._taken = []
        for placement in list(self._placements.values()):
            yield from self._leave(placement, rows)

    def _snapshots(self) -> Operation[list[wire.Snapshot]]:
        self._check_open()
        if self._taken:
            raise self._unfinished()
        yield from self._surviving(self._renew_all, (), ())
        return list(self._log.snapshots)

    def _close(self, last: StepInput | None) -> Operation[None]:
        def send(placement: Placement, _: list[int], part: StepInput) -> Operation[None]:
            rows = steps.rows_of(part)
            handles = [placement.handles[row] for row in rows]
            yield partial(placement.connection.send, PendingClose(self.policy.name, placement.layout, handles, part))
            self._closed_rows.update(rows)
            self._remove(placement, rows)

        # Only last rewards and episode ends are worth rebuilding lost games for.
        if self._open and last is not None and (any(last.rewards) or any(last.episode_starts)):
            work = partial(self._send_in_parts, last, self._closed_rows, send)
            yield from self._surviving(work, self._closed_rows, steps.rows_of(last))
        self._open, self._log, self._taken, self._last = False, ReplayLog(()), [], None
        yield from gather([self._leave(placement, placement.handles) for placement in self._placements.values()])

    def _evacuate(self, connection: Connection) -> Operation[None]:
        if placement := self._placements.get(connection):
            # Without snapshots, the log still leads to the same place.
            with suppress(PlaycallError):
                yield from self._renew(placement, placement.handles)
            yield from self._leave(placement, placement.handles)

    def _move(self, source: Connection, target: Connection, count: int) -> Operation[None]:
        if placement := self._placements.get(source):
            rows = sorted(placement.handles)[-count:]
            yield from self._renew(placement, rows)
            yield from self._place(target, rows, [self._log.snapshots[row] for row in rows])
            yield from self._leave(placement, rows)

    # Recovery. `work` may be cut short and run again, so it keeps the rows that it has finished with in `done`.

    def _surviving(
        self, work: Callable[[], Operation[None]], done: Collection[int], ending: Iterable[int]
    ) -> Operation[None]:
        """Does the work, after rebuilding any games that are lost. The rows in `ending` need no memory for it."""
        if not self._lost_rows(done):
            with suppress(ConnectionLost):
                return (yield from work())
        return (yield from self._recover(work, done, ending, waits_for_room=True))

    def _recover(
        self, work: Callable[[], Operation[None]], done: Collection[int], ending: Iterable[int], *, waits_for_room: bool
    ) -> Operation[None]:
        def attempt(connection: Connection) -> Operation[None]:
            if rows := self._lost_rows(done):
                yield from self._restore(connection, rows)
            yield from work()

        may_forget = set(range(self.options.count) if self.options.forget_if_gone else ending)
        while True:
            try:
                return (yield from self._pool.anywhere(attempt, waits_for_room=waits_for_room))
            except VersionGone as gone:
                rows = self._log.sharing_a_version(gone.rows, among=self._lost_rows(done))
                if not rows or not may_forget.issuperset(rows):
                    raise VersionGone(str(gone), rows or gone.rows) from None
                self._log.forget(rows)

    def _lost_rows(self, done: Collection[int]) -> list[int]:
        for placement in [each for each in self._placements.values() if each.connection.ended is not None]:
            self._remove(placement, list(placement.handles))
        placed = [placement.handles for placement in self._placements.values()]
        if sum(map(len, placed)) == self.options.count:
            return []
        return sorted(set(range(self.options.count)).difference(done, *placed))

    def _restore(self, connection: Connection, rows: list[int]) -> Operation[None]:
        """Opens lost games from their snapshots, and replays the steps that they have taken since."""
        replays = self._log.rewind(rows)
        numbers = {row: self._log.snapshots[row].step_number + 1 for row in rows}
        policy, _ = yield from self._place(connection, rows, [self._log.snapshots[row] for row in rows])
        if not self._open:
            self.policy = policy
        placement = self._placements[connection]

        def send(
            versions: list[int], prefixes: Sequence[int], positions: list[int], part: StepInput
        ) -> Operation[None]:
            result = yield partial(connection.send, self._pending(placement, part, numbers, replay=True))
            # A server lets any version or file stand in at an episode start, but this episode has already begun.
            strays = [
                at
                for at, position in enumerate(positions)
                if result.versions[at] != versions[position]
                or (prefixes and result.digest_prefixes and result.digest_prefixes[at] != prefixes[position])
            ]
            if strays:
                gone = f"{policy.name}@{versions[positions[strays[0]]]}"
                raise VersionGone(f'an episode under way needs "{gone}", whose file is gone', strays)
            for row in steps.rows_of(part):
                numbers[row] += 1

        try:
            for step, versions, prefixes in replays:
                yield from self._send_on(placement, step, range(len(versions)), partial(send, versions, prefixes))
        except PlaycallError:
            yield from self._leave(placement, rows)
            raise

    def _renew_all(self) -> Operation[None]:
        yield from gather([self._renew(placement, placement.handles) for placement in self._placements.values()])

    def _renew(self, placement: Placement, rows: Iterable[int]) -> Operation[None]:
        """Asks for snapshots by repeating each game's last step number, which advances nothing."""
        stale, most = self._log.stale(rows), min(placement.layout.max_rows, MAX_SNAPSHOTS)
        for start in range(0, len(stale), most):
            part = stale[start : start + most]
            numbers = {row: self._log.next_numbers[row] - 1 for row in part}
            pending = self._pending(placement, steps.filler(placement.layout.spaces, part), numbers, replay=True)
            pending.want_snapshots = True
            yield partial(placement.connection.send, pending)
            self._log.renew(part, pending.snapshots)
        self._log.compact()

    # Messages.

    def _send_in_parts(self, step: StepInput, done: Collection[int], send: _Send) -> Operation[None]:
        """Sends each replica its rows, all replicas at once."""
        rows = steps.rows_of(step)
        operations = []
        for placement in self._placements.values():
            here = placement.handles
            if positions := [position for position, row in enumerate(rows) if row in here and row not in done]:
                operations.append(self._send_on(placement, step, positions, partial(send, placement)))
        return operations[0] if len(operations) == 1 else gather(operations)

    def _send_on(
        self,
        placement: Placement,
        step: StepInput,
        positions: Sequence[int],
        send: Callable[[list[int], StepInput], Operation[None]],
    ) -> Operation[None]:
        """Sends these positions of a step one message after another."""
        most = placement.layout.rows_that_fit(step)
        for start in range(0, len(positions), most):
            some = list(positions[start : start + most])
            part = steps.select(step, some)
            try:
                yield from send(some, part)
            except PlaycallError as error:
                raise among(error, steps.rows_of(part), self.options.count) from None

    def _pending(
        self, placement: Placement, step: StepInput, numbers: list[int] | dict[int, int], *, replay: bool = False
    ) -> PendingStep:
        rows = steps.rows_of(step)
        key = BatchKey(self._key.window, (step.outputs, replay))
        handles = [placement.handles[row] for row in rows]
        return PendingStep(key, placement.layout, handles, [numbers[row] for row in rows], step, False)

    def _place(
        self, connection: Connection, rows: Sequence[int], snapshots: Sequence[wire.Snapshot]
    ) -> Operation[tuple[Policy, list[int]]]:
        """Opens all of these games or none, as new ones if there are no snapshots. Gives the policy and their seeds."""
        connection.reserve(self, len(rows))
        seeds: list[int] = []
        while (start := len(seeds)) < len(rows):
            pending = PendingOpen(self.options, snapshots, start, connection.max_message_bytes)
            part = rows[start : start + pending.count]
            try:
                opened = yield partial(connection.send, pending)
            except PlaycallError as error:
                connection.release(self, len(rows) - start)
                if start:
                    yield from self._leave(self._placements[connection], rows[:start])
                raise among(error, part, self.options.count) from None
            placement = self._placements.setdefault(connection, Placement(connection, opened.layout))
            placement.handles.update(zip(part, opened.handles, strict=True))
            seeds += opened.seeds
        self._find_whole()
        return opened.policy, seeds

    def _leave(self, placement: Placement, rows: Iterable[int]) -> Operation[None]:
        """Closes those of these games that are here, with no reward or episode end."""
        here = [row for row in rows if row in placement.handles]
        handles, layout = [placement.handles[row] for row in here], placement.layout
        name = self.options.policy.partition("@")[0]
        # Whatever goes wrong, the games end with their stream.
        with suppress(PlaycallError):
            for start in range(0, len(handles), layout.max_rows):
                pending = PendingClose(name, layout, handles[start : start + layout.max_rows])
                yield partial(placement.connection.send, pending)
        self._remove(placement, here)

    def _remove(self, placement: Placement, rows: Sequence[int]) -> None:
        if not rows:
            return
        for row in rows:
            del placement.handles[row]
        if not placement.handles:
            del self._placements[placement.connection]
        placement.connection.release(self, len(rows))
        self._find_whole()

    def _find_whole(self) -> None:
        self._whole, count = None, self.options.count
        for placement in self._placements.values():
            if len(placement.handles) == count <= placement.layout.max_rows:
                self._whole = placement, [placement.handles[row] for row in range(count)]

    def _check_open(self) -> None:
        if not self._open:
            raise UnknownHandle(f'this agent of policy "{self.options.policy}" has been closed')

    def _unfinished(self) -> OutOfStep:
        rows = [row for part in self._taken for row in steps.rows_of(part.step)]
        return OutOfStep(
            f"the last step failed after {len(rows)} of its games, sent in earlier messages, had advanced; "
            "send it again with the same values for those games",
            rows,
        )


def _reported_late(error: Exception) -> Exception:
    if not isinstance(error, PlaycallError) or str(error).startswith(_LATE_FAILURE):
        return error
    return type(error)(_LATE_FAILURE + str(error), error.rows)
