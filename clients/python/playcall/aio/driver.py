"""The remote backend for the tasks of one event loop: it keeps the time, looks names up and dials."""

import asyncio
import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

from playcall.aio.grpc_transport import AsyncGrpcTransport
from playcall.client.core.backend import Call
from playcall.client.core.connection import Connection
from playcall.client.core.pool import LOOK_UP_SECONDS, TICK_SECONDS
from playcall.client.core.remote import RemoteBackend
from playcall.client.core.tasks import Task
from playcall.client.settings import ClientSettings
from playcall.errors import PlaycallError

if TYPE_CHECKING:
    from playcall.aio.websocket_transport import AsyncWebSocketTransport

T = TypeVar("T")


class AsyncDriver(RemoteBackend):
    def __init__(self, settings: ClientSettings) -> None:
        super().__init__(settings)
        self._loop = asyncio.get_running_loop()
        self._deadlines = _Deadlines(self._loop)
        self._transports: list[AsyncGrpcTransport | AsyncWebSocketTransport] = []
        self._background: list[asyncio.Task[None]] = []

    async def connect(self) -> None:
        await self._look_up()
        self._background = [asyncio.create_task(self._keep_ticking()), asyncio.create_task(self._keep_looking_up())]
        try:
            await self.run(Task(self._pool.connected(self._settings.wait)), self._settings.connect_timeout)
        except BaseException:
            await self.close()
            raise

    def start(self, calls: Sequence[Any]) -> None:
        self._check_process()
        super().start(calls)

    async def run(self, call: Call[T], timeout: float | None) -> T:
        self._check_process()
        task = cast("Task[T]", call)
        seconds = self.timeout if timeout is None else timeout
        task.start()
        in_time = self._deadlines.watch(task, self._loop.time() + seconds)
        try:
            if not await in_time:
                raise self._timed_out(seconds)
        except BaseException:
            task.abandoned = True
            raise
        finally:
            del self._deadlines.due[in_time]
        if task.error is not None:
            raise task.error
        return task.value

    async def wait(self, calls: Sequence[Any], timeout: float) -> bool:
        deadline = self._loop.time() + timeout
        # The last to begin is usually the last to end, and then there is one wait for all.
        for task in reversed(calls):
            if not task.done:
                in_time = self._deadlines.watch(task, deadline)
                try:
                    if not await in_time:
                        return False
                finally:
                    del self._deadlines.due[in_time]
        return True

    async def close(self) -> None:
        self._pool.close()
        for task in self._background:
            task.cancel()
        await asyncio.wait(self._background)
        await self._hang_up()

    async def _keep_ticking(self) -> None:
        while True:
            self._dial()
            await asyncio.sleep(TICK_SECONDS)
            self._tick()
            await self._hang_up()

    def _dial(self) -> None:
        for connection in self._pool.dials():
            try:
                self._transports.append(self._transport(connection))
            except PlaycallError as error:
                connection.end(error)

    def _transport(self, connection: Connection) -> "AsyncGrpcTransport | AsyncWebSocketTransport":
        if not connection.target.websocket:
            return AsyncGrpcTransport(self._settings, connection)
        # Imported late, since the server and every gRPC client import this package too.
        from playcall.aio.websocket_transport import AsyncWebSocketTransport

        return AsyncWebSocketTransport(self._settings, connection)

    async def _hang_up(self) -> None:
        for transport in [each for each in self._transports if each.connection.ended is not None]:
            await transport.close()
            self._transports = [other for other in self._transports if other is not transport]

    async def _keep_looking_up(self) -> None:
        while True:
            await asyncio.sleep(LOOK_UP_SECONDS)
            if self._pool.wants_look_up:
                await self._look_up()

    async def _look_up(self) -> None:
        self._pool.locate(await asyncio.to_thread(self._settings.addresses.resolve))


class _Deadlines:
    """One timer for all the waiting calls, since a timer each would be a large part of a step's cost."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self.due: dict[asyncio.Future[bool], float] = {}
        self._earliest = math.inf
        self._timer: asyncio.TimerHandle | None = None

    def watch(self, task: Task[Any], due: float) -> asyncio.Future[bool]:
        """Whether the task is done in time. Whoever awaits it then deletes it from `due`."""
        in_time: asyncio.Future[bool] = self._loop.create_future()
        self.due[in_time] = due
        task.on_done = partial(_settle, in_time, True)
        if task.done:
            in_time.set_result(True)
        elif due < self._earliest:
            self._set_timer(due)
        return in_time

    def _set_timer(self, due: float) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._earliest = due
        self._timer = self._loop.call_at(due, self._expire) if due < math.inf else None

    def _expire(self) -> None:
        now = self._loop.time()
        for in_time, due in self.due.items():
            if due <= now:
                _settle(in_time, False)
        self._set_timer(min((due for due in self.due.values() if due > now), default=math.inf))


def _settle(in_time: asyncio.Future[bool], value: bool) -> None:
    if not in_time.done():
        in_time.set_result(value)
