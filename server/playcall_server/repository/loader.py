"""Loads the versions of one policy from its files."""

import asyncio
import hashlib
import logging
from pathlib import Path

from playcall.errors import PlaycallError
from playcall_server.engine.onnx_model import load_model
from playcall_server.engine.policy import ServedPolicy
from playcall_server.engine.runtime import Device
from playcall_server.engine.version import Version
from playcall_server.repository.cores import usable_cores
from playcall_server.repository.sources import PolicyFile

log = logging.getLogger(__name__)


class VersionLoader:
    """Files are read, loaded and warmed on a thread. One coroutine at a time may use a loader."""

    def __init__(self, name: str, device: Device) -> None:
        self.name = name
        self.policy: ServedPolicy | None = None
        self.files: dict[int, PolicyFile] = {}
        self.unreported_faults: list[str] = []
        self.failures = 0
        self._device = device
        self._examined: dict[int, PolicyFile] = {}
        self._faulty_digests: dict[int, bytes] = {}
        self._announced: Version | None = None

    async def update(self, files: dict[int, PolicyFile]) -> None:
        """Makes the highest usable file current."""
        changed = [number for number in sorted(files) if files[number] != self.files.get(number)]
        for number in self.files.keys() - files.keys():
            self._examined.pop(number, None)
            self._faulty_digests.pop(number, None)
            if self.policy:
                self.policy.retire(number)
        self.files = files
        if self.policy:
            # Even one that will not be current, so that a bad release is always reported.
            for number in changed:
                await self.load(number)
        else:
            # The lowest sets the spaces. Those between it and the highest wait until they are asked for.
            await self._first_usable(sorted(files))
        highest = await self._first_usable(sorted(files, reverse=True))
        if self.policy:
            self.policy.set_current(highest or self.policy.current, sorted(files.keys() - self._faulty_digests.keys()))
            self.policy.withdrawn = not files

    async def load(self, number: int) -> Version | None:
        """The version of that number. If its file is now damaged, one that was loaded before stays."""
        if file := self.files.get(number):
            known = self._loaded(number) or number in self._faulty_digests
            if not (known and self._examined.get(number) == file):
                await self._examine(file)
        return self._loaded(number)

    def report(self) -> None:
        """Logs what has changed since the last report."""
        for fault in self.unreported_faults:
            log.warning("skipping %s", fault)
        self.unreported_faults.clear()
        before, now = self._announced, self.policy.current if self.policy and self.files else None
        self._announced = now
        if now and now is not before:
            log.info("serving %s@%d on %s", self.name, now.number, now.model.device)
            if before and before.spec.noise_size and not now.spec.noise_size:
                log.warning("%s cannot sample, so games that sample stay on the versions that they play", now)
        elif before and not now:
            log.warning('policy "%s" has no files left; its open games continue', self.name)

    async def _first_usable(self, numbers: list[int]) -> Version | None:
        for number in numbers:
            if version := await self.load(number):
                return version
        return None

    def _loaded(self, number: int) -> Version | None:
        return self.policy.find(number) if self.policy else None

    async def _examine(self, file: PolicyFile) -> None:
        # Contents are told apart by digest, because a Kubernetes volume rewrites every file at each update.
        digest = b""
        try:
            content, digest = await asyncio.to_thread(_read, file.path)
            self._examined[file.number] = file
            if digest == self._faulty_digests.get(file.number):
                return
            same = self.policy.find_by_digest(file.number, digest) if self.policy else None
            model = (
                same.model if same else await asyncio.to_thread(load_model, content, self._device, cores=usable_cores())
            )
            if self.policy:
                self.policy.add(file.number, model)
            else:
                self.policy = ServedPolicy(self.name, file.number, model)
            self._faulty_digests.pop(file.number, None)
        except (PlaycallError, OSError, MemoryError) as error:
            if digest != self._faulty_digests.get(file.number):
                self._faulty_digests[file.number] = digest
                self.unreported_faults.append(f"{file.path}: {error}")
                self.failures += 1


def _read(path: Path) -> tuple[bytes, bytes]:
    content = path.read_bytes()
    return content, hashlib.sha256(content).digest()
