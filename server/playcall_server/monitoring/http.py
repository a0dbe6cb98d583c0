"""Plain HTTP for Prometheus, for people, and for probes, which cannot speak gRPC over TLS."""

import asyncio
import io
import logging
import re
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl

from prometheus_client import MetricsHandler

from playcall.client.addresses import is_loopback_host
from playcall.errors import BadInput
from playcall_server.transport.address import Address
from playcall_server.transport.security import Security

_STUCK_SECONDS = 10
_MAX_CONNECTIONS = 64
_MAX_REQUEST_BYTES = 2**16
_FOREIGN_HOST = b"This port is on loopback, and answers only under the name localhost or a loopback address.\n"
_PRIVATE_PAGE = (
    b"The status page names callers and files. Open it as localhost, through a forwarded port if need be, "
    b'or send a token from --token-file as "Authorization: Bearer TOKEN". '
    b"A server with --allow-anonymous and no token or client certificate shows it to anyone.\n"
)

log = logging.getLogger(__name__)


class MonitoringServer(ThreadingTCPServer):
    """Binds at once, and answers /, /metrics, /healthz and /readyz from `start` on."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 2 * _MAX_CONNECTIONS

    def __init__(
        self,
        address: Address,
        security: Security,
        why_not_ready: Callable[[], str],
        status_page: Callable[[str | None], bytes],
    ) -> None:
        self.probes = {"/healthz": self._why_not_alive, "/readyz": why_not_ready}
        self.status_page = status_page
        self.security = security
        self._loop = asyncio.get_running_loop()
        self._connections: dict[socket.socket, None] = {}
        self._room = threading.Condition()
        try:
            self.address_family = socket.getaddrinfo(address.bare_host, address.port, type=socket.SOCK_STREAM)[0][0]
            super().__init__((address.bare_host, address.port), _Handler)
        except OSError as error:
            raise BadInput(f"cannot serve metrics on {address}: {error.strerror}; change --metrics-listen") from None
        self.address = replace(address, port=self.server_address[1])
        self.on_loopback = is_loopback_host(str(self.server_address[0]))

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def process_request(self, request: Any, client_address: Any) -> None:
        """At the limit, the oldest connection makes way, so that idle ones cannot keep a probe out."""
        with self._room:
            if len(self._connections) >= _MAX_CONNECTIONS:
                with suppress(OSError):
                    next(iter(self._connections)).shutdown(socket.SHUT_RDWR)
            self._room.wait_for(lambda: len(self._connections) < _MAX_CONNECTIONS)
            self._connections[request] = None
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        with self._room:
            super().shutdown_request(request)
            self._connections.pop(request, None)
            self._room.notify()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A prober that hangs up early is not worth a traceback."""
        if not isinstance(sys.exception(), OSError):
            log.exception("a request to the metrics port failed")

    def _why_not_alive(self) -> str:
        # This thread would go on answering with the event loop stuck.
        answered = threading.Event()
        self._loop.call_soon_threadsafe(answered.set)
        return "" if answered.wait(_STUCK_SECONDS) else "the event loop is stuck"


class _Handler(MetricsHandler):
    server: MonitoringServer
    timeout = 30

    def handle(self) -> None:
        """Reads the request's head first, of which the base class would keep megabytes."""
        head = bytearray()
        while line := self.rfile.readline(_MAX_REQUEST_BYTES - len(head)):
            head += line
            if not line.strip():
                break
        if len(head) == _MAX_REQUEST_BYTES:
            self.wfile.write(b"HTTP/1.0 431 Request Header Fields Too Large\r\n\r\n")
            return
        self.rfile.close()
        self.rfile = io.BytesIO(head)
        super().handle()

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if self.server.on_loopback and not self._is_local():
            self._send(HTTPStatus.FORBIDDEN, _FOREIGN_HOST)
        elif path == "/metrics":
            super().do_GET()
        elif path == "/" and not (self._is_local() or self._may_play()):
            self._send(HTTPStatus.FORBIDDEN, _PRIVATE_PAGE)
        elif path == "/":
            page = self.server.status_page(dict(parse_qsl(query)).get("policy"))
            self._send(HTTPStatus.OK, page, "text/html; charset=utf-8")
        elif not (probe := self.server.probes.get(path)):
            self._send(HTTPStatus.NOT_FOUND, b"Not Found\n")
        elif fault := probe():
            self._send(HTTPStatus.SERVICE_UNAVAILABLE, f"{fault}\n".encode())
        else:
            self._send(HTTPStatus.OK, b"OK\n")

    def do_HEAD(self) -> None:
        self.do_GET()

    def end_headers(self) -> None:
        super().end_headers()
        if self.command == "HEAD":
            self.wfile = io.BytesIO()

    def _is_local(self) -> bool:
        """Any web page can point its own name at loopback and read the reply, but its requests then carry that name."""
        host = re.sub(r":\d*$", "", self.headers.get("Host", "localhost").strip()).strip("[]")
        return is_loopback_host(self.client_address[0]) and is_loopback_host(host)

    def _may_play(self) -> bool:
        security, authorization = self.server.security, self.headers.get("Authorization", "")
        return security.admits_anyone or bool(security.tokens and security.tokens.accepts(authorization))

    def _send(self, status: HTTPStatus, body: bytes, content_type: str = "text/plain") -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)
