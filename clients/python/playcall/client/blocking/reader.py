"""Decides which thread reads a blocking client's WebSockets: a waiting caller if it can, so that no other must wake."""

import selectors
import socket
import threading
import time
from contextlib import suppress
from typing import Any, Protocol

from playcall.client.blocking import signals
from playcall.client.core.connection import Connection, ConnectionLost
from playcall.client.core.pool import TICK_SECONDS
from playcall.client.core.tasks import Task

# A selector rounds its timeout up to this.
RESOLUTION_SECONDS = 0.001


class SocketTransport(Protocol):
    connection: Connection
    socket: socket.socket

    def read(self) -> None: ...

    def flush(self) -> None: ...


class SocketReader:
    """One thread at a time is the reader. A background thread stands in while replies are due and no caller reads.

    It also polls once a tick, for pings and drains. Only `read_until` and `close` are called without the lock.
    """

    def __init__(self, lock: threading.Lock) -> None:
        self.lock = lock
        self._transports: list[SocketTransport] = []
        self._to_flush: list[SocketTransport] = []
        self.flush_soon = self._to_flush.append
        self._reading_thread: int | None = None
        self._selector = selectors.DefaultSelector()
        self._alarm, self._alarm_input = socket.socketpair()
        self._alarm_input.setblocking(False)
        self._selector.register(self._alarm, selectors.EVENT_READ)
        self._needed = threading.Event()
        self._closed = False
        self._background = threading.Thread(target=self._read_in_background, daemon=True)
        self._background.start()

    def add(self, transport: SocketTransport) -> None:
        self._transports.append(transport)
        self._selector.register(transport.socket, selectors.EVENT_READ, transport)
        self.flush_soon(transport)
        self._interrupt()
        self.hand_over()

    def remove(self, transport: SocketTransport) -> None:
        self._transports.remove(transport)
        with suppress(KeyError):
            self._selector.unregister(transport.socket)

    def watch_writes(self, transport: SocketTransport) -> None:
        self._selector.modify(transport.socket, selectors.EVENT_READ | selectors.EVENT_WRITE, transport)
        self._interrupt()

    def claim(self, task: Task[Any]) -> bool:
        """Sends what is queued, and makes this thread the reader if there is none. It must then call `read_until`."""
        self._flush()
        if task.done:
            self.hand_over()
        if self._reading_thread is not None or task.done:
            return False
        self._reading_thread = threading.get_ident()
        task.on_done = self._interrupt
        return True

    def read_until(self, task: Task[Any], deadline: float) -> None:
        """Stops up to a millisecond short of the deadline, rather than pass it."""
        try:
            while not task.done and (seconds := deadline - time.monotonic() - RESOLUTION_SECONDS) > 0:
                self._read(min(seconds, 3600))
        finally:
            with self.lock:
                self._reading_thread = None
                self.hand_over()

    def hand_over(self) -> None:
        """Sends what is queued, and leaves the replies to the background thread unless another is reading."""
        if self._to_flush:
            self._flush()
        if self._reading_thread is None:
            for transport in self._transports:
                if transport.connection.expects_reply:
                    self._needed.set()

    def close(self) -> None:
        """The connections have ended, and so have all tasks."""
        with self.lock:
            if self._closed:
                return
            self._closed = True
            self._interrupt()
        self._needed.set()
        self._background.join()
        while self._reading_thread is not None:
            time.sleep(RESOLUTION_SECONDS)
        for resource in (self._selector, self._alarm, self._alarm_input):
            resource.close()

    def _flush(self) -> None:
        while self._to_flush:
            transport = self._to_flush.pop()
            try:
                transport.flush()
            except BaseException as error:
                _abort(transport, error)
                # Any thread may be flushing, and the ticker's must live on.
                if not isinstance(error, Exception):
                    raise

    def _read(self, seconds: float) -> None:
        for key, events in signals.interruptible(self._selector.select, seconds):
            if (transport := key.data) is None:
                self._alarm.recv(4096)
                continue
            with self.lock:
                if transport.connection.ended is not None:
                    # Its socket would be ready for ever, until the driver closes it.
                    with suppress(KeyError, ValueError):
                        self._selector.unregister(transport.socket)
                    continue
                if events & selectors.EVENT_WRITE:
                    self._selector.modify(transport.socket, selectors.EVENT_READ, transport)
                    self.flush_soon(transport)
                try:
                    transport.read()
                except BaseException as error:
                    _abort(transport, error)
                    raise
                if self._to_flush:
                    self._flush()

    def _read_in_background(self) -> None:
        while not self._closed:
            self._needed.wait(TICK_SECONDS)
            with self.lock:
                self._needed.clear()
                if self._reading_thread is not None:
                    continue
                self._reading_thread = threading.get_ident()
            seconds = 0.0
            while self._reading_thread == threading.get_ident():
                # A failure has ended its connection, whose tasks report it. The others still need a reader.
                with suppress(Exception):
                    self._read(seconds)
                seconds = TICK_SECONDS
                with self.lock:
                    if self._closed or not any(each.connection.expects_reply for each in self._transports):
                        self._reading_thread = None

    def _interrupt(self) -> None:
        """Ends the reader's wait, if it is another thread's."""
        if self._reading_thread not in (None, threading.get_ident()):
            with suppress(OSError):
                self._alarm_input.send(b"!")


def _abort(transport: SocketTransport, error: BaseException) -> None:
    """A frame may be half sent or half read, so the connection is given up. Failover carries on from the log."""
    transport.connection.end(ConnectionLost(f"the connection to {transport.connection.address} was cut by {error!r}"))
