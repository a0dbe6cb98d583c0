"""The server's engine and ports, on a thread of the trainer's, so that games are answered during an update."""

import asyncio
import math
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field

from playcall.errors import PlaycallError, UnknownPolicy
from playcall_server.engine.admission import Limits
from playcall_server.engine.calls import OpenCall, OpenReply, Reply
from playcall_server.engine.engine import Engine
from playcall_server.engine.policy import ServedPolicy
from playcall_server.engine.version import Version
from playcall_server.periodic import every
from playcall_server.repository.watcher import IDLE_SECONDS, WATCH_SECONDS
from playcall_server.transport.listeners import Listeners, ListenSettings

GRACE_SECONDS = 10.0
# Games that are told to move need only a round trip, to take their snapshots.
_DRAIN_SECONDS = 2.0
_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class EndpointSettings:
    listen: ListenSettings
    name: str = ""
    """Of the policy that games ask for."""
    limits: Limits = field(default_factory=Limits)
    grace_period: float = GRACE_SECONDS


def training_finished(name: str) -> UnknownPolicy:
    return UnknownPolicy(f'training has finished, so this trainer no longer plays "{name}"; serve its policy file')


class _TrainingEngine(Engine):
    finished = False

    @property
    def in_use(self) -> bool:
        return bool(self._streams or self.open_games)

    def get_policy(self, reference: str, reply: Reply[Version]) -> None:
        self._require_training(reference)
        super().get_policy(reference, reply)

    def open(self, call: OpenCall, reply: Reply[OpenReply], stream: int | None = None) -> None:
        self._require_training(call.policy)
        super().open(call, reply, stream)

    def _require_training(self, name: str) -> None:
        if self.finished:
            raise training_finished(name)


class Endpoint:
    """Listens from when it is made until it is closed."""

    def __init__(self, settings: EndpointSettings, policy: ServedPolicy) -> None:
        self._settings, self._policy = settings, policy
        self._leave_by: float | None = None
        self.last_refusal = -math.inf, ""
        """Its time on the monotonic clock, and its message."""
        self._started, self._closing = Future[Listeners](), Future[None]()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), name="playcall-listen", daemon=True)
        self._thread.start()
        listeners = self._started.result()
        self.addresses = " and ".join(filter(None, (str(listeners.address), listeners.websocket_url)))
        self.warnings = listeners.warnings

    def finish(self) -> None:
        """From now on games are told that training has finished. `close` waits out the grace period for them."""
        self._engine.finished = True
        self._leave_by = time.monotonic() + self._settings.grace_period

    def close(self) -> None:
        """Unless training has finished, games are told to save themselves and to wait for the trainer's return."""
        if not self._closing.done():
            self._closing.set_result(None)
        self._thread.join()

    def _note_refusal(self, error: PlaycallError, peer: str) -> None:
        self.last_refusal = time.monotonic(), str(error)

    async def _serve(self) -> None:
        settings, listeners = self._settings, None
        self._engine = engine = _TrainingEngine(settings.limits, asyncio.get_running_loop())
        engine.on_refusal = self._note_refusal
        try:
            engine.add_policy(self._policy)
            listeners = Listeners(engine, settings.listen)
            await listeners.start()
        except Exception as error:
            if listeners:
                await listeners.stop()
            self._started.set_exception(error)
            return
        self._started.set_result(listeners)

        upkeep = [every(IDLE_SECONDS / 10, lambda: engine.expire(IDLE_SECONDS))]
        if tokens := settings.listen.security.tokens:
            upkeep.append(every(WATCH_SECONDS, tokens.end_revoked_streams))
        await asyncio.wrap_future(self._closing)
        if self._leave_by is None:
            await listeners.drain()
        deadline = self._leave_by or time.monotonic() + _DRAIN_SECONDS
        while (engine.in_use if engine.finished else engine.open_games) and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS)
        for task in upkeep:
            task.cancel()
        await listeners.stop()
