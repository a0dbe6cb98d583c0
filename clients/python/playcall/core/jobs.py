"""A caller's call, as work that runs to its end whether or not the caller still waits."""

from collections import deque
from collections.abc import Callable, Generator
from typing import Any, Generic, TypeVar, cast

from playcall.core.steps import Step
from playcall.v1 import policy_service_pb2 as wire

T = TypeVar("T")

Operation = Generator[Step | wire.PlayRequest, Any, T]
"""Yields requests one at a time. It is sent a `Share` for a `Step`, else a `PlayResponse`, or thrown the error."""

Lane = deque["Job[Any]"]
"""Jobs that run one after another because they concern the same games. The first is running."""


class Job(Generic[T]):
    __slots__ = ("abandoned", "error", "lane", "operation", "value", "wake")

    def __init__(self, operation: Operation[T], lane: Lane) -> None:
        self.operation = operation
        self.lane = lane
        self.wake: Callable[[], None] | None = None
        self.abandoned = False
        self.value: T | None = None
        self.error: Exception | None = None

    def result(self) -> T:
        if self.error is not None:
            raise self.error
        return cast(T, self.value)
