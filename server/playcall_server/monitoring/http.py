"""Plain HTTP for Prometheus and for probes, which cannot speak gRPC over TLS."""

import asyncio
import socket
import threading
from collections.abc import Callable
from dataclasses import replace
from http import HTTPStatus
from socketserver import ThreadingTCPServer
from typing import Any

from prometheus_client import MetricsHandler

from playcall.errors import BadInput
from playcall_server.transport.address import Address

_STUCK_SECONDS = 10


class MonitoringServer(ThreadingTCPServer):
    """Binds at once, and answers /metrics, /healthz and /readyz from `start` on."""

    allow_reuse_address = True
    daemon_threads = True

    def __init__(self, address: Address, is_ready: Callable[[], bool]) -> None:
        self.probes = {"/healthz": self._is_alive, "/readyz": is_ready}
        self._loop = asyncio.get_running_loop()
        try:
            self.address_family = socket.getaddrinfo(address.bare_host, address.port, type=socket.SOCK_STREAM)[0][0]
            super().__init__((address.bare_host, address.port), _Handler)
        except OSError as error:
            raise BadInput(f"cannot serve metrics on {address}: {error.strerror}; change --metrics-listen") from None
        self.address = replace(address, port=self.server_address[1])

    def start(self) -> None:
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A prober that hangs up early is not worth a traceback."""

    def _is_alive(self) -> bool:
        # This thread would go on answering with the event loop stuck.
        answered = threading.Event()
        self._loop.call_soon_threadsafe(answered.set)
        return answered.wait(_STUCK_SECONDS)


class _Handler(MetricsHandler):
    server: MonitoringServer
    timeout = 30

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if path == "/metrics":
            super().do_GET()
            return
        status = HTTPStatus.NOT_FOUND
        if probe := self.server.probes.get(path):
            status = HTTPStatus.OK if probe() else HTTPStatus.SERVICE_UNAVAILABLE
        self.send_response(status)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(f"{status.phrase}\n".encode())
