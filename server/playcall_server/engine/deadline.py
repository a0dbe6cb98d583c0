"""Stops the runs of a model that take too long."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

import onnxruntime

from playcall.errors import OverLimit
from playcall_server.engine.runtime import FATAL_ONLY

T = TypeVar("T")

# The wait is made in slices, so that a process which was suspended or starved loses only one of them.
_SLICES = 20
_MAX_ABANDONED_RUNS = 2


class Deadline:
    """onnxruntime stops only between nodes, and one node can take hours.

    Each run therefore has a daemon thread of its own, which neither the caller nor the exit has to wait for.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._abandoned: list[threading.Thread] = []

    def run(self, call: Callable[[onnxruntime.RunOptions], T]) -> T:
        """`call` must pass the options on to its session."""
        limit = f"--max-run-seconds, which is {self._seconds:g}"
        self._abandoned = [thread for thread in self._abandoned if thread.is_alive()]
        if len(self._abandoned) >= _MAX_ABANDONED_RUNS:
            raise OverLimit(f"earlier runs took longer than {limit}, and have not stopped yet")
        options, result = onnxruntime.RunOptions(), Future[T]()
        options.log_severity_level = FATAL_ONLY

        def work() -> None:
            try:
                result.set_result(call(options))
            except Exception as error:
                result.set_exception(error)

        thread = threading.Thread(target=work, name="playcall-run", daemon=True)
        thread.start()
        try:
            for _ in range(_SLICES):
                if wait([result], self._seconds / _SLICES).done:
                    return result.result()
        finally:
            options.terminate = True
        self._abandoned.append(thread)
        thread.join(self._seconds / _SLICES)
        raise OverLimit(f"a run took longer than {limit}; look for an endless loop in its graph, or raise that limit")
