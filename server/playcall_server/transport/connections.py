"""The number of connections, and the file descriptors that they need."""

import errno
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

# For the metrics port's connections, policy files, recordings, object storage and gRPC's own use.
_OTHER_DESCRIPTORS = 256


def fit_connections(wanted: int, ports: int) -> int:
    """How many connections each port can have. It first raises the limit on open files, if it may."""
    if sys.platform == "win32":
        return wanted
    import resource

    needed = wanted * ports + _OTHER_DESCRIPTORS
    soft, hard = (needed if n == resource.RLIM_INFINITY else n for n in resource.getrlimit(resource.RLIMIT_NOFILE))
    if soft < needed:
        # macOS reports no hard limit, and yet has one.
        with suppress(ValueError, OSError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (min(needed, hard), resource.getrlimit(resource.RLIMIT_NOFILE)[1])
            )
            soft = min(needed, hard)
    return max(1, min(wanted, (soft - min(_OTHER_DESCRIPTORS, soft // 2)) // ports))


class ConnectionLimit:
    """Counts a port's connections from the moment they are accepted, which is before any handshake."""

    def __init__(self, limit: int, refuse: Callable[[socket.socket, Any], None]) -> None:
        """`refuse` is given each connection beyond the limit, and its address, just before it is closed."""
        self.limit = limit
        self.refuse = refuse
        self.open = 0


class LimitedSocket(socket.socket):
    """A copy of a listening socket, whose `accept` gives only the connections that a limit has room for."""

    def __init__(self, listener: socket.socket, limit: ConnectionLimit, may_accept: Callable[[], bool]) -> None:
        super().__init__(fileno=listener.dup().detach())
        self._limit = limit
        self._may_accept = may_accept
        # With no descriptor left, a connection could be neither accepted nor refused, and the event loop would spin.
        self._spare: int | None = os.open(os.devnull, os.O_RDONLY)

    def accept(self) -> tuple[socket.socket, Any]:
        if not self._may_accept():
            raise BlockingIOError
        try:
            connection, address = super().accept()
        except OSError as error:
            if error.errno not in (errno.EMFILE, errno.ENFILE):
                raise
            self._close_spare()
            with suppress(OSError):
                self._refuse(*super().accept())
            with suppress(OSError):
                self._spare = os.open(os.devnull, os.O_RDONLY)
            raise BlockingIOError from None
        if self._limit.open < self._limit.limit:
            return _CountedSocket(connection, self._limit), address
        self._refuse(connection, address)
        raise BlockingIOError

    def close(self) -> None:
        self._close_spare()
        super().close()

    def _close_spare(self) -> None:
        if self._spare is not None:
            os.close(self._spare)
            self._spare = None

    def _refuse(self, connection: socket.socket, address: Any) -> None:
        with connection, suppress(OSError):
            connection.setblocking(False)
            self._limit.refuse(connection, address)


class _CountedSocket(socket.socket):
    def __init__(self, connection: socket.socket, limit: ConnectionLimit) -> None:
        super().__init__(fileno=connection.detach())
        self._limit: ConnectionLimit | None = limit
        limit.open += 1

    def close(self) -> None:
        if self._limit:
            self._limit.open -= 1
            self._limit = None
        super().close()
