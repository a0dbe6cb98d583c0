"""The remote backend for callers on any number of threads: it keeps the time, looks names up and dials."""

import math
import os
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

from playcall.client.addresses import is_websocket
from playcall.client.blocking import signals
from playcall.client.blocking.grpc_transport import GrpcTransport
from playcall.client.blocking.reader import RESOLUTION_SECONDS, SocketReader
from playcall.client.core.backend import Call
from playcall.client.core.connection import Connection
from playcall.client.core.pool import LOOK_UP_SECONDS, TICK_SECONDS
from playcall.client.core.remote import RemoteBackend
from playcall.client.core.tasks import Task
from playcall.client.settings import ClientSettings
from playcall.errors import PlaycallError

if TYPE_CHECKING:
    from playcall.client.blocking.websocket_transport import WebSocketTransport

T = TypeVar("T")

# How long one thread holds the lock, and the interpreter's, to resume tasks. Another's timeout can run over by this.
_SLICE_SECONDS = 0.00025


class Driver(RemoteBackend):
    """One lock guards the pool, its connections and their agents."""

    def __init__(self, settings: ClientSettings) -> None:
        super().__init__(settings)
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._transports: list[GrpcTransport | WebSocketTransport] = []
        self._reader = SocketReader(self._lock) if any(map(is_websocket, settings.addresses.names)) else None
        self._ticker = threading.Thread(target=self._keep_ticking, daemon=True)
        self._backlog = threading.Event()
        self._pool.tasks.slice_seconds, self._pool.tasks.on_backlog = _SLICE_SECONDS, self._backlog.set

    def connect(self) -> None:
        self._pool.locate(signals.interruptible(self._settings.addresses.resolve))
        signals.protect(self)
        self._dial()
        self._ticker.start()
        threading.Thread(target=self._work_off_backlogs, daemon=True).start()
        # Apart from the ticker, so that a slow resolver delays no failover.
        threading.Thread(target=self._keep_looking_up, daemon=True).start()
        try:
            self.run(Task(self._pool.connected(self._settings.wait)), self._settings.connect_timeout)
        except BaseException:
            self.close()
            raise

    def start(self, calls: Sequence[Any]) -> None:
        self._check_process()
        with self._lock:
            super().start(calls)
            if self._reader is not None:
                self._reader.hand_over()

    def run(self, call: Call[T], timeout: float | None) -> T:
        self._check_process()
        task = cast("Task[T]", call)
        seconds = self.timeout if timeout is None else timeout
        try:
            if not self._wait(task, time.monotonic() + seconds, start=True):
                raise self._timed_out(seconds)
        except BaseException:
            task.abandoned = True
            raise
        if task.error is not None:
            raise task.error
        return task.value

    def wait(self, calls: Sequence[Any], timeout: float) -> bool:
        self._check_process()
        signals.deliver()
        deadline = time.monotonic() + timeout
        # The last to begin is usually the last to end, and then there is one wait for all.
        return all(task.done or self._wait(task, deadline, start=False) for task in reversed(calls))

    def close(self) -> None:
        # After a fork, the connections are still the parent's.
        if os.getpid() != self._pid:
            return
        with self._lock:
            self._pool.tasks.slice_seconds = math.inf
            self._pool.close()
            self._pool.tasks.run_slice()
        self._closed.set()
        self._backlog.set()
        self._ticker.join()
        if self._reader is not None:
            self._reader.close()
        signals.release(self)

    def _wait(self, task: Task[Any], deadline: float, start: bool) -> bool:
        reader = self._reader
        # A short wait keeps clear of the lock, which another thread may hold for a slice.
        if start or (reader is not None and deadline - time.monotonic() > RESOLUTION_SECONDS):
            with self._lock:
                if start:
                    task.start()
                reading = reader is not None and reader.claim(task)
            if reader is not None and reading:
                reader.read_until(task, deadline)
        if task.done:
            return True
        finished = threading.Lock()
        finished.acquire()
        # A task is marked done before its callback is read, so one or the other is seen.
        task.on_done = finished.release
        seconds = deadline - time.monotonic()
        return task.done or (seconds > 0 and signals.interruptible(finished.acquire, True, seconds))

    def _work_off_backlogs(self) -> None:
        tasks = self._pool.tasks
        while self._backlog.wait() and not self._closed.is_set():
            with self._lock:
                tasks.run_slice()
                if not tasks.backlogged and not self._closed.is_set():
                    self._backlog.clear()
                    self._pool.flush()
                    if self._reader is not None:
                        self._reader.hand_over()
            # Lets a waiting caller have the interpreter.
            time.sleep(0)

    def _keep_ticking(self) -> None:
        while not self._closed.wait(TICK_SECONDS):
            with self._lock:
                self._tick()
                if self._reader is not None:
                    self._reader.hand_over()
            self._hang_up()
            self._dial()
        self._hang_up()

    def _dial(self) -> None:
        with self._lock:
            connections = self._pool.dials()
        for connection in connections:
            try:
                self._transports.append(self._transport(connection))
            except PlaycallError as error:
                with self._lock:
                    connection.end(error)

    def _transport(self, connection: Connection) -> "GrpcTransport | WebSocketTransport":
        if self._reader is None or not connection.target.websocket:
            return GrpcTransport(self._settings, connection, self._lock)
        # Imported late, since the server and every gRPC client import this package too.
        from playcall.client.blocking.websocket_transport import WebSocketTransport

        return WebSocketTransport(self._settings, connection, self._reader)

    def _hang_up(self) -> None:
        for transport in [each for each in self._transports if each.connection.ended is not None]:
            self._transports.remove(transport)
            transport.close()

    def _keep_looking_up(self) -> None:
        while not self._closed.wait(LOOK_UP_SECONDS):
            with self._lock:
                wanted = self._pool.wants_look_up
            if wanted:
                targets = self._settings.addresses.resolve()
                with self._lock:
                    self._pool.locate(targets)
