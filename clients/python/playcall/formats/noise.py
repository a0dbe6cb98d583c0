"""The random numbers behind sampled actions, as a pure function of a game's seed and step number.

With no generator to carry, a game samples alike whoever shares its batch and whichever replica answers.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from playcall.formats.members import Array

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


def noise(seeds: ArrayLike, step_numbers: ArrayLike, size: int) -> NDArray[np.float32]:
    """Uniform numbers strictly between 0 and 1, [B, size], from seeds [B] and step numbers [B]."""
    games = _mix(np.asarray(seeds, np.uint64) + _GOLDEN_GAMMA)
    steps = _mix(games + np.asarray(step_numbers, np.uint64) * _GOLDEN_GAMMA)
    bits = _mix(steps[:, None] + np.arange(1, size + 1, dtype=np.uint64) * _GOLDEN_GAMMA)
    # 23 bits and a half fit a float32 exactly; 24 could round up to 1.
    return ((bits >> 41).astype(np.float32) + np.float32(0.5)) * np.float32(2.0**-23)


def _mix(bits: Array) -> Array:
    """The SplitMix64 finaliser."""
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    mixed: Array = bits ^ (bits >> 31)
    return mixed
