"""Carries one connection's messages over WebSocket, for the blocking client, on a socket that never blocks."""

import socket
import ssl
import threading
from collections import deque
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

from websockets.client import ClientProtocol
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Response
from websockets.protocol import Event, State
from websockets.uri import parse_uri

from playcall.client.blocking.reader import SocketReader
from playcall.client.core.connection import Connection
from playcall.client.failures import ConnectionFailures
from playcall.client.settings import ClientSettings
from playcall.errors import PlaycallError

# Above a TLS record, so that no decrypted bytes are left where `select` cannot see them.
_READ_BYTES = 2**16
_WOULD_BLOCK = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


class WebSocketTransport:
    """`flush` and `read` need the driver's lock, and run on whichever thread holds it."""

    socket: socket.socket

    def __init__(self, settings: ClientSettings, connection: Connection, reader: SocketReader) -> None:
        self.connection = connection
        self.unsent: deque[bytes | memoryview] = deque()
        self._reader = reader
        self._failures = ConnectionFailures(connection.address, settings.access)
        self._protocol = ClientProtocol(parse_uri(connection.target.name), max_size=None)
        self._fragments: list[bytes] = []
        self._connected = False
        threading.Thread(target=self._dial, args=[settings], daemon=True).start()

    def close(self) -> None:
        """The connection has ended. A socket that is still being dialled is closed by its own thread."""
        with self._reader.lock:
            if not self._connected:
                return
            self._reader.remove(self)
            if self._protocol.state is State.OPEN and not self.unsent:
                self._protocol.send_close(CloseCode.NORMAL_CLOSURE)
                with suppress(OSError):
                    self.socket.send(b"".join(self._protocol.data_to_send()))
            self.socket.close()

    def flush(self) -> None:
        """Sends what the socket will take. Requests wait in the connection meanwhile, where they can still merge."""
        protocol, unsent = self._protocol, self.unsent
        try:
            while self.connection.ended is None:
                if not unsent:
                    if (message := self.connection.next_message()) is None:
                        return
                    protocol.send_binary(b"".join(message))
                    unsent += protocol.data_to_send()
                if (sent := self.socket.send(unsent[0])) < len(unsent[0]):
                    unsent[0] = memoryview(unsent[0])[sent:]
                else:
                    unsent.popleft()
        except _WOULD_BLOCK:
            self._reader.watch_writes(self)
        except OSError as error:
            self.connection.end(self._failures.lost(error))

    def read(self) -> None:
        try:
            data = self.socket.recv(_READ_BYTES)
        except _WOULD_BLOCK:
            return
        except OSError as error:
            self.connection.end(self._failures.lost(error))
            return
        if data:
            self._protocol.receive_data(data)
            self._take(self._protocol.events_received())
        else:
            self.connection.end(self._failures.lost("the server hung up"))

    def _take(self, events: list[Event]) -> None:
        protocol = self._protocol
        for frame in events:
            if not isinstance(frame, Frame):
                continue
            if frame.opcode is Opcode.BINARY and frame.fin:
                self.connection.receive(bytes(frame.data))
            elif frame.opcode in (Opcode.BINARY, Opcode.CONT):
                self._fragments.append(bytes(frame.data))
                if frame.fin:
                    fragments, self._fragments = self._fragments, []
                    self.connection.receive(b"".join(fragments))
            elif frame.opcode is Opcode.PING:
                self.unsent += protocol.data_to_send()
                self._reader.flush_soon(self)
        if protocol.state is not State.OPEN:
            close = protocol.close_rcvd
            failures = self._failures
            cause = failures.of_close_frame(close.code, close.reason) if close else failures.lost(protocol.parser_exc)
            self.connection.end(cause)

    def _dial(self, settings: ClientSettings) -> None:
        try:
            events = self._connect(settings)
        except (OSError, PlaycallError) as error:
            with self._reader.lock:
                self.connection.end(self._failures.of_socket(error))
        else:
            with self._reader.lock:
                if self.connection.ended is None:
                    self._connected = True
                    self.connection.wake = partial(self._reader.flush_soon, self)
                    self._take(events)
                    self._reader.add(self)
        if not self._connected and hasattr(self, "socket"):
            self.socket.close()

    def _connect(self, settings: ClientSettings) -> list[Event]:
        """Blocks until the handshake is over. Gives what came with its response."""
        protocol, access = self._protocol, settings.access
        request = protocol.connect()
        request.headers.update(access.metadata())
        protocol.send_request(request)
        host = urlsplit(self.connection.address).hostname
        # The heartbeat ends a silent connection first, and this timeout then ends the thread.
        self.socket = socket.create_connection((host, protocol.uri.port), 2 * settings.hang_timeout)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if protocol.uri.secure:
            name = (access.tls and access.tls.server_name) or protocol.uri.host
            self.socket = access.ssl_context().wrap_socket(self.socket, server_hostname=name)
        heard = b""
        with suppress(ConnectionError, ssl.SSLEOFError):
            self.socket.sendall(b"".join(protocol.data_to_send()))
            while protocol.state is State.CONNECTING and not protocol.handshake_exc:
                if not (data := self.socket.recv(_READ_BYTES)):
                    protocol.receive_eof()
                    break
                heard = heard or data
                if not b"HTTP/".startswith(heard[:5]):
                    raise self._failures.of_upgrade(None)
                protocol.receive_data(data)
        events = protocol.events_received()
        if not heard:
            raise self._failures.hung_up(encrypted=protocol.uri.secure)
        if protocol.handshake_exc or not events:
            raise self._failures.of_upgrade(
                next((each.status_code for each in events if isinstance(each, Response)), None)
            )
        self.socket.setblocking(False)
        return events
