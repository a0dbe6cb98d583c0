"""The life of a server: load, listen, serve, drain and stop."""

import asyncio
import logging
import os
import signal
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from playcall.errors import BadInput
from playcall_server.address import Address
from playcall_server.edge.access import Access
from playcall_server.edge.calls import Calls
from playcall_server.edge.servicer import SERVICE, policy_service
from playcall_server.limits import Limits
from playcall_server.monitoring import Monitor
from playcall_server.repository.watcher import Repository

# Time for the last replies to be written.
_STOP_SECONDS = 1.0
_DRAIN_POLL_SECONDS = 0.02
GRPC_OPTIONS = {
    # By default a second server could share the port, and would silently take half of the games.
    "grpc.so_reuseport": 0,
    # Nothing reads these counts, which are kept at every message.
    "grpc.enable_channelz": 0,
    # Pings find the clients that vanished, whose streams would hold their games for ever.
    "grpc.keepalive_time_ms": 30_000,
    "grpc.keepalive_timeout_ms": 20_000,
    "grpc.http2.ping_timeout_ms": 20_000,
    "grpc.http2.max_pings_without_data": 0,
    # By default a client that pings to notice a hung server is disconnected for it.
    "grpc.keepalive_permit_without_calls": 1,
    "grpc.http2.max_ping_strikes": 0,
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Settings:
    listen: Address
    metrics_listen: Address
    access: Access
    limits: Limits
    idle_timeout: float
    watch_interval: float
    grace_period: float


async def serve(repository: Repository, settings: Settings) -> None:
    """Returns after SIGTERM, once the games have left, or after SIGINT."""
    _stop_preempting()
    await repository.load()
    signals = _catch_signals()
    calls = Calls(repository, settings.limits)
    options = GRPC_OPTIONS | {"grpc.max_receive_message_length": settings.limits.transport_bytes}
    server = grpc.aio.server(
        handlers=[policy_service(calls)], interceptors=settings.access.guards, options=list(options.items())
    )
    health_servicer = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(health_servicer, server)
    reflection.enable_server_reflection((SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME), server)
    await health_servicer.set(SERVICE, health_pb2.HealthCheckResponse.SERVING)

    listen = _bind(server, settings.listen, settings.access.credentials)
    monitor = Monitor(settings.metrics_listen, is_ready=lambda: not calls.draining)
    await server.start()
    repository.report()
    for warning in settings.access.warnings(listen):
        log.warning("%s", warning)
    log.info("listening on %s, with metrics at http://%s/metrics", listen, monitor.address)
    monitor.start()

    async def expire_games() -> None:
        calls.expire(settings.idle_timeout)

    async def end_revoked_streams() -> None:
        for guard in settings.access.guards:
            guard.end_revoked_streams()

    upkeep = [
        asyncio.create_task(_every(settings.watch_interval, end_revoked_streams)),
        asyncio.create_task(_every(max(settings.idle_timeout / 10, 0.01), expire_games)),
        asyncio.create_task(_every(settings.watch_interval, lambda: repository.refresh(settings.idle_timeout))),
    ]
    first_signal = await signals.get()
    # Only readiness goes down: the unnamed service stands for liveness.
    await health_servicer.set(SERVICE, health_pb2.HealthCheckResponse.NOT_SERVING)
    calls.drain()
    if first_signal == signal.SIGTERM:
        await _wait_for_games_to_leave(calls, settings.grace_period, signals)
    log.info("stopping")
    for task in upkeep:
        task.cancel()
    await server.stop(_STOP_SECONDS)


def _stop_preempting() -> None:
    """On busy cores, gRPC's threads would otherwise interrupt the event loop several times for each message.

    Threads that start later inherit this.
    """
    if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _catch_signals() -> asyncio.Queue[int]:
    loop, signals = asyncio.get_running_loop(), asyncio.Queue[int]()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(
            number, lambda caught, _: loop.is_closed() or loop.call_soon_threadsafe(signals.put_nowait, caught)
        )
    return signals


def _bind(server: grpc.aio.Server, address: Address, credentials: grpc.ServerCredentials | None) -> Address:
    try:
        if credentials:
            return replace(address, port=server.add_secure_port(str(address), credentials))
        return replace(address, port=server.add_insecure_port(str(address)))
    except RuntimeError:
        raise BadInput(
            f"cannot listen on {address}: it is in use, or not an address of this machine; change --listen"
        ) from None


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        await asyncio.sleep(seconds)
        try:
            await chore()
        except Exception:
            log.exception("upkeep failed, and will be tried again")


async def _wait_for_games_to_leave(calls: Calls, grace_period: float, signals: asyncio.Queue[int]) -> None:
    """A second signal ends the wait."""
    log.info("draining: waiting up to %g s for %d games to leave", grace_period, calls.open_games)
    deadline = time.monotonic() + grace_period
    while calls.open_games and signals.empty() and time.monotonic() < deadline:
        await asyncio.sleep(_DRAIN_POLL_SECONDS)
    if calls.open_games:
        log.warning("%d games did not leave in time", calls.open_games)
