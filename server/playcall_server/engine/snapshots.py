"""A game's state as bytes that a client can keep: the policy file's digest, the arrays, and a checksum."""

import zlib
from dataclasses import dataclass

import numpy as np

from playcall.errors import BadInput, VersionGone
from playcall.formats.members import ArrayDict
from playcall.formats.spec import bytes_of
from playcall_server.engine.version import Version

_DIGEST_BYTES = 16
_CHECKSUM_BYTES = 4


@dataclass(slots=True)
class GameSnapshot:
    """Empty `state` stands for the start of an episode."""

    seed: int
    version: int = 0
    step_number: int = 0
    episode_return: float = 0.0
    state: bytes = b""

    @property
    def digest(self) -> bytes:
        """The start of the digest of the file that made `state`."""
        return self.state[:_DIGEST_BYTES]

    @property
    def may_be_local(self) -> bool:
        """A game that runs the policy itself calls every file version 1, so only the digest tells which it was."""
        return self.version == 1 and bool(self.state)


def pack_state(version: Version, slot: int) -> bytes:
    body = b"".join(
        [version.model.digest[:_DIGEST_BYTES], *[array[slot].tobytes() for array in version.state.values()]]
    )
    return body + _checksum(body)


def unpack_state(version: Version, packed: bytes, row: int) -> ArrayDict:
    """One game's arrays. `row` is the snapshot's place in its call, for errors."""
    body, checksum = packed[:-_CHECKSUM_BYTES], packed[-_CHECKSUM_BYTES:]
    if len(body) < _DIGEST_BYTES or checksum != _checksum(body):
        raise damaged(row, "its checksum is wrong")
    if body[:_DIGEST_BYTES] != version.model.digest[:_DIGEST_BYTES]:
        raise VersionGone(f"the snapshot in row {row} was made by another file than this server's {version}", [row])
    if len(body) != _DIGEST_BYTES + bytes_of(version.spec.state):
        raise damaged(row, f"it is not the size of the state of {version}")
    state, offset = {}, _DIGEST_BYTES
    for space in version.spec.state:
        state[space.name] = array = np.frombuffer(body, space.dtype, space.size, offset).reshape(space.shape)
        offset += array.nbytes
        if not np.isfinite(array).all():
            raise damaged(row, f'its state "{space.name}" has NaN or infinity')
    return state


def damaged(row: int, fault: str) -> BadInput:
    return BadInput(f"the snapshot in row {row} is damaged: {fault}", [row])


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES, "little")
