"""Merges the calls that are waiting for one policy into batches, and runs them.

There is no timer: whatever is waiting runs as soon as the model is free. So a lone game never waits, and batches
grow with the load.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from playcall.errors import OutOfStep, PlaycallError, PolicyFailed
from playcall_server.engine.acts import ActBatch, read_act
from playcall_server.engine.admission import Limits, check_reply
from playcall_server.engine.batch import Batch, ModelRun
from playcall_server.engine.calls import ActCall, ActReply, Reply, StepCall, StepReply
from playcall_server.engine.checks import name_rows
from playcall_server.engine.failures import count_failed_run
from playcall_server.engine.games import OpenGame, advancing_rows
from playcall_server.engine.policy import ServedPolicy
from playcall_server.engine.steps import StepBatch, read_step
from playcall_server.engine.tensors import count_games
from playcall_server.engine.version import Version

# Below this, the trip to a thread and back costs more than the other callers would gain.
_LOOP_SECONDS = 0.002
# Some inputs can make a model far slower than at warm-up. One stall keeps it off the loop for a while.
_STALL_SECONDS = 0.05
_RUNS_OFF_THE_LOOP = 100
# On its way out as plain numbers or JSON, an array takes about this many times its size.
_PLAIN_FACTOR = 16

log = logging.getLogger(__name__)

_Key = Version | bool
"""Calls with one key can share a batch: the version for Act, and whether it is a replay for Step."""


@dataclass(slots=True)
class _QueuedCall:
    call: Any
    games: Sequence[OpenGame]
    size: int
    reply: Reply[Any]
    arrived: float
    state_bytes: int
    """What it holds beyond the open games' own state."""


class Scheduler:
    """Runs one batch of a policy at a time, which is all the locking that its games need."""

    def __init__(self, policy: ServedPolicy, limits: Limits, loop: asyncio.AbstractEventLoop | None) -> None:
        """With no `loop`, calls wait for `flush`."""
        self.policy = policy
        self._limits = limits
        self._loop = loop
        self.queued_steps = 0
        """Waiting or running."""
        self._queued_bytes = 0
        self._waiting: dict[_Key, list[_QueuedCall]] = {}
        self._deferred: list[Callable[[], None]] = []
        self._busy_games: set[OpenGame] = set()
        self._runs: Generator[ModelRun, None, None] | None = None
        self._runs_off_the_loop = 0
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=policy.name)

    def submit_step(self, call: StepCall, games: list[OpenGame], reply: Reply[StepReply]) -> None:
        version, count = self.policy.current, len(games)
        step = read_step(call, games, version.spec)
        reply_bytes = count * (version.action_bytes + (version.output_bytes if call.outputs else 0))
        state_bytes = reply_bytes * _PLAIN_FACTOR if call.plain else 0
        if self._busy_games and not self._busy_games.isdisjoint(games):
            self._check_is_repeat(games, call.step_numbers)
            state_bytes += count * self.policy.bytes_per_game
        self._admit(count, state_bytes)
        check_reply(count * self.policy.bytes_per_game if call.want_snapshots else reply_bytes)
        self._enqueue(step.replay, _QueuedCall(step, games, count, reply, time.perf_counter(), state_bytes))

    def submit_act(self, call: ActCall, version: Version, reply: Reply[ActReply], *, pinned: bool) -> None:
        games = count_games(call.observations, version.spec.observations)
        state_bytes = games * version.bytes_per_game * (_PLAIN_FACTOR if call.plain else 1)
        self._admit(games, state_bytes)
        check_reply(state_bytes)
        act = read_act(call, version, games, pinned)
        self._enqueue(version, _QueuedCall(act, (), games, reply, time.perf_counter(), state_bytes))

    def defer(self, call: Callable[[], None]) -> None:
        """Makes the call once those submitted so far are answered, at a moment when no batch is running."""
        if self._runs is None:
            call()
        else:
            self._deferred.append(call)

    def flush(self) -> None:
        """Runs the waiting calls on this thread."""
        if (runs := self._runs) is not None:
            try:
                for run in runs:
                    run.execute()
            except BaseException:
                # Ctrl-C. The interrupted batch is dropped, and its games can be stepped again.
                runs.close()
                self._runs, self.queued_steps, self._queued_bytes = None, 0, 0
                self._waiting.clear()
                self._busy_games.clear()
                raise

    def _check_is_repeat(self, games: list[OpenGame], step_numbers: Sequence[int]) -> None:
        """A step for a game whose last one is unanswered may only repeat it, and then waits its turn."""
        if not step_numbers:
            rows = [row for row, game in enumerate(games) if game in self._busy_games]
            raise OutOfStep(f"the last step is still running in {name_rows(rows)}; wait for its reply", rows)
        advancing_rows(games, step_numbers)

    def _admit(self, steps: int, state_bytes: int) -> None:
        self._limits.check_queue(self.policy.name, self.queued_steps, steps)
        if state_bytes:
            self._limits.check_copies(self.policy.name, self._queued_bytes, state_bytes)

    def _enqueue(self, key: _Key, queued: _QueuedCall) -> None:
        self._queued_bytes += queued.state_bytes
        self.queued_steps += queued.size
        self._busy_games.update(queued.games)
        self._waiting.setdefault(key, []).append(queued)
        if self._runs is None:
            self._runs = self._schedule()
            if self._loop is not None:
                # The other messages that are ready in this turn of the loop join the batch.
                self._loop.call_soon(self._execute, self._loop)

    def _execute(self, loop: asyncio.AbstractEventLoop) -> None:
        """Executes scheduled runs until none is left, or until one goes to the thread, which then calls this again."""
        for run in self._runs or ():
            if self._is_slow(run):
                loop.run_in_executor(self._thread, run.execute).add_done_callback(lambda _: self._execute(loop))
                return
            run.execute()
            if run.seconds > _STALL_SECONDS:
                self._runs_off_the_loop = _RUNS_OFF_THE_LOOP

    def _is_slow(self, run: ModelRun) -> bool:
        if self._runs_off_the_loop:
            self._runs_off_the_loop -= 1
            return True
        return run.version.model.expected_seconds(len(run.rows)) >= _LOOP_SECONDS

    def _schedule(self) -> Generator[ModelRun, None, None]:
        """Yields each model run that the waiting calls need, and goes on once it has been executed."""
        try:
            while self._waiting or self._deferred:
                waiting, self._waiting = self._waiting, {}
                deferred, self._deferred = self._deferred, []
                for key, calls in waiting.items():
                    yield from self._run_batch(key, calls)
                for call in deferred:
                    try:
                        call()
                    except Exception:
                        log.exception("a deferred call of %s failed", self.policy.name)
        finally:
            self._runs = None

    def _run_batch(self, key: _Key, queued: list[_QueuedCall]) -> Iterator[ModelRun]:
        stats, calls = self.policy.stats, [each.call for each in queued]
        try:
            batch: Batch = ActBatch(key, calls) if isinstance(key, Version) else StepBatch(self.policy, calls)
            runs = batch.prepare()
            for run in runs:
                yield run
                stats.model_seconds.observe(run.seconds)
                stats.batch_size.observe(len(run.rows))
                if run.error:
                    # A larger batch is run again in halves, and counted then.
                    if len(queued) == 1:
                        yield from count_failed_run(self.policy, run, queued[0].games)
                    raise run.error
            replies = batch.commit(runs)
        except PlaycallError as error:
            if len(queued) > 1:
                # Nothing has changed. Halving, in order, isolates a faulty call and puts a repeat after its first.
                yield from self._run_batch(key, queued[: len(queued) // 2])
                yield from self._run_batch(key, queued[len(queued) // 2 :])
                return
            replies = [error]
        except Exception:
            log.exception("a batch of %s failed", self.policy.name)
            replies = [PolicyFailed("the server failed to run this call; its log has the cause")] * len(queued)
        now = time.perf_counter()
        for each, reply in zip(queued, replies, strict=True):
            self._busy_games.difference_update(each.games)
            self.queued_steps -= each.size
            self._queued_bytes -= each.state_bytes
            stats.latency.observe(now - each.arrived)
            try:
                each.reply(reply)
            except Exception:
                # The rest of the batch is still owed its replies.
                log.exception("a reply of %s could not be written", self.policy.name)
                each.reply(PolicyFailed("the server failed to write the reply; its log has the cause"))
