"""The WebSocket port, on picows: listening, TLS and the handshake."""

import asyncio
import base64
import logging
import socket
import ssl
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from typing import Any

import picows
from picows import WSUpgradeResponse, WSUpgradeResponseWithListener

from playcall.errors import AccessDenied, OverLimit
from playcall_server.engine.engine import Engine
from playcall_server.transport.address import Address
from playcall_server.transport.buffers import BufferBudget
from playcall_server.transport.connections import ConnectionLimit, LimitedSocket
from playcall_server.transport.security import Security
from playcall_server.transport.tokens import refusal
from playcall_server.transport.websocket_connection import WebSocketConnection, name_peer

SUBPROTOCOL = "playcall.v1"
TOKEN_SUBPROTOCOL = "playcall.token."
HANDSHAKE_SECONDS = 10.0
# Pings find the clients that vanished or stopped reading, whose streams would hold their games for ever.
PING_SECONDS = 30.0
PONG_SECONDS = 20.0
_LISTEN_BACKLOG = 1024
_UPGRADE = {"Connection": "upgrade", "Upgrade": "websocket"}

# picows logs each connection and each client's mistake, and the client is told of those.
_picows_log = logging.getLogger("picows.playcall")
_picows_log.setLevel(logging.CRITICAL)


class WebSocketServer:
    def __init__(self, engine: Engine, security: Security, budget: BufferBudget, connections: int) -> None:
        self._engine = engine
        self._security = security
        self._budget = budget
        self._limit = ConnectionLimit(connections, self._refuse_connection)
        self._connections: set[WebSocketConnection] = set()
        self._listeners: list[socket.socket] = []
        self._servers: list[asyncio.Server] = []
        self._context: ssl.SSLContext | None = None
        self._renewal: asyncio.Task[None] | None = None

    async def start(self, address: Address) -> str:
        """Gives the URL that it listens at."""
        try:
            found = socket.getaddrinfo(address.bare_host, address.port, type=socket.SOCK_STREAM)
            for family, _, _, _, where in dict.fromkeys(found):
                if self._listeners:
                    # A name such as localhost may also stand for an IPv6 address, on a machine that has no IPv6.
                    with suppress(OSError):
                        self._listeners.append(socket.create_server((where[0], address.port), family=family))
                else:
                    self._listeners.append(socket.create_server(where, family=family))
                    address = replace(address, port=self._listeners[0].getsockname()[1])
        except OSError:
            raise address.unusable("--websocket-listen") from None
        asyncio.get_running_loop().set_exception_handler(_log_unless_network_error)
        await self._serve()
        return f"{'wss' if self._context else 'ws'}://{address}"

    async def _serve(self) -> None:
        """Accepts from now on with the current TLS files. Connections that are open stay so."""
        for server in self._servers:
            server.close()
        tls = self._security.tls
        self._context = tls.current().context if tls else None
        self._servers = [
            await picows.ws_create_server(
                self._handshake,
                sock=LimitedSocket(listener, self._limit, self._has_current_certificates),
                ssl=self._context,
                ssl_handshake_timeout=HANDSHAKE_SECONDS if tls else None,
                backlog=_LISTEN_BACKLOG,
                websocket_handshake_timeout=HANDSHAKE_SECONDS,
                enable_auto_ping=True,
                auto_ping_idle_timeout=PING_SECONDS,
                auto_ping_reply_timeout=PONG_SECONDS,
                enable_auto_pong=False,
                max_frame_size=self._engine.limits.transport_bytes,
                logger_name=_picows_log,
                # uvloop's own server would not call the socket's `accept`.
                use_aiofastnet=True,
            )
            for listener in self._listeners
        ]

    def _has_current_certificates(self) -> bool:
        """If not, new connections wait in the backlog until it has."""
        if self._renewal and not self._renewal.done():
            return False
        if (tls := self._security.tls) and tls.current().context is not self._context:
            self._renewal = asyncio.create_task(self._serve())
            return False
        return True

    def _refuse_connection(self, connection: socket.socket, address: Any) -> None:
        most = self._limit.open
        error = OverLimit(f"{most} connections are open already; raise --max-connections, and `ulimit -n` if need be")
        self._engine.report_refusal(error, name_peer(address))
        if not self._context:
            head = f"HTTP/1.1 503 Service Unavailable\r\nContent-Length: {len(str(error))}\r\nConnection: close"
            connection.send(f"{head}\r\n\r\n{error}".encode())

    async def stop(self, grace_seconds: float) -> None:
        if self._renewal:
            await self._renewal
        for server in self._servers:
            server.close()
        for listener in self._listeners:
            listener.close()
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
        connection = WebSocketConnection(self._engine, self._budget, self._connections, tokens, authorization, accepted)
        return WSUpgradeResponseWithListener(WSUpgradeResponse.create_101_response(chosen), connection)


def _log_unless_network_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """aiofastnet reports each failed TLS handshake, with an error or just its class, so anyone could flood the log."""
    error = context.get("exception")
    if not ("transport" in context and issubclass(error if isinstance(error, type) else type(error), OSError)):
        loop.default_exception_handler(context)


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
