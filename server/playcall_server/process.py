"""The life of a server: listen, serve, and stop on a signal."""

import asyncio
import logging
import signal
from dataclasses import dataclass, replace
from typing import Self

import grpc
import prometheus_client
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from playcall.errors import BadInput
from playcall.v1 import policy_service_pb2, policy_service_pb2_grpc
from playcall_server.core.policy import Policy
from playcall_server.edge.calls import MAX_MESSAGE_BYTES, Calls
from playcall_server.edge.servicer import Servicer

_SERVICE = policy_service_pb2.DESCRIPTOR.services_by_name["PolicyService"].full_name
_STOP_SECONDS = 1.0
_GRPC_OPTIONS = (
    # By default a second server could share the port, and would silently take half of the games.
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # Pings find the clients that vanished, whose streams would hold their games for ever.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    # By default a client that pings to notice a hung server is disconnected for it.
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_ping_strikes", 0),
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def parse(cls, flag: str, text: str) -> Self:
        host, _, port = text.rpartition(":")
        if not (host and port.isdecimal() and int(port) < 2**16):
            raise BadInput(f'{flag} takes HOST:PORT, such as 127.0.0.1:50051, not "{text}"')
        return cls(host, int(port))

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


async def serve(
    policies: list[Policy], *, listen: Address, metrics_listen: Address, max_games: int, idle_timeout: float
) -> None:
    """Returns after SIGTERM or SIGINT."""
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))

    calls = Calls(policies, max_games)
    server = grpc.aio.server(options=_GRPC_OPTIONS)
    policy_service_pb2_grpc.add_PolicyServiceServicer_to_server(Servicer(calls), server)  # type: ignore[arg-type]
    health_servicer = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(health_servicer, server)
    reflection.enable_server_reflection((_SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME), server)
    await health_servicer.set(_SERVICE, health_pb2.HealthCheckResponse.SERVING)

    listen = _bind(server, listen)
    metrics_listen = _serve_metrics(metrics_listen)
    await server.start()
    for policy in policies:
        log.info("serving %s@%d on %s", policy.name, policy.current.number, policy.current.model.device)
    log.info("listening on %s, with metrics at http://%s/metrics", listen, metrics_listen)

    expiry = asyncio.create_task(_expire_games(calls, idle_timeout))
    await stopping.wait()
    log.info("stopping")
    expiry.cancel()
    # Only readiness goes down: the unnamed service stands for liveness.
    await health_servicer.set(_SERVICE, health_pb2.HealthCheckResponse.NOT_SERVING)
    await server.stop(_STOP_SECONDS)


def _bind(server: grpc.aio.Server, address: Address) -> Address:
    try:
        return replace(address, port=server.add_insecure_port(str(address)))
    except RuntimeError:
        raise BadInput(
            f"cannot listen on {address}: it is in use, or not an address of this machine; change --listen"
        ) from None


def _serve_metrics(address: Address) -> Address:
    try:
        server, _ = prometheus_client.start_http_server(address.port, address.host.strip("[]"))
    except OSError as error:
        raise BadInput(f"cannot serve metrics on {address}: {error.strerror}; change --metrics-listen") from None
    return replace(address, port=server.server_port)


async def _expire_games(calls: Calls, idle_timeout: float) -> None:
    while True:
        await asyncio.sleep(max(idle_timeout / 10, 0.01))
        calls.expire(idle_timeout)
