"""Hosts an engine for a program that brings its own models. This is all that the trainer sees of the server."""

import asyncio
import math
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future

from playcall.errors import PlaycallError
from playcall_server.engine.admission import Limits
from playcall_server.engine.engine import Engine
from playcall_server.engine.games import OpenGame
from playcall_server.engine.model import Demonstrations, Model, ModelInputs, ModelOutputs
from playcall_server.engine.observer import Observer
from playcall_server.engine.policy import ServedPolicy
from playcall_server.periodic import every
from playcall_server.repository.watcher import IDLE_SECONDS, WATCH_SECONDS
from playcall_server.transport.listeners import Listeners, ListenSettings
from playcall_server.transport.security import Security

__all__ = [
    "Demonstrations",
    "Host",
    "Limits",
    "ListenSettings",
    "Model",
    "ModelInputs",
    "ModelOutputs",
    "Observer",
    "OpenGame",
    "Security",
]

# Clients that are told to move need only a round trip, in which they take their snapshots.
_DRAIN_SECONDS = 2.0
_POLL_SECONDS = 0.02


class Host:
    """Answers games as a server does, on a thread of its own, with a model and an observer for each policy's name.

    Its calls, in order:

        host = Host(listen, limits, {"npc": (model, observer)})   # it is listening when this returns
        host.set_parameters("npc", {"enemies": 4})                # optional, at any time
        host.finish(refusal, grace_period)                        # optional: tell games that it will not be back
        host.close()
    """

    def __init__(
        self,
        listen: ListenSettings,
        limits: Limits,
        policies: Mapping[str, tuple[Model, Observer]],
        *,
        parameters: Mapping[str, Mapping[str, float]] | None = None,
    ) -> None:
        self._policies = {name: ServedPolicy(name, 1, model) for name, (model, _) in policies.items()}
        for name, (_, observer) in policies.items():
            self._policies[name].observer = observer
        for name, values in (parameters or {}).items():
            self.set_parameters(name, values)
        self._leave_by: float | None = None
        self.last_refusal = -math.inf, ""
        """When a call was last refused, on the monotonic clock, and the error's message."""
        self._started, self._closing = Future[Listeners](), Future[None]()
        self._thread = threading.Thread(
            target=lambda: asyncio.run(self._serve(listen, limits)), name="playcall-listen", daemon=True
        )
        self._thread.start()
        listeners = self._started.result()
        self.address, self.websocket_url = str(listeners.address), listeners.websocket_url or ""
        self.addresses = " and ".join(filter(None, (self.address, self.websocket_url)))
        self.warnings = listeners.warnings

    def set_parameters(self, name: str, values: Mapping[str, float]) -> None:
        """Every later reply of this policy carries them. Any thread may call this."""
        self._policies[name].parameters = {key: float(value) for key, value in values.items()}

    def peer(self, stream: int | None) -> str | None:
        """The address of the client that has this stream open. Any thread may ask."""
        return None if stream is None else self._engine.peers.get(stream)

    def open_games(self, name: str) -> int:
        return len(self._policies[name].games)

    def last_act(self, name: str) -> float:
        """When a client last called `act` on this policy, on the monotonic clock."""
        return self._policies[name].current.last_act

    def finish(self, refusal: Callable[[str], PlaycallError], grace_period: float) -> None:
        """Refuses each later call that names a policy. `close` then waits up to `grace_period` for clients to leave."""
        self._engine.refusal = refusal
        self._leave_by = time.monotonic() + grace_period

    def close(self) -> None:
        """Without a `finish`, clients are told to save their sessions, and to wait for the host's return."""
        if not self._closing.done():
            self._closing.set_result(None)
        self._thread.join()

    def _note_refusal(self, error: PlaycallError, peer: str) -> None:
        self.last_refusal = time.monotonic(), str(error)

    async def _serve(self, listen: ListenSettings, limits: Limits) -> None:
        listeners = None
        self._engine = engine = Engine(limits, asyncio.get_running_loop())
        engine.on_refusal = self._note_refusal
        try:
            for policy in self._policies.values():
                engine.add_policy(policy)
            listeners = Listeners(engine, listen)
            await listeners.start()
        except Exception as error:
            if listeners:
                await listeners.stop()
            self._started.set_exception(error)
            return
        self._started.set_result(listeners)

        upkeep = [every(IDLE_SECONDS / 10, lambda: engine.expire(IDLE_SECONDS))]
        if tokens := listen.security.tokens:
            upkeep.append(every(WATCH_SECONDS, tokens.end_revoked_streams))
        await asyncio.wrap_future(self._closing)
        if self._leave_by is None:
            await listeners.drain()
        deadline = self._leave_by or time.monotonic() + _DRAIN_SECONDS
        while (engine.open_games or (self._leave_by and engine.open_streams)) and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS)
        for task in upkeep:
            task.cancel()
        await listeners.stop()
