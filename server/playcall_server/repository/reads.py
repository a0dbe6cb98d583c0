"""Reads that may never finish, as on a volume that hangs."""

import asyncio
import threading
import time
from collections.abc import Callable, Collection, Hashable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

PATIENCE_SECONDS = 10.0
# Trying every file of a store that hangs would take a thread, and all the patience, for each.
_MAX_UNFINISHED = 3


class Reads:
    """Each runs on a daemon thread, which the exit does not wait for, as it would for an executor's."""

    def __init__(self) -> None:
        self._started: dict[Hashable, tuple[Future[Any], asyncio.Event, float]] = {}

    async def run(self, key: Hashable, read: Callable[[], T]) -> T:
        """After a TimeoutError the read goes on, and a later call with its key gets the result without waiting."""
        if key not in self._started:
            if sum(not result.done() for result, _, _ in self._started.values()) >= _MAX_UNFINISHED:
                raise TimeoutError("it was not tried, since earlier reads have not finished")
            self._started[key] = (*_start(read), time.monotonic() + PATIENCE_SECONDS)
        result, finished, deadline = self._started[key]
        with suppress(TimeoutError):
            await asyncio.wait_for(finished.wait(), deadline - time.monotonic())
        if not result.done():
            raise TimeoutError(f"it is still being read after {PATIENCE_SECONDS:g} s")
        self._started.pop(key, None)
        value: T = result.result()
        return value

    def keep_only(self, keys: Collection[Hashable]) -> None:
        self._started = {key: read for key, read in self._started.items() if key in keys}


def _start(read: Callable[[], T]) -> tuple[Future[T], asyncio.Event]:
    loop, result, finished = asyncio.get_running_loop(), Future[T](), asyncio.Event()

    def work() -> None:
        try:
            result.set_result(read())
        except Exception as error:
            result.set_exception(error)
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(finished.set)

    threading.Thread(target=work, name="playcall-read", daemon=True).start()
    return result, finished
