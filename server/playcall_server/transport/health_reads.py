"""Waits for the requests of health calls, which need no token.

gRPC has one size limit for all methods, which suits a batch of steps, and it shows nothing of a request until the
request is whole. A large request and a slow network therefore look alike, except that the first takes memory.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import islice

import psutil

_READ_SECONDS = 10.0
_MAX_READS = 1024
_MAX_GROWTH_BYTES = 16 * 2**20
# Over loopback, a request can grow by several megabytes in this time.
_POLL_SECONDS = 0.002
# Lateness is counted in polls, so that a server which was itself held up does not blame the caller.
_LATE_POLLS = 4
# The next large request would reuse the memory of the last and show no growth, so for a while none may be late.
_STRICT_SECONDS = 10.0


class HealthReads:
    def __init__(self, *, guarded: bool) -> None:
        """`guarded` says that other calls need a token, so that health calls are all that a stranger can send."""
        self._process = psutil.Process() if guarded else None
        self._waiting: dict[asyncio.Timeout, int] = {}
        """The poll at which each read began. The oldest is first."""
        self._polls = 0
        self._strict_until = 0.0
        self._watcher: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def limit(self) -> AsyncIterator[None]:
        """Raises TimeoutError if the read must be given up. Its call must then end, since nothing else stops gRPC."""
        # The oldest read gives way, so that silent callers cannot keep a probe out.
        self._give_up(list(islice(self._waiting, len(self._waiting) >= _MAX_READS)))
        if self._process and (self._watcher is None or self._watcher.done()):
            self._watcher = asyncio.create_task(self._watch(self._process))
        async with asyncio.timeout(_READ_SECONDS) as deadline:
            self._waiting[deadline] = self._polls
            try:
                yield
            finally:
                self._waiting.pop(deadline, None)

    async def _watch(self, process: psutil.Process) -> None:
        """Gives up the late reads if the server's memory grows while they wait."""
        ceiling = process.memory_info().rss + _MAX_GROWTH_BYTES
        while self._waiting:
            await asyncio.sleep(_POLL_SECONDS)
            self._polls += 1
            late = [deadline for deadline, began in self._waiting.items() if self._polls - began >= _LATE_POLLS]
            if late and process.memory_info().rss > ceiling:
                self._strict_until = time.monotonic() + _STRICT_SECONDS
            if time.monotonic() < self._strict_until:
                self._give_up(late)

    def _give_up(self, deadlines: list[asyncio.Timeout]) -> None:
        for deadline in deadlines:
            del self._waiting[deadline]
            if not deadline.expired():
                deadline.reschedule(0)
