"""Stops the runs of a model that take too long, or that take memory which onnxruntime's arena does not count."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

import onnxruntime
import psutil

from playcall.errors import OverLimit, PolicyFailed
from playcall.formats.members import Array
from playcall_server.engine.runtime import FATAL_ONLY

# The wait is made in slices, so that a process which was suspended or starved loses only one of them.
_SLICES = 50
# A run that ends while Python is exiting aborts the process, so a stopped run is given time to free its tensors.
_STOPPING_SECONDS = 1.0
_MAX_ABANDONED_RUNS = 2


class Deadline:
    """onnxruntime stops only between nodes, and one node can take hours.

    Each run therefore has a daemon thread of its own, which neither the caller nor the exit has to wait for.
    """

    def __init__(self, seconds: float, growth_bytes: float) -> None:
        """A Loop keeps a record of each output that it collects, outside the arena and even if the output is empty.

        So a long run is also stopped if the process grows by `growth_bytes` after the first slice of the wait.
        """
        self._seconds = seconds
        self._growth_bytes = growth_bytes
        self._abandoned: list[threading.Thread] = []

    def run(self, call: Callable[[onnxruntime.RunOptions], list[Array]]) -> list[Array]:
        """`call` must pass the options on to its session."""
        limit = f"--max-run-seconds, which is {self._seconds:g}"
        self._abandoned = [thread for thread in self._abandoned if thread.is_alive()]
        if len(self._abandoned) >= _MAX_ABANDONED_RUNS:
            raise OverLimit(f"earlier runs took longer than {limit}, and have not stopped yet")
        options, result = onnxruntime.RunOptions(), Future[list[Array] | str]()
        options.log_severity_level = FATAL_ONLY

        def work() -> None:
            try:
                result.set_result(call(options))
            except Exception as error:
                # Only its text is kept. The error would hold the session's memory in a reference cycle.
                result.set_result(str(error))

        thread = threading.Thread(target=work, name="playcall-run", daemon=True)
        thread.start()
        ceiling = math.inf
        try:
            for _ in range(_SLICES):
                if wait([result], self._seconds / _SLICES).done:
                    if isinstance(outcome := result.result(), str):
                        raise PolicyFailed(outcome)
                    return outcome
                if (resident := psutil.Process().memory_info().rss) > ceiling:
                    break
                ceiling = min(ceiling, resident + self._growth_bytes)
        finally:
            options.terminate = True
            thread.join(_STOPPING_SECONDS)
        self._abandoned.append(thread)
        if resident > ceiling:
            raise OverLimit("a run kept taking memory beyond --max-run-bytes; look for an endless loop in its graph")
        raise OverLimit(f"a run took longer than {limit}; look for an endless loop in its graph, or raise that limit")
