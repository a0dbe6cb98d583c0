"""The ports through which games reach an engine. The server and `trainer train --listen` both use these."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Self

from playcall.errors import BadInput
from playcall_server.engine.engine import Engine
from playcall_server.transport.address import Address
from playcall_server.transport.buffers import BufferBudget
from playcall_server.transport.connections import fit_connections
from playcall_server.transport.grpc_server import GrpcServer
from playcall_server.transport.security import Security

# Time for the last replies to be written.
_STOP_SECONDS = 1.0


@dataclass(frozen=True)
class ListenSettings:
    grpc: Address
    websocket: Address | None = None
    security: Security = field(default_factory=Security)

    def __post_init__(self) -> None:
        self.security.check("--listen", self.grpc)
        if self.websocket:
            self.security.check("--websocket-listen", self.websocket)

    @classmethod
    def parse(cls, listen: str, websocket_listen: str | None, security: Security) -> Self:
        if security.origins and not websocket_listen:
            raise BadInput("--allow-origin needs --websocket-listen")
        grpc = Address.parse("--listen", listen)
        return cls(grpc, Address.parse("--websocket-listen", websocket_listen) if websocket_listen else None, security)


class Listeners:
    def __init__(self, engine: Engine, settings: ListenSettings) -> None:
        """Takes the gRPC port, which answers only after `start`."""
        self._engine, self._settings = engine, settings
        self._budget = BufferBudget(engine.limits.buffer_bytes)
        self._connections = fit_connections(engine.limits.connections, ports=2 if settings.websocket else 1)
        self._grpc = GrpcServer(engine, settings.security, self._budget, self._connections)
        self._stops: list[Callable[[float], Awaitable[None]]] = [self._grpc.stop]
        self.address = self._grpc.bind(settings.grpc)
        self.websocket_url = ""
        self.warnings = settings.security.warnings(self.address)
        if self._connections < engine.limits.connections:
            self.warnings.append(
                f"the limit on open files allows only {self._connections} connections to each port; "
                f"raise it with `ulimit -n`, or lower --max-connections from {engine.limits.connections}"
            )

    async def start(self, *, ready: bool = True) -> None:
        security = self._settings.security
        if address := self._settings.websocket:
            # Imported only here, since it adds to the memory of an idle server.
            from playcall_server.transport.websocket import WebSocketServer

            websocket = WebSocketServer(self._engine, security, self._budget, self._connections)
            self.websocket_url = await websocket.start(address)
            self._stops.append(websocket.stop)
            self.warnings += security.warnings(address)
        await self.report_ready(ready)
        await self._grpc.start()

    async def report_ready(self, ready: bool) -> None:
        await self._grpc.report_ready(ready)

    async def drain(self) -> None:
        """Refuses new games, and tells the open ones to leave."""
        self._engine.drain()
        await self.report_ready(False)

    async def stop(self) -> None:
        await asyncio.gather(*(stop(_STOP_SECONDS) for stop in self._stops))
