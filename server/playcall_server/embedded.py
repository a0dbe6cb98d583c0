"""An engine inside a game's own process. Calls run on their callers' threads, and one more watches the files."""

import asyncio
import selectors
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Future

from playcall import Client
from playcall.errors import BadInput
from playcall_server.engine.admission import Limits
from playcall_server.engine.engine import Engine
from playcall_server.engine.runtime import Device, ModelLimits
from playcall_server.periodic import every
from playcall_server.repository.watcher import IDLE_SECONDS, WATCH_SECONDS, Repository
from playcall_server.transport.in_process import InProcessBackend

# Limits protect a server's callers from each other, and here there is only one.
_NO_LIMITS = Limits(games=sys.maxsize, state_bytes=sys.maxsize, queued_steps=sys.maxsize)


class _UnlockingSelector(selectors.DefaultSelector):
    """Lets an event loop share the engine with other threads: it holds the lock except while it waits."""

    def __init__(self, lock: threading.Lock) -> None:
        super().__init__()
        self._engine_lock = lock

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        self._engine_lock.release()
        try:
            return super().select(timeout)
        finally:
            self._engine_lock.acquire()


def start(policies: Sequence[str], device: str, model_limits: ModelLimits) -> Client:
    if device not in list(Device):
        raise BadInput(f'`device` is "auto", "cpu" or "cuda", not {device!r}')
    engine, lock = Engine(_NO_LIMITS, loop=None), threading.Lock()
    repository = Repository(engine, policies, Device(device), model_limits=model_limits)
    loaded, stopping = Future[None](), Future[None]()

    async def watch() -> None:
        try:
            await repository.load()
            if not repository.has_served:
                empty = f"{repository.sources[0]} holds no policies; expected NAME.onnx or NAME/VERSION.onnx"
                raise BadInput(next(iter(repository.faults), empty))
        except Exception as error:
            loaded.set_exception(error)
            return
        repository.report()
        loaded.set_result(None)
        watching = every(WATCH_SECONDS, lambda: repository.refresh(IDLE_SECONDS))
        await asyncio.wrap_future(stopping)
        watching.cancel()

    def run_loop() -> None:
        with lock, asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(_UnlockingSelector(lock))) as runner:
            runner.run(watch())

    def stop() -> None:
        stopping.set_result(None)
        thread.join()

    thread = threading.Thread(target=run_loop, name="playcall-repository", daemon=True)
    thread.start()
    try:
        loaded.result()
    except BaseException:
        stop()
        raise
    return Client(InProcessBackend(engine, lock, stop))
