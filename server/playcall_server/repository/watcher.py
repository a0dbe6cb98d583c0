"""Keeps the policies that are served in step with their files."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from functools import partial

from playcall.errors import BadInput
from playcall_server.engine.engine import Engine
from playcall_server.engine.policy import ServedPolicy
from playcall_server.engine.runtime import Device
from playcall_server.recording.recorder import Recorder
from playcall_server.repository.loader import VersionLoader
from playcall_server.repository.sources import BUNDLED, Listing, Source, scan

WATCH_SECONDS = 1
IDLE_SECONDS = 600

log = logging.getLogger(__name__)


class Repository:
    """Polls, because file events miss swapped links and network volumes."""

    def __init__(
        self, engine: Engine, sources: Sequence[str], device: Device, recorder: Recorder | None = None
    ) -> None:
        self._engine = engine
        self._sources = [Source(text) for text in sources or [str(BUNDLED)]]
        self._device = device
        self._recorder = recorder
        self._loaders: dict[str, VersionLoader] = {}
        self._loading = asyncio.Lock()
        self._stable, self._scan_faults = scan(self._sources)
        self._last_seen = self._stable.copy()
        if self._scan_faults:
            raise BadInput(self._scan_faults[0])

    @property
    def load_failures(self) -> dict[str, int]:
        """How many files of each policy were skipped. Any thread may ask."""
        return {name: loader.failures for name, loader in self._loaders.copy().items()}

    async def load(self) -> None:
        """At the start, a policy with no usable version is a mistake. Later it is only reported."""
        loop = asyncio.get_running_loop()

        def load_versions(name: str, numbers: set[int], then: Callable[[], None]) -> None:
            asyncio.run_coroutine_threadsafe(self._fetch(name, numbers, then), loop)

        self._engine.load_versions = load_versions
        await self._update_loaders()
        for loader in self._loaders.values():
            if not loader.policy:
                raise BadInput(loader.unreported_faults[-1])

    def report(self) -> None:
        for loader in self._loaders.values():
            loader.report()

    async def refresh(self, idle_seconds: float) -> None:
        """Acts on what two scans in a row agree on, so a file that is still being written is left alone."""
        async with self._loading:
            seen = await self._scan()
            for key in self._stable.keys() - seen.keys() - self._last_seen.keys():
                del self._stable[key]
            self._stable |= {key: file for key, file in seen.items() if file == self._last_seen.get(key)}
            self._last_seen = seen
            await self._update_loaders()
            self.report()
            self._loaders = {name: loader for name, loader in self._loaders.items() if loader.policy or loader.files}
        self._engine.between_batches(partial(self._free_unused, idle_seconds=idle_seconds))

    async def _fetch(self, name: str, numbers: set[int], then: Callable[[], None]) -> None:
        """Loads those of the versions that have files, and calls `then` before they can be freed again."""
        async with self._loading:
            try:
                # A game may come from a replica that saw a new file first.
                seen = await self._scan()
                found = {key: file for key, file in seen.items() if file.name == name and file.number in numbers}
                self._stable |= found
                self._last_seen |= found
                await self._update_loaders()
                for file in found.values():
                    await self._loaders[name].load(file.number)
                self.report()
            finally:
                then()

    async def _scan(self) -> Listing:
        listing, faults = await asyncio.to_thread(scan, self._sources)
        for fault in faults:
            if fault not in self._scan_faults:
                log.warning("skipping a file: %s", fault)
        self._scan_faults = faults
        return listing

    async def _update_loaders(self) -> None:
        for name in sorted({name for name, _ in self._stable} | self._loaders.keys()):
            if name not in self._loaders:
                self._loaders[name] = VersionLoader(name, self._device)
            loader = self._loaders[name]
            await loader.update({file.number: file for file in self._stable.values() if file.name == name})
            if loader.policy and loader.policy not in self._engine.policies:
                self._engine.add_policy(loader.policy)
                if self._recorder:
                    self._recorder.add(loader.policy)

    def _free_unused(self, policy: ServedPolicy, idle_seconds: float) -> None:
        # What has just been loaded has no games yet.
        if self._loading.locked():
            return
        policy.free_unused(idle_seconds)
        loader = self._loaders.get(policy.name)
        if policy.withdrawn and not policy.games and loader and loader.policy is policy:
            del self._loaders[policy.name]
            self._engine.remove_policy(policy)
            if self._recorder:
                self._recorder.retire(policy)
