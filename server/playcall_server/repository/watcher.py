"""Keeps the policies that are served in step with their files."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Hashable, Mapping, Sequence
from functools import partial
from typing import Any

from playcall_server.engine.engine import Engine
from playcall_server.engine.policy import ServedPolicy, Wanted
from playcall_server.engine.runtime import DEFAULT_LIMITS, Device, ModelLimits
from playcall_server.recording.recorder import Recorder
from playcall_server.repository.loader import MAX_POLICY_BYTES, VersionLoader
from playcall_server.repository.policy_watcher import PolicyWatcher
from playcall_server.repository.sources import BUNDLED, Source

WATCH_SECONDS = 1
IDLE_SECONDS = 600
# How long a refresh waits for a source or a policy before it leaves that one to finish by itself.
_STRAGGLER_SECONDS = 1.0

log = logging.getLogger(__name__)


class Repository:
    """Polls, because file events miss swapped links, network volumes and buckets."""

    def __init__(
        self,
        engine: Engine,
        sources: Sequence[str],
        device: Device,
        recorder: Recorder | None = None,
        max_policy_bytes: int = MAX_POLICY_BYTES,
        model_limits: ModelLimits = DEFAULT_LIMITS,
    ) -> None:
        self.sources = [Source(text) for text in sources or [str(BUNDLED)]]
        self.has_served = False
        self._engine = engine
        self._recorder = recorder
        self._new_loader = partial(VersionLoader, device=device, max_bytes=max_policy_bytes, limits=model_limits)
        self._idle_seconds: float = IDLE_SECONDS
        self._watchers: dict[str, PolicyWatcher] = {}
        self._running: dict[Hashable, asyncio.Task[None]] = {}
        self._reported: dict[Source, str] = {}

    @property
    def watchers(self) -> list[PolicyWatcher]:
        """Of the policies that have, or had, a version. Any thread may ask."""
        return [each for each in self._watchers.copy().values() if each.policy or each.loader.files]

    @property
    def faults(self) -> list[str]:
        """All that is wrong now. Any thread may ask."""
        of_policies = [fault for watcher in self._watchers.copy().values() for fault in watcher.faults]
        return [source.fault for source in self.sources if source.fault] + of_policies

    async def load(self) -> None:
        """At the start, a policy whose every version fails is a mistake. Later, or in a bucket, it is only reported."""
        loop = asyncio.get_running_loop()

        def load_versions(name: str, wanted: Wanted, then: Callable[[], None]) -> None:
            asyncio.run_coroutine_threadsafe(self._fetch(name, wanted, then), loop)

        self._engine.load_versions = load_versions
        await asyncio.gather(*(source.scan() for source in self.sources))
        self._add_watchers()
        await asyncio.gather(*(watcher.look(at_once=True) for watcher in self._watchers.values()))
        for watcher in self._watchers.values():
            # Many write to a bucket, and one stray file there must not keep every replica from restarting.
            if any(watcher.name in source.policies for source in self.sources if not source.is_bucket):
                watcher.require_a_version()
            self._serve(watcher)

    def report(self) -> None:
        self._report_sources()
        for watcher in self._watchers.values():
            watcher.report()

    async def refresh(self, idle_seconds: float) -> None:
        self._idle_seconds = idle_seconds
        await self._run_apart({source: source.scan for source in self.sources})
        self._report_sources()
        self._add_watchers()
        await self._run_apart({name: partial(self._look, watcher) for name, watcher in self._watchers.items()})
        self._engine.between_batches(partial(self._free_unused, idle_seconds=idle_seconds))
        for name, watcher in list(self._watchers.items()):
            listed = any(name in source.policies for source in self.sources)
            if not (listed or watcher.policy or watcher.loader.files or watcher.lock.locked()):
                del self._watchers[name]

    async def _run_apart(self, calls: Mapping[Any, Callable[[], Coroutine[Any, Any, None]]]) -> None:
        """Starts each call unless its last is still running, so that one which hangs holds up no other."""

        async def run(key: Hashable) -> None:
            try:
                await calls[key]()
            except Exception:
                log.exception("looking at %s failed, and will be tried again", key)
            finally:
                del self._running[key]

        started = {key: asyncio.create_task(run(key)) for key in calls if key not in self._running}
        self._running |= started
        if started:
            await asyncio.wait(started.values(), timeout=_STRAGGLER_SECONDS)

    async def _look(self, watcher: PolicyWatcher) -> None:
        async with watcher.lock:
            await watcher.look()
            self._serve(watcher)
            watcher.report()

    async def _fetch(self, name: str, wanted: Wanted, then: Callable[[], None]) -> None:
        """Loads those of the versions that have files, and calls `then` before they can be freed again."""
        if not (watcher := self._watchers.get(name)):
            then()
            return
        async with watcher.lock:
            try:
                await asyncio.gather(*(source.scan() for source in self.sources if name in source.policies))
                if watcher.policy and watcher.policy.is_full:
                    await self._make_room(watcher.policy)
                numbers = {each for each in wanted if isinstance(each, int)}
                digests = {each for each in wanted if isinstance(each, bytes)}
                await watcher.look(wanted=numbers | {1} if digests else numbers)
                if digests and (found := await watcher.loader.numbers_of(digests)):
                    await watcher.look(wanted=found)
                watcher.report()
            finally:
                then()

    async def _make_room(self, policy: ServedPolicy) -> None:
        """Frees the policy's unused versions now, rather than at the next refresh."""
        freed = asyncio.Event()

        def free(served: ServedPolicy) -> None:
            if served is policy:
                policy.free_unused(self._idle_seconds)
                freed.set()

        if policy in self._engine.policies:
            self._engine.between_batches(free)
            await freed.wait()

    def _add_watchers(self) -> None:
        for name in sorted({name for source in self.sources for name in source.policies} - self._watchers.keys()):
            self._watchers[name] = PolicyWatcher(self._new_loader(name), self.sources)

    def _serve(self, watcher: PolicyWatcher) -> None:
        if watcher.policy and watcher.policy not in self._engine.policies:
            self._engine.add_policy(watcher.policy)
            self.has_served = True
            if self._recorder:
                self._recorder.add(watcher.policy)

    def _report_sources(self) -> None:
        for source in self.sources:
            if source.fault != self._reported.get(source, ""):
                self._reported[source] = source.fault
                if source.fault:
                    log.warning("going on with what is loaded, since this cannot be listed: %s", source.fault)
                else:
                    log.info("%s can be listed again", source)

    def _free_unused(self, policy: ServedPolicy, idle_seconds: float) -> None:
        watcher = self._watchers.get(policy.name)
        # What has just been loaded has no games yet.
        if not watcher or watcher.policy is not policy or watcher.lock.locked():
            return
        policy.free_unused(idle_seconds)
        if policy.withdrawn and not policy.games:
            del self._watchers[policy.name]
            self._engine.remove_policy(policy)
            if self._recorder:
                self._recorder.retire(policy)
