"""Keeps one policy in step with its files."""

import asyncio
import logging
import time
from collections.abc import Collection, Sequence

from playcall.errors import BadInput
from playcall.formats.stores import StoredFile, check_name
from playcall_server.engine.policy import ServedPolicy
from playcall_server.repository.loader import VersionLoader
from playcall_server.repository.reads import Reads
from playcall_server.repository.releases import ReleaseFollower
from playcall_server.repository.sources import Source

Listing = dict[int | None, StoredFile]
"""By version, with the release file under None."""

# A look checks files that nobody plays only for this long, so that many of them cannot hold up a new version.
_CHECKING_SECONDS = 0.5

log = logging.getLogger(__name__)


class PolicyWatcher:
    """Its callers hold `lock`."""

    def __init__(self, loader: VersionLoader, sources: Sequence[Source]) -> None:
        self.name = loader.name
        self.loader = loader
        self.follower = ReleaseFollower(loader)
        self.lock = asyncio.Lock()
        self.policy: ServedPolicy | None = None
        """Once it has a version that games may play."""
        self.mistakes: list[str] = []
        """Files that are left out for their names."""
        self.listing_faults: list[str] = []
        self._listed: dict[Source, list[StoredFile]] = {source: [] for source in sources}
        self._reads = Reads()
        self._stable: Listing = {}
        self._last_seen: Listing = {}
        self._unchecked: set[int] = set()
        self._reported: list[str] = []
        self._announced: object = None
        self._sampled = False

    @property
    def faults(self) -> list[str]:
        """All that is wrong now. Any thread may ask."""
        release = [self.follower.fault] if self.follower.fault else []
        return [*self.mistakes, *self.listing_faults, *release, *map(str, self.loader.faults.copy().values())]

    async def look(self, *, at_once: bool = False, wanted: Collection[int] = ()) -> None:
        """Acts on what two looks in a row agree on, so a file that is still being written is left alone.

        The `wanted` versions are loaded at first sight: a game may come from a replica that saw them first.
        """
        seen, last = await self._list(), self._last_seen
        # A release file too counts at first sight, or a version that it holds back could go live before it.
        at_once |= None in seen and seen[None] != last.get(None)
        self._stable = {key: file for key, file in self._stable.items() if key in seen or key in last}
        self._stable |= {key: file for key, file in seen.items() if at_once or key in wanted or file == last.get(key)}
        self._last_seen = seen
        await self._update(wanted)

    def require_a_version(self) -> None:
        """Raises BadInput if a file has a wrong name, or if every file is faulty."""
        if self.mistakes:
            raise BadInput(self.mistakes[0])
        faults = list(self.loader.faults.values())
        # A store that is slow or down may yet come back.
        passing = any(type(fault.error) in (TimeoutError, OSError) for fault in faults)
        if faults and not (self.loader.policy or passing):
            raise BadInput(str(faults[-1]))

    def report(self) -> None:
        """Logs what has changed since the last report."""
        for fault in self.loader.unreported_faults:
            log.warning("skipping %s", fault)
        self.loader.unreported_faults.clear()
        warnings = [f"skipping a file: {each}" for each in self.mistakes]
        warnings += [f"cannot list {each}" for each in self.listing_faults]
        if self.follower.fault:
            effect = "keeping the last good release" if self.policy else f'not serving "{self.name}"'
            warnings.append(f"{effect}: {self.follower.fault}")
        for warning in warnings:
            if warning not in self._reported:
                log.warning("%s", warning)
        self._reported = warnings
        if self.policy:
            self._announce(self.policy)

    def _announce(self, policy: ServedPolicy) -> None:
        current, canary = policy.current, policy.canary
        before, self._announced = self._announced, None if policy.withdrawn else (current, canary)
        if self._announced == before:
            return
        if policy.withdrawn:
            log.warning('policy "%s" has no files left; its open games continue', self.name)
            return
        share = f", and version {canary.version.number} to {canary.share * 100:g}% of new episodes" if canary else ""
        log.info("serving %s@%d on %s%s", self.name, current.number, current.model.device, share)
        if self._sampled and not (newest := canary.version if canary else current).spec.noise_size:
            log.warning("%s cannot sample, so games that sample stay on the versions that they play", newest)
        self._sampled = current.spec.noise_size > 0

    async def _list(self) -> Listing:
        faults = []
        for source in self._listed:
            list_files = source.policies.get(self.name)
            try:
                self._listed[source] = await self._reads.run(source, list_files) if list_files else []
            except OSError as error:
                faults.append(f'"{self.name}" in {source}: {error}')
        listing: Listing = {}
        mistakes = []
        for file in (file for files in self._listed.values() for file in files):
            try:
                check_name(self.name)
            except BadInput as error:
                mistakes.append(f"{file}: {error}")
                continue
            if str(other := listing.setdefault(file.version, file)) != str(file):
                role = f"version {file.version}" if file.version else "the release file"
                mistakes.append(f'{other} and {file} are both {role} of "{self.name}"; name one with NAME=FILE')
        self.mistakes, self.listing_faults = mistakes, faults
        return listing

    async def _update(self, wanted: Collection[int]) -> None:
        loader = self.loader
        changed = loader.set_files({number: file for number, file in self._stable.items() if number})
        if not loader.policy:
            # The lowest sets the spaces. Those between it and the chosen ones wait until they are asked for.
            await loader.first_usable(sorted(loader.files))
            changed = []
        current, canary = await self.follower.choose(self._stable.get(None))
        if current and not self.policy:
            await loader.gather_critic_only()
        self.policy = policy = loader.policy if current else self.policy
        if policy:
            policy.set_current(current or policy.current, sorted(loader.files.keys() - loader.faults.keys()), canary)
            policy.withdrawn = not loader.files
        for number in wanted:
            if not (loader.policy and loader.policy.is_full):
                await loader.load(number)
        for number in changed:
            if policy and policy.find(number):
                await loader.load(number)
        # A file that no game will play is checked too, so that a fault is always reported.
        self._unchecked.update(changed)
        deadline = time.monotonic() + _CHECKING_SECONDS
        while self._unchecked and not wanted and time.monotonic() < deadline:
            self._unchecked.remove(number := max(self._unchecked))
            await loader.check(number)
        if policy:
            policy.faulty_numbers = {
                number: fault.digest for number, fault in loader.faults.items() if fault.is_permanent
            }
