"""Carries one connection's messages over WebSocket, on picows."""

import asyncio
from contextlib import suppress
from typing import Any, cast
from urllib.parse import urlsplit

from picows import WSCloseCode, WSError, WSFrame, WSHandshakeError, WSListener, WSMsgType, WSTransport, ws_connect

from playcall.client.core.connection import Connection
from playcall.client.failures import ConnectionFailures
from playcall.client.settings import ClientSettings
from playcall.errors import PlaycallError

# Given this much room in front of a message, picows frames and masks it in place.
_HEADER_ROOM = bytes(14)
_MAX_FRAME_BYTES = 2**31 - 1
_BINARY = WSMsgType.BINARY


class AsyncWebSocketTransport(WSListener):
    def __init__(self, settings: ClientSettings, connection: Connection) -> None:
        self.connection = connection
        self._failures = ConnectionFailures(connection.address, settings.access)
        self._loop = asyncio.get_running_loop()
        self._socket: WSTransport | None = None
        self._fragments: list[bytes] = []
        self._running = asyncio.create_task(self._run(settings))

    async def close(self) -> None:
        if self._socket is not None:
            self._socket.send_close(WSCloseCode.OK)
            self._socket.disconnect(graceful=False)
        else:
            self._running.cancel()
        await asyncio.wait([self._running])

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._socket = transport
        self.connection.wake = self._wake
        self._flush()

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        kind = frame.msg_type
        if kind == _BINARY and frame.fin:
            self.connection.receive(frame.get_payload_as_bytes())
        elif kind in (_BINARY, WSMsgType.CONTINUATION):
            self._fragments.append(frame.get_payload_as_bytes())
            if frame.fin:
                fragments, self._fragments = self._fragments, []
                self.connection.receive(b"".join(fragments))
        elif kind == WSMsgType.CLOSE:
            reason = (frame.get_close_message() or b"").decode(errors="replace")
            self.connection.end(self._failures.of_close_frame(cast(int, frame.get_close_code()), reason))

    async def _run(self, settings: ClientSettings) -> None:
        cause = self._failures.lost("the server hung up")
        try:
            socket = await self._connect(settings)
            with suppress(WSError, OSError):
                await socket.wait_disconnected()
        except WSHandshakeError as error:
            cause = self._failures.of_upgrade(error.response.status if error.response else None)
        except (OSError, PlaycallError) as error:
            cause = self._failures.of_socket(error)
        finally:
            self.connection.end(cause)

    async def _connect(self, settings: ClientSettings) -> WSTransport:
        target, access = self.connection.target, settings.access
        named = urlsplit(target.name)
        tls: dict[str, Any] = {}
        if named.scheme == "wss":
            # Loading the public authorities takes many milliseconds.
            tls["ssl_context"] = await asyncio.to_thread(access.ssl_context)
            tls["server_hostname"] = (access.tls and access.tls.server_name) or named.hostname
            # Its own TLS does not say why a certificate was refused.
            tls["use_aiofastnet"] = False
        socket, _ = await ws_connect(
            lambda: self,
            target.address,
            extra_headers=[("Host", named.netloc), *access.metadata()],
            max_frame_size=_MAX_FRAME_BYTES,
            # The token would follow a redirect to any host.
            max_redirects=0,
            # The heartbeat ends a connection that stays silent.
            websocket_handshake_timeout=None,
            **tls,
        )
        if self._socket is None:
            raise self._failures.hung_up(encrypted=bool(tls))
        return socket

    def _wake(self) -> None:
        if len(self.connection.agents) > 1:
            # After the tasks that are ready now have run, so that their steps merge.
            self._loop.call_soon(self._flush)
        else:
            self._flush()

    def _flush(self) -> None:
        while self._socket is not None and (message := self.connection.next_message()) is not None:
            self._socket.send_reuse_external_bytearray(_BINARY, bytearray().join([_HEADER_ROOM, *message]), 14)
