"""A caller's call, as work that runs to its end whether or not the caller still waits."""

from collections import deque
from collections.abc import Callable, Generator
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")

Operation = Generator[Callable[["Job[Any]"], None], Any, T]
"""To wait, it yields a function that hands its job to whoever will resume it, with a reply or an error."""

Lane = deque["Job[Any]"]
"""Jobs that run one after another because they concern the same games. The first is running."""


class Job(Generic[T]):
    __slots__ = ("abandoned", "error", "lane", "operation", "value", "wake")

    def __init__(self, operation: Operation[T], lane: Lane | None = None) -> None:
        self.operation = operation
        self.lane = Lane() if lane is None else lane
        self.wake: Callable[[], None] | None = None
        self.abandoned = False
        self.value: T | None = None
        self.error: Exception | None = None

    def start(self) -> None:
        self.lane.append(self)
        if len(self.lane) == 1:
            self.resume()

    def resume(self, reply: Any = None, error: Exception | None = None) -> None:
        """Runs until it has to wait. If it finishes instead, the next in its lane starts."""
        job: Job[Any] = self
        while True:
            try:
                park = job.operation.send(reply) if error is None else job.operation.throw(error)
            except StopIteration as stop:
                job.value = stop.value
            except Exception as failure:
                job.error = failure
            else:
                park(job)
                return
            job.lane.popleft()
            if job.wake is not None:
                job.wake()
            if not job.lane:
                return
            job, reply, error = job.lane[0], None, None

    def result(self) -> T:
        if self.error is not None:
            raise self.error
        return cast(T, self.value)
