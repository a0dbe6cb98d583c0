"""Loads the versions of one policy from its files."""

import asyncio
import hashlib
import re
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from playcall.errors import BadInput, OverLimit, PlaycallError
from playcall.formats.policy_files import read_spec
from playcall.formats.stores import StoredFile
from playcall_server.engine.onnx_model import load_model
from playcall_server.engine.policy import ServedPolicy
from playcall_server.engine.runtime import Device, DeviceFailed, ModelLimits
from playcall_server.engine.version import Version
from playcall_server.repository.cores import usable_cores
from playcall_server.repository.reads import Reads

# The most that protobuf, and so ONNX, can hold.
MAX_POLICY_BYTES = 2**31
RETRY_SECONDS = 10.0
# A larger file must start as a model does: with ONNX's version and another field's tag, or in onnxruntime's own format.
_UNCHECKED_BYTES = 2**20
_MODEL_START = re.compile(rb"\x08[\x01-\x7f][\x12\x1a\x22\x28\x32\x3a\x42]|....ORTM", re.DOTALL)
# A bucket may hold hundreds of large versions, so only the latest are read for what they might hold.
_VERSIONS_SEARCHED = 100
_VERSIONS_GATHERED = 20
_GATHERED_BYTES = 2**26


@dataclass(frozen=True)
class LoadFault:
    file: StoredFile
    digest: bytes
    error: Exception
    time: float

    def __str__(self) -> str:
        return (
            f"{self.file}: {str(self.error).removeprefix(f'{self.file}: ') or 'there is not enough memory to load it'}"
        )

    @property
    def is_permanent(self) -> bool:
        """The file is at fault, and not the store or the machine."""
        return isinstance(self.error, PlaycallError) and not isinstance(self.error, DeviceFailed)

    @property
    def is_due_a_retry(self) -> bool:
        waited = time.monotonic() - self.time >= RETRY_SECONDS
        return isinstance(self.error, TimeoutError) or (waited and not self.is_permanent)


class VersionLoader:
    """Files are read, loaded and warmed on threads. One coroutine at a time may use a loader."""

    def __init__(self, name: str, device: Device, max_bytes: int, limits: ModelLimits) -> None:
        self.name = name
        self.policy: ServedPolicy | None = None
        self.files: dict[int, StoredFile] = {}
        self.faults: dict[int, LoadFault] = {}
        self.unreported_faults: list[LoadFault] = []
        self.failures = 0
        self._device = device
        self._max_bytes = max_bytes
        self._limits = limits
        self._reads = Reads()
        self._examined: dict[int, StoredFile] = {}
        self._sound_digests: dict[int, bytes] = {}
        """Of the files that have been loaded without a fault."""
        self._searched: dict[StoredFile, bytes] = {}
        """The digests of the files that `numbers_of` has read."""

    def set_files(self, files: dict[int, StoredFile]) -> list[int]:
        """Gives the numbers of those that are new or changed."""
        changed = [number for number in sorted(files) if files[number] != self.files.get(number)]
        for number in self.files.keys() - files.keys():
            self._examined.pop(number, None)
            self._sound_digests.pop(number, None)
            self.faults.pop(number, None)
            if self.policy:
                self.policy.retire(number)
        self.files = files
        self._reads.keep_only(files.values())
        self._searched = {file: self._searched[file] for file in files.values() if file in self._searched}
        return changed

    async def load(self, number: int) -> Version | None:
        """The version of that number. If its file is now damaged, one that was loaded before stays."""
        if file := self.files.get(number):
            fault = self.faults.get(number)
            settled = not fault.is_due_a_retry if fault else self._loaded(number)
            if not (settled and self._examined.get(number) == file):
                await self._examine(number, file, keep=True)
        return self._loaded(number)

    async def check(self, number: int) -> None:
        """Finds any fault in the file of that number, without keeping its model."""
        if (file := self.files.get(number)) and self._examined.get(number) != file:
            await self._examine(number, file, keep=False)

    async def first_usable(self, numbers: list[int]) -> Version | None:
        for number in numbers:
            if version := await self.load(number):
                return version
        return None

    async def numbers_of(self, digests: Collection[bytes]) -> set[int]:
        """The versions that are not loaded, and whose files' digests start with these."""
        sought = {digest for digest in digests if self.policy and not self.policy.find_by_digest(None, digest)}
        numbers = set()
        for number, file in sorted(self.files.items(), reverse=True)[:_VERSIONS_SEARCHED]:
            if sought and file not in self._searched:
                with suppress(PlaycallError, OSError, MemoryError):
                    _, self._searched[file] = await self._read(file)
            if found := {digest for digest in sought if self._searched.get(file, b"").startswith(digest)}:
                numbers.add(number)
                sought -= found
        return numbers

    async def gather_critic_only(self) -> None:
        """Reads the specs of versions that nobody plays, since a game may still send their critic-only members."""
        if not self.policy or "" in self.policy.current.spec.observation_names:
            return
        budget = _GATHERED_BYTES
        for number, file in sorted(self.files.items(), reverse=True)[:_VERSIONS_GATHERED]:
            if number in self._examined or file.size > budget:
                continue
            budget -= file.size
            try:
                content, _ = await self._read(file)
                if spec := await asyncio.to_thread(read_spec, content):
                    self.policy.admit_spaces(spec)
            except PlaycallError:
                continue  # It is reported if a game asks for it.
            except (OSError, MemoryError):
                return

    async def _read(self, file: StoredFile) -> tuple[bytes, bytes]:
        return await self._reads.run(file, partial(_read, file, self._max_bytes))

    def _loaded(self, number: int) -> Version | None:
        return self.policy.find(number) if self.policy else None

    async def _examine(self, number: int, file: StoredFile, *, keep: bool) -> None:
        # Contents are told apart by digest, because a Kubernetes volume rewrites every file at each update.
        digest, known = b"", self.faults.get(number)
        self._examined[number] = file
        try:
            content, digest = await self._read(file)
            if known and known.is_permanent and digest == known.digest:
                return
            if keep or digest != self._sound_digests.get(number):
                await self._load_content(number, content, digest, keep=keep)
            self._sound_digests[number] = digest
            self.faults.pop(number, None)
        except (PlaycallError, OSError, MemoryError) as error:
            # A copy, since a traceback would keep the file's bytes.
            self.faults[number] = fault = LoadFault(file, digest, type(error)(str(error)), time.monotonic())
            if not known or (known.digest, known.is_permanent) != (digest, fault.is_permanent):
                self.unreported_faults.append(fault)
                self.failures += 1

    async def _load_content(self, number: int, content: bytes, digest: bytes, *, keep: bool) -> None:
        same = self.policy.find_by_digest(number, digest) if self.policy else None
        load = partial(load_model, content, self._device, cores=usable_cores() if keep else 1, limits=self._limits)
        model = same.model if same else await asyncio.to_thread(load)
        if not self.policy:
            self.policy = ServedPolicy(self.name, number, model, self._limits.versions)
        elif keep:
            self.policy.add(number, model)
        else:
            self.policy.admit_spaces(model.spec)


def _read(file: StoredFile, max_bytes: int) -> tuple[bytes, bytes]:
    if file.size > max_bytes:
        raise OverLimit(f"it has {file.size} bytes; raise --max-policy-bytes from {max_bytes}")
    if file.size > _UNCHECKED_BYTES and not _MODEL_START.match(file.store.read(file.key, 8)):
        raise BadInput("it is not an ONNX model")
    if len(content := file.store.read(file.key, file.size + 1)) != file.size:
        raise OSError("it changed while it was being read")
    return content, hashlib.sha256(content).digest()
