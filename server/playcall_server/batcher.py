"""Merges the calls that are waiting for one policy.

There is no timer: whatever is waiting runs as soon as the model is free, so a lone game never waits and a crowd
batches itself.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from playcall.errors import OverLimit, PlaycallError, PolicyFailed
from playcall_server import metrics
from playcall_server.core.acts import Act, ActBatch
from playcall_server.core.batch import Answer, Batch
from playcall_server.core.policy import Policy
from playcall_server.core.steps import Step, StepBatch, check_overlapping
from playcall_server.core.version import Version

# Below this, the trip to a thread and back costs more than the other callers would gain.
_LOOP_SECONDS = 0.001
# A model whose time depends on its input can belie its warm-up. One such stall keeps it off the loop for a while.
_STALL_SECONDS = 0.05
_BANISHED_RUNS = 100

log = logging.getLogger(__name__)

# A callback, because a future and a task for each message would cost more than the model does.
Done = Callable[[Answer | PlaycallError], None]
_MakeBatch = Callable[[list[Any]], Batch]


@dataclass(slots=True)
class _Job:
    call: Step | Act
    handles: Sequence[str]
    games: int
    done: Done
    arrived: float


class Batcher:
    """Runs one batch of a policy at a time, which is all the locking that its games need."""

    def __init__(self, policy: Policy, max_queued_steps: int) -> None:
        self.policy = policy
        self._max_queued_steps = max_queued_steps
        self._queued_steps = 0
        self._banished_runs = 0
        self._waiting: dict[Hashable, tuple[_MakeBatch, list[_Job]]] = {}
        self._chores: list[Callable[[], None]] = []
        self._running: set[str] = set()
        self._worker: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=policy.name)
        self._latency = metrics.LATENCY.labels(policy.name)

    def step(self, step: Step, done: Done) -> None:
        if not self._running.isdisjoint(step.handles):
            check_overlapping(self.policy, step, self._running)
        job = _Job(step, step.handles, len(step.handles), done, time.perf_counter())
        self._submit(step.kind, partial(StepBatch, self.policy), job)
        self._running.update(step.handles)

    def act(self, version: Version, act: Act, done: Done) -> None:
        self._submit(version, partial(ActBatch, version), _Job(act, (), len(act.rewards), done, time.perf_counter()))

    def between_batches(self, chore: Callable[[], None]) -> None:
        """Does the chore once the calls submitted so far are answered, at a moment when no batch is running."""
        if self._worker:
            self._chores.append(chore)
        else:
            chore()

    def _submit(self, kind: Hashable, make_batch: _MakeBatch, job: _Job) -> None:
        if self._queued_steps + job.games > self._max_queued_steps:
            raise OverLimit(
                f'cannot queue {job.games} more steps with {self._queued_steps} waiting for "{self.policy.name}"; '
                f"raise --max-queued-steps from {self._max_queued_steps}"
            )
        self._queued_steps += job.games
        self._waiting.setdefault(kind, (make_batch, []))[1].append(job)
        if not self._worker:
            self._worker = asyncio.create_task(self._work())

    async def _work(self) -> None:
        try:
            while self._waiting or self._chores:
                waiting, self._waiting = self._waiting, {}
                chores, self._chores = self._chores, []
                for make_batch, jobs in waiting.values():
                    await self._serve(make_batch, jobs)
                for chore in chores:
                    chore()
        finally:
            self._worker = None

    async def _serve(self, make_batch: _MakeBatch, jobs: list[_Job]) -> None:
        try:
            results: Sequence[Answer | PlaycallError] = await self._run(make_batch, jobs)
        except PlaycallError as error:
            if len(jobs) > 1:
                # Nothing has changed. Halving, in order, leaves a faulty call alone and puts a repeat after its first.
                await self._serve(make_batch, jobs[: len(jobs) // 2])
                await self._serve(make_batch, jobs[len(jobs) // 2 :])
                return
            results = [error]
        except Exception:
            log.exception("a batch of %s failed", self.policy.name)
            results = [PolicyFailed("the server failed to run this call; its log has the cause")] * len(jobs)
        now = time.perf_counter()
        for job, result in zip(jobs, results, strict=True):
            self._running.difference_update(job.handles)
            self._queued_steps -= job.games
            self._latency.observe(now - job.arrived)
            job.done(result)

    async def _run(self, make_batch: _MakeBatch, jobs: list[_Job]) -> list[Answer]:
        batch = make_batch([job.call for job in jobs])
        for run in batch.runs:
            if run.expected_seconds < _LOOP_SECONDS and not self._banished_runs:
                run.execute()
                if run.seconds > _STALL_SECONDS:
                    self._banished_runs = _BANISHED_RUNS
            else:
                self._banished_runs = max(0, self._banished_runs - 1)
                await asyncio.get_running_loop().run_in_executor(self._thread, run.execute)
        return batch.finish()
