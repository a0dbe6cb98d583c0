"""Which episodes play the candidate version."""

import hashlib
import struct
from dataclasses import dataclass

from playcall_server.engine.version import Version

_KEY = struct.Struct("<QQI")


@dataclass(frozen=True, slots=True)
class Canary:
    version: Version
    share: float

    def takes(self, seed: int, step_number: int) -> bool:
        """Whether the episode that starts after that step of that game plays the candidate.

        A snapshot holds both numbers, so every replica agrees. The version is hashed too, or the same games would try
        every candidate.
        """
        digest = hashlib.blake2b(_KEY.pack(seed, step_number, self.version.number), digest_size=8).digest()
        return int.from_bytes(digest) < self.share * 2**64
