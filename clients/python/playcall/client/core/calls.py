"""An agent's calls to remote servers. Each step is taken exactly once, whatever times out or fails."""

from collections.abc import Collection
from functools import partial
from itertools import compress
from typing import NamedTuple

from playcall.client.core import steps
from playcall.client.core.backend import CloseInput, StepInput, StepResult
from playcall.client.core.connection import ConnectionLost
from playcall.client.core.failover import Sessions
from playcall.client.core.messages import MAX_SNAPSHOTS, BatchKey, PendingClose, PendingStep
from playcall.client.core.placements import Placement
from playcall.client.core.replay import ReplayLog
from playcall.client.core.tasks import Operation, Task, gather
from playcall.errors import OutOfStep, OverLimit, PlaycallError, UnknownHandle
from playcall.results import Policy
from playcall.v1 import policy_service_pb2 as wire

_MAX_QUEUED_STEPS = 1000


class _MissedStep(NamedTuple):
    """A step whose caller stopped waiting for it."""

    step: StepInput
    task: Task[StepResult]


class RemoteAgent:
    """Implements `OpenGames` with tasks that run in turn."""

    def __init__(self, sessions: Sessions) -> None:
        self.sessions, self.placements, self.tasks = sessions, sessions.placements, sessions.tasks
        self._last: tuple[StepInput, Task[StepResult]] | None = None
        self._late_error: Exception | None = None
        """The error with which a step last reported that the missed step before it had failed."""
        self._taken: list[steps.StepPart] = []
        """The parts of a step that have been answered while others have not."""
        self._closed_rows: set[int] = set()

    def open(self) -> Task[Policy]:
        return Task(self.sessions.open(), self.tasks)

    def step(self, step: StepInput) -> Task[StepResult]:
        if len(self.tasks) >= _MAX_QUEUED_STEPS:
            raise OverLimit(f"{len(self.tasks)} earlier steps are still unanswered, so this one is not taken")
        if self._last is not None and self._last[1].abandoned:
            task = Task(self._take_after(_MissedStep(*self._last), step), self.tasks)
        else:
            task = Task(self.take(step), self.tasks)
        self._last = step, task
        return task

    def snapshots(self) -> Task[list[wire.Snapshot]]:
        return Task(self._snapshots(), self.tasks)

    def idle(self) -> Task[None]:
        return Task(gather(()), self.tasks)

    def close(self, last: CloseInput | None) -> Task[None]:
        return Task(self._close(last), self.tasks)

    def take(self, step: StepInput) -> Operation[StepResult]:
        """Takes a step, as a task that is first in the agent's queue."""
        if (route := self.placements.whole) is not None and step.rows is None and not self._taken:
            (connection, layout, handles), log, key = route, self.sessions.log, self.sessions.step_key
            if step.outputs:
                key = BatchKey(key.window, step.outputs)
            pending = PendingStep(key, layout, handles, log.next_numbers, step, log.full)
            if pending.size <= pending.capacity and not (pending.want_snapshots and pending.count > MAX_SNAPSHOTS):
                try:
                    result: StepResult = yield partial(connection.send, pending)
                except ConnectionLost:
                    pass
                else:
                    log.add(step, result)
                    # Agents that share a message renew together, so that fewer replies have to carry snapshots.
                    if result.snapshots:
                        log.renew_all(result.snapshots)
                    return result
        return (yield from self._step_in_parts(step))

    def _take_after(self, missed: _MissedStep, step: StepInput) -> Operation[StepResult]:
        retry, error = steps.equal(missed.step, step), missed.task.error
        if retry and error is None:
            return missed.task.value
        # Going on after a failure that no caller has seen would leave a silent gap in the agent's memory.
        if error is not None and (not retry or error is self._late_error):
            raise self._report_late(error)
        return (yield from self.take(step))

    def _step_in_parts(self, step: StepInput) -> Operation[StepResult]:
        """Any step: of some rows, of sessions that are lost or on several replicas, or too large for a message."""
        self._check_open()
        taken, resumed = self._taken, bool(self._taken)
        if not all(steps.is_part_of(step, part) for part in taken):
            raise self._unfinished()
        done = {row for part in taken for row in steps.rows_of(part.step)}

        def send(placement: Placement, positions: list[int]) -> Operation[None]:
            part = steps.select(step, positions)
            pending = self.sessions.pending_step(placement, part, self.sessions.log.next_numbers)
            result = yield partial(placement.connection.send, pending)
            self.sessions.log.add(part, result)
            taken.append(steps.StepPart(positions, part, result))
            done.update(steps.rows_of(part))

        def work() -> Operation[None]:
            if self.sessions.log.full and not taken:
                yield from self.sessions.renew_all()
            yield from self.placements.send(step, done, send)

        try:
            yield from self.sessions.with_failover(work, done, compress(steps.rows_of(step), step.episode_starts))
        except PlaycallError:
            # A step that is too large for a message keeps its answered parts, for the next try.
            fits = all(
                len(step.rewards) <= each.layout.rows_that_fit(step) for each in self.placements.by_connection.values()
            )
            if taken and fits and not resumed:
                yield from self._undo(done)
            raise
        self._taken = []
        return steps.joined(taken)

    def _undo(self, rows: Collection[int]) -> Operation[None]:
        """Takes back what one replica answered of a step that failed on another. Replay rebuilds those sessions."""
        self.sessions.log.drop_last(len(self._taken))
        self._taken = []
        for placement in list(self.placements.by_connection.values()):
            yield from self.placements.close(placement, rows)

    def _snapshots(self) -> Operation[list[wire.Snapshot]]:
        self._check_open()
        if self._taken:
            raise self._unfinished()
        yield from self.sessions.with_failover(self.sessions.renew_all, (), ())
        return list(self.sessions.log.snapshots)

    def _close(self, last: CloseInput | None) -> Operation[None]:
        def send(last: CloseInput, placement: Placement, rows: list[int]) -> Operation[None]:
            handles, part = [placement.handles[row] for row in rows], steps.select_close(last, rows)
            pending = PendingClose(self.sessions.policy.name, placement.layout, handles, part)
            yield partial(placement.connection.send, pending)
            self._closed_rows.update(rows)
            self.placements.remove(placement, rows)

        # Only last rewards and episode ends are worth rebuilding lost sessions for.
        if self.sessions.is_open and last is not None and (any(last.rewards) or any(last.episode_ends)):
            work = partial(self.placements.send, last, self._closed_rows, partial(send, last))
            yield from self.sessions.with_failover(work, self._closed_rows, range(len(last.rewards)))
        self.sessions.is_open, self.sessions.log, self._taken, self._last = False, ReplayLog(()), [], None
        yield from gather(
            [
                self.placements.close(placement, placement.handles)
                for placement in self.placements.by_connection.values()
            ]
        )

    def _check_open(self) -> None:
        if not self.sessions.is_open:
            raise UnknownHandle(f'this agent of policy "{self.sessions.options.policy}" has been closed')

    def _report_late(self, error: Exception) -> Exception:
        if isinstance(error, PlaycallError) and error is not self._late_error:
            cause = "an earlier step failed after its caller had stopped waiting, and none has been taken since"
            error = self._late_error = type(error)(f"{cause}: {error}", error.rows)
        return error

    def _unfinished(self) -> OutOfStep:
        rows = [row for part in self._taken for row in steps.rows_of(part.step)]
        return OutOfStep(
            f"the last step failed after {len(rows)} of its sessions, sent in earlier messages, had advanced; "
            "send it again with the same values for those sessions",
            rows,
        )
