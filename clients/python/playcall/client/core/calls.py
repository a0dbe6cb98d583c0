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
        self._sessions, self._placements, self._tasks = sessions, sessions.placements, sessions.tasks
        self._last: tuple[StepInput, Task[StepResult]] | None = None
        self._late_error: Exception | None = None
        """The error with which a step last reported that the missed step before it had failed."""
        self._taken: list[steps.StepPart] = []
        """The parts of a step that have been answered while others have not."""
        self._closed_rows: set[int] = set()

    def open(self) -> Task[Policy]:
        return Task(self._sessions.open(), self._tasks)

    def step(self, step: StepInput) -> Task[StepResult]:
        if len(self._tasks) >= _MAX_QUEUED_STEPS:
            raise OverLimit(f"{len(self._tasks)} earlier steps are still unanswered, so this one is not taken")
        missed = _MissedStep(*self._last) if self._last is not None and self._last[1].abandoned else None
        task = Task(self._step(step, missed), self._tasks)
        self._last = step, task
        return task

    def snapshots(self) -> Task[list[wire.Snapshot]]:
        return Task(self._snapshots(), self._tasks)

    def close(self, last: CloseInput | None) -> Task[None]:
        return Task(self._close(last), self._tasks)

    def _step(self, step: StepInput, missed: _MissedStep | None) -> Operation[StepResult]:
        if missed is not None:
            retry, error = steps.equal(missed.step, step), missed.task.error
            if retry and error is None:
                return missed.task.value
            # Going on after a failure that no caller has seen would leave a silent gap in the agent's memory.
            if error is not None and (not retry or error is self._late_error):
                raise self._report_late(error)
        if self._placements.whole is not None and step.rows is None and not self._taken:
            (placement, handles), log = self._placements.whole, self._sessions.log
            key = BatchKey(self._sessions.step_key.window, step.outputs) if step.outputs else self._sessions.step_key
            pending = PendingStep(key, placement.layout, handles, log.next_numbers, step, log.full)
            if pending.size <= pending.capacity and not (pending.want_snapshots and pending.count > MAX_SNAPSHOTS):
                try:
                    result: StepResult = yield partial(placement.connection.send, pending)
                except ConnectionLost:
                    pass
                else:
                    log.add(step, result)
                    # Agents that share a message renew together, so that fewer replies have to carry snapshots.
                    if pending.snapshots:
                        log.renew_all(pending.snapshots)
                    return result
        return (yield from self._step_in_parts(step))

    def _step_in_parts(self, step: StepInput) -> Operation[StepResult]:
        """Any step: of some rows, of sessions that are lost or on several replicas, or too large for a message."""
        self._check_open()
        taken, resumed = self._taken, bool(self._taken)
        if not all(steps.is_part_of(step, part) for part in taken):
            raise self._unfinished()
        done = {row for part in taken for row in steps.rows_of(part.step)}

        def send(placement: Placement, positions: list[int]) -> Operation[None]:
            part = steps.select(step, positions)
            pending = self._sessions.pending_step(placement, part, self._sessions.log.next_numbers)
            result = yield partial(placement.connection.send, pending)
            self._sessions.log.add(part, result)
            taken.append(steps.StepPart(positions, part, result))
            done.update(steps.rows_of(part))

        def work() -> Operation[None]:
            if self._sessions.log.full and not taken:
                yield from self._sessions.renew_all()
            yield from self._placements.send(step, done, send)

        try:
            yield from self._sessions.with_failover(work, done, compress(steps.rows_of(step), step.episode_starts))
        except PlaycallError:
            # A step that is too large for a message keeps its answered parts, for the next try.
            fits = all(
                len(step.rewards) <= each.layout.rows_that_fit(step) for each in self._placements.by_connection.values()
            )
            if taken and fits and not resumed:
                yield from self._undo(done)
            raise
        self._taken = []
        return steps.joined(taken)

    def _undo(self, rows: Collection[int]) -> Operation[None]:
        """Takes back what one replica answered of a step that failed on another. Replay rebuilds those sessions."""
        self._sessions.log.drop_last(len(self._taken))
        self._taken = []
        for placement in list(self._placements.by_connection.values()):
            yield from self._placements.close(placement, rows)

    def _snapshots(self) -> Operation[list[wire.Snapshot]]:
        self._check_open()
        if self._taken:
            raise self._unfinished()
        yield from self._sessions.with_failover(self._sessions.renew_all, (), ())
        return list(self._sessions.log.snapshots)

    def _close(self, last: CloseInput | None) -> Operation[None]:
        def send(last: CloseInput, placement: Placement, rows: list[int]) -> Operation[None]:
            handles, part = [placement.handles[row] for row in rows], steps.select_close(last, rows)
            pending = PendingClose(self._sessions.policy.name, placement.layout, handles, part)
            yield partial(placement.connection.send, pending)
            self._closed_rows.update(rows)
            self._placements.remove(placement, rows)

        # Only last rewards and episode ends are worth rebuilding lost sessions for.
        if self._sessions.is_open and last is not None and (any(last.rewards) or any(last.episode_ends)):
            work = partial(self._placements.send, last, self._closed_rows, partial(send, last))
            yield from self._sessions.with_failover(work, self._closed_rows, range(len(last.rewards)))
        self._sessions.is_open, self._sessions.log, self._taken, self._last = False, ReplayLog(()), [], None
        yield from gather(
            [
                self._placements.close(placement, placement.handles)
                for placement in self._placements.by_connection.values()
            ]
        )

    def _check_open(self) -> None:
        if not self._sessions.is_open:
            raise UnknownHandle(f'this agent of policy "{self._sessions.options.policy}" has been closed')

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
