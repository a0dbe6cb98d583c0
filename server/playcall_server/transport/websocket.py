"""The Play stream over WebSocket, on picows. One connection is one stream."""

import asyncio
import base64
import logging
from contextlib import ExitStack, suppress
from dataclasses import replace
from http import HTTPStatus
from typing import cast

import picows
from picows import WSCloseCode, WSFrame, WSMsgType, WSTransport, WSUpgradeResponse, WSUpgradeResponseWithListener

from playcall.errors import AccessDenied, BadInput, OverLimit, PlaycallError
from playcall_server.engine.engine import Engine
from playcall_server.transport.address import Address
from playcall_server.transport.security import Security
from playcall_server.transport.stream import PlayStream
from playcall_server.transport.tokens import Tokens, refusal

SUBPROTOCOL = "playcall.v1"
TOKEN_SUBPROTOCOL = "playcall.token."
# An application's own code, which picows takes although its enum has no such member.
TOKEN_REFUSED = cast(WSCloseCode, 4401)
HANDSHAKE_SECONDS = 10.0
# Pings find the clients that vanished or stopped reading, whose streams would hold their games for ever.
PING_SECONDS = 30.0
PONG_SECONDS = 20.0
# Time for a close frame to be read. Hanging up at once could reset the connection ahead of it.
_CLOSE_SECONDS = 1.0
_UPGRADE = {"Connection": "upgrade", "Upgrade": "websocket"}

# picows logs each connection and each client's mistake, and the client is told of those.
_picows_log = logging.getLogger("picows.playcall")
_picows_log.setLevel(logging.CRITICAL)


class WebSocketServer:
    _server: asyncio.Server

    def __init__(self, engine: Engine, security: Security) -> None:
        self._engine = engine
        self._security = security
        self._connections: set[_WebSocketConnection] = set()

    async def start(self, address: Address) -> str:
        """Gives the URL that it listens at."""
        tls = self._security.tls
        try:
            self._server = await picows.ws_create_server(
                self._handshake,
                address.bare_host,
                address.port,
                ssl=tls.current().context if tls else None,
                ssl_handshake_timeout=HANDSHAKE_SECONDS if tls else None,
                backlog=1024,
                websocket_handshake_timeout=HANDSHAKE_SECONDS,
                enable_auto_ping=True,
                auto_ping_idle_timeout=PING_SECONDS,
                auto_ping_reply_timeout=PONG_SECONDS,
                enable_auto_pong=False,
                max_frame_size=self._engine.limits.transport_bytes,
                logger_name=_picows_log,
                # Its own TLS does not call the callback that renews certificates.
                use_aiofastnet=not tls,
            )
        except OSError:
            raise address.unusable("--websocket-listen") from None
        return f"{'wss' if tls else 'ws'}://{replace(address, port=self._server.sockets[0].getsockname()[1])}"

    async def stop(self, grace_seconds: float) -> None:
        self._server.close()
        closing = [asyncio.create_task(connection.say_goodbye()) for connection in self._connections]
        if closing:
            await asyncio.wait(closing, timeout=grace_seconds)

    def _handshake(self, request: picows.WSUpgradeRequest) -> WSUpgradeResponseWithListener:
        headers, tokens = request.headers, self._security.tokens
        # picows gives a connection's address only once the handshake has succeeded.
        peer = f"a WebSocket handshake by {headers.get('User-Agent', 'an unnamed client')}"
        # Any web page can reach a loopback port, and only this header tells it from a game.
        if (origin := headers.get("Origin")) is not None and not self._security.allows_origin(origin):
            error = AccessDenied(f"the origin {origin} is not allowed; pass --allow-origin {origin}")
            self._engine.report_refusal(error, peer)
            return _refuse(HTTPStatus.FORBIDDEN, str(error))
        asked = {name: [item.lower() for item in _items(request, name)] for name in _UPGRADE}
        if any(value not in asked[name] for name, value in _UPGRADE.items()):
            return _refuse(HTTPStatus.UPGRADE_REQUIRED, "this is a Playcall server; connect with WebSocket")
        # picows checks these next, and would refuse a list, such as Firefox's "keep-alive, Upgrade".
        headers.update(_UPGRADE)
        offered = _items(request, "Sec-WebSocket-Protocol")
        authorization = _token_among(offered) or headers.get("Authorization", "")
        accepted = tokens is None or tokens.accepts(authorization)
        # A page cannot see the status of a handshake, so it is told in a close frame instead.
        if not accepted and origin is None:
            self._engine.report_refusal(refusal(), peer)
            return _refuse(HTTPStatus.UNAUTHORIZED, str(refusal()))
        chosen = {"Sec-WebSocket-Protocol": SUBPROTOCOL} if SUBPROTOCOL in offered else None
        connection = _WebSocketConnection(self._engine, self._connections, tokens, authorization, accepted)
        return WSUpgradeResponseWithListener(WSUpgradeResponse.create_101_response(chosen), connection)


class _WebSocketConnection(picows.WSListener):
    _transport: WSTransport
    _peer: str

    def __init__(
        self,
        engine: Engine,
        connections: set["_WebSocketConnection"],
        tokens: Tokens | None,
        authorization: str,
        accepted: bool,
    ) -> None:
        super().__init__()
        self._engine = engine
        self._connections = connections
        self._tokens, self._authorization, self._accepted = tokens, authorization, accepted
        self._stream: PlayStream | None = None
        self._cleanup = ExitStack()
        self._fragments: bytearray | None = None
        self._is_text = False
        self._open = self._writable = self._reading = True

    def on_ws_connected(self, transport: WSTransport) -> None:
        self._transport = transport
        host, port = (transport.underlying_transport.get_extra_info("peername") or ("unknown", 0))[:2]
        self._peer = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        self._connections.add(self)
        self._cleanup.callback(self._connections.remove, self)
        if not self._accepted:
            self._refuse_token()
        elif self._tokens:
            self._cleanup.enter_context(self._tokens.watch(self._authorization, self._refuse_token))

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        kind = frame.msg_type
        if kind == WSMsgType.CLOSE:
            self._close(frame.get_close_code() or WSCloseCode.OK, "")
            transport.disconnect()
        elif not self._open:
            return
        elif frame.rsv1 or frame.rsv2 or frame.rsv3:
            self._refuse(
                WSCloseCode.PROTOCOL_ERROR, BadInput("a reserved bit is set, but there is no compression or extension")
            )
        elif kind == WSMsgType.PING:
            # Pongs too would pile up for a client that never reads.
            if self._writable:
                transport.send_pong(frame.get_payload_as_bytes())
        elif kind != WSMsgType.PONG and (message := self._assemble(kind, frame)) is not None:
            self._receive(message)

    def on_ws_disconnected(self, transport: WSTransport) -> None:
        self._open = False
        self._cleanup.close()

    def pause_writing(self) -> None:
        self._writable = False

    def resume_writing(self) -> None:
        self._writable = True
        self._send_responses()

    async def say_goodbye(self) -> None:
        self._close(WSCloseCode.GOING_AWAY, "the server is stopping")
        await self._transport.wait_disconnected()

    def _assemble(self, kind: WSMsgType, frame: WSFrame) -> memoryview | None:
        """The whole message, once its last frame has come. It is valid until the next frame."""
        if (kind == WSMsgType.CONTINUATION) != (self._fragments is not None):
            self._refuse(WSCloseCode.PROTOCOL_ERROR, BadInput("the frames of a fragmented message are out of order"))
            return None
        if self._fragments is None:
            self._is_text = kind == WSMsgType.TEXT
            if frame.fin:
                return frame.get_payload_as_memoryview()
            self._fragments = bytearray()
        if len(self._fragments) + frame.payload_size > (most := self._engine.limits.transport_bytes):
            self._refuse(
                WSCloseCode.MESSAGE_TOO_BIG, OverLimit(f"the message has over {most} bytes; see --max-message-bytes")
            )
            return None
        self._fragments += frame.get_payload_as_memoryview()
        if not frame.fin:
            return None
        message, self._fragments = memoryview(self._fragments), None
        return message

    def _receive(self, message: memoryview) -> None:
        if self._stream is None:
            # Only now is it known whether to announce a drain in binary or in JSON.
            self._stream = PlayStream(self._engine, self._peer, self._send_responses, as_json=self._is_text)
            self._cleanup.callback(self._stream.close)
            self._send_responses()
        self._stream.receive(message, as_json=self._is_text)
        if self._reading and self._stream.congested:
            self._reading = False
            self._transport.underlying_transport.pause_reading()

    def _send_responses(self) -> None:
        if (stream := self._stream) is None:
            return
        while stream.responses and self._writable and self._open:
            response = stream.next_response()
            if isinstance(response, str):
                self._transport.send(WSMsgType.TEXT, response.encode())
            else:
                self._transport.send(WSMsgType.BINARY, response)
        if not self._reading and self._open and not stream.congested:
            self._reading = True
            self._transport.underlying_transport.resume_reading()

    def _refuse_token(self) -> None:
        self._refuse(TOKEN_REFUSED, AccessDenied("this server needs a valid token"))

    def _refuse(self, code: WSCloseCode, error: PlaycallError) -> None:
        self._engine.report_refusal(error, self._peer)
        self._close(code, str(error))

    def _close(self, code: WSCloseCode, reason: str) -> None:
        if self._open:
            self._open, self._fragments = False, None
            self._transport.send_close(code, reason.encode())
            asyncio.get_running_loop().call_later(_CLOSE_SECONDS, self._transport.disconnect, False)


def _items(request: picows.WSUpgradeRequest, header: str) -> list[str]:
    """A header's list may be separated by commas, or spread over several lines."""
    return [item.strip() for line in request.headers.getall(header, []) for item in line.split(",")]


def _token_among(subprotocols: list[str]) -> str | None:
    """As an authorization header. A browser can set no header, and a subprotocol takes only some characters."""
    for name in subprotocols:
        if name.startswith(TOKEN_SUBPROTOCOL):
            with suppress(ValueError):
                return "Bearer " + base64.urlsafe_b64decode(name.removeprefix(TOKEN_SUBPROTOCOL) + "==").decode()
    return None


def _refuse(status: HTTPStatus, reason: str) -> WSUpgradeResponseWithListener:
    # A page may fetch the same address to learn why its WebSocket was refused.
    headers = {"Access-Control-Allow-Origin": "*", "X-Content-Type-Options": "nosniff"}
    if status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Bearer"
    response = WSUpgradeResponse.create_error_response(status, f"{reason}\n".encode(), headers)
    return WSUpgradeResponseWithListener(response, None)
