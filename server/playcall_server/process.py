"""The life of a server: load, listen, serve, drain and stop."""

import asyncio
import ctypes
import gc
import logging
import os
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from prometheus_client import REGISTRY

from playcall_server.engine.admission import Limits
from playcall_server.engine.engine import Engine
from playcall_server.engine.runtime import Device, ModelLimits
from playcall_server.monitoring.http import MonitoringServer
from playcall_server.monitoring.metrics import ServerMetrics
from playcall_server.monitoring.rates import SAMPLE_SECONDS, RecentRates
from playcall_server.monitoring.refusals import WINDOW_SECONDS, RefusalLog
from playcall_server.periodic import every
from playcall_server.recording.recorder import Recorder
from playcall_server.repository.watcher import Repository
from playcall_server.transport.address import Address
from playcall_server.transport.listeners import Listeners, ListenSettings

_DRAIN_POLL_SECONDS = 0.02

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ServerSettings:
    policies: Sequence[str]
    device: Device
    listen: ListenSettings
    metrics_listen: Address
    limits: Limits
    max_policy_bytes: int
    model_limits: ModelLimits
    idle_timeout: float
    watch_interval: float
    grace_period: float


async def serve(settings: ServerSettings, recorder: Recorder | None) -> None:
    """Returns after SIGTERM, once the games have left, or after SIGINT."""
    _stop_preempting()
    loop = asyncio.get_running_loop()
    engine, security = Engine(settings.limits, loop), settings.listen.security
    repository = Repository(
        engine, settings.policies, settings.device, recorder, settings.max_policy_bytes, settings.model_limits
    )
    await repository.load()
    signals = _catch_signals()

    listeners = Listeners(engine, settings.listen)
    rates, refusals = RecentRates(engine), RefusalLog()
    engine.on_refusal = refusals.add

    def why_not_ready() -> str:
        return "draining" if engine.draining else "" if repository.has_served else "no policy yet"

    async def refresh() -> None:
        await repository.refresh(settings.idle_timeout)
        await listeners.report_ready(not why_not_ready())

    def status_page(policy: str | None) -> bytes:
        # Imported only here, since it adds to the memory of an idle server.
        from playcall_server.monitoring.status import StatusPage

        return StatusPage(engine, loop, repository, rates, refusals, str(listeners.address)).render(policy)

    monitoring = MonitoringServer(settings.metrics_listen, security, why_not_ready, status_page)
    await listeners.start(ready=repository.has_served)
    repository.report()
    if not repository.has_served:
        sources = ", ".join(map(str, repository.sources))
        log.warning("no policy yet: waiting for NAME.onnx or NAME/VERSION.onnx in %s", sources)
    for warning in listeners.warnings:
        log.warning("%s", warning)
    websocket = listeners.websocket_url and f"WebSocket at {listeners.websocket_url}, "
    log.info("the status page is at http://%s/", monitoring.address)
    log.info("listening on %s, with %smetrics at http://%s/metrics", listeners.address, websocket, monitoring.address)
    REGISTRY.register(ServerMetrics(engine, repository, recorder))
    monitoring.start()
    # What has been imported and loaded stays for good, and a full collection that visits it pauses every game.
    gc.freeze()
    _trim_heap()

    upkeep = [
        every(max(settings.idle_timeout / 10, 0.01), lambda: engine.expire(settings.idle_timeout)),
        every(settings.watch_interval, refresh),
        every(SAMPLE_SECONDS, rates.sample),
        every(WINDOW_SECONDS, refusals.end_window),
    ]
    if security.tokens:
        upkeep.append(every(settings.watch_interval, security.tokens.end_revoked_streams))
    first_signal = await signals.get()
    await listeners.drain()
    if first_signal == signal.SIGTERM:
        await _wait_for_games_to_leave(engine, settings.grace_period, signals)
    refusals.end_window()
    log.info("stopping")
    for task in upkeep:
        task.cancel()
    await listeners.stop()


def _stop_preempting() -> None:
    """On busy cores, gRPC's threads would otherwise interrupt the event loop several times for each message.

    Threads that start later inherit this.
    """
    if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _trim_heap() -> None:
    """Loading models leaves megabytes free in glibc's heap, which it would keep. Other C libraries lack the call."""
    with suppress(OSError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)


def _catch_signals() -> asyncio.Queue[int]:
    loop, signals = asyncio.get_running_loop(), asyncio.Queue[int]()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(
            number, lambda caught, _: loop.is_closed() or loop.call_soon_threadsafe(signals.put_nowait, caught)
        )
    return signals


async def _wait_for_games_to_leave(engine: Engine, grace_period: float, signals: asyncio.Queue[int]) -> None:
    """A second signal ends the wait."""
    log.info("draining: waiting up to %g s for %d games to leave", grace_period, engine.open_games)
    deadline = time.monotonic() + grace_period
    while engine.open_games and signals.empty() and time.monotonic() < deadline:
        await asyncio.sleep(_DRAIN_POLL_SECONDS)
    if engine.open_games:
        log.warning("%d games did not leave in time", engine.open_games)
