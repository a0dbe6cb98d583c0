"""Coroutines with no event loop, so that the same failover code runs under threads and under asyncio."""

import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Any, TypeVar

from playcall.client.core.backend import Call
from playcall.errors import Unavailable

T = TypeVar("T")

Operation = Generator[Callable[["Task[Any]"], None], Any, T]
"""To wait, it yields a function that hands its task to whoever will resume it, with a reply or an error."""


class Task(Call[T]):
    """Runs an operation to its end, whether or not its caller still waits. Tasks that share a queue run in turn."""

    __slots__ = ("_operation", "_queue", "abandoned", "on_done")

    def __init__(self, operation: Operation[T], queue: "deque[Task[Any]] | None" = None) -> None:
        self._operation = operation
        self._queue = deque() if queue is None else queue
        self.on_done: Callable[[], object] | None = None
        self.abandoned = self.done = False
        self.error = None

    def enqueue(self) -> bool:
        """Whether it is first in its queue, and so must now be resumed."""
        self._queue.append(self)
        return len(self._queue) == 1

    def start(self) -> None:
        if self.enqueue():
            self.resume()

    def awaited_by(self, waiter: "Task[Any]") -> None:
        self.on_done = waiter.resume

    def resume(self, reply: Any = None, error: Exception | None = None) -> None:
        """Runs until it has to wait. If it finishes instead, the next in its queue starts."""
        task: Task[Any] = self
        while True:
            try:
                suspend = task._operation.send(reply) if error is None else task._operation.throw(error)
            except StopIteration as stop:
                task.value = stop.value
            except Exception as failure:
                task.error = failure
            else:
                suspend(task)
                return
            task.done = True
            task._queue.popleft()
            if task.on_done is not None:
                task.on_done()
            if not task._queue:
                return
            task, reply, error = task._queue[0], None, None


class RunQueue:
    """Resumes many tasks. What does not fit a time slice is left to the driver, so no caller overruns a timeout."""

    def __init__(self) -> None:
        self.slice_seconds = math.inf
        self.on_backlog: Callable[[], object] = lambda: None
        self.backlogged = self._running = False
        self._ready: deque[tuple[Task[Any], Any, Exception | None]] = deque()

    def resume(self, ready: Iterable[tuple[Task[Any], Any, Exception | None]]) -> None:
        """Each is a task with its reply or its error."""
        self._ready.extend(ready)
        # A task that resumes others leaves them to the slice that it runs in, so that the stack stays shallow.
        if not (self.backlogged or self._running):
            try:
                self.run_slice()
            finally:
                if self.backlogged:
                    self.on_backlog()

    def run_slice(self) -> None:
        ready, deadline = self._ready, time.monotonic() + self.slice_seconds
        self._running = True
        try:
            while ready and time.monotonic() < deadline:
                task, reply, error = ready.popleft()
                task.resume(reply, error)
        finally:
            self.backlogged, self._running = bool(ready), False


def gather(operations: Sequence[Operation[None]]) -> Operation[None]:
    """Runs them side by side until all have ended. A refusal is raised in preference to a lost connection."""
    tasks = [Task(operation) for operation in operations]
    for task in tasks:
        task.start()
    for task in tasks:
        if not task.done:
            yield task.awaited_by
    if errors := [task.error for task in tasks if task.error is not None]:
        raise min(errors, key=lambda error: isinstance(error, Unavailable))
