"""Drives the core for tasks on one event loop: it keeps the time, looks names up and opens streams."""

import asyncio
import math
from functools import partial
from typing import Any, Self, TypeVar

from playcall.aio.stream import Stream
from playcall.core.fleet import LOOK_UP_SECONDS, TICK_SECONDS
from playcall.core.jobs import Job
from playcall.errors import PlaycallError
from playcall.transport import Settings

T = TypeVar("T")


class Link:
    def __init__(self, settings: Settings) -> None:
        self.fleet = settings.fleet()
        self._settings = settings
        self._loop = asyncio.get_running_loop()
        self._deadlines = _Deadlines(self._loop)
        self._streams: list[Stream] = []
        self._tasks: list[asyncio.Task[None]] = []

    async def connect(self) -> Self:
        await self._look_up()
        self._tasks = [asyncio.create_task(self._keep_streams()), asyncio.create_task(self._keep_looking_up())]
        try:
            await self.run(Job(self.fleet.connected(self._settings.wait)), self._settings.connect_timeout)
        except BaseException:
            await self.close()
            raise
        return self

    def start(self, job: Job[Any]) -> None:
        job.start()

    async def run(self, job: Job[T], timeout: float | None = None) -> T:
        seconds = self._settings.patience(timeout)
        in_time: asyncio.Future[bool] = self._loop.create_future()
        job.wake = partial(_settle, in_time, True)
        self.start(job)
        self._deadlines.add(in_time, seconds)
        try:
            if not await in_time:
                raise self._settings.timed_out(seconds)
        except BaseException:
            job.abandoned = True
            raise
        finally:
            self._deadlines.remove(in_time)
        return job.result()

    async def close(self) -> None:
        self.fleet.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)
        await self._hang_up()

    async def _keep_streams(self) -> None:
        while True:
            self._dial()
            await asyncio.sleep(TICK_SECONDS)
            self.fleet.tick()
            await self._hang_up()

    def _dial(self) -> None:
        for target, session in self.fleet.dials():
            try:
                self._streams.append(Stream(self._settings, target, session))
            except PlaycallError as error:
                session.end(error)

    async def _hang_up(self) -> None:
        for stream in [stream for stream in self._streams if stream.session.ended is not None]:
            await stream.close()
            self._streams = [other for other in self._streams if other is not stream]

    async def _keep_looking_up(self) -> None:
        while True:
            await asyncio.sleep(LOOK_UP_SECONDS)
            if self.fleet.wants_look_up:
                await self._look_up()

    async def _look_up(self) -> None:
        self.fleet.locate(await asyncio.to_thread(self._settings.addresses.resolve))


class _Deadlines:
    """One timer for all the waiting calls, since a timer each would be a large part of a step's cost."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._due: dict[asyncio.Future[bool], float] = {}
        self._earliest = math.inf
        self._timer: asyncio.TimerHandle | None = None

    def add(self, in_time: asyncio.Future[bool], seconds: float) -> None:
        due = self._due[in_time] = self._loop.time() + seconds
        if due < self._earliest:
            self._set_timer(due)

    def remove(self, in_time: asyncio.Future[bool]) -> None:
        del self._due[in_time]

    def _set_timer(self, due: float) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._earliest = due
        self._timer = self._loop.call_at(due, self._expire) if due < math.inf else None

    def _expire(self) -> None:
        now = self._loop.time()
        for in_time, due in self._due.items():
            if due <= now:
                _settle(in_time, False)
        self._set_timer(min((due for due in self._due.values() if due > now), default=math.inf))


def _settle(in_time: asyncio.Future[bool], value: bool) -> None:
    if not in_time.done():
        in_time.set_result(value)
