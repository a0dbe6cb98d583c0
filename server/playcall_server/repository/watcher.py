"""Keeps the policies that are served in step with their files."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial

from playcall.errors import BadInput
from playcall_server import metrics
from playcall_server.batcher import Batcher
from playcall_server.core.policy import Policy
from playcall_server.core.runtime import Device
from playcall_server.recording.recorder import Recorder
from playcall_server.repository.shelf import Shelf
from playcall_server.repository.sources import BUNDLED, Listing, Source, scan

log = logging.getLogger(__name__)


class Repository:
    """Polls, because file events miss swapped links and network volumes."""

    def __init__(
        self, sources: list[str], device: Device, max_queued_steps: int, recorder: Recorder | None = None
    ) -> None:
        self.batchers: dict[str, Batcher] = {}
        self._sources = [Source(text) for text in sources or [str(BUNDLED)]]
        self._device = device
        self._max_queued_steps = max_queued_steps
        self._recorder = recorder
        self._shelves: dict[str, Shelf] = {}
        self._loading = asyncio.Lock()
        self._settled, self._scan_faults = scan(self._sources)
        self._last_seen = self._settled.copy()
        if self._scan_faults:
            raise BadInput(self._scan_faults[0])

    async def load(self) -> None:
        """At the start, a policy with no usable version is a mistake. Later it is only reported."""
        await self._update_shelves()
        for shelf in self._shelves.values():
            if not shelf.policy:
                raise BadInput(shelf.unreported_faults[-1])

    def report(self) -> None:
        for shelf in self._shelves.values():
            shelf.report()

    async def refresh(self, idle_seconds: float) -> None:
        """Acts on what two looks in a row agree about, so a file that is still being written is left alone."""
        async with self._loading:
            seen = await self._scan()
            for key in self._settled.keys() - seen.keys() - self._last_seen.keys():
                del self._settled[key]
            self._settled |= {key: file for key, file in seen.items() if file == self._last_seen.get(key)}
            self._last_seen = seen
            await self._update_shelves()
            self.report()
            self._shelves = {name: shelf for name, shelf in self._shelves.items() if shelf.policy or shelf.files}
        for batcher in list(self.batchers.values()):
            batcher.between_batches(partial(self._free_unused, batcher.policy, idle_seconds))

    async def fetch(self, name: str, numbers: set[int], then: Callable[[], None]) -> None:
        """Loads those of the versions that have files, and calls `then` before they can be freed again."""
        async with self._loading:
            try:
                # A game may come from a replica that saw a new file first.
                seen = await self._scan()
                found = {key: file for key, file in seen.items() if file.name == name and file.number in numbers}
                self._settled |= found
                self._last_seen |= found
                await self._update_shelves()
                for file in found.values():
                    await self._shelves[name].load(file.number)
                self.report()
            finally:
                then()

    async def _scan(self) -> Listing:
        listing, faults = await asyncio.to_thread(scan, self._sources)
        for fault in faults:
            if fault not in self._scan_faults:
                log.warning("passing over a file: %s", fault)
        self._scan_faults = faults
        return listing

    async def _update_shelves(self) -> None:
        for name in sorted({name for name, _ in self._settled} | self._shelves.keys()):
            if name not in self._shelves:
                self._shelves[name] = Shelf(name, self._device)
            shelf = self._shelves[name]
            await shelf.update({file.number: file for file in self._settled.values() if file.name == name})
            if shelf.policy and name not in self.batchers:
                self.batchers[name] = Batcher(shelf.policy, self._max_queued_steps)
                if self._recorder:
                    self._recorder.add(shelf.policy)

    def _free_unused(self, policy: Policy, idle_seconds: float) -> None:
        # What has just been loaded has no games yet.
        if self._loading.locked():
            return
        policy.free_unused(idle_seconds)
        shelf = self._shelves.get(policy.name)
        if policy.withdrawn and not policy.games and shelf and shelf.policy is policy:
            del self.batchers[policy.name], self._shelves[policy.name]
            metrics.forget_policy(policy.name)
            if self._recorder:
                self._recorder.retire(policy)
