"""A group's step on remote servers. Its sessions share one request for each replica, for as long as nothing fails."""

from collections import defaultdict, deque
from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from typing import Any

from playcall.client.core import steps
from playcall.client.core.backend import GroupStep, StepResult
from playcall.client.core.calls import RemoteAgent
from playcall.client.core.connection import Connection, ConnectionLost
from playcall.client.core.messages import BatchKey, PendingStep
from playcall.client.core.placements import Route
from playcall.client.core.tasks import Operation, RunQueue, Task
from playcall.errors import PlaycallError


class GroupTask(Task[None]):
    """Stands first in each idle agent's queue until that agent is answered, so that no move comes in between.

    An agent that is busy or lost, such as one that is still being opened, gets a task of its own in its queue.
    """

    __slots__ = ("_agents", "_parts", "_ready", "_run_queue", "_step")

    def __init__(self, step: GroupStep, run_queue: RunQueue) -> None:
        self._step, self._run_queue = step, run_queue
        self._agents: Sequence[RemoteAgent] = step.sessions
        self._parts: deque[Task[None]] = deque()
        """It ends when all of these have."""
        self._ready: list[Task[None]] = []
        """The parts that begin when it does."""
        super().__init__(self._wait_for_parts())

    def enqueue(self) -> bool:
        replicas: dict[Connection, dict[int, Route]] = defaultdict(dict)
        for position, agent in enumerate(self._agents):
            if not agent.tasks and (route := agent.placements.whole) is not None:
                agent.tasks.append(self)
                replicas[route.connection][position] = route
            elif (task := self._own_task(position)).enqueue():
                self._ready.append(task)
        for routes in replicas.values():
            positions = list(routes)
            layout = routes[positions[0]].layout
            most = layout.rows_with_demonstrations if self._step.demonstrations else layout.max_rows
            for start in range(0, len(positions), most):
                self._ready.append(self._request(positions[start : start + most], routes))
        return super().enqueue()

    def _wait_for_parts(self) -> Operation[None]:
        self._resume(self._ready)
        self._ready.clear()
        # A part that fails adds those that replace it before it ends.
        while self._parts:
            if not (part := self._parts.popleft()).done:
                yield part.awaited_by
            if part.error is not None:
                raise part.error

    def _own_task(self, position: int) -> Task[None]:
        self._parts.append(task := Task(self._step_with_failover(position), self._agents[position].tasks))
        return task

    def _request(self, positions: list[int], routes: dict[int, Route], *, alone: bool = False) -> Task[None]:
        self._parts.append(task := Task(self._step_together(positions, routes, alone)))
        task.enqueue()
        return task

    def _step_with_failover(self, position: int) -> Operation[None]:
        answer: StepResult | PlaycallError
        try:
            answer = yield from self._agents[position].take(steps.of_group(self._step, [position]))
        except PlaycallError as error:
            answer = error
        self._step.answers.append(([position], answer))

    def _step_together(self, positions: list[int], routes: dict[int, Route], alone: bool) -> Operation[None]:
        step, route = self._step, routes[positions[0]]
        sessions = [self._agents[position].sessions for position in positions]
        logs = [session.log for session in sessions]
        pending = PendingStep(
            BatchKey(sessions[0].step_key.window, step.outputs),
            route.layout,
            b"".join([routes[position].handles for position in positions]),
            [log.next_numbers[0] for log in logs],
            steps.of_group(step, positions),
            any(log.full for log in logs),
        )
        pending.alone = alone
        try:
            result: StepResult = yield partial(route.connection.send, pending)
        except ConnectionLost:
            self._fail_over(positions)
        except PlaycallError as error:
            if len(positions) == 1:
                self._answer(positions, error)
            else:
                self._send_again(positions, routes, error)
        else:
            prefixes: Sequence[int | None] = result.digest_prefixes or [None] * len(positions)
            for log, position, version, prefix in zip(logs, positions, result.versions, prefixes, strict=True):
                log.add_packed(step.spaces, step.observations[position], step.rewards[position], version, prefix)
            for row, action in (pending.step.demonstrations or {}).items():
                logs[row].add_demonstration(action)
            for log, snapshot in zip(logs, result.snapshots, strict=False):
                # A copy, or an idle session would keep the whole reply alive.
                log.renew_all([deepcopy(snapshot)])
            self._answer(positions, result)

    def _fail_over(self, positions: list[int]) -> None:
        tasks = [self._own_task(position) for position in positions]
        for position, task in zip(positions, tasks, strict=True):
            self._agents[position].tasks[0] = task
        self._resume(tasks)

    def _send_again(self, positions: list[int], routes: dict[int, Route], refusal: PlaycallError) -> None:
        """Each session that may have caused the refusal gets its own message, so that only it sees an error."""
        named = set(refusal.rows)
        suspects = [position for row, position in enumerate(positions) if row in named] or positions
        others = sorted(set(positions).difference(suspects))
        tasks = [self._request(others, routes)] if others else []
        self._resume(tasks + [self._request([position], routes, alone=True) for position in suspects])

    def _answer(self, positions: list[int], answer: StepResult | PlaycallError) -> None:
        self._step.answers.append((positions, answer))
        queues = [self._agents[position].tasks for position in positions]
        for queue in queues:
            queue.popleft()
        self._resume([queue[0] for queue in queues if queue])

    def _resume(self, tasks: Sequence[Task[Any]]) -> None:
        if tasks:
            self._run_queue.resume([(task, None, None) for task in tasks])
